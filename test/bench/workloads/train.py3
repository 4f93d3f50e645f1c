"""A developer's tools: parsing and compiling source, diffs, settings, a shop's books, a scheduler."""
import ast, binascii, collections, configparser, copy, csv, dataclasses, datetime, difflib, enum
import functools, heapq, io, itertools, json, math, os, pickle, pprint, re, struct
import textwrap, tokenize

state = 1


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % limit


def report(name, value):
    print(name, binascii.crc32(repr(value).encode()))


def library(name):
    with open(os.path.join(os.path.dirname(textwrap.__file__), name), encoding="utf-8") as file:
        return file.read()


class Names(ast.NodeVisitor):
    def __init__(self):
        self.seen = collections.Counter()

    def visit_Name(self, node):
        self.seen[node.id] += 1


def source_tools():
    for name in ("argparse.py", "calendar.py", "shutil.py", "ipaddress.py"):
        text = library(name)
        tree, names = ast.parse(text), Names()
        names.visit(tree)
        code = compile(ast.unparse(tree), name, "exec")
        kinds = collections.Counter(t.type for t in tokenize.generate_tokens(io.StringIO(text).readline))
        report(name, (names.seen.most_common(20), len(code.co_code), sorted(kinds.items())))


def text_tools():
    text = library("pydoc.py")
    old = text.splitlines()
    new = [line.replace("name", "title") if below(9) == 0 else line for line in old if below(40)]
    report("diff", list(difflib.unified_diff(old, new)))
    words = re.findall(r"[A-Za-z]{3,}", text)
    report("wrap", textwrap.fill(" ".join(words), 66).title().expandtabs().encode("utf-16"))
    report("calls", re.sub(r"(\w+)\((.*?)\)", lambda m: f"{m[2]!r} |> {m[1].upper()}", text))
    groups = collections.defaultdict(set)
    for word in words:
        groups["".join(sorted(word.lower()))].add(word)
    report("anagrams", sorted(sorted(group) for group in groups.values() if len(group) > 1))
    return sorted(set(words))


def settings(words):
    parser = configparser.ConfigParser(strict=False)
    parser.read_string("".join(
        f"[part{n}]\nroot = /srv/{n}\n" + "".join(
            "%s_%d = %%(root)s/%s\n" % (words[below(len(words))], k, words[below(99)]) for k in range(12))
        for n in range(200)))
    report("settings", pprint.pformat({name: dict(parser[name]) for name in parser.sections()}))


class Status(enum.Enum):
    OPEN, PAID, RETURNED = range(3)


@dataclasses.dataclass(order=True)
class Sale:
    day: datetime.date
    item: str
    count: int
    price: float
    status: Status = dataclasses.field(compare=False)

    @property
    def total(self):
        return round(self.count * self.price, 2)


def books(words):
    first = datetime.date(2020, 1, 1)
    sales = sorted(Sale(first + datetime.timedelta(below(900)), words[below(300)], 1 + below(9),
                        below(9999) / 100, Status(below(3))) for _ in range(5000))
    sheet = io.StringIO()
    csv.writer(sheet).writerows((s.day.isoformat(), s.item, s.count, s.total) for s in sales)
    rows = list(csv.DictReader(io.StringIO(sheet.getvalue()), ["day", "item", "count", "total"]))
    report("months", [f"{month} {math.fsum(float(r['total']) for r in group):12,.2f}"
                      for month, group in itertools.groupby(rows, lambda r: r["day"][:7])])
    report("stored", (json.loads(json.dumps(rows)) == copy.deepcopy(rows),
                      pickle.loads(pickle.dumps(sales)) == sales, json.dumps(rows[:900], indent=1)))
    packed = b"".join(struct.pack("<Hd", s.count, s.price) for s in sales)
    report("packed", sum(n * p for n, p in struct.iter_unpack("<Hd", packed)))


def scheduler():
    def job(number):
        for step in range(30):
            try:
                yield 100 // below(12) + step
            except ZeroDivisionError:
                yield number % 7

    queue, clock = [(0, n, job(n)) for n in range(900)], 0
    while queue:
        clock, number, task = heapq.heappop(queue)
        if (delay := next(task, None)) is not None:
            heapq.heappush(queue, (clock + delay, number, task))
    report("clock", clock)


@functools.cache
def partitions(total, largest):
    return 1 if total == 0 else sum(partitions(total - n, n) for n in range(1, min(total, largest) + 1))


def numbers():
    report("exact", (partitions(70, 70), sum(10**300 // n for n in range(1, 9000)) % math.lcm(*range(1, 400)),
                     pow(3, 7**300, 2**521 - 1)))
    grid = [[math.sin(x * y / 50) for x in range(45)] for y in range(45)]
    report("square", [[sum(a * b for a, b in zip(row, column)) for column in zip(*grid)] for row in grid])


source_tools()
vocabulary = text_tools()
settings(vocabulary)
books(vocabulary)
scheduler()
numbers()
