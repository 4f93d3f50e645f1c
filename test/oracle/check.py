"""Builds one program in many ways, runs each build, and reports where they disagree."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple, Optional, Sequence

from support.counts import Json, read_functions
from support.process import Command, fresh_folder, run
from support.toolchain import Toolchain

from .compare import site_mismatches
from .coverage import COVERAGE_FLAGS, coverage_mismatches, read_coverage
from .flow import flow_mismatches
from .scramble import scramble
from .truth import Truth, truth_mismatches


class Mode(NamedTuple):
    level: str
    calls: bool = False

    def __str__(self) -> str:
        return f"{self.level}-{'calls' if self.calls else 'lowered'}"


# The first is the reference: it leaves the least to the plugin and the optimiser.
MODES = (Mode("O0", calls=True), Mode("O0"), Mode("O2"))
# When optimising, glibc's headers give other code, and Clang calls a base class's destructor in
# place of one that adds nothing to it.
SAME_AT_EVERY_LEVEL = ["-U__OPTIMIZE__", "-D__NO_INLINE__", "-Xclang", "-mno-constructor-aliases"]


@dataclass(frozen=True)
class Subject:
    inputs: Command  # Source and object files, and flags.
    arguments: Command = ()
    cxx: bool = False
    truth: Optional[Truth] = None
    patience: Optional[float] = None  # Seconds after which a plain run counts as endless.


def labelled(label: str, problems: Iterable[str]) -> Iterator[str]:
    return (f"{label}: {problem}" for problem in problems)


class Checker:
    """Every build and its feedback stay in `folder`, to be looked at after a failure."""

    def __init__(self, tools: Toolchain, subject: Subject, folder: Path) -> None:
        self.tools = tools
        self.subject = subject
        self.folder = fresh_folder(folder)
        self.expected_output = self.execute("plain", ["-O0"], timeout=subject.patience)

    def execute(self, name: str, flags: Command, timeout: Optional[float] = None) -> bytes:
        run([self.tools.clang(self.subject.cxx), "-w", *SAME_AT_EVERY_LEVEL, *self.subject.inputs,
             *flags, "-lm", "-o", self.folder / name])
        environment = {"INSTR_FEEDBACK": str(self.folder / f"{name}.fb"),
                       "LLVM_PROFILE_FILE": str(self.folder / f"{name}%c.profraw")}
        return run([self.folder / name, *self.subject.arguments], self.folder, environment,
                   timeout).output

    def output_mismatches(self, name: str, flags: Command) -> Iterator[str]:
        if self.execute(name, flags) != self.expected_output:
            yield f"{name}: prints something other than the plain build does"

    def outside_mismatches(self, reference: list[Json]) -> Iterator[str]:
        yield from self.output_mismatches("coverage", ["-O0", *COVERAGE_FLAGS])
        coverage = read_coverage(self.tools.llvm, self.folder / "coverage",
                                 self.folder / "coverage.profraw")
        yield from labelled("against llvm-cov", coverage_mismatches(coverage, reference))
        if self.subject.truth is not None:
            yield from labelled("against the twin", truth_mismatches(self.subject.truth, reference))

    def mismatches(self, modes: Sequence[Mode]) -> Iterator[str]:
        profiles = []
        for mode in modes:
            plugin = self.tools.plugin_flags(*(["probes=calls"] if mode.calls else []))
            yield from self.output_mismatches(
                str(mode), [f"-{mode.level}", *plugin, *self.tools.runtime_flags()])
            profiles.append(read_functions(self.tools.instr, [self.folder / f"{mode}.fb"]))
            yield from labelled(str(mode), flow_mismatches(profiles[-1]))
            yield from labelled(f"{mode} against {modes[0]}",
                                site_mismatches(profiles[0], profiles[-1]))
        yield from self.outside_mismatches(profiles[0])
        use = self.tools.plugin_flags(f"use={self.folder / str(modes[-1])}.fb")
        yield from self.output_mismatches("optimised", ["-O2", *use])
        yield from self.misled_mismatches(self.folder / f"{modes[-1]}.fb")

    def misled_mismatches(self, feedback: Path) -> Iterator[str]:
        wrong = self.folder / "scrambled.instr"
        scramble(next(feedback.glob("*.instr")), wrong, zlib.crc32(self.expected_output))
        use = self.tools.plugin_flags(f"use={wrong}", "enable=all")
        yield from self.output_mismatches("misled", ["-O2", *use])


def report(name: str, problems: list[str], folder: Path) -> None:
    shown = 12
    print(f"{name}: {len(problems)} mismatches" if problems else f"{name}: ok", flush=True)
    if problems:
        listing = folder / "mismatches.txt"
        listing.write_text("\n".join(problems) + "\n")
        print(*(f"  {problem}" for problem in problems[:shown]), f"  see {listing}", sep="\n")
