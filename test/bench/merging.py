"""Merging many profiles of SQLite, against llvm-profdata."""

import gzip
import os
import re
import time
from pathlib import Path

from support.process import Command, Failure, fresh_folder, run, run_with_peak

from .configs import CONFIGS, feedback_environment
from .programs import BY_NAME
from .report import print_table, print_verdict
from .suite import Plan
from .workspace import Workspace

COUNTS = (100, 1000)
DISTINCT = 10
MERGED_COUNT, MERGED_REPEATS = 100, 5
GROUPS, GROUP_SIZE = 20, 500
MANUAL = Path(__file__).resolve().parents[2] / "docs" / "command.md"


def make_profiles(space: Workspace, family: str, folder: Path) -> list[Path]:
    """Runs ever longer parts of the training script, and links to each result many times."""
    sqlite = BY_NAME["sqlite"]
    binary = space.build(sqlite, CONFIGS[f"{family}-gen"]).binary
    statements = space.input(sqlite, True).read_text().split("COMMIT;\n")
    load, queries = statements[0], statements[1].split(";\n")
    originals = []
    for number in range(DISTINCT):
        feedback = fresh_folder(folder / f"{family}-run-{number}")
        (folder / "part.sql").write_text(load + ";\n".join(queries[:number]))
        run([binary, folder / "part.sql", "1"], env=feedback_environment(feedback))
        originals.append(max(feedback.iterdir(), key=lambda path: path.stat().st_size))
    links = [folder / f"{family}-{number}{originals[0].suffix}" for number in range(COUNTS[-1])]
    for number, link in enumerate(links):
        os.link(originals[number % DISTINCT], link)
    return links


def cost(merge: Command, output: Path, profiles: list[Path]) -> tuple[float, float]:
    outcome, peak = run_with_peak([*merge, "-o", output, *profiles])
    return outcome.seconds, peak


def wall_seconds(command: Command, folder: Path, path: str = os.environ["PATH"]) -> float:
    start = time.monotonic()
    run(command, folder, env={"PATH": path})
    return time.monotonic() - start


def merge_merged(merges: dict[str, Command], profiles: dict[str, list[Path]], folder: Path) -> None:
    """Merges files that are merged already, with each tool on all cores."""
    seconds = {}
    for family, merge in merges.items():
        sums = [folder / f"{family}-sum-{number}.instr" for number in range(DISTINCT)]
        for output, profile in zip(sums, profiles[family]):
            run([*merge, "-o", output, profile])
        command = [*merge[:2], "-o", f"{family}-total", *sums * (MERGED_COUNT // DISTINCT)]
        seconds[family] = min(wall_seconds(command, folder) for _ in range(MERGED_REPEATS))
    print_verdict(f"time for {MERGED_COUNT} merged files over llvm-profdata's",
                  seconds["instr"] / seconds["clang"], 0.5)


def merge_fleet(merges: dict[str, Command], profiles: dict[str, list[Path]], folder: Path) -> None:
    """Runs the manual's Makefile, and llvm-profdata on all cores."""
    for family, files in profiles.items():
        for group in range(GROUPS):
            members = fresh_folder(folder / f"{family}-tree" / "fleet" / str(group))
            for file in files[:GROUP_SIZE]:
                os.link(file, members / file.name)
    ours, theirs = folder / "instr-tree", folder / "clang-tree"
    (ours / "Makefile").write_text(re.findall(r"```make\n(.*?)```", MANUAL.read_text(), re.S)[0])
    path = os.pathsep.join([str(Path(merges["instr"][0]).parent), os.environ["PATH"]])
    tree = wall_seconds(["make", f"-j{len(os.sched_getaffinity(0))}"], ours, path)
    flat = wall_seconds([*merges["clang"][:2], "-o", "fleet.profdata", "fleet"], theirs)
    print(f"  {GROUPS * GROUP_SIZE} profiles: {tree:.1f} s as a tree, {flat:.1f} s for Clang's")
    print_verdict("the tree's time over llvm-profdata's", tree / flat, 1)
    packed = gzip.compress((theirs / "fleet.profdata").read_bytes())
    print_verdict("the lean file's size over the gzipped .profdata's",
                  (ours / "fleet.instr").stat().st_size / len(packed), 1)


def merge_phase(plan: Plan) -> None:
    space, folder = plan.workspace, fresh_folder(plan.workspace.root / "merge")
    merges: dict[str, Command] = {"clang": [space.tools.llvm / "llvm-profdata", "merge", "-j=1"],
                                  "instr": [space.tools.instr, "merge", "-j=1"]}
    profiles = {family: make_profiles(space, family, folder) for family in merges}
    costs = {(family, count): min(cost(merge, folder / family, profiles[family][:count])
                                  for _ in range(min(plan.repeat, 3)))
             for family, merge in merges.items() for count in COUNTS}
    print_table("Merging profiles of SQLite",
                [[f"{family}, {count} profiles", f"{seconds:.2f} s", f"{peak:.0f} MiB"]
                 for (family, count), (seconds, peak) in costs.items()])
    few, many = COUNTS
    print_verdict("time over llvm-profdata's", costs["instr", many][0] / costs["clang", many][0], 1)
    print_verdict(f"memory for {many} over that for {few}",
                  costs["instr", many][1] / costs["instr", few][1], 1.1)
    cost(merges["instr"], folder / "reversed", profiles["instr"][::-1])
    if (folder / "reversed").read_bytes() != (folder / "instr").read_bytes():
        raise Failure("merging in the opposite order gives different bytes")
    print("  the opposite order gives the same bytes")
    merge_merged(merges, profiles, folder)
    merge_fleet(merges, profiles, folder)
