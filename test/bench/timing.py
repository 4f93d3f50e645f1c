"""Times builds against each other."""

import shutil
from pathlib import Path
from statistics import median
from typing import Callable, Mapping, Sequence

from support.process import Command, Failure, Job, Outcome, run, run_together

from .configs import feedback_environment, profile_folder

Rounds = list[dict[str, float]]  # CPU seconds, by the command's name.


class SameOutput:
    def __init__(self) -> None:
        self.first_to_print: dict[bytes, str] = {}

    def check(self, name: str, command: Command, output: bytes) -> None:
        self.first_to_print.setdefault(output, name)
        if len(self.first_to_print) > 1:
            raise Failure(f"{' and '.join(self.first_to_print.values())} print different output "
                          f"from {command[0]}")


def move_in_memory(executable: Path) -> None:
    """Gives the file new pages in the kernel's cache, by putting a copy in its place."""
    shutil.copy2(executable, copy := executable.with_name(f"{executable.name}.copy"))
    copy.replace(executable)


def run_by_turns(jobs: Sequence[Job]) -> list[Outcome]:
    return [run_together([job])[0] for job in jobs]


def timed_rounds(commands: Mapping[str, Command], repeat: int, scratch: Path,
                 run_round: Callable[[Sequence[Job]], list[Outcome]],
                 executables: Sequence[Path]) -> Rounds:
    jobs = {name: Job(command, env=feedback_environment(profile_folder(scratch / name)))
            for name, command in commands.items()}
    names, same, rounds = list(jobs), SameOutput(), []
    for _ in range(repeat):
        # An unlucky set of physical pages would otherwise slow one build in every round.
        for executable in executables:
            move_in_memory(executable)
        outcomes = dict(zip(names, run_round([jobs[name] for name in names])))
        for name, outcome in outcomes.items():
            same.check(name, commands[name], outcome.output)
        rounds.append({name: outcome.seconds for name, outcome in outcomes.items()})
        names = names[1:] + names[:1]  # Each takes a turn at starting first.
    return rounds


def rounds_together(commands: Mapping[str, Command], repeat: int, scratch: Path,
                    executables: Sequence[Path]) -> Rounds:
    """In each round, the commands all run at once on one core."""
    return timed_rounds(commands, repeat, scratch, run_together, executables)


def rounds_by_turns(commands: Mapping[str, Command], repeat: int, scratch: Path,
                    executables: Sequence[Path]) -> Rounds:
    """In each round, the commands run one after another on one core."""
    return timed_rounds(commands, repeat, scratch, run_by_turns, executables)


def median_ratio(rounds: Rounds, name: str, base: str) -> float:
    return median(times[name] / times[base] for times in rounds)


def typical_times(rounds: Rounds, base: str) -> dict[str, float]:
    """The median time of `base`, and for the others that time scaled by their median ratio."""
    seconds = median(times[base] for times in rounds)
    return {name: seconds * median_ratio(rounds, name, base) for name in rounds[0]}


def times_together(commands: Mapping[str, Command], repeat: int, scratch: Path,
                   executables: Sequence[Path]) -> dict[str, float]:
    """Times that are meant to be divided by that of the first command."""
    rounds = rounds_together(commands, repeat, scratch, executables)
    return typical_times(rounds, next(iter(commands)))


def best_times(commands: Mapping[str, Command], repeat: int, scratch: Path,
               batch: int = 1) -> dict[str, float]:
    """The least CPU time of each command, as the mean of `batch` runs in a row.

    The commands take turns. This is for those with threads, or too short to share a core.
    """
    best = {name: float("inf") for name in commands}
    feedback = {name: feedback_environment(profile_folder(scratch / name)) for name in commands}
    same = SameOutput()
    for _ in range(repeat):
        for name, command in commands.items():
            outcomes = [run(command, env=feedback[name]) for _ in range(batch)]
            best[name] = min(best[name], sum(outcome.seconds for outcome in outcomes) / batch)
            same.check(name, command, outcomes[-1].output)
    return best
