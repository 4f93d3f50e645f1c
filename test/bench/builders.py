"""Compiles and links a program: file by file, or with the program's own makefile."""

import shlex
import shutil
from pathlib import Path
from typing import NamedTuple, Sequence

from support.process import (Command, Job, Outcome, noted_peak, noting_peak, run, run_together,
                             shown)

from .program import Makefile, Program


class Cost(NamedTuple):
    seconds: float  # CPU time.
    peak_mib: float  # The peak memory of the largest process.


class Recipe(NamedTuple):
    """How one configuration builds one program."""
    compiler: list[str]
    compile_flags: list[str]
    link_flags: list[str]
    archiver: str
    folder: Path  # Where the objects are.


def compile_files(files: Sequence[Path], recipes: Sequence[Recipe]) -> list[Cost]:
    """Each file is compiled by all the recipes at once, so that their times can be compared."""
    def job(recipe: Recipe, file: Path) -> Job:
        return Job(noting_peak([*recipe.compiler, *recipe.compile_flags, "-c", file],
                               recipe.folder / f"{file.stem}.peak"), recipe.folder)

    steps = [run_together([job(recipe, file) for recipe in recipes]) for file in files]
    return [compile_cost(recipe, outcomes) for recipe, outcomes in zip(recipes, zip(*steps))]


def compile_cost(recipe: Recipe, outcomes: Sequence[Outcome]) -> Cost:
    (recipe.folder / "messages.txt").write_text("".join(outcome.errors for outcome in outcomes))
    return Cost(sum(outcome.seconds for outcome in outcomes),
                max(map(noted_peak, recipe.folder.glob("*.peak"))))


def make_command(recipe: Recipe, arguments: str) -> Command:
    """The makefile's commands are shell text, and read the recipe from these variables."""
    return ["env", f"CC={shlex.join(recipe.compiler)}", f"AR={recipe.archiver}",
            *make_command_without_tools(recipe, arguments)]


def make_command_without_tools(recipe: Recipe, arguments: str) -> Command:
    return ["env", f"FLAGS={shlex.join(recipe.compile_flags)}",
            f"LINK_FLAGS={shlex.join(recipe.link_flags)}",
            "sh", "-c", f'make -s -j1 CC="$CC" AR="${{AR:-ar}}" {arguments}']


def copy_tree(tree: Path, folder: Path) -> None:
    # The times are kept, so that make does not configure or generate anything again.
    run(["cp", "-a", f"{tree}/.", folder])


def compile_program(program: Program, tree: Path, recipes: Sequence[Recipe]) -> list[Cost]:
    if not program.makefile:
        return compile_files(program.files(tree), recipes)
    costs = []
    for recipe in recipes:
        copy_tree(tree, recipe.folder)
        command = make_command(recipe, program.makefile.objects)
        costs.append(compile_cost(recipe, [run(noting_peak(command, recipe.folder / "make.peak"),
                                               recipe.folder)]))
    return costs


def link_program(program: Program, tree: Path, recipe: Recipe, binary: Path,
                 from_sources: bool) -> Cost:
    note = binary.with_name("link.memory")
    if program.makefile:
        made = recipe.folder / program.makefile.executable
        made.unlink(missing_ok=True)
        command = make_command(recipe, program.makefile.link)
    else:
        made = binary
        files = program.files(tree)
        inputs = ([*recipe.compile_flags, *map(str, files)] if from_sources
                  else [f"{file.stem}.o" for file in files])
        command = [*recipe.compiler, *inputs, "-o", binary, *recipe.link_flags]
    outcome = run(noting_peak(command, note), recipe.folder)
    made.rename(binary)
    with binary.with_name("messages.txt").open("a") as messages:
        messages.write(outcome.errors)
    return Cost(outcome.seconds, noted_peak(note))


def build_with_pgo(makefile: Makefile, tree: Path, recipe: Recipe, pgo: Command, work: Path,
                   training: Command, binary: Path) -> tuple[float, Cost, Cost]:
    """Has `instr pgo` run the whole cycle, with its own choice of compiler and archiver.

    Returns the CPU time of the cycle, and the costs of the last build's compiling and linking.
    """
    def measured(arguments: str, note: str) -> str:
        return shown(["/usr/bin/time", "-f", "%U %S %M", "-o", note,
                      *make_command_without_tools(recipe, arguments)])

    def cost(note: str) -> Cost:
        user, system, peak_kib = map(float, (recipe.folder / note).read_text().split())
        return Cost(user + system, peak_kib / 1024)

    copy_tree(tree, recipe.folder)
    build = f"{measured(makefile.objects, 'compile.cost')} && {measured(makefile.link, 'link.cost')}"
    # PostgreSQL does not run as root, so any user must be able to write the feedback.
    train = f"{shown(['chmod', '1777', work / 'training'])} && {shown(training)} >/dev/null"
    outcome = run([*pgo, "--work", work, "--build", build, "--train", train], recipe.folder)
    (recipe.folder / "messages.txt").write_text(outcome.output.decode() + outcome.errors)
    shutil.move(recipe.folder / makefile.executable, binary)
    return outcome.seconds, cost("compile.cost"), cost("link.cost")
