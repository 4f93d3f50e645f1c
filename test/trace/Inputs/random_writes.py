"""Checks dead writes and memory traces against a byte-by-byte model, on seeded random programs.

`write SEED` prints a program. `dead SEED` and `trace SEED` check the JSON from its run.
"""

import json
import random
import sys
from collections import Counter
from typing import NamedTuple

# Each object spans several of the shadow's epoch stamps. The heap object also spans two regions.
SIZE = 300
OBJECTS = ("first", "second", "local", "heap")
FUNCTIONS = 6
PREAMBLE = f"""#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#define LOOSE(name, ...) typedef __VA_ARGS__ name __attribute__((aligned(1), may_alias))
typedef char bytes16 __attribute__((vector_size(16)));
LOOSE(t1, char); LOOSE(t2, short); LOOSE(t4, int); LOOSE(t8, long long); LOOSE(t16, bytes16);
LOOSE(t10, long double);
#define KEEP __asm__ volatile("" : : "r"(local), "r"(heap), "r"(first), "r"(second) : "memory")
_Alignas(16) char first[{SIZE}], second[{SIZE}];"""
MAIN = f"""int main(void) {{ _Alignas(16) char local[{SIZE}]; uintptr_t span = 1 << 26;
  char *area = mmap(0, span + 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  f0(local, (char *)(((uintptr_t)area + 4096 + span - 1) / span * span) - 144); }}"""
ALIGNED = {1: "char", 2: "short", 4: "int", 8: "long long", 16: "bytes16"}


class Access(NamedTuple):
    kind: str
    name: str
    offset: int
    size: int


class Statement(NamedTuple):
    line: int
    accesses: list[Access]
    callee: int = 0
    trips: int = 0


def place(chance: random.Random, kind: str, size: int, alignment: int = 1) -> Access:
    offset = min(max(int(chance.gauss(140, 30)) - size // 2, 0), SIZE - size)
    return Access(kind, chance.choice(OBJECTS), offset // alignment * alignment, size)


def random_statement(chance: random.Random) -> tuple[str, list[Access]]:
    if chance.random() < 0.15:
        size = chance.randrange(17, 200)
        source, target = place(chance, "read", size), place(chance, "write", size)
        if source.name == target.name:
            return f"memset({target.name} + {target.offset}, 0, {size});", [target]
        return (f"memmove({target.name} + {target.offset}, {source.name} + {source.offset}, "
                f"{size});", [source, target])
    size = chance.choice([1, 2, 4, 8, 10, 16])
    aligned = size in ALIGNED and chance.random() < 0.6
    access = place(chance, chance.choice(["read", "write", "write"]), size, size if aligned else 1)
    type_name = ALIGNED[size] if aligned else f"t{size}"
    cell = f"*(volatile {type_name} *)({access.name} + {access.offset})"
    return f"{cell} = ({type_name}){{0}};" if access.kind == "write" else f"(void){cell};", [access]


def generate(seed: int) -> tuple[list[str], dict[int, list[Statement]]]:
    chance = random.Random(seed)
    lines = PREAMBLE.splitlines()
    bodies: dict[int, list[Statement]] = {}
    for number in reversed(range(FUNCTIONS)):
        inlining = chance.choice(["noinline", "noinline", "always_inline"])
        lines.append(f"__attribute__(({inlining})) "
                     f"static void f{number}(char *local, char *heap) {{")
        body = bodies[number] = []
        for step in range(14):
            if step in (4, 9) and number + 1 < FUNCTIONS:
                callee = number + 1 if step == 4 else chance.randrange(number + 1, FUNCTIONS)
                body.append(Statement(len(lines) + 1, [], callee, chance.randint(1, 2)))
                lines.append(f"for (int i = 0; i < {body[-1].trips}; i++) f{callee}(local, heap);")
            text, accesses = random_statement(chance)
            body.append(Statement(len(lines) + 1, accesses))
            lines.append(f"{text} KEEP;")
        lines.append("}")
    return lines + MAIN.splitlines(), bodies


Lines = tuple[int, ...]  # A call path without main, innermost first.


def execute(bodies: dict[int, list[Statement]], number: int,
            callers: Lines) -> list[tuple[Lines, Access]]:
    done = []
    for statement in bodies[number]:
        path = (statement.line, *callers)
        done += [(path, access) for access in statement.accesses]
        for _ in range(statement.trips):
            done += execute(bodies, statement.callee, path)
    return done


def check_dead_writes(run: list[tuple[Lines, Access]], text: str) -> None:
    pending: dict[tuple[str, int], Lines] = {}
    expected: Counter[tuple[Lines, Lines, str]] = Counter()
    for path, access in run:
        for offset in range(access.offset, access.offset + access.size):
            dead = pending.pop((access.name, offset), None)
            if access.kind == "write":
                pending[access.name, offset] = path
                if dead:
                    expected[dead, path, access.name] += 1
    found: Counter[tuple[Lines, Lines, str]] = Counter()
    for pair in json.loads(text)["pairs"]:
        name = "heap" if pair["object_kind"] == "heap" else pair["object"]
        dead, killing = (tuple(frame["line"] for frame in pair[side][:-1])
                         for side in ("dead", "killing"))
        found[dead, killing, name] += pair["bytes"]
    assert len(expected) > 50 and found == expected, (found - expected, expected - found)


def check_trace(run: list[tuple[Lines, Access]], text: str) -> None:
    """Each access must appear in order, with one base address for each object."""
    events = iter(map(json.loads, text.splitlines()))
    bases: dict[str, int] = {}
    for path, access in run:
        event = next(events)
        assert (event["event"], event["line"], event["size"]) == (access.kind, path[0], access.size)
        base = event["address"] - access.offset
        assert bases.setdefault(access.name, base) == base, event
    assert next(events, None) is None


def main() -> None:
    lines, bodies = generate(int(sys.argv[2]))
    if sys.argv[1] == "write":
        print(*lines, sep="\n")
    elif sys.argv[1] == "dead":
        check_dead_writes(execute(bodies, 0, ()), sys.stdin.read())
    else:
        check_trace(execute(bodies, 0, ()), sys.stdin.read())


main()
