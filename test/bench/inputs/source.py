"""The raw material of the inputs: random words, sentences and records, and fixed scripts."""

import itertools
import random
from typing import Callable
from xml.sax.saxutils import escape, quoteattr

from ..program import WORKLOADS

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
