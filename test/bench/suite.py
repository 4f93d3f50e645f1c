"""The phases that measure the real programs."""

from dataclasses import dataclass
from typing import Sequence

from .configs import Config
from .metrics import BUILD_METRICS, RUN_TIME, TIME_METRICS
from .program import Program
from .report import print_headline, print_metric
from .results import Tables
from .sources import progress
from .timing import Rounds, rounds_by_turns, rounds_together, typical_times
from .workspace import Workspace, can_build


@dataclass(frozen=True)
class Plan:
    workspace: Workspace
    programs: list[Program]
    configs: list[Config]
    repeat: int
    branches: int  # How many the smaller function of the growth phase has.
    seed: int  # It chooses the edits of the edits phase.
    effects: list[str]
    kernels: bool  # Whether the effects phase runs the kernels.
    profiled: Config  # The build that the libraries phase profiles.
    budget: str  # The time that the tune phase gives each program, as for `instr pgo --budget`.

    @property
    def small_programs(self) -> list[Program]:
        return [program for program in self.programs if not program.large]

    @property
    def driven_programs(self) -> list[Program]:
        """Those that a driver runs. Phases that compile or run programs their own way need one."""
        return [program for program in self.programs if program.driver]

    def configs_for(self, program: Program) -> list[Config]:
        return [config for config in self.configs if can_build(program, config)]

    def time(self, program: Program, configs: Sequence[Config]) -> Rounds:
        space = self.workspace
        binaries = {name: build.binary for name, build in space.build_all(program, configs).items()}
        commands = {name: space.command(program, path, False) for name, path in binaries.items()}
        # Large programs that shared a core would keep evicting each other's code from its caches.
        rounds = rounds_by_turns if program.large else rounds_together
        return rounds(commands, self.repeat, space.root / "scratch" / program.name,
                      list(binaries.values()))


def build_phase(plan: Plan) -> Tables:
    tables: Tables = {}
    for program in plan.programs:
        configs = plan.configs_for(program)
        builds = plan.workspace.build_all(program, configs)
        for metric in BUILD_METRICS:
            if names := metric.columns(configs):
                tables.setdefault(metric.title, {})[program.name] = {
                    name: getattr(builds[name], metric.field) for name in names}
    return tables


def build_summary(tables: Tables) -> None:
    for metric in BUILD_METRICS:
        print_metric(metric, tables.get(metric.title, {}))


def time_phase(plan: Plan) -> Tables:
    tables: Tables = {}
    for program in plan.programs:
        configs = plan.configs_for(program)
        rounds = plan.time(program, configs)
        for metric in TIME_METRICS:
            if names := metric.columns(configs):
                times = typical_times(rounds, metric.base(names))
                tables.setdefault(metric.title, {})[program.name] = {n: times[n] for n in names}
                progress(f"{program.name}: " + ", ".join(f"{n} {times[n]:.3f} s" for n in names))
    return tables


def time_summary(tables: Tables) -> None:
    for metric in TIME_METRICS:
        print_metric(metric, tables.get(metric.title, {}))
    print_headline(tables.get(RUN_TIME.title, {}))
