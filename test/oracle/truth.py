"""Turns the tallies that a generated program's twin prints into the records that are due."""

from typing import Callable, Iterator, NamedTuple

from support.counts import SITE_KINDS, Json, field_texts

from .compare import differences

Truth = list[str]
Tally = list[int]  # How often each small number was seen at a site.
TALLY_SIZE = 8

# Declared by the twin. A condition tallies at `base` when true and at `base + 1` when false.
TWIN_SUPPORT = """
static unsigned tallies[SITES][%d];
static unsigned see(int site, unsigned number) { return tallies[site][number]++, number; }
static int test(int site, int base, int truth) { return see(site, base + !truth), truth; }
__attribute__((destructor)) static void print_tallies(void) {
  for (unsigned i = 0; i < sizeof tallies / sizeof **tallies; i++)
    fprintf(stderr, "%%u ", ((unsigned *)tallies)[i]);
}""" % TALLY_SIZE


class Site(NamedTuple):
    function: str
    line: int
    kind: str  # A list of the dump, or "invoke".
    record: Callable[[Tally], Json]


def invoke(tally: Tally) -> Json:
    return {"invoke": tally[0]}


def branch(tally: Tally) -> Json:
    return {"taken": tally[0], "not_taken": tally[1]}


def conjunction(tally: Tally) -> Json:
    return {"left": tally[1], "right": tally[3], "neither": tally[2]}


def disjunction(tally: Tally) -> Json:
    return {"left": tally[0], "right": tally[2], "neither": tally[3]}


def loop(tally: Tally) -> Json:
    positive, back, zero, out = tally[:4]
    return {"zero": zero, "positive": positive, "back": back, "iterate": positive + back,
            "out": out, "exit": zero + out}


def call(callee: str) -> Callable[[Tally], Json]:
    return lambda tally: {"callee": callee, "entry": sum(tally), "exit": sum(tally)}


def switch(cases: dict[int, int]) -> Callable[[Tally], Json]:
    """`cases` maps a tallied number to its case's value."""
    return lambda tally: {
        "default": sum(count for number, count in enumerate(tally) if number not in cases),
        "cases": [{"value": value, "count": tally[number]} for number, value in cases.items()]}


def histogram(entries: str, key: str, names: list[object],
              **fields: str) -> Callable[[Tally], Json]:
    return lambda tally: {
        **fields, "total": sum(tally),
        entries: [{key: name, "count": count} for name, count in zip(names, tally)]}


def record_line(function: str, line: int, list_name: str, record: Json) -> str:
    """Leaves out columns and the order of entries, which the generator does not know."""
    if list_name == "invoke":
        return f"{function} invoke={record['invoke']}"
    kind = SITE_KINDS[list_name]
    entries = sorted(f"{entry[kind.key]}={entry['count']}"
                     for entry in record.get(kind.entries, []) if entry["count"])
    return " ".join([function, kind.label, str(line), *field_texts(kind, record), *entries])


def read_truth(sites: list[Site], printed: str) -> Truth:
    numbers = [int(word) for word in printed.split()]
    return [record_line(site.function, site.line, site.kind,
                        site.record(numbers[index * TALLY_SIZE:(index + 1) * TALLY_SIZE]))
            for index, site in enumerate(sites)]


def dumped_lines(function: Json) -> Iterator[str]:
    yield record_line(function["name"], 0, "invoke", function)
    for list_name in SITE_KINDS:
        for record in function.get(list_name, []):
            yield record_line(function["name"], record["line"], list_name, record)


def truth_mismatches(truth: Truth, functions: list[Json]) -> list[str]:
    return differences(truth, (line for function in functions for line in dumped_lines(function)))
