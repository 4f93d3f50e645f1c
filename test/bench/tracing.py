"""What traces and dead writes cost, as ratios to a plain build, with Valgrind's tools beside them."""

import json
import shutil
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple, Sequence

from support.process import Command, Failure, fresh_folder, run, run_with_peak

from .configs import CONFIGS, Config
from .programs import Program
from .report import Figures, print_table, print_verdict
from .suite import Plan
from .workspace import progress


class Mode(NamedTuple):
    collect: str
    target: float
    switch: str = "on"


MODES = {"calls off": Mode("call-trace", 1.05, "off"),
         "memory off": Mode("memory-trace", 1.05, "off"),
         "call trace": Mode("call-trace", 2.5),
         "memory trace": Mode("memory-trace", 8),
         "dead writes": Mode("dead-writes", 10)}
MEMORY_TARGET = 6
LONGER = 10
# Lackey only counts the accesses here. Printing them, as a trace needs, is far slower still.
VALGRIND = {"callgrind": ["--tool=callgrind", "--callgrind-out-file=/dev/null"],
            "lackey": ["--tool=lackey", "--detailed-counts=yes"]}


def binary_for(plan: Plan, program: Program, collect: str) -> Path:
    config = Config(collect, "instr", True, (f"-fplugin-arg-instr-collect={collect}",))
    return plan.workspace.build(program, config if collect else CONFIGS["plain"]).binary


def results_folder(plan: Plan) -> Path:
    return plan.workspace.root / "scratch" / "tracing"


def with_settings(plan: Plan, command: Command, switch: str = "on") -> Command:
    return ["env", f"INSTR_FEEDBACK={fresh_folder(results_folder(plan))}", f"INSTR_TRACE={switch}",
            "INSTR_TRACE_LIMIT=1T", *command]


def time_modes(plan: Plan, program: Program) -> dict[str, float]:
    """The modes take turns. The costly ones are not so close to call, and run fewer times."""
    modes = {"plain": Mode("", 1, "off"), **MODES}
    best = dict.fromkeys(modes, float("inf"))
    outputs = set()
    for turn in range(plan.repeat):
        for name, mode in modes.items():
            if mode.switch == "on" and turn % 3:
                continue
            command = plan.workspace.command(program, binary_for(plan, program, mode.collect), False)
            outcome = run(with_settings(plan, command, mode.switch))
            outputs.add(outcome.output)
            # A trace that stopped early would look cheap.
            if outcome.errors or len(outputs) > 1:
                raise Failure(f"{program.name}, {name}: not the plain output\n{outcome.errors}")
            best[name] = min(best[name], outcome.seconds)
    return {name: best[name] / best["plain"] for name in MODES}


def print_ratios(title: str, figures: Figures) -> dict[str, float]:
    names = list(next(iter(figures.values())))
    means = {name: geometric_mean(row[name] for row in figures.values()) for name in names}
    rows = {program.name: row for program, row in figures.items()} | {"MEAN": means}
    print_table(title, [["", *names], *([label, *(f"{row[name]:.3f}" for name in names)]
                                        for label, row in rows.items())])
    return means


def tracing_phase(plan: Plan) -> None:
    figures = {program: time_modes(plan, program) for program in plan.programs}
    shutil.rmtree(results_folder(plan))
    means = print_ratios("Run time of the extras, as ratios to a plain build", figures)
    for name, mode in MODES.items():
        print_verdict(name, means[name], mode.target)


def peak_of(plan: Plan, program: Program, collect: str, rounds: int) -> float:
    command = [binary_for(plan, program, collect), plan.workspace.input(program, False), str(rounds)]
    return run_with_peak(with_settings(plan, command))[1]


def finding(plan: Plan, program: Program) -> Sequence[str]:
    found = json.loads(run([plan.workspace.tools.instr, "dead-writes", "--json", "--top=1",
                            results_folder(plan)]).output)
    places = [f"{pair['dead'][0]['function'][:40]}:{pair['dead'][0]['line']}"
              for pair in found["pairs"]]
    return [program.name, f"{found['deadness']:.1%}", str(found["pair_count"]), "".join(places)]


def dead_writes_phase(plan: Plan) -> None:
    figures: Figures = {}
    findings: list[Sequence[str]] = [["", "deadness", "pairs", "the largest's dead write"]]
    for program in plan.programs:
        figures[program] = {
            name: peak_of(plan, program, "", rounds) ** -1
            * peak_of(plan, program, "dead-writes", rounds)
            for name, rounds in ((f"{LONGER} times as long", LONGER * program.rounds),
                                 ("usual", program.rounds))}
        findings.append(finding(plan, program))
    means = print_ratios("Peak memory with dead writes, as ratios to a plain build", figures)
    for name, mean in means.items():
        print_verdict(name, mean, MEMORY_TARGET)
    print_table("Dead writes", findings)


def valgrind_phase(plan: Plan) -> None:
    """On the training inputs, which are shorter."""
    if not shutil.which("valgrind"):
        progress("valgrind is not installed: left out")
        return
    figures: Figures = {}
    for program in plan.programs:
        command = plan.workspace.command(program, binary_for(plan, program, ""), True)
        plain = min(run(command).seconds for _ in range(plan.repeat))
        figures[program] = {name: run(["valgrind", *flags, *command]).seconds / plain
                            for name, flags in VALGRIND.items()}
    print_ratios("Run time under Valgrind, as ratios to running alone", figures)
