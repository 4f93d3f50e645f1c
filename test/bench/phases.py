"""Finds the phases and runs them.

A function NAME_phase(plan) in any module of this package is the phase NAME. It either prints its
figures, or returns them as Tables, which can be saved, for NAME_summary(tables) to print.
"""

import importlib
import pkgutil
from pathlib import Path
from typing import Any, Callable, Sequence

from .results import Results
from .suite import Plan

FIRST = ("build", "time")


def functions_ending(suffix: str) -> dict[str, Callable[[Any], Any]]:
    modules = [importlib.import_module(f"{__package__}.{module.name}")
               for module in pkgutil.iter_modules([str(Path(__file__).parent)])
               if module.name not in ("__main__", "phases")]
    found = {name.removesuffix(suffix).replace("_", "-"): function for module in modules
             for name, function in vars(module).items() if name.endswith(suffix)}
    return {name: found[name] for name in (*FIRST, *sorted(found))}


PHASES = functions_ending("_phase")
SUMMARIES = functions_ending("_summary")


def run_phases(plan: Plan, names: Sequence[str], results: Results) -> None:
    for name, summary in SUMMARIES.items():
        if name in results.phases and name not in names:
            summary(results.phases[name])
    for name in names:
        results.add(name, PHASES[name](plan) or {})
        results.save()
        if name in results.phases:
            SUMMARIES[name](results.phases[name])
