"""Prints measurements as ratios to Clang's PGO, beside the targets."""

import math
from statistics import geometric_mean
from typing import NamedTuple, Sequence

from .configs import Config
from .programs import GROUPS, PROGRAMS, Program
from .results import Table, common_columns

Figures = dict[Program, dict[str, float]]  # By the configuration's name.


class Target(NamedTuple):
    mean: float
    worst: float = math.inf


class Metric(NamedTuple):
    title: str
    training: bool
    targets: tuple[Target, ...]

    @property
    def side(self) -> str:
        return "gen" if self.training else "use"

    def columns(self, configs: Sequence[Config]) -> list[str]:
        """Empty if the configurations are all of the other side."""
        names = [c.name for c in configs if c.training == self.training or c.family == "plain"]
        return [] if names == ["plain"] and len(configs) > 1 else names

    def base(self, names: Sequence[str]) -> str:
        return f"clang-{self.side}" if f"clang-{self.side}" in names else names[0]


# Where there are two targets, one is for matching Clang's PGO and the other for beating it.
METRICS = {
    "run": [Metric("Optimised run time, s", False, (Target(1.02, 1.06), Target(0.95, 1.02))),
            Metric("Training run time, s", True, (Target(1.02), Target(1.0)))],
    "compile_seconds": [Metric("Compile time instrumenting, s", True, (Target(1.4),)),
                        Metric("Compile time optimising, s", False, (Target(1.25), Target(1.5)))],
    "peak_mib": [Metric("Compiler's peak memory instrumenting, MiB", True, (Target(1.4),)),
                 Metric("Compiler's peak memory optimising, MiB", False, (Target(1.25),))],
    "text_bytes": [Metric("Optimised text size, bytes", False, (Target(1.1),))],
}


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    print(f"\n{title}")
    for first, *cells in rows:
        print(f"  {first:{widths[0]}}", *(c.rjust(w) for c, w in zip(cells, widths[1:])), sep="  ",
              flush=True)


def print_verdict(what: str, value: float, limit: float) -> None:
    print(f"  {what}: {value:.3f}, target {limit}: {'met' if value <= limit else 'MISSED'}",
          flush=True)


def program_sets(programs: Sequence[Program]) -> dict[str, list[Program]]:
    """The sets that get a mean: the core, all that are tuned on, and the held-out ones."""
    core, wider, held_out = ([p for p in programs if p.group == group] for group in GROUPS)
    sets = {"core": core, "core and wider": wider and core + wider, "held-out": held_out}
    return {name: members for name, members in sets.items() if members}


def print_verdicts(metric: Metric, ratios: Figures, name: str) -> None:
    for label, members in program_sets(list(ratios)).items():
        values = [ratios[program][name] for program in members]
        for target in metric.targets:
            print_verdict(f"{name}, mean of {label}", geometric_mean(values), target.mean)
            if target.worst < math.inf:
                print_verdict(f"{name}, worst of {label}", max(values), target.worst)


def print_metric(metric: Metric, table: Table) -> None:
    names = common_columns(table)
    if not names:
        return
    figures = {program: table[program.name] for program in PROGRAMS if program.name in table}
    side, base = metric.side, metric.base(names)
    others = [name for name in names if name != base]
    ratios = {p: {name: row[name] / row[base] for name in others} for p, row in figures.items()}
    rows = [["", base, *others]]
    for label, members in program_sets(list(figures)).items():
        rows += [[p.name, f"{figures[p][base]:.3f}".removesuffix(".000"),
                  *(f"{ratios[p][name]:.3f}" for name in others)]
                 for p in members if all(p.name != row[0] for row in rows)]
        rows.append([f"MEAN, {label}", "",
                     *(f"{geometric_mean(ratios[p][n] for p in members):.3f}" for n in others)])
    print_table(f"{metric.title}; the others as ratios to {base}", rows)
    if base == f"clang-{side}" and f"instr-{side}" in others:
        print_verdicts(metric, ratios, f"instr-{side}")
