"""A web site's back end: templates, HTML, URLs, TOML, logs, a query language, routes, statistics."""
import array, ast, base64, binascii, bisect, collections, contextlib, datetime, dis, heapq
import html, html.parser, io, itertools, json, math, operator, os, pickle, re, shlex, string, tomllib
import typing, urllib.parse

seed = 2


def draw(limit):
    global seed
    seed = (seed * 6364136223846793005 + 1442695040888963407) & (2**64 - 1)
    return (seed >> 33) % limit


def show(name, value):
    print(f"{name}: {binascii.crc32(str(value).encode()):08x}")


def read(name):
    with open(os.path.join(os.path.dirname(string.__file__), name), "rb") as file:
        return file.read().decode()


WORDS = list(dict.fromkeys(w.lower() for w in read("mailbox.py").split() if w.isalpha()))


def phrase(count):
    return " ".join(WORDS[draw(len(WORDS))] for _ in range(count))


class Post(typing.NamedTuple):
    number: int
    title: str
    tags: frozenset
    score: float
    posted: datetime.datetime


POSTS = [Post(n, phrase(5).capitalize(), frozenset(WORDS[draw(40)] for _ in range(3)), draw(5000) / 7,
              datetime.datetime(2023, 1, 1) + datetime.timedelta(minutes=draw(500000)))
         for n in range(2500)]


class Links(html.parser.HTMLParser):
    def __init__(self):
        super().__init__()
        self.queries, self.length = [], 0

    def handle_starttag(self, tag, attributes):
        if tag == "a":
            self.queries.append(urllib.parse.parse_qs(urllib.parse.urlsplit(dict(attributes)["href"]).query))

    def handle_data(self, data):
        self.length += len(data.strip())


def pages():
    row = string.Template('<li class="$kind"><a href="/read?$query">$title</a> <b>$when</b></li>\n')
    page = "".join(row.substitute(kind=" ".join(sorted(p.tags)), title=html.escape(p.title + " & é"),
                                  query=html.escape(urllib.parse.urlencode({"id": p.number, "t": p.title})),
                                  when=p.posted.isoformat(" ")) for p in POSTS)
    links = Links()
    links.feed(page)
    show("pages", (links.length, links.queries, base64.b85encode(page[:90000].encode())))


def configuration():
    text = "".join(f'[site.s{n}]\nname = "{phrase(3)}"\nports = {[draw(9000) for _ in range(4)]}\n'
                   f"load = {draw(999) / 10}\nrun = \"serve --title '{phrase(2)}' -v\"\n" for n in range(700))
    sites = tomllib.loads(text)["site"]
    show("sites", (json.loads(json.dumps(sites, sort_keys=True)), pickle.loads(pickle.dumps(sites)),
                   [shlex.split(site["run"]) for site in sites.values()]))


def logs():
    pattern = re.compile(r'(?P<host>[\d.]+) "(GET|POST) /(?P<path>[^ "]*)" (\d{3}) (?P<size>\d+|-)$')
    sizes, cache = collections.Counter(), collections.OrderedDict()
    for _ in range(14000):
        line = '10.0.{}.{} "GET /{}" 200 {}'.format(draw(4), draw(50), phrase(1), draw(9999) if draw(9) else "-")
        found = pattern.match(line)
        with contextlib.suppress(ValueError):
            sizes[found["host"]] += int(found["size"])
        cache[found["path"]] = line
        cache.move_to_end(found["path"])
        if len(cache) > 100:
            cache.popitem(last=False)
    show("logs", (sizes.most_common(30), list(cache)))


def evaluate(node, post):
    match node:
        case ast.BoolOp(ast.And(), values):
            return all(evaluate(value, post) for value in values)
        case ast.Compare(left, [test], [right]):
            compare = {ast.Lt: operator.lt, ast.In: lambda a, b: a in b}[type(test)]
            return compare(evaluate(left, post), evaluate(right, post))
        case ast.Name(name):
            return getattr(post, name)
        case ast.Constant(value):
            return value


def queries():
    for _ in range(6):
        query = ast.parse(f"score < {draw(700)} and {WORDS[draw(40)]!r} in tags", mode="eval").body
        show("query", [p.number for p in sorted(POSTS, key=operator.attrgetter("posted")) if evaluate(query, p)])
    for name in ("smtplib.py", "zipfile.py", "tarfile.py", "optparse.py"):
        code = compile(read(name), name, "exec")
        show(name, collections.Counter(step.opname for step in dis.get_instructions(code)))


class Place:
    __slots__ = ("x", "y", "roads")

    def __init__(self):
        self.x, self.y, self.roads = draw(1000) / 3, draw(1000) / 3, []

    def __sub__(self, other):
        return math.hypot(self.x - other.x, self.y - other.y)


def routes():
    places = [Place() for _ in range(3000)]
    for place in places:
        place.roads.extend(draw(len(places)) for _ in range(5))
    for start in range(5):
        done, frontier = {}, [(0.0, start)]
        while frontier:
            distance, at = heapq.heappop(frontier)
            if at not in done:
                done[at] = distance
                for to in places[at].roads:
                    heapq.heappush(frontier, (distance + (places[at] - places[to]), to))
        show("routes", "%.4f" % max(done.values()))


def statistics():
    scores = array.array("d", sorted(p.score for p in POSTS))
    show("ranks", list(itertools.accumulate(bisect.bisect(scores, p.score) for p in POSTS)))
    out, balance = io.StringIO(), 100_000
    for p in POSTS:
        balance = round(balance * 1.0004) + p.number
        print(f"{p.title:.20}", "{:,}.{:02}".format(*divmod(balance, 100)), sep="\t", file=out)
    show("balance", out.getvalue())


for part in (pages, configuration, logs, queries, routes, statistics) * 3:
    part()
