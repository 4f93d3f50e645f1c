"""The phases that measure the real programs."""

from dataclasses import dataclass

from .configs import Config
from .programs import Program
from .report import METRICS, print_metric
from .timing import best_times
from .workspace import Workspace, progress


@dataclass(frozen=True)
class Plan:
    workspace: Workspace
    programs: list[Program]
    configs: list[Config]
    repeat: int
    branches: int  # In the smaller function of the growth phase.


def build_phase(plan: Plan) -> None:
    builds = {program: {config.name: plan.workspace.build(program, config)
                        for config in plan.configs} for program in plan.programs}
    for field in ("compile_seconds", "peak_mib", "text_bytes"):
        figures = {program: {name: getattr(build, field) for name, build in row.items()}
                   for program, row in builds.items()}
        for metric in METRICS[field]:
            print_metric(metric, figures, plan.configs)


def time_phase(plan: Plan) -> None:
    space = plan.workspace
    figures = {}
    for program in plan.programs:
        commands = {config.name: space.command(program, space.build(program, config).binary, False)
                    for config in plan.configs}
        figures[program] = best_times(commands, plan.repeat, space.root / "scratch" / program.name)
        progress(f"{program.name}: "
                 + ", ".join(f"{name} {time:.3f} s" for name, time in figures[program].items()))
    for metric in METRICS["run"]:
        print_metric(metric, figures, plan.configs)
