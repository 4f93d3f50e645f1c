"""What traces and dead writes cost, as ratios to a plain build, and Valgrind's tools too."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple, Sequence

from support.process import Command, Failure, fresh_folder, run, run_with_peak

from .configs import CONFIGS, Config
from .libraries import perf_samples
from .program import Program
from .report import Figures, print_table, print_verdict
from .sources import progress
from .suite import Plan
from .timing import times_together


class Mode(NamedTuple):
    collect: str
    target: float


SWITCHED_OFF = {"calls off": Mode("call-trace", 1.05), "memory off": Mode("memory-trace", 1.05)}
SWITCHED_ON = {"call trace": Mode("call-trace", 2.5), "memory trace": Mode("memory-trace", 4),
               "dead writes": Mode("dead-writes", 4), "silent stores": Mode("silent-stores", 8),
               "redundant loads": Mode("redundant-loads", 8)}
MEMORY_TARGET = 6
LONGER = 10
HOTTEST = 5
# Lackey only counts the accesses here. Printing them, as a trace needs, is far slower still.
VALGRIND = {"callgrind": ["--tool=callgrind", "--callgrind-out-file=/dev/null"],
            "lackey": ["--tool=lackey", "--detailed-counts=yes"]}


def binary_for(plan: Plan, program: Program, collect: str) -> Path:
    config = Config(collect, "instr", True, (f"-fplugin-arg-instr-collect={collect}",))
    return plan.workspace.build(program, config if collect else CONFIGS["plain"]).binary


def results_folder(plan: Plan) -> Path:
    return plan.workspace.root / "scratch" / "tracing"


def with_settings(plan: Plan, command: Command) -> Command:
    return ["env", f"INSTR_FEEDBACK={fresh_folder(results_folder(plan))}", "INSTR_TRACE_LIMIT=1T",
            *command]


def commands_for(plan: Plan, program: Program, modes: dict[str, Mode]) -> dict[str, Command]:
    return {name: plan.workspace.command(program, binary_for(plan, program, mode.collect), False)
            for name, mode in {"plain": Mode("", 1), **modes}.items()}


def ratios_when_off(plan: Plan, program: Program) -> dict[str, float]:
    commands = {name: ["env", "INSTR_TRACE=off", *command]
                for name, command in commands_for(plan, program, SWITCHED_OFF).items()}
    binaries = [binary_for(plan, program, collect)
                for collect in ("", *(mode.collect for mode in SWITCHED_OFF.values()))]
    times = times_together(commands, plan.repeat, results_folder(plan), binaries)
    return {name: times[name] / times["plain"] for name in SWITCHED_OFF}


def ratios_when_on(plan: Plan, program: Program) -> dict[str, float]:
    """These runs differ too much in length to share a core, so they take turns."""
    commands = commands_for(plan, program, SWITCHED_ON)
    best = dict.fromkeys(commands, float("inf"))
    outputs = set()
    for _ in range(0, plan.repeat, 3):
        for name, command in commands.items():
            outcome = run(with_settings(plan, command))
            outputs.add(outcome.output)
            # A trace that stopped early would look cheap.
            if outcome.errors or len(outputs) > 1:
                raise Failure(f"{program.name}, {name}: not the plain output\n{outcome.errors}")
            best[name] = min(best[name], outcome.seconds)
    return {name: best[name] / best["plain"] for name in SWITCHED_ON}


def print_ratios(title: str, figures: Figures) -> dict[str, float]:
    names = list(next(iter(figures.values())))
    means = {name: geometric_mean(row[name] for row in figures.values()) for name in names}
    rows = {program.name: row for program, row in figures.items()} | {"MEAN": means}
    print_table(title, [["", *names], *([label, *(f"{row[name]:.3f}" for name in names)]
                                        for label, row in rows.items())])
    return means


def tracing_phase(plan: Plan) -> None:
    figures = {program: ratios_when_off(plan, program) | ratios_when_on(plan, program)
               for program in plan.driven_programs}
    shutil.rmtree(results_folder(plan))
    means = print_ratios("Run time of the extras, as ratios to a plain build", figures)
    for name, mode in (SWITCHED_OFF | SWITCHED_ON).items():
        print_verdict(name, means[name], mode.target)


def peak_of(plan: Plan, program: Program, collect: str, rounds: int) -> float:
    command: Command = [binary_for(plan, program, collect), plan.workspace.input(program, False),
                        str(rounds)]
    return run_with_peak(with_settings(plan, command))[1]


def peak_ratio(plan: Plan, program: Program, rounds: int) -> float:
    plain = peak_of(plan, program, "", rounds)
    return peak_of(plan, program, "dead-writes", rounds) / plain


def finding(plan: Plan, program: Program) -> Sequence[str]:
    found = json.loads(run([plan.workspace.tools.instr, "dead-writes", "--json", "--top=1",
                            results_folder(plan)]).output)
    places = [f"{pair['dead'][0]['function'][:40]}:{pair['dead'][0]['line']}"
              for pair in found["pairs"]]
    return [program.name, f"{found['deadness']:.1%}", str(found["pair_count"]), "".join(places)]


def dead_writes_phase(plan: Plan) -> None:
    figures: Figures = {}
    findings: list[Sequence[str]] = [["", "deadness", "pairs", "the largest's dead write"]]
    for program in plan.driven_programs:
        figures[program] = {"usual": peak_ratio(plan, program, program.rounds)}
        findings.append(finding(plan, program))
        figures[program][f"{LONGER} times as long"] = peak_ratio(plan, program,
                                                                 LONGER * program.rounds)
    means = print_ratios("Peak memory with dead writes, as ratios to a plain build", figures)
    for name, mean in means.items():
        print_verdict(name, mean, MEMORY_TARGET)
    print_table("Dead writes", findings)


def plain_name(function: str) -> str:
    """perf leaves out a C++ function's parameters, and spells its template arguments otherwise."""
    name = function.replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"<[^<>]*>|\[abi:\w+\]", "", name)) != name:
        name = shorter
    return name.partition("(")[0].rpartition(" ")[2]


def sampled_shares(plan: Plan, program: Program) -> Counter[str]:
    """Each function's own time by perf, in thousandths of the whole, over several plain runs."""
    binary = binary_for(plan, program, "")
    samples = [one for _ in range(plan.repeat) for one in perf_samples(plan, program, binary)]
    return shares_of(Counter(plain_name(function) if file == binary.name else ""
                             for file, function in samples))


def traced_shares(plan: Plan, program: Program) -> Counter[str]:
    command = plan.workspace.command(program, binary_for(plan, program, "call-trace"), False)
    times: Counter[str] = Counter()
    for _ in range(0, plan.repeat, 3):
        run(with_settings(plan, ["INSTR_TRACE_CLOCK=sampled", *command]))
        folded = run([plan.workspace.tools.instr, "trace", "--to=folded-time",
                      results_folder(plan)])
        for line in folded.output.decode().splitlines():
            stack, _, time = line.rpartition(" ")
            function = stack.rpartition(";")[2]
            times["" if function == "[uninstrumented]" else plain_name(function)] += int(time)
    return shares_of(times)


def shares_of(times: Counter[str]) -> Counter[str]:
    """Time outside the program has no name, and counts only towards the whole."""
    return Counter({name: round(1000 * time / times.total())
                    for name, time in times.items() if name})


def traced_times_phase(plan: Plan) -> None:
    for program in plan.driven_programs:
        sampled, traced = sampled_shares(plan, program), traced_shares(plan, program)
        tops = [dict(shares.most_common(HOTTEST)) for shares in (sampled, traced)]
        shared = len(tops[0].keys() & tops[1].keys())
        print_table(f"{program.name}: folded-time has {shared} of perf's top {HOTTEST}",
                    [["", "perf", "traced"],
                     *([name[-60:], f"{sampled[name] / 10}%", f"{traced[name] / 10}%"]
                       for name in tops[0] | tops[1])])
    shutil.rmtree(results_folder(plan))


def valgrind_phase(plan: Plan) -> None:
    """This uses the training inputs, which are shorter."""
    if not shutil.which("valgrind"):
        progress("valgrind is not installed: left out")
        return
    figures: Figures = {}
    for program in plan.driven_programs:
        command = plan.workspace.command(program, binary_for(plan, program, ""), True)
        plain = min(run(command).seconds for _ in range(plan.repeat))
        figures[program] = {name: run(["valgrind", *flags, *command]).seconds / plain
                            for name, flags in VALGRIND.items()}
    print_ratios("Run time under Valgrind, as ratios to running alone", figures)
