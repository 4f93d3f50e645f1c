"""Puts the real programs through the checks of test/oracle."""

from oracle.check import MODES, Checker, Subject, report
from support.process import Failure, fresh_folder, run

from .programs import DRIVERS
from .suite import Plan

WRAP_HEAP = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free"


def counts_phase(plan: Plan) -> None:
    space = plan.workspace
    heap = fresh_folder(space.root / "counts" / "heap") / "fixed_heap.o"
    run([space.tools.clang(), "-O2", "-c", DRIVERS / "fixed_heap.c", "-o", heap])
    wrong = []
    for program in plan.programs:
        tree, folder = space.tree(program), space.root / "counts" / program.name
        subject = Subject([*program.files(tree), *program.compile_flags(tree),
                           *program.repeatable_flags, heap, WRAP_HEAP],
                          arguments=[space.input(program, True), "1"], cxx=program.cxx)
        problems = list(Checker(space.tools, subject, folder).mismatches(MODES))
        report(program.name, problems, folder)
        if problems:
            wrong.append(program.name)
    if wrong:
        raise Failure(f"wrong counts in {', '.join(wrong)}")
