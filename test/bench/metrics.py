"""What the phases `build` and `time` measure, and the targets for each figure."""

import math
from typing import Callable, NamedTuple, Optional, Sequence

from .configs import Config


class Target(NamedTuple):
    """Limits on the figure of the configuration `ours` over that of `peer`."""
    ours: str
    peer: str
    mean: float = math.inf
    worst: float = math.inf
    large_mean: Optional[float] = None  # For the large programs, if theirs is different.


class Metric(NamedTuple):
    title: str
    field: str  # The field of a Build that it shows. Empty for a run time.
    applies_to: Callable[[Config], bool]
    targets: tuple[Target, ...]

    def columns(self, configs: Sequence[Config]) -> list[str]:
        """Empty if it applies to none of the configurations but the plain one."""
        names = [c.name for c in configs if self.applies_to(c) or c.family == "plain"]
        return [] if names == ["plain"] and len(configs) > 1 else names

    def base(self, names: Sequence[str]) -> str:
        """The column to which the others are compared: the first target's peer that is there."""
        return next((target.peer for target in self.targets if target.peer in names), names[0])


def training(config: Config) -> bool:
    return config.training


def optimised(config: Config) -> bool:
    return not config.training


def optimised_per_file(config: Config) -> bool:
    return not config.training and not config.whole_program


RUN_TIME = Metric("Optimised run time, s", "", optimised, (
    Target("instr-best", "clang-bolt", mean=0.86, worst=1.02),
    Target("instr-system", "clang-bolt", mean=0.94, worst=1.02, large_mean=0.97),
    Target("instr-best", "clang-mimalloc", mean=0.92),
    Target("instr-use", "clang-use", mean=0.95, worst=1.02),
    Target("instr-best", "plain", worst=1.0)))

TIME_METRICS = [
    Metric("Training run time, s", "", training, (Target("instr-gen", "clang-gen", 0.95),)),
    RUN_TIME,
]

BUILD_METRICS = [
    Metric("Compile time instrumenting, s", "compile_seconds", training,
           (Target("instr-gen", "clang-gen", 1.1),)),
    Metric("Compile time optimising, s", "compile_seconds", optimised_per_file,
           (Target("instr-use", "clang-use", 1.25),)),
    Metric("Compiler's peak memory instrumenting, MiB", "peak_mib", training,
           (Target("instr-gen", "clang-gen", 1.4),)),
    Metric("Compiler's peak memory optimising, MiB", "peak_mib", optimised_per_file,
           (Target("instr-use", "clang-use", 1.25),)),
    # BOLT leaves the old code in place beside the new, so its sizes would mean nothing.
    Metric("Optimised text size, bytes", "text_bytes",
           lambda config: not config.training and not config.bolt_input,
           (Target("instr-use", "clang-use", 1.1),)),
    Metric("Link's peak memory, MiB", "link_peak_mib",
           lambda config: config.whole_program and not (config.bolt_input or config.at_once),
           (Target("instr-best", "clang-thin", 1.25),)),
    Metric("CPU time of the whole cycle, s", "cycle_seconds", optimised,
           (Target("instr-best", "clang-bolt", 1.0), Target("instr-at-once", "clang-bolt", 1.0))),
]
