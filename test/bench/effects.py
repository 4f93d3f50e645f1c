"""What each transformation is worth: the run time with it over that without, all else default."""

import filecmp
from dataclasses import replace
from statistics import geometric_mean
from typing import NamedTuple, Optional, Sequence

from support.process import locked

from .configs import CONFIGS, Config
from .program import Program
from .programs import PROGRAMS
from .report import print_table
from .results import Table, Tables
from .sources import progress
from .suite import Plan
from .timing import median_ratio, typical_times
from .workspace import Workspace

SWITCHES = ("contexts untrained sizes divisors arguments strings loops branchless branches "
            "prefetch registers jumps alignment scans avx2 plt library classes overlaps "
            "cmov conditions steps").split()
EFFECTS = [*SWITCHES, "late"]
KERNELS = {effect: (effect,) for effect in EFFECTS} | {
    "branchless": ("filter", "merge"), "prefetch": ("prefetch", "links"), "registers": (),
    "plt": (), "library": (), "classes": (), "overlaps": (), "cmov": (), "conditions": (),
    "steps": (),
    "jumps": ("interpreter",), "alignment": ("interpreter",)}
PEERS = [CONFIGS["clang-use"], CONFIGS["plain"]]

ARGUMENT = "-fplugin-arg-instr-"
DEFAULT = Config("remarks", "instr", extra_flags=("-Rpass=instr",))
STRIDES = Config("strides-gen", "instr", True, (f"{ARGUMENT}collect=strides",), "strides")


class Pair(NamedTuple):
    on: Config
    off: Config


def kernel(name: str) -> Program:
    """A program in kernels/. The three numbers of its input are described in kernel.h."""
    return Program(f"kernel-{name}", "", f"../kernels/{name}.c",
                   lambda training: b"1 3 0\n" if training else b"2 10 1\n", includes=())


def extended(config: Config, name: str, *flags: str) -> Config:
    return replace(config, name=name, extra_flags=(*config.extra_flags, *flags))


def remarks(space: Workspace, program: Program, config: Config, effect: str) -> int:
    messages = space.build(program, config).binary.with_name("messages.txt")
    return messages.read_text().count(f"remark: {effect}:")


def same_code(space: Workspace, program: Program, pair: Pair) -> bool:
    on, off = (space.build(program, config).binary for config in pair)
    return filecmp.cmp(on, off, shallow=False)


def switch_pair(space: Workspace, program: Program, effect: str) -> Optional[Pair]:
    """The builds with and without a transformation, or None if it never applies.

    Whether it is on or off by default, the default build is one of the two.
    """
    base = replace(DEFAULT, trained_by=STRIDES) if program.name == "kernel-prefetch" else DEFAULT
    on = extended(base, f"{effect}-on", f"{ARGUMENT}enable={effect}")
    off = extended(base, f"{effect}-off", f"{ARGUMENT}disable={effect}")
    if remarks(space, program, base, effect):
        return Pair(base, off)
    everything = extended(base, "all-on", f"{ARGUMENT}enable=all")
    return Pair(on, base) if remarks(space, program, everything, effect) else None


def late_pair(space: Workspace, program: Program) -> Pair:
    first = f"{ARGUMENT}use={space.feedback_folder(program, DEFAULT)}"
    trainer = Config("late-gen", "instr", True, (first,), "late",
                     basis=space.train(program, DEFAULT).key)
    return Pair(replace(extended(DEFAULT, "late-on", first), trained_by=trainer), DEFAULT)


def pair_for(space: Workspace, program: Program, effect: str) -> Optional[Pair]:
    return late_pair(space, program) if effect == "late" else switch_pair(space, program, effect)


def measure(plan: Plan, program: Program, effects: Sequence[str],
            peers: Sequence[Config] = ()) -> Table:
    """A row for each effect. It has no "off" if the effect changes no code."""
    space = plan.workspace
    rows: Table = {effect: {"remarks": 0} for effect in effects}
    pairs = {}
    for effect, row in rows.items():
        pair = pair_for(space, program, effect)
        if pair:
            row["remarks"] = remarks(space, program, pair.on, effect)
        if pair and not same_code(space, program, pair):
            pairs[effect] = pair
        elif peers:
            pairs[effect] = Pair(DEFAULT, DEFAULT)
    configs = dict.fromkeys([*(config for pair in pairs.values() for config in pair), *peers])
    rounds = plan.time(program, list(configs)) if configs else []
    for effect, (on, off) in pairs.items():
        bases = ({"off": off} if on != off else {}) | {peer.name: peer for peer in peers}
        rows[effect] |= {label: median_ratio(rounds, on.name, base.name)
                         for label, base in bases.items()}
        rows[effect]["seconds"] = typical_times(rounds, on.name)[on.name]
        progress(f"{program.name}: {effect} {cell(rows[effect], 'off')}")
    return rows


def effects_phase(plan: Plan) -> Tables:
    tables: Tables = {effect: {} for effect in plan.effects}
    for effect in plan.effects if plan.kernels else []:
        for program in map(kernel, KERNELS[effect]):
            with locked(plan.workspace.root / "kernels.lock"):
                tables[effect][program.name] = measure(plan, program, [effect], PEERS)[effect]
    for program in plan.small_programs:
        for effect, row in measure(plan, program, plan.effects).items():
            tables[effect][program.name] = row
    return tables


def cell(row: dict[str, float], column: str) -> str:
    return f"{row[column]:.3f}" if column in row else "-"


def print_kernels(tables: Tables) -> None:
    columns = ["seconds", "off", *(peer.name for peer in PEERS)]
    rows = [[effect, name.removeprefix("kernel-"),
             f"{row['remarks']:.0f}", *(cell(row, c) for c in columns)]
            for effect, table in tables.items() for name, row in table.items()
            if name.startswith("kernel-")]
    if rows:
        print_table("Kernels: run time with the transformation, and its ratio to the other builds",
                    [["", "kernel", "remarks", *columns], *rows])


def print_programs(tables: Tables) -> None:
    names = [p.name for p in PROGRAMS if any(p.name in table for table in tables.values())]
    rows = [["", *names, "MEAN"]]
    for effect, table in tables.items():
        ratios = [table[name]["off"] for name in names if "off" in table.get(name, {})]
        rows.append([effect, *(cell(table[name], "off") if name in table else "" for name in names),
                     f"{geometric_mean(ratios):.3f}" if ratios else "-"])
    if names:
        print_table("Run time with each transformation over that without; - if it changes no code",
                    rows)


def effects_summary(tables: Tables) -> None:
    print_kernels(tables)
    print_programs(tables)
