"""Compares the source-site counts of two builds of one program."""

from collections import Counter
from typing import Iterable, Iterator

from support.counts import Json, function_lines

# A table of run-time values is exact only while it has room; beyond this, totals are compared.
EXACT_VALUES = 4
# What a tail call hides, where the dump marks the record as estimated.
ESTIMATED_FIELDS = {"calls": ("exit",), "short_circuits": ("right", "neither")}

Place = tuple[str, str, int, int]


def place(function: Json, kind: str, record: Json) -> Place:
    return function["name"], kind, record["line"], record["column"]


def estimated_places(functions: list[Json]) -> set[Place]:
    return {place(function, kind, record) for function in functions for kind in ESTIMATED_FIELDS
            for record in function[kind] if record.get("estimated")}


def comparable_lines(function: Json, estimated: set[Place]) -> Iterator[str]:
    exact = dict(function)
    for kind, entries in (("values", "values"), ("icalls", "targets")):
        exact[kind] = [record if len(record[entries]) <= EXACT_VALUES else {**record, entries: []}
                       for record in function[kind]]
    for kind, fields in ESTIMATED_FIELDS.items():
        exact[kind] = [{**record, **dict.fromkeys(fields, "?")}
                       if place(function, kind, record) in estimated else record
                       for record in function[kind]]
    return function_lines(exact)


def differences(expected: Iterable[str], actual: Iterable[str]) -> list[str]:
    """The lines that only one side has, with those of one site next to each other."""
    wanted, found = Counter(expected), Counter(actual)
    marked = [f"expected {line}" for line in (wanted - found).elements()]
    marked += [f"found    {line}" for line in (found - wanted).elements()]
    return sorted(marked, key=lambda line: line.split()[1:4])


def site_lines(functions: list[Json], estimated: set[Place]) -> Iterator[str]:
    for function in functions:
        # Which header functions a program defines depends on -O. Unused ones may be dropped.
        if function["invoke"] and not function["file"].startswith("/usr/"):
            yield from comparable_lines(function, estimated)


def site_mismatches(reference: list[Json], other: list[Json]) -> list[str]:
    estimated = estimated_places(reference + other)
    return differences(site_lines(reference, estimated), site_lines(other, estimated))
