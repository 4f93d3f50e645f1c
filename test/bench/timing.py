"""Times builds against each other."""

from pathlib import Path
from typing import Mapping

from support.process import Command, Failure, fresh_folder, run

from .configs import feedback_environment


def best_times(commands: Mapping[str, Command], repeat: int, scratch: Path,
               batch: int = 1) -> dict[str, float]:
    """The least CPU time of each command, as the mean of `batch` runs in a row.

    The commands take turns, so that a slow spell of the machine falls on all of them.
    """
    best = {name: float("inf") for name in commands}
    feedback = {name: feedback_environment(fresh_folder(scratch / name)) for name in commands}
    first_to_print: dict[bytes, str] = {}
    for _ in range(repeat):
        for name, command in commands.items():
            outcomes = [run(command, env=feedback[name]) for _ in range(batch)]
            best[name] = min(best[name], sum(outcome.seconds for outcome in outcomes) / batch)
            first_to_print.setdefault(outcomes[-1].output, name)
            if len(first_to_print) > 1:
                raise Failure(f"{' and '.join(first_to_print.values())} print different output "
                              f"from {command[0]}")
    return best
