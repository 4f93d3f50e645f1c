#!/usr/bin/env python3
"""Checks that each folder includes only what it may, and that no files depend on each other.

Usage: check_layout.py [CHECKOUT]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# For each folder, what its files may include besides each other, the public headers and system
# headers. A name that starts with a slash is a path in the checkout, and any other is a sibling
# folder. The row "*" applies to every folder of its part, and "." is the part's top level.
MAY_USE = {
    "feedback-format": {
        "abi": "",
        "support": "abi",
        "model": "abi support",
        "tally": "abi support model",
        "merged": "abi support model",
        "open64": "abi support model",
        "trace": "abi support",
        "api": "abi support model tally merged open64 trace",
    },
    "runtime": {
        "*": "/feedback-format/abi",
        "os": "",
        "storage": "os",
        "core": "os storage",
        "probes": "os storage core",
        "trace": "os storage core",
        "dead_writes": "os storage core",
        "heap": "os storage core",
    },
    "pass": {
        "*": "/feedback-format/abi",
        "support": "",
        "ast": "support",
        "sites": "support",
        "instrument": "support sites /feedback-format/tally/module_table.h",
        "lower": "support sites instrument",
        "match": "support sites",
        "annotate": "support sites match",
        "codegen": "support",
        "library": "",
        "transform": "support sites match annotate codegen",
        "link": "support annotate codegen transform",
        "trace": "support",
        "dead_writes": "support trace",
        "plugin": "/pass",
    },
    "tools": {
        "*": "/feedback-format",
        "support": "",
        ".": "support",
        "analysis": "support",
        "inspect": "support analysis trace",
        "trace": "support analysis",
        "driver": "support analysis /loader/passes.h",
        "export": "support analysis trace /tools/driver/cc_toolchain.h",
        "remarks": "",
        "report": "support analysis trace remarks /tools/driver/cc_toolchain.h "
                  "/tools/driver/object_files.h",
        "link": "support driver",
    },
}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)[">]')


class Checker:
    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout.resolve()
        # A source and its header count as one, so paths lose their suffixes here.
        self.dependencies: dict[Path, set[Path]] = {}

    def resolve(self, source: Path, name: str) -> Path | None:
        """Returns the file of the checkout that `source` means by `name`, if there is one."""
        for folder in (str(source.parent), source.parts[0], "feedback-format", "."):
            path = (self.checkout / folder / name).resolve()
            if path.is_file() and path.is_relative_to(self.checkout):
                return path.relative_to(self.checkout)
        return None

    def check_file(self, source: Path) -> Iterator[str]:
        part = source.parts[0]
        folder = source.parts[1] if len(source.parts) > 2 else "."
        if folder not in MAY_USE[part]:
            yield f"{source}: its folder has no row in MAY_USE"
            return
        names = f"{MAY_USE[part].get('*', '')} {MAY_USE[part][folder]}".split()
        allowed = [Path(name[1:]) if name.startswith("/") else Path(part, name) for name in names]
        lines = (self.checkout / source).read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            if not (include := INCLUDE.match(line)):
                continue
            header = self.resolve(source, include[2])
            if header is None:
                if include[1] == '"':
                    yield f"{source}:{number}: cannot find {include[2]}"
                continue
            if header.parent != source.parent and not any(map(header.is_relative_to, allowed)):
                yield f"{source}:{number}: {Path(part, folder)} may not use {header}"
            user, used = source.with_suffix(""), header.with_suffix("")
            if user != used:
                self.dependencies.setdefault(user, set()).add(used)

    def find_circles(self) -> Iterator[str]:
        while True:
            try:
                graphlib.TopologicalSorter(self.dependencies).prepare()
                return
            except graphlib.CycleError as error:
                circle = error.args[1][::-1]
                yield "these include each other in a circle: " + " -> ".join(map(str, circle))
                self.dependencies[circle[0]].remove(circle[1])

    def check(self) -> Iterator[str]:
        for part in MAY_USE:
            for path in sorted((self.checkout / part).rglob("*")):
                if path.suffix in (".c", ".cpp", ".h"):
                    yield from self.check_file(path.relative_to(self.checkout))
        yield from self.find_circles()


def main() -> int:
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    problems = list(Checker(checkout).check())
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
