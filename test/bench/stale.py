"""How much of the speed-up is kept when the feedback comes from older source."""

import json
from dataclasses import replace
from statistics import geometric_mean
from typing import NamedTuple, Optional

from support.process import Failure, fresh_folder, run

from .configs import CONFIGS
from .edits import HEADER, make_edits, read_functions, undo_line_directives
from .program import Program
from .programs import BY_NAME
from .report import print_table
from .sources import digest, progress
from .suite import Plan
from .timing import times_together
from .workspace import Workspace

FAMILIES = ("clang", "instr")
KEPT_TARGET = 0.9
# Without this, Clang would lose the profile of every static function, merely because the two source
# trees are in different folders.
SAME_FOLDER = ("-mllvm", "-static-func-full-module-prefix=false")


class Result(NamedTuple):
    speed_ups: dict[str, float]  # Over the plain build, by "FAMILY fresh" or "FAMILY stale".
    applied: float  # The percentage that `instr applied` gives.


def measure(plan: Plan, old: Program, new: Program) -> Result:
    space = plan.workspace
    stale = replace(new, name=f"{new.name}-stale", trained_on=old)
    builds = {"plain": space.build(new, CONFIGS["plain"])}
    for family in FAMILIES:
        builds[f"{family} fresh"] = space.build(new, CONFIGS[f"{family}-use"])
        builds[f"{family} stale"] = space.build(stale, CONFIGS[f"{family}-use"])
    times = times_together({name: space.command(new, build.binary, False)
                            for name, build in builds.items()},
                           plan.repeat, space.root / "scratch" / new.name,
                           [build.binary for build in builds.values()])
    report = run([space.tools.instr, "applied", "--json",
                  space.feedback_folder(old, CONFIGS["instr-use"]), builds["instr stale"].binary])
    return Result({name: times["plain"] / time for name, time in times.items()},
                  100 - json.loads(report.output)["lost"]["percent"])


def kept(speed_ups: dict[str, float], family: str) -> Optional[float]:
    """None if there was no speed-up to keep."""
    gain = speed_ups[f"{family} fresh"] - 1
    return (speed_ups[f"{family} stale"] - 1) / gain if gain > 0 else None


def as_percent(share: Optional[float]) -> str:
    return "n/a" if share is None else f"{share:.0%}"


def cells(speed_ups: dict[str, float]) -> list[str]:
    return [cell for family in FAMILIES
            for cell in (f"{speed_ups[f'{family} fresh']:.3f}",
                         f"{speed_ups[f'{family} stale']:.3f}",
                         as_percent(kept(speed_ups, family)))]


def print_results(title: str, results: dict[str, Result]) -> dict[str, float]:
    """Returns the mean speed-ups."""
    names = next(iter(results.values())).speed_ups
    means = {name: geometric_mean(r.speed_ups[name] for r in results.values()) for name in names}
    rows = [["", *(c for family in FAMILIES for c in (f"{family} fresh", "stale", "kept")),
             "counts applied"]]
    rows += [[name, *cells(r.speed_ups), f"{r.applied:.1f}%"] for name, r in results.items()]
    if len(results) > 1:
        rows.append(["MEAN", *cells(means), ""])
    print_table(f"{title}: speed-up over the plain build", rows)
    return means


def history_phase(plan: Plan) -> None:
    lua = BY_NAME["lua"]
    new = replace(lua, name="lua5.4", tree_name=lua.name, flags=lua.flags + SAME_FOLDER)
    old = replace(new, name="lua5.3", tree_name="", package="lua5.3",
                  prepare=lua.prepare.replace("5.4", "5.3"))
    print_results("Feedback from Lua 5.3, used on Lua 5.4", {"lua": measure(plan, old, new)})


def edited(space: Workspace, program: Program, seed: int) -> Program:
    """The edited files stand in for the originals under their names, so no path changes."""
    config = CONFIGS["instr-use"]
    space.train(program, config)
    functions = read_functions(space.tools.instr, space.feedback_folder(program, config))
    tree = space.tree(program)
    edits = make_edits(undo_line_directives(functions, program.files(tree)), tree, seed)
    if not edits.notes:
        raise Failure(f"{program.name}: found no hot function to edit")
    progress(f"{program.name}: edited {len(edits.notes)} of {edits.hot_count} hot functions, "
             f"which have {edits.heat_share:.1%} of the counts")
    # The digest gets into the flags, and so brings kept builds up to date.
    folder = fresh_folder(space.root / "edits" / program.name / digest(HEADER, edits.files))
    (folder / "edits.txt").write_text("".join(f"{note}\n" for note in edits.notes))
    (folder / "never.h").write_text(HEADER)
    flags = ["-include", str(folder / "never.h")]
    for number, (file, text) in enumerate(edits.files.items()):
        copy = folder / f"{number}-{file.name}"
        copy.write_bytes(text.encode("latin-1"))
        flags += ["-Xclang", "-remap-file", "-Xclang", f"{file};{copy}"]
    return replace(program, name=f"{program.name}-edited", tree_name=program.name,
                   flags=(*program.flags, *flags))


def edits_phase(plan: Plan) -> None:
    results = {program.name: measure(plan, program, edited(plan.workspace, program, plan.seed))
               for program in plan.driven_programs}
    share = kept(print_results("Edits to a tenth of the hot functions", results), "instr")
    print(f"  speed-up kept by instr: {as_percent(share)}, target {KEPT_TARGET:.0%}: "
          f"{'met' if share and share >= KEPT_TARGET else 'MISSED'}", flush=True)
