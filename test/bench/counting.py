"""Puts the real programs through the checks of test/oracle."""

from pathlib import Path
from typing import Iterator, NamedTuple

from oracle.check import MODES, SAME_AT_EVERY_LEVEL, Checker, Subject, report
from support.process import Failure, fresh_folder, run

from .program import DRIVERS, Program
from .suite import Plan
from .workspace import Workspace

WRAP = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=gettimeofday"


class Suite(NamedTuple):
    sources: tuple[str, ...]  # Glob patterns; they take the driver's place.
    script: str = "./suite"  # $1 is the source tree.
    flags: tuple[str, ...] = ()


SUITES = {
    "bzip2": Suite(("bzip2.c",), """for n in 1 2 3; do
        ./suite -$n < "$1/sample$n.ref" | cmp - "$1/sample$n.bz2"
        ./suite -d < "$1/sample$n.bz2" | cmp - "$1/sample$n.ref"
        ./suite -ds < "$1/sample$n.bz2" | cmp - "$1/sample$n.ref"
        done"""),
    "zlib": Suite(("test/example.c", "gz*.c"), flags=("-include", "unistd.h")),
    "expat": Suite(("expat/tests/*.c",)),
}


def suite_mismatches(space: Workspace, program: Program, folder: Path) -> Iterator[str]:
    """Runs the package's own tests on a build from the scrambled feedback in `folder`."""
    suite, tree, tools = SUITES[program.name], space.tree(program), space.tools
    sources = [path for pattern in suite.sources for path in sorted(tree.glob(pattern))]
    run([tools.clang(), "-O2", "-w", *SAME_AT_EVERY_LEVEL, *program.compile_flags(tree),
         *tools.plugin_flags("use=scrambled.instr", "enable=all"), *suite.flags,
         *program.files(tree)[1:], *sources, "-o", "suite"], folder)
    try:
        run(["sh", "-ec", suite.script, "sh", tree], folder)
    except Failure as failure:
        yield f"its own tests, misled: {failure}"


def counts_phase(plan: Plan) -> None:
    space = plan.workspace
    wrong = []
    for program in plan.driven_programs:
        tree, folder = space.tree(program), space.root / "counts" / program.name
        wrappers = fresh_folder(space.root / "scratch" / program.name) / "repeatable.o"
        run([space.tools.clang(), "-O2", "-c", DRIVERS / "repeatable.c", "-o", wrappers])
        subject = Subject([*program.files(tree), *program.compile_flags(tree),
                           *program.repeatable_flags, wrappers, WRAP],
                          arguments=[space.input(program, True), "1"], cxx=program.cxx)
        problems = list(Checker(space.tools, subject, folder).mismatches(MODES))
        if program.name in SUITES:
            problems += suite_mismatches(space, program, folder)
        report(program.name, problems, folder)
        if problems:
            wrong.append(program.name)
    if wrong:
        raise Failure(f"wrong counts in {', '.join(wrong)}")
