"""Checks that the optimised builds of the programs in Inputs do just what the plain ones do."""

import argparse
import re
import shutil
from pathlib import Path

from support.toolchain import toolchain_from

from .check import report
from .cycle import Cycle, Unfit, add_lto_option

PROGRAMS = Path(__file__).parent / "Inputs"
TARGETS: dict[str, list[str]] = {
    "x86-64": [],
    "i386": ["-m32", "-msse2", "-mfpmath=sse"],
    "x87": ["-m32", "-march=i686"],
    "address": ["-fsanitize=address"],
    "undefined": ["-fsanitize=undefined", "-fno-sanitize-recover=all"],
    "memory": ["-fsanitize=memory"],
    "thread": ["-fsanitize=thread"],
    "hardened": ["-fPIC", "-fcf-protection", "-fstack-protector-strong", "-D_FORTIFY_SOURCE=2"],
}
# A program trains without arguments. With one, it takes the input that training never saw.
RUNS = ((), ("unusual",))


def expected_transformations(source: Path, target: str) -> set[str]:
    """Reads the lines such as `// Fires on x86-64 i386: scans avx2`."""
    text = source.read_text()
    lines = re.findall(r"^// Fires on ([^:\n]*): (.*)", text, re.MULTILINE)
    if len(lines) != text.count("Fires"):
        raise ValueError(f"{source}: each `Fires on` needs a line of its own")
    return {name for targets, names in lines
            if target in targets.split() or targets == "all" for name in names.split()}


def check_program(args: argparse.Namespace, source: Path, target: str) -> bool:
    name = f"{source.stem}-{target}"
    cycle = Cycle(toolchain_from(args), source, TARGETS[target], args.work.resolve() / name, RUNS,
                  args.lto)
    try:
        problems = cycle.mismatches(("true", "scrambled"))
    except Unfit as failure:
        problems = str(failure).splitlines()
    # A linker does not pass on the remarks of the transformations that run in it.
    if "true" in cycle.fired and not args.lto:
        missing = expected_transformations(source, target) - cycle.fired["true"]
        problems += [f"{each} did not fire" for each in sorted(missing)]
    report(name, problems, cycle.folder)
    if not problems:
        shutil.rmtree(cycle.folder)
    return not problems


def add_options(parser: argparse.ArgumentParser) -> None:
    add_lto_option(parser)
    parser.add_argument("--target", action="append", choices=list(TARGETS),
                        help="only this one; may be repeated")
    parser.add_argument("programs", nargs="*", type=Path, help="only these source files")


def check_all(args: argparse.Namespace) -> int:
    results = [check_program(args, source.resolve(), target)
               for source in args.programs or sorted(PROGRAMS.glob("*.c"))
               for target in args.target or TARGETS]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1
