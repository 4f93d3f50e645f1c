"""Prints measurements as ratios to a peer's, beside the targets."""

import math
from statistics import geometric_mean
from typing import Iterable, Sequence

from .configs import CLANG_PIPELINES, CONFIGS
from .metrics import Metric, Target
from .program import Program
from .programs import PROGRAMS
from .results import Table

Figures = dict[Program, dict[str, float]]  # By program, then by the configuration's name.


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    print(f"\n{title}")
    for first, *cells in rows:
        print(f"  {first:{widths[0]}}", *(c.rjust(w) for c, w in zip(cells, widths[1:])), sep="  ",
              flush=True)


def print_verdict(what: str, value: float, limit: float) -> None:
    print(f"  {what}: {value:.3f}, target {limit}: {'met' if value <= limit else 'MISSED'}",
          flush=True)


def program_sets(programs: Iterable[Program]) -> dict[str, list[Program]]:
    """The sets that each get a mean. The small programs that are tuned on make up one."""
    sets: dict[str, list[Program]] = {}
    for program in programs:
        label = program.group if program.held_out or program.large else "tuned on"
        sets.setdefault(label, []).append(program)
    return dict(sorted(sets.items(), key=lambda item: (item[1][0].large, item[1][0].held_out)))


def by_program(table: Table) -> Figures:
    return {program: table[program.name] for program in PROGRAMS if program.name in table}


def print_ratios(title: str, heading: str, notes: dict[Program, str], ratios: Figures) -> None:
    """Each program's note goes in the first column. A mean needs a figure from every member."""
    names = list(dict.fromkeys(name for row in ratios.values() for name in row))

    def cells(members: Sequence[Program]) -> list[str]:
        return [f"{geometric_mean(ratios[p][name] for p in members):.3f}"
                if all(name in ratios[p] for p in members) else "-" for name in names]

    rows = [["", heading, *names]]
    for label, members in program_sets(ratios).items():
        rows += [[program.name, notes[program], *cells([program])] for program in members]
        rows.append([f"MEAN, {label}", "", *cells(members)])
    print_table(title, rows)


def print_verdicts(target: Target, figures: Figures) -> None:
    ratios = {program: row[target.ours] / row[target.peer] for program, row in figures.items()
              if target.ours in row and target.peer in row}
    what = f"{target.ours} over {target.peer}"
    for label, members in program_sets(ratios).items():
        limit = target.large_mean if members[0].large and target.large_mean else target.mean
        if limit < math.inf:
            print_verdict(f"{what}, mean of {label}", geometric_mean(ratios[p] for p in members),
                          limit)
        if target.worst < math.inf:
            worst = max(members, key=lambda program: ratios[program])
            print_verdict(f"{what}, worst of {label} ({worst.name})", ratios[worst], target.worst)


def print_metric(metric: Metric, table: Table) -> None:
    figures = by_program(table)
    if not figures:
        return
    base = metric.base(list(dict.fromkeys(name for row in figures.values() for name in row)))
    figures = {program: row for program, row in figures.items() if base in row}
    print_ratios(f"{metric.title}; the others as ratios to {base}", base,
                 {p: f"{row[base]:.3f}".removesuffix(".000") for p, row in figures.items()},
                 {p: {name: value / row[base] for name, value in row.items() if name != base}
                  for p, row in figures.items()})
    for target in metric.targets:
        print_verdicts(target, figures)


def print_headline(run_times: Table) -> None:
    """Compares our builds, the baseline's and the variants with each program's fastest peer."""
    fastest, ratios = {}, {}
    for program, row in by_program(run_times).items():
        peers = [name for name in CLANG_PIPELINES if name in row]
        ours = [name for name in row if name not in CONFIGS or CONFIGS[name].family == "instr"]
        if peers and ours:
            fastest[program] = min(peers, key=row.__getitem__)
            ratios[program] = {name: row[name] / row[fastest[program]] for name in ours}
    if ratios:
        print_ratios("Run time over that of the best Clang pipeline for each program", "best",
                     fastest, ratios)
