"""Fills a tally file with seeded random counts, to show that wrong feedback does no harm.

The layout is that of docs/format.md.
"""

import random
import struct
from pathlib import Path

HEADER = struct.Struct("<16sIIQQQQII")
MODULE = struct.Struct("<QQQIIII")
EXTENT_HEADER_SIZE = 64
CELLS = 16
VALUE_SALT = 0xFFFFFFFF9E3779B9
DOUBLE_ONE = 0x3FF0000000000000
AWKWARD_VALUES = (0, 1, 1, -1, 2, 3, 8, 64, 256, 4096, -(1 << 31), -(1 << 63), DOUBLE_ONE)
# Above any counter, so that a value with this many hits dominates its site.
DOMINANT = 1 << 30


def put(data: bytearray, offset: int, *words: int) -> None:
    struct.pack_into(f"<{len(words)}Q", data, offset, *(word % (1 << 64) for word in words))


def scramble_module(data: bytearray, start: int, sizes: tuple[int, ...],
                    chance: random.Random) -> None:
    counters, values, targets = sizes
    put(data, start, *(chance.choice((0, chance.randrange(1 << 20), chance.randrange(1 << 20)))
                       for _ in range(counters)))
    start += 8 * counters
    for _ in range(values):
        for cell in range(chance.randint(1, 2)):
            put(data, start + 16 * cell, chance.choice(AWKWARD_VALUES) ^ VALUE_SALT, DOMINANT)
        start += 24 * CELLS

    # Any call may be said to reach any target that was seen, whatever its type.
    tables = [start + 32 * CELLS * i for i in range(targets)]
    names = [name for table in tables
             for name in struct.unpack_from(f"<{CELLS}Q", data, table + 24 * CELLS) if name]
    for table in tables if names else ():
        put(data, table, 1, DOMINANT)
        put(data, table + 24 * CELLS, chance.choice(names))


def scramble(source: Path, result: Path, seed: int) -> None:
    data = bytearray(source.read_bytes())
    *_, first_extent, _, _, module_count, _ = HEADER.unpack_from(data)
    chance = random.Random(seed)
    for index in range(module_count):
        _, _, first_word, _, *sizes = MODULE.unpack_from(data, HEADER.size + index * MODULE.size)
        scramble_module(data, first_extent + EXTENT_HEADER_SIZE + 8 * first_word, tuple(sizes),
                        chance)
    result.write_bytes(data)
