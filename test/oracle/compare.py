"""Compares the source-site counts of two builds of one program."""

from collections import Counter
from typing import Iterable, Iterator

from support.counts import Json, function_lines

# A table of run-time values is exact only while it has room; beyond this, totals are compared.
EXACT_VALUES = 4


def comparable_lines(function: Json) -> Iterator[str]:
    trimmed = dict(function)
    for kind, entries in (("values", "values"), ("icalls", "targets")):
        trimmed[kind] = [record if len(record[entries]) <= EXACT_VALUES else {**record, entries: []}
                         for record in function[kind]]
    return function_lines(trimmed)


def differences(expected: Iterable[str], actual: Iterable[str]) -> list[str]:
    """The lines that only one side has, with those of one site next to each other."""
    wanted, found = Counter(expected), Counter(actual)
    marked = [f"expected {line}" for line in (wanted - found).elements()]
    marked += [f"found    {line}" for line in (found - wanted).elements()]
    return sorted(marked, key=lambda line: line.split()[1:4])


def site_lines(functions: list[Json]) -> Iterator[str]:
    for function in functions:
        # Which header functions a program defines depends on -O. Unused ones may be dropped.
        if function["invoke"] and not function["file"].startswith("/usr/"):
            yield from comparable_lines(function)


def site_mismatches(reference: list[Json], other: list[Json]) -> list[str]:
    return differences(site_lines(reference), site_lines(other))
