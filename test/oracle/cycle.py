"""Takes a program through the whole cycle: a plain build, training, and optimised builds."""

import argparse
import os
import re
import subprocess
import zlib
from pathlib import Path
from typing import NamedTuple, Optional, Sequence

from support.process import Command, Failure, fresh_folder, run
from support.toolchain import Toolchain

from .scramble import scramble

FEEDBACK_KINDS = ("true", "scaled", "scrambled")
SCALE = 1_000_000  # Makes hot whatever ran at all.
PATIENCE = 20  # Seconds for one run of a program.


class Behaviour(NamedTuple):
    status: int
    output: bytes


class Unfit(Failure):
    """The plain build fails, so the program can show nothing about instr."""


class Cycle:
    """Every build, its feedback and its output stay in `folder`.

    `runs` holds the arguments of each run that is compared. The first is also the training run.
    """

    def __init__(self, tools: Toolchain, source: Path, flags: Command, folder: Path,
                 runs: Sequence[Command] = ((),), lto: Optional[str] = None) -> None:
        self.tools, self.source, self.runs, self.lto = tools, source, runs, lto
        self.flags = ["-O2", "-Wno-everything", *flags,
                      *([f"-flto={lto}"] if lto in ("thin", "full") else [])]
        self.folder = fresh_folder(folder)
        self.fired: dict[str, set[str]] = {}  # The transformations reported, by kind of feedback.
        self.objects_seen: set[bytes] = set()

    def build(self, name: str, arguments: Sequence[str] = (), libraries: Command = ()) -> str:
        """Returns the compiler's remarks. An object that was seen before is not linked again."""
        program = self.folder / name
        compiler: Command = [self.tools.clang(), *self.flags]
        plugin = self.tools.plugin_flags(*arguments) if arguments else []
        if self.lto:
            # Only `instr cc` also loads the plugin into the link.
            if name in FEEDBACK_KINDS:
                compiler = [self.tools.instr, "cc", "--clang", self.tools.clang(),
                            f"--{arguments[0]}", *self.flags]
                plugin = self.tools.plugin_flags(*arguments[1:])[1:]
            return run([*compiler, *plugin, "-Rpass=instr", "-fuse-ld=lld", self.source, "-o",
                        program, *libraries, "-lm"]).errors
        built = program.with_suffix(".o")
        remarks = run([*compiler, *plugin, "-Rpass=instr", "-fverify-intermediate-code", "-c",
                       self.source, "-o", built]).errors
        if built.read_bytes() not in self.objects_seen:
            self.objects_seen.add(built.read_bytes())
            run([*compiler, built, "-o", program, *libraries, "-lm"])
        return remarks

    def behaviour(self, name: str, number: int) -> Behaviour:
        environment = {**os.environ, "INSTR_FEEDBACK": str(self.folder / f"feedback-{number}")}
        try:
            done = subprocess.run([self.folder / name, *self.runs[number]], cwd=self.folder,
                                  env=environment, timeout=PATIENCE, stdin=subprocess.DEVNULL,
                                  capture_output=True)
        except subprocess.TimeoutExpired:
            raise Failure(f"{name}: still running after {PATIENCE} s") from None
        (self.folder / f"{name}-{number}.txt").write_bytes(done.stdout + done.stderr)
        return Behaviour(done.returncode, done.stdout)

    def plain_behaviours(self) -> list[Behaviour]:
        try:
            self.build("plain")
            behaviours = [self.behaviour("plain", number) for number in range(len(self.runs))]
        except Failure as failure:
            raise Unfit(str(failure)) from None
        if any(behaviour.status for behaviour in behaviours):
            raise Unfit("the plain build fails when it runs")
        return behaviours

    def differences(self, name: str, expected: list[Behaviour]) -> list[str]:
        if not (self.folder / name).exists():
            return []
        found = [self.behaviour(name, number) for number in range(len(expected))]
        return [f"{name}, run {number}: "
                + (f"status {mine.status}" if mine.status else "prints something else")
                for number, mine in enumerate(found) if mine != expected[number]]

    def feedback(self, kind: str) -> Path:
        trained, result = self.folder / "feedback-0", self.folder / f"{kind}.instr"
        if kind == "scaled":
            run([self.tools.instr, "merge", "-o", result, "-w", f"{SCALE},{trained}"])
        elif kind == "scrambled":
            seed = zlib.crc32(self.folder.name.encode())
            scramble(next(trained.glob("*.instr")), result, seed)
        return trained if kind == "true" else result

    def mismatches(self, kinds: Sequence[str]) -> list[str]:
        """Raises Unfit if the plain build fails."""
        expected = self.plain_behaviours()
        problems: list[str] = []
        try:
            self.build("training", ["create=unused", "collect=strides,predictions"],
                       self.tools.runtime_flags("lib32" if "-m32" in self.flags else "lib"))
            problems += self.differences("training", expected)
            for kind in kinds:
                remarks = self.build(kind, [f"use={self.feedback(kind)}", "enable=all"])
                self.fired[kind] = set(re.findall(r"remark: ([a-z0-9-]+): ", remarks))
                problems += self.differences(kind, expected)
        except Failure as failure:
            problems += str(failure).splitlines()
        return problems


def add_lto_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lto", choices=["thin", "full", "auto"],
                        help="build with this kind of LTO, or leave it to instr cc")
