"""The phases that measure the real programs."""

from dataclasses import dataclass
from typing import Sequence

from .configs import Config
from .programs import Program
from .report import METRICS, print_metric
from .results import Tables
from .timing import Rounds, rounds_together, typical_times
from .workspace import Workspace, progress

BUILD_FIELDS = ("compile_seconds", "peak_mib", "text_bytes")


@dataclass(frozen=True)
class Plan:
    workspace: Workspace
    programs: list[Program]
    configs: list[Config]
    repeat: int
    branches: int  # In the smaller function of the growth phase.
    seed: int  # Of the edits phase.
    effects: list[str]
    kernels: bool  # Whether the effects phase runs them.

    def time(self, program: Program, configs: Sequence[Config]) -> Rounds:
        space = self.workspace
        commands = {name: space.command(program, build.binary, False)
                    for name, build in space.build_all(program, configs).items()}
        return rounds_together(commands, self.repeat, space.root / "scratch" / program.name)


def build_phase(plan: Plan) -> Tables:
    builds = {p.name: plan.workspace.build_all(p, plan.configs) for p in plan.programs}
    return {metric.title: {program: {name: getattr(row[name], field)
                                     for name in metric.columns(plan.configs)}
                           for program, row in builds.items()}
            for field in BUILD_FIELDS for metric in METRICS[field]}


def build_summary(tables: Tables) -> None:
    for field in BUILD_FIELDS:
        for metric in METRICS[field]:
            print_metric(metric, tables.get(metric.title, {}))


def time_phase(plan: Plan) -> Tables:
    tables: Tables = {}
    for program in plan.programs:
        rounds = plan.time(program, plan.configs)
        for metric in METRICS["run"]:
            if names := metric.columns(plan.configs):
                times = typical_times(rounds, metric.base(names))
                tables.setdefault(metric.title, {})[program.name] = {n: times[n] for n in names}
                progress(f"{program.name}: " + ", ".join(f"{n} {times[n]:.3f} s" for n in names))
    return tables


def time_summary(tables: Tables) -> None:
    for metric in METRICS["run"]:
        print_metric(metric, tables.get(metric.title, {}))
