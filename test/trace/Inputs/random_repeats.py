"""Checks silent stores and redundant loads against a byte-by-byte model, on seeded random programs.

`write SEED` prints a program. `stores SEED` and `loads SEED` check the JSON from its run.
"""

import json
import random
import sys
from collections import Counter
from typing import Iterator, NamedTuple

SIZE = 96
TRIPS = 6
# Each object and its kind. `fresh` starts a new life on every trip.
OBJECTS = {"global": "global", "local": "local", "heap": "heap", "fresh": "local"}
# The middle of the heap object is a boundary between two regions of the shadow.
PREAMBLE = f"""#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#define LOOSE(name, ...) typedef __VA_ARGS__ name __attribute__((aligned(1), may_alias))
LOOSE(t1, char); LOOSE(t2, short); LOOSE(t4, int); LOOSE(t8, long long);
LOOSE(t16, char __attribute__((vector_size(16))));
LOOSE(t32, char __attribute__((vector_size(32))));
#define KEEP __asm__ volatile("" : : "r"(local), "r"(heap), "r"(global) : "memory")
#define UNSEEN_CLEAR(p) {{ char *d = p; size_t n = {SIZE}; \\
  __asm__ volatile("rep stosb" : "+D"(d), "+c"(n) : "a"(0) : "memory"); }}
#define PUT(type, place, byte) *(volatile type *)(place) = (type){{0}} + (byte)
char global[{SIZE}];
int main(void) {{ char local[{SIZE}] = {{0}}; uintptr_t span = 1 << 26;
  char *area = mmap(0, span + 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  char *heap = (char *)(((uintptr_t)area + 4096 + span - 1) / span * span) - {SIZE // 2}; KEEP;
  _Pragma("nounroll") for (int trip = 0; trip < {TRIPS}; trip++) {{
  char fresh[{SIZE}]; UNSEEN_CLEAR(fresh);""".splitlines()
LOCAL_LINE = 13


class Place(NamedTuple):
    name: str
    offset: int

    def __str__(self) -> str:
        return f"{self.name} + {self.offset}"


class Statement(NamedTuple):
    text: str
    size: int
    source: Place | None
    target: Place | None
    flips: bool = False  # A store without a source writes 0, or 1 on every third trip.
    steps: int = 1  # A loop makes this many accesses, one after another.


def random_statement(chance: random.Random) -> Statement:
    is_block = chance.random() < 0.12
    size = chance.randrange(17, 60) if is_block else chance.choice([1, 2, 4, 8, 8, 16, 32])
    step = size if chance.random() < 0.7 and not is_block else 1
    count = chance.randrange(3, SIZE // size // 2) if size <= 8 and chance.random() < 0.2 else 1
    one, other = (Place(name, chance.randrange(0, SIZE - count * size + 1, step))
                  for name in chance.sample(list(OBJECTS), 2))
    flips = chance.random() < 0.3
    byte = "(char)(trip % 3 == 2)" if flips else "(char)0"
    if is_block and chance.random() < 0.5:
        return Statement(f"memmove({one}, {other}, {size});", size, other, one)
    if is_block:
        return Statement(f"memset({one}, {byte}, {size});", size, None, one, flips)
    loop = f'_Pragma("nounroll") for (int i = 0; i < {count}; i++)'
    place = f"{one} + i * {size}"
    if chance.random() < 0.5:
        return Statement(f"{loop} (void)*(volatile t{size} *)({place});", size, one, None,
                         steps=count)
    spread = f" * 0x{'01' * size}" if size <= 8 else ""
    return Statement(f"{loop} PUT(t{size}, {place}, {byte}{spread});", size, None, one, flips,
                     count)


def single_accesses(statements: list[Statement]) -> Iterator[tuple[int, Statement]]:
    for line, statement in enumerate(statements, len(PREAMBLE) + 1):
        for i in range(statement.steps):
            source, target = (place and Place(place.name, place.offset + i * statement.size)
                              for place in (statement.source, statement.target))
            yield line, statement._replace(source=source, target=target)


Pairs = Counter[tuple[int, int, str]]


def simulate(statements: list[Statement], wants_stores: bool) -> tuple[Pairs, int]:
    """Returns the repeated bytes by earlier line, later line and object, and all bytes moved."""
    memory = {name: bytearray(SIZE) for name in OBJECTS}
    last = {("local", i): (LOCAL_LINE, 0) for i in range(SIZE)} if wants_stores else {}
    total = len(last)
    pairs: Pairs = Counter()
    for trip in range(TRIPS):
        memory["fresh"] = bytearray(SIZE)
        last = {cell: access for cell, access in last.items() if cell[0] != "fresh"}
        for line, (_, size, source, target, flips, _) in single_accesses(statements):
            data = (memory[source.name][source.offset:source.offset + size] if source
                    else bytearray([flips and trip % 3 == 2] * size))
            if target:
                memory[target.name][target.offset:target.offset + size] = data
            place = target if wants_stores else source
            if not place:
                continue
            total += size
            cells = [((place.name, place.offset + i), byte) for i, byte in enumerate(data)]
            if all(cell in last and last[cell][1] == byte for cell, byte in cells):
                pairs.update((last[cell][0], line, OBJECTS[place.name]) for cell, _ in cells)
            last.update((cell, (line, byte)) for cell, byte in cells)
    return pairs, total


def main() -> None:
    chance = random.Random(int(sys.argv[2]))
    statements = [random_statement(chance) for _ in range(90)]
    if sys.argv[1] == "write":
        print(*PREAMBLE, *(f"{statement.text} KEEP;" for statement in statements), "} }", sep="\n")
        return
    expected, total = simulate(statements, sys.argv[1] == "stores")
    results = json.load(sys.stdin)
    found: Pairs = Counter()
    for pair in results["pairs"]:
        found[pair["dead"][0]["line"], pair["killing"][0]["line"],
              pair["object_kind"]] += pair["bytes"]
    assert len(expected) > 20 and found == expected, (found - expected, expected - found)
    assert results["bytes_written" if sys.argv[1] == "stores" else "bytes_read"] == total
    assert expected.total() < total * 0.9


main()
