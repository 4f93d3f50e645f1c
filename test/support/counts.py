"""Prints `instr dump --json` as one stable line per function and record, for FileCheck."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

Json = dict[str, Any]


class Kind(NamedTuple):
    label: str
    fields: tuple[str, ...]
    entries: str = ""  # The list whose items print as KEY=count.
    key: str = ""


# Fields are named so that one added to the dump changes no test.
SITE_KINDS = {
    "branches": Kind("branch", ("taken", "not_taken")),
    "loops": Kind("loop", ("zero", "positive", "back", "iterate", "out", "exit")),
    "short_circuits": Kind("short_circuit", ("left", "right", "neither")),
    "switches": Kind("switch", ("default",), "cases", "value"),
    "compgotos": Kind("compgoto", (), "targets", "line"),
    "calls": Kind("call", ("callee", "entry", "exit")),
    "icalls": Kind("icall", ("total",), "targets", "name"),
    "values": Kind("value", ("kind", "total"), "values", "value"),
    "strides": Kind("stride", ("total",), "values", "value"),
}


def read_functions(instr: Path, paths: Sequence[Path]) -> list[Json]:
    dump = subprocess.check_output([instr, "dump", "--json", *paths])
    return sorted(json.loads(dump)["functions"], key=lambda f: (f["name"], f["file"], f["line"]))


def field_texts(kind: Kind, record: Json) -> list[str]:
    """An indirect call's callee is null, and prints as nothing."""
    return [f"{field}={'' if record[field] is None else record[field]}" for field in kind.fields]


def record_text(kind: Kind, record: Json) -> str:
    parts = [kind.label, f"{record['line']}:{record['column']}", *field_texts(kind, record)]
    parts += [f"{entry[kind.key]}={entry['count']}" for entry in record.get(kind.entries, [])]
    return " ".join(parts)


def function_lines(function: Json, edges: bool = False) -> Iterator[str]:
    name = function["name"]
    yield f"{name} invoke={function['invoke']}"
    for list_name, kind in SITE_KINDS.items():
        for record in function.get(list_name, []):
            yield f"{name} {record_text(kind, record)}"
    if edges:
        for edge in function["edges"]:
            yield f"{name} edge {edge['from']}->{edge['to']} count={edge['count']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instr", type=Path, required=True, help="the instr command")
    parser.add_argument("--edges", action="store_true", help="print edges too")
    parser.add_argument("paths", type=Path, nargs="+", help="feedback files or folders")
    args = parser.parse_args()
    try:
        functions = read_functions(args.instr, args.paths)
    except subprocess.CalledProcessError as failure:
        return failure.returncode  # instr has already said why.
    for function in functions:
        print("\n".join(function_lines(function, args.edges)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
