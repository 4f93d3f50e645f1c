"""What `instr pgo --tune` gains on the timed input, when it has seen only the training input."""

import filecmp
import shlex
from pathlib import Path

from support.process import Command, fresh_folder, run, shown

from .configs import CONFIGS
from .metrics import Metric, Target, optimised
from .program import Program
from .report import print_metric
from .results import Tables
from .sources import progress
from .suite import Plan
from .timing import times_together
from .workspace import Workspace

TUNED_TIME = Metric("Run time without tuning, s", "", optimised,
                    (Target("tuned", "untuned", mean=0.97, worst=1.02),))


def build_script(space: Workspace, program: Program, binary: Path) -> str:
    """It compiles only the objects that are missing, so that it can link again as make would."""
    recipe = space.recipe(program, CONFIGS["plain"])
    compiler = '"$CXX"' if program.cxx else '"$CC"'
    objects = {f"{file.stem}.o": file for file in program.files(space.tree(program))}
    lines = [f'test -f {shlex.quote(name)} || {compiler} "$@" '
             + shown([*recipe.compile_flags, "-c", file]) for name, file in objects.items()]
    lines.append(f'{compiler} "$@" ' + shown([*objects, "-o", binary, *recipe.link_flags]))
    return "\n".join(lines) + "\n"


def build_both(plan: Plan, program: Program) -> dict[str, Path]:
    """The two builds have the same feedback, and differ only in the choices."""
    space = plan.workspace
    folder = fresh_folder(space.root / "tuning" / program.name)
    binary, tuned = folder / program.name, folder / f"{program.name}.tuned"
    (folder / "build.sh").write_text(build_script(space, program, binary))
    progress(f"{program.name}: tuning")
    pgo: Command = [space.tools.instr, "pgo", "--clang", space.tools.clang(), "--tune",
                    "--budget", plan.budget, "--build", "sh -e build.sh",
                    "--train", shown(space.command(program, binary, True))]
    outcome = run(pgo, folder)
    messages = outcome.output.decode(errors="replace") + outcome.errors
    (folder / "messages.txt").write_text(messages)
    for line in messages.splitlines():
        if line.startswith(("== Tuning tried", "instr: warning")):
            progress(f"{program.name}: {line.removeprefix('== ')}")
    binary.rename(tuned)
    for path in folder.glob("*.o"):
        path.unlink()
    compilers = folder / "instr-pgo" / "bin"
    run(["sh", "-e", "build.sh", "--choices=none"], folder,
        env={"CC": str(compilers / "cc"), "CXX": str(compilers / "c++")})
    return {"untuned": binary, "tuned": tuned}


def tune_phase(plan: Plan) -> Tables:
    space, table = plan.workspace, {}
    for program in plan.small_programs:
        if program.makefile:
            continue
        binaries = build_both(plan, program)
        commands = {name: space.command(program, path, False) for name, path in binaries.items()}
        times = times_together(commands, plan.repeat, space.root / "scratch" / program.name,
                               list(binaries.values()))
        if filecmp.cmp(binaries["tuned"], binaries["untuned"], shallow=False):
            times["tuned"] = times["untuned"]
        table[program.name] = times
    return {TUNED_TIME.title: table}


def tune_summary(tables: Tables) -> None:
    print_metric(TUNED_TIME, tables.get(TUNED_TIME.title, {}))
