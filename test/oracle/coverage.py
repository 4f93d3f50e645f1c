"""Compares counts with those of Clang's source-based coverage, which shares no code with ours.

Coverage has a (true, false) pair for each leaf condition, and places it differently. So the check
is by function: every pair of theirs must be among those that our records imply.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterator

from support.counts import Json
from support.process import run

from .flow import unbalanced_calls

# Relocation allows continuous mode (%c in the file name). Without that, coverage is written before
# the last static destructors run.
COVERAGE_FLAGS = ["-fprofile-instr-generate", "-fcoverage-mapping",
                  "-mllvm", "-runtime-counter-relocation"]
Pair = tuple[int, int]


def read_coverage(llvm: Path, binary: Path, raw: Path) -> list[Json]:
    merged = raw.with_suffix(".profdata")
    run([llvm / "llvm-profdata", "merge", "-o", merged, raw])
    export = run([llvm / "llvm-cov", "export", "-skip-expansions", "-instr-profile", merged,
                  binary])
    return list(json.loads(export.output)["data"][0]["functions"])


def implied_pairs(function: Json) -> Iterator[Pair]:
    for branch in function["branches"]:
        yield branch["taken"], branch["not_taken"]
    # The dump does not tell `while` from `do`, or `&&` from `||`, so both readings are offered.
    for loop in function["loops"]:
        yield loop["iterate"], loop["exit"]
        yield loop["back"], loop["out"]
    for circuit in function["short_circuits"]:
        left, right, neither = circuit["left"], circuit["right"], circuit["neither"]
        yield from [(right + neither, left), (neither, right)]
        yield from [(left, right + neither), (right, neither)]
    for switch in function["switches"]:
        counts = [switch["default"], *(case["count"] for case in switch["cases"])]
        yield from ((count, sum(counts) - count) for count in counts)
        yield sum(counts[1:]), counts[0]  # Without a default label: whether any case matched.


def function_mismatches(name: str, theirs: list[Json], ours: list[Json]) -> Iterator[str]:
    expected, found = sum(f["count"] for f in theirs), sum(f["invoke"] for f in ours)
    if expected != found:
        yield f"{name}: invoked {expected} times, not {found}"
    # Coverage is itself wrong around a call that does not return.
    if len(theirs) != 1 or len(ours) != 1 or unbalanced_calls(ours[0]):
        return
    available = Counter(implied_pairs(ours[0]))
    for line, column, _, _, true, false, *_ in theirs[0]["branches"]:
        # A one-sided condition may be a constant, which is no site.
        if true and false:
            available[true, false] -= 1
            if available[true, false] < 0:
                yield f"{name}: no record for {line}:{column}, true {true} and false {false} times"


def by_name(functions: list[Json]) -> dict[str, list[Json]]:
    groups = defaultdict(list)
    for function in functions:
        groups[function["name"].rpartition(":")[2]].append(function)  # Their statics are FILE:NAME.
    return groups


def coverage_mismatches(coverage: list[Json], functions: list[Json]) -> Iterator[str]:
    ours = by_name(functions)
    for name, theirs in by_name(coverage).items():
        yield from function_mismatches(name, theirs, ours.get(name, []))
