"""Seeded inputs. Training and timing differ in seed, vocabulary, proportions and shape."""

import itertools
import json
import math
import random
import struct
from pathlib import Path
from textwrap import wrap
from typing import Callable
from xml.sax.saxutils import escape, quoteattr

WORKLOADS = Path(__file__).parent / "workloads"
SYLLABLES = ("a an ar be ca con de di e en er est fo ge hi i in ing is ka le ly ma men ne o on "
             "per pro qu ra re s se st ta th tion to u un ve wo y").split()


class Source(random.Random):
    """Random numbers, and words whose frequencies follow Zipf's law."""

    def __init__(self, training: bool) -> None:
        super().__init__(1 if training else 2)
        self.vocabulary = [self.new_word(rank) for rank in range(6000)]
        self.weights = list(itertools.accumulate(1 / (rank + 2) for rank in range(6000)))

    def new_word(self, rank: int) -> str:
        word = "".join(self.choices(SYLLABLES, k=self.randint(1, 2 if rank < 60 else 4)))
        return word + self.choice("éüñ語") if rank % 97 == 96 else word

    def words(self, count: int) -> list[str]:
        return self.choices(self.vocabulary, cum_weights=self.weights, k=count)

    def word(self) -> str:
        return self.words(1)[0]

    def sentence(self) -> str:
        text = " ".join(self.words(self.randint(3, 18))).capitalize()
        if self.random() < 0.15:
            text += f', "{self.word()}" & {self.randint(1, 2030)}'
        return text + self.choice("....?!")

    def log_line(self) -> str:
        address = ".".join(str(int(self.paretovariate(0.7)) % 256) for _ in range(4))
        date = f"2024-{self.randint(1, 12):02}-{self.randint(1, 28):02}"
        method = self.choice(["GET", "GET", "GET", "POST", "PUT"])
        status = self.choice([200, 200, 200, 200, 304, 404, 500])
        return (f'{address} {self.word()}@{self.word()}.example [{date}] "{method} '
                f'/{"/".join(self.words(self.randint(1, 4)))}.html" {status} '
                f"{int(self.lognormvariate(7, 2))}")

    def value(self, depth: int) -> object:
        kind = self.random() * (1 if depth else 0.7)
        if kind < 0.3:
            return self.word() if kind < 0.22 else self.sentence()
        if kind < 0.5:
            return int(self.lognormvariate(5, 4)) * self.choice([1, 1, 1, -1])
        if kind < 0.62:
            return round(self.gauss(0, 500), self.randint(1, 8))
        if kind < 0.7:
            return self.choice([True, False, None])
        if kind < 0.84:
            return [self.value(depth - 1) for _ in range(self.randint(0, 8))]
        return self.record(depth - 1)

    def record(self, depth: int) -> dict[str, object]:
        return {key: self.value(depth) for key in self.words(self.randint(2, 9))}

    def element(self, depth: int) -> str:
        tag = self.choice(["item", "item", "group", "note", "title", "m:price", "link"])
        attributes = "".join(f" {name}={quoteattr(self.word())}"
                             for name in self.sample(["kind", "name", "ref"], self.randint(0, 2)))
        start = f'<{tag} id="{self.randrange(10000)}"{attributes}'
        kind = self.random()
        if depth and kind < 0.45:
            children = "\n".join(self.element(depth - 1) for _ in range(self.randint(1, 7)))
            return f"{start}>\n{children}\n</{tag}>"
        if kind > 0.97:
            return f"<!-- {self.sentence()} -->{start}><![CDATA[{self.sentence()}]]></{tag}>"
        return f"{start}/>" if kind > 0.85 else f"{start}>{escape(self.sentence())}</{tag}>"


def lines(make: Callable[[], str], size: int) -> bytes:
    text = bytearray()
    while len(text) < size:
        text += make().encode() + b"\n"
    return bytes(text)


def script(suffix: str) -> Callable[[bool], bytes]:
    def read(training: bool) -> bytes:
        return (WORKLOADS / f"{'train' if training else 'timed'}.{suffix}").read_bytes()
    return read


def binary_table(source: Source, size: int) -> bytes:
    return b"".join(struct.pack("<IHhf", row * 3, source.randrange(40), int(source.gauss(0, 90)),
                                source.randrange(4000) / 8) for row in range(size // 12))


def archive(training: bool) -> bytes:
    """Files of five kinds, one after another, as in a tar file."""
    source = Source(training)
    kinds: list[Callable[[int], bytes]] = [
        lambda size: lines(source.sentence, size),
        lambda size: lines(source.log_line, size),
        lambda size: lines(lambda: json.dumps(source.record(2), indent=2), size),
        lambda size: binary_table(source, size),
        lambda size: source.randbytes(size // 4),
    ]
    mix = [4, 2, 2, 1, 1] if training else [3, 3, 2, 2, 1]
    files = source.choices(kinds, mix, k=40 if training else 70)
    return b"".join(make(source.randint(8000, 120000)) for make in files)


def json_lines(training: bool) -> bytes:
    source = Source(training)
    return lines(lambda: json.dumps(source.record(3 if training else 4),
                                    ensure_ascii=source.random() < 0.3),
                 2_000_000 if training else 4_000_000)


def xml(training: bool) -> bytes:
    source = Source(training)
    body = lines(lambda: source.element(4 if training else 6), 2_000_000 if training else 4_000_000)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n<all xmlns:m="urn:m">\n' + body + b"</all>\n"


def yaml_block(source: Source, value: object, indent: str) -> str:
    """What follows a key's colon or an item's dash."""
    style = source.random()
    if isinstance(value, (dict, list)) and value and (style < 0.85 or len(str(value)) > 70):
        items = ([(f"{key}:", item) for key, item in value.items()] if isinstance(value, dict)
                 else [("-", item) for item in value])
        return "".join(f"\n{indent}{mark}{yaml_block(source, item, indent + '  ')}"
                       for mark, item in items)
    if isinstance(value, str) and len(value) > 70:
        return f" {source.choice('|>')}" + "".join(f"\n{indent}{line}" for line in wrap(value, 60))
    comment = f"  # {source.sentence()}" if source.random() < 0.05 else ""
    if isinstance(value, str) and style < 0.85:
        return f" {value}{comment}" if style < 0.78 else f" '{value}'{comment}"
    return f" {json.dumps(value, ensure_ascii=False)}{comment}"


def yaml(training: bool) -> bytes:
    source = Source(training)
    return lines(lambda: "---" + yaml_block(source, source.record(3 if training else 4), ""),
                 2_000_000 if training else 4_000_000)


def marked_up(source: Source, sentences: int) -> str:
    marks = ["*{0}*", "**{0}**", "_{0}_", "`{0}()`", "`--{0}`", "[{0}](https://{0}.example/{0})",
             "[{0}][home]", "![{0}]({0}.png)", "<kbd>{0}</kbd>", "{0}'s", "{0} &mdash;", "({0})"]
    words = " ".join(source.sentence() for _ in range(sentences)).split()
    return " ".join(source.choice(marks).format(word) if source.random() < 0.07 else word
                    for word in words)


def markdown(training: bool) -> bytes:
    """Pages, each ended by a form feed: mostly articles for training, and manuals for timing."""
    source = Source(training)

    def several(line: Callable[[], str]) -> str:
        return "\n".join(line() for _ in range(source.randint(2, 8)))

    kinds: list[Callable[[], str]] = [
        lambda: "\n".join(wrap(marked_up(source, source.randint(1, 6)), 80)),
        lambda: f"{'#' * source.randint(1, 3)} {' '.join(source.words(3)).title()}",
        lambda: several(lambda: source.choice(["- ", "- ", "  - "]) + marked_up(source, 1)),
        lambda: several(lambda: "1. " + marked_up(source, 1)),
        lambda: "\n".join("> " + line for line in wrap(marked_up(source, 2), 78)),
        lambda: f"```json\n{json.dumps(source.record(1), indent=2)}\n```",
        lambda: several(lambda: "    " + source.log_line()),
    ]
    mix = [24, 5, 3, 1, 3, 2, 1] if training else [16, 7, 5, 2, 1, 5, 2]

    def page() -> str:
        blocks = [make() for make in source.choices(kinds, mix, k=source.randint(5, 80))]
        return "\n\n".join([*blocks, f"[home]: https://{source.word()}.example/\n\f"])
    return lines(page, 2_000_000 if training else 4_000_000)


def patterns_and_text(training: bool) -> bytes:
    """A pattern on each line, an empty line, then the text to search."""
    source = Source(training)
    log_share = 0.4 if training else 0.6
    text = lines(lambda: source.log_line() if source.random() < log_share else source.sentence(),
                 500_000 if training else 1_000_000)
    return script("regex")(training) + b"\n" + text


def image(training: bool) -> bytes:
    """A PPM picture with smooth areas, hard edges and sensor noise."""
    source = Source(training)
    width, height = (640, 480) if training else (1000, 700)
    waves = [(source.uniform(0.004, 0.05), source.uniform(0.004, 0.05)) for _ in range(3)]
    tiles = [source.choice([0, 0, 0, -50, 40]) for _ in range(61)]
    pixels = bytearray()
    for y, x in itertools.product(range(height), range(width)):
        tile = tiles[((x + y // 3) // 70 * 7 + y // 55) % len(tiles)]
        light = 128 + tile + source.random() * (14 if tile else 3)
        pixels += bytes(int(light + 70 * math.sin(x * a) * math.cos(y * b)) for a, b in waves)
    return f"P6 {width} {height} 255\n".encode() + pixels


def scene(training: bool) -> bytes:
    """Bodies to drop into a bin, one on each line: corners (0 for a ball), x, y, radius, linked."""
    source = Source(training)
    shapes = [0, 0, 3, 4, 4, 6] if training else [0, 0, 0, 4, 5, 7]
    return "".join(f"{source.choice(shapes)} {body % 25 * 22 - 270 + source.random():.3f} "
                   f"{body // 25 * 22 + 20} {source.uniform(5, 10):.3f} "
                   f"{int(body % 25 > 0 and source.random() < 0.1)}\n"
                   for body in range(350 if training else 700)).encode()


def resonate(signal: list[float], hertz: float) -> list[float]:
    radius = 0.95
    pull = 2 * radius * math.cos(2 * math.pi * hertz / 8000)
    output = [0.0, 0.0]
    for sample in signal:
        output.append(sample + pull * output[-1] - radius ** 2 * output[-2])
    return output[2:]


def speech(training: bool) -> bytes:
    """Vowels, hisses and pauses, as 16-bit samples at 8 kHz: a low voice, or a high one."""
    source = Source(training)
    samples: list[int] = []
    while len(samples) < 8000 * (40 if training else 60):
        length, kind = source.randint(400, 2000), source.random()
        period = int(8000 / source.gauss(115 if training else 210, 15))
        sound = [float(i % period == 0) if kind < 0.6 else source.gauss(0, 1)
                 for i in range(length)]
        for low, high in ((300, 800), (900, 2200), (2400, 3200)) if kind < 0.6 else ((2500, 3600),):
            sound = resonate(sound, source.uniform(low, high))
        peak = source.uniform(3000, 16000) * (1 if kind < 0.6 else 0.2 if kind < 0.8 else 0)
        gain = peak / max(abs(sample) for sample in sound)
        samples += (int(gain * math.sin(math.pi * i / length) * sample
                        + source.gauss(0, 15 if training else 50))
                    for i, sample in enumerate(sound))
    return struct.pack(f"<{len(samples)}h", *samples)


def timetable(source: Source, exams: int, slots: int) -> list[list[int]]:
    """Clauses that give each exam a slot, where no student has two exams at once."""
    choices = [list(range(exam * slots + 1, (exam + 1) * slots + 1)) for exam in range(exams)]
    students = [source.sample(choices, source.randint(2, 3))
                for _ in range(int(exams * source.uniform(2.6, 3.8)))]
    return choices + [[-a, -b] for taken in students for pair in itertools.combinations(taken, 2)
                      for a, b in zip(*pair)]


def factoring(source: Source, bits: int) -> list[list[int]]:
    """Clauses that ask for inputs on which a multiplier circuit gives a certain odd number."""
    zero, wires = 1, itertools.count(2)
    clauses = [[-zero]]

    def gate(ones: set[int], *pins: int) -> int:
        """Its output is true if the number of true pins is among `ones`."""
        output = next(wires)
        for values in itertools.product((0, 1), repeat=len(pins)):
            clauses.append([*(-pin if value else pin for pin, value in zip(pins, values)),
                            output if sum(values) in ones else -output])
        return output

    left, right = (list(itertools.islice(wires, bits)) for _ in range(2))
    total = [zero] * (2 * bits)
    for row, a in enumerate(left):
        carry = zero
        for column, b in enumerate(right, row):
            pins = total[column], gate({2}, a, b), carry
            total[column], carry = gate({1, 3}, *pins), gate({2, 3}, *pins)
        total[row + bits] = carry
    product = math.prod(source.getrandbits(bits) | 1 for _ in range(2)) + source.choice([0, 2])
    return clauses + [[wire if product >> bit & 1 else -wire] for bit, wire in enumerate(total)]


def formulas(training: bool) -> bytes:
    """Problems in DIMACS form, one after another. Some have no solution."""
    source = Source(training)
    problems = [timetable(source, 60 if training else 70, 5) for _ in range(6)]
    problems += [factoring(source, 11 if training else 12) for _ in range(6)]
    return "".join(f"p cnf {max(abs(n) for clause in clauses for n in clause)} {len(clauses)}\n"
                   + "".join(f"{' '.join(map(str, clause))} 0\n" for clause in clauses)
                   for clauses in problems).encode()
