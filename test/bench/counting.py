"""Puts the real programs through the checks of test/oracle."""

from oracle.check import MODES, Checker, Subject, report
from support.process import Failure, fresh_folder, run

from .programs import DRIVERS
from .suite import Plan

WRAP = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=gettimeofday"


def counts_phase(plan: Plan) -> None:
    space = plan.workspace
    wrappers = fresh_folder(space.root / "counts" / "wrappers") / "repeatable.o"
    run([space.tools.clang(), "-O2", "-c", DRIVERS / "repeatable.c", "-o", wrappers])
    wrong = []
    for program in plan.programs:
        tree, folder = space.tree(program), space.root / "counts" / program.name
        subject = Subject([*program.files(tree), *program.compile_flags(tree),
                           *program.repeatable_flags, wrappers, WRAP],
                          arguments=[space.input(program, True), "1"], cxx=program.cxx)
        problems = list(Checker(space.tools, subject, folder).mismatches(MODES))
        report(program.name, problems, folder)
        if problems:
            wrong.append(program.name)
    if wrong:
        raise Failure(f"wrong counts in {', '.join(wrong)}")
