"""The peak memory of the optimised programs, beside that of the plain ones."""

from support.process import run_with_peak

from .configs import BEST, CONFIGS
from .report import by_program, print_ratios, print_verdict
from .results import Table, Tables
from .suite import Plan

PLAIN = CONFIGS["plain"]
MOST_RATIO, MOST_EXTRA_MIB = 1.15, 8  # A program must keep to one of these.


def memory_phase(plan: Plan) -> Tables:
    space = plan.workspace
    peaks: Table = {}
    for program in plan.programs:
        peaks[program.name] = {
            name: run_with_peak(space.command(program, build.binary, False))[1]
            for name, build in space.build_all(program, [PLAIN, BEST]).items()}
    return {"peaks": peaks}


def memory_summary(tables: Tables) -> None:
    peaks = by_program(tables["peaks"])
    if not peaks:
        return
    print_ratios("Peak memory of a run, MiB; the other as a ratio to plain", PLAIN.name,
                 {program: f"{row[PLAIN.name]:.1f}" for program, row in peaks.items()},
                 {program: {BEST.name: row[BEST.name] / row[PLAIN.name]}
                  for program, row in peaks.items()})
    extra = {program.name: row[BEST.name] - row[PLAIN.name] for program, row in peaks.items()
             if row[BEST.name] > MOST_RATIO * row[PLAIN.name]}
    if extra:
        worst = max(extra, key=extra.__getitem__)
        print_verdict(f"most MiB added, of those above {MOST_RATIO} ({worst})", extra[worst],
                      MOST_EXTRA_MIB)
