"""Compares JSON on standard input with a fixture's expected.json: compare.py MODE FIXTURE

read      from print.c on the fixture; all of it must agree
replayed  from print.c on an export of the replayed calls, which lacks Open64's defects
dump      from `instr dump --json` on the fixture
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TNV_TABLES = ("icall", "cg_value", "stride")
FIXED_TABLES = ("invoke", "branch", "switch", "compgoto", "loop", "short_circuit", "call",
                "value_fp_bin", "edge")
CG_JUNK = (19, 20, 21)  # Among the fields from pu_name_index on.


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        sys.exit(f"{what}:\n  got    {actual}\n  wanted {wanted}")


def expect_header(pu: Json, wanted: Json) -> None:
    header = wanted["header"]
    expect([pu["checksum"], pu["size"], pu["address"]],
           [header["pu_checksum"], header["pu_size"], header.get("runtime_fun_address", 0)],
           pu["name"])


def compare_read(actual: Json, fixture: Json) -> None:
    expect(actual["header"], list(fixture["header"].values())[1:], "file header")
    expect([pu["name"] for pu in actual["pus"]], [pu["name"] for pu in fixture["pus"]], "names")
    for pu, wanted in zip(actual["pus"], fixture["pus"]):
        expect_header(pu, wanted)
        junk = CG_JUNK if fixture["variant"] == "cg" else ()
        offsets = [field for i, field in enumerate(pu["offsets"]) if i not in junk]
        expect(offsets, list(wanted["header"].values())[-len(offsets):], pu["name"])
        for table in wanted.keys() - {"header"}:
            expect(pu[table], wanted[table], f"{pu['name']} {table}")


def entries_of(record: Json) -> dict[int, int]:
    if "freq" in record:
        return {value: freq[1] for value, freq in zip(record["value"], record["freq"])}
    return {value: count for value, count in zip(record["values"], record["counters"]) if count}


def true_entries(events: Path) -> dict[tuple[str, str, int], Counter[int]]:
    """Counts the calls of each value and icall site, by the PU's name, the table and the id."""
    tables = {"__profile_icall": "icall", "__profile_value": "value",
              "__value_profile_invoke": "cg_value"}
    names: dict[str, str] = {}
    truth: dict[tuple[str, str, int], Counter[int]] = {}
    for words in map(str.split, events.read_text().splitlines()):
        probe = words[1] if len(words) > 4 and words[0] != "#" else ""
        if probe == "__profile_pu_init":
            names[words[2]] = f"{words[3]}/{words[4]}"
        elif probe == "__value_profile_pu_init":
            names[words[2]] = words[4]
        elif probe in tables:
            site = truth.setdefault((names[words[2]], tables[probe], int(words[3])), Counter())
            site[int(words[4], 0)] += int(words[0])
    return truth


def compare_top(record: Json, wanted: Json, truth: Counter[int], what: str) -> None:
    """Open64's own tables undercount, so the ten hottest are checked against the calls."""
    for field in ("exe_counter", "exec_counter", "id", "zero_std_counter"):
        expect(record.get(field), wanted.get(field), f"{what} {field}")
    entries = entries_of(record)
    expect(entries, {value: truth[value] for value in entries}, what)
    expect(list(entries.values()), [count for _, count in truth.most_common(10)], what)
    names = dict(zip(wanted.get("values", []), wanted.get("names", [])))
    for value, name in zip(record.get("values", []), record.get("names", [])):
        expect(name, names.get(value), f"{what} target {value:#x}")


def compare_replayed(actual: Json, fixture: Json, events: Path) -> None:
    expect(actual["header"], list(fixture["header"].values())[1:], "file header")
    pus = {pu["name"]: pu for pu in actual["pus"]}
    truth = true_entries(events)
    for wanted in fixture["pus"]:
        name, pu = wanted["name"], pus[wanted["name"]]
        expect_header(pu, wanted)
        if name == "limits.c/big":  # Open64 adds two rounded floats.
            wanted["loop"][0]["freq_iterate"] = ["EXACT", 16777218]
        for table in wanted.keys() & FIXED_TABLES:
            expect(pu[table], wanted[table], f"{name} {table}")
        for table in wanted.keys() & {"value", *TNV_TABLES}:
            for site, (record, old) in enumerate(zip(pu[table], wanted[table], strict=True)):
                calls = truth.get((name, table, site), Counter(entries_of(old)))
                compare_top(record, old, calls, f"{name} {table} {site}")


def count_of(freq: list[Any]) -> int | None:
    return None if freq[0] == "UNKNOWN" else int(freq[1])


def dumped_counts(function: Json) -> Json:
    """The fixed counts of a function from the dump, in the order of Open64's fields."""
    def fields(table: str, *keys: str) -> list[list[int | None]]:
        return [[record[key] for key in keys] for record in function[table]]

    def targets(table: str, key: str) -> list[list[int]]:
        return [[site["default"], *(e["count"] for e in site[key])] for site in function[table]]

    return {"invoke": [[count] for count in function["entry_points"]],
            "branch": fields("branches", "taken", "not_taken"),
            "switch": targets("switches", "cases"),
            "compgoto": targets("compgotos", "targets"),
            "loop": fields("loops", "zero", "positive", "out", "back", "exit", "iterate"),
            "short_circuit": fields("short_circuits", "left", "right", "neither"),
            "call": fields("calls", "entry", "exit"),
            "value_fp_bin": fields("fp_bins", "total", "left_zero", "right_zero", "left_one",
                                   "right_one"),
            "edge": fields("edges", "count")}


def freqs_of(record: Any) -> list[int | None]:
    if isinstance(record, dict):
        return [count_of(field) for field in record.values() if isinstance(field, list)]
    return [count_of(freq) for freq in ([record] if isinstance(record[0], str) else record)]


def compare_dumped_pu(function: Json, wanted: Json) -> None:
    name = wanted["name"]
    expect(function["invoke"], next(map(count_of, wanted.get("invoke", [])), None), name)
    for table, counts in dumped_counts(function).items():
        expect(counts, [freqs_of(record) for record in wanted.get(table, [])], f"{name} {table}")
    for key, old in (("values", wanted.get("value", []) + wanted.get("cg_value", [])),
                     ("strides", wanted.get("stride", []))):
        expect([(r["total"], {e["value"]: e["count"] for e in r["values"]}) for r in function[key]],
               [(r["exe_counter"][1] if "freq" in r else r["exec_counter"], entries_of(r))
                for r in old], f"{name} {key}")
    expect([(r["total"], [(t["name"] and f"{t['file']}/{t['name']}", t["count"])
                          for t in r["targets"]]) for r in function["icalls"]],
           [(r["exec_counter"], [pair for pair in zip(r["names"], r["counters"]) if pair[1]])
            for r in wanted.get("icall", [])], f"{name} icalls")


def compare_dump(actual: Json, fixture: Json) -> None:
    functions = {(f["file"], f["name"]): f for f in actual["functions"]}
    expect(len(functions), len(fixture["pus"]), "functions")
    for wanted in fixture["pus"]:
        source, _, name = wanted["name"].rpartition("/")
        expect(functions[source, name]["phase"], fixture["header"]["phase_num"], "phase")
        compare_dumped_pu(functions[source, name], wanted)


def main() -> None:
    mode, stem = sys.argv[1:]
    actual = json.load(sys.stdin)
    fixture = json.loads(Path(f"{stem}.expected.json").read_text())
    if mode == "replayed":
        compare_replayed(actual, fixture, Path(f"{stem}.events.txt"))
    else:
        {"read": compare_read, "dump": compare_dump}[mode](actual, fixture)


if __name__ == "__main__":
    main()
