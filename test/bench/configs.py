"""The ways to build a program."""

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from support.process import run
from support.toolchain import Toolchain


@dataclass(frozen=True)
class Config:
    name: str
    family: str  # Whose feedback: "plain" (none), "clang", "gcc" or "instr".
    training: bool = False
    extra_flags: tuple[str, ...] = ()
    feedback_name: str = ""  # Of its feedback's folder, if that is not the family's.
    trained_by: Optional["Config"] = None  # If not by the family's usual training build.
    basis: str = ""  # A digest of any other file that `extra_flags` name.

    @property
    def uses_feedback(self) -> bool:
        return self.family != "plain" and not self.training

    @property
    def trainer(self) -> "Config":
        return self.trained_by or Config(f"{self.family}-gen", self.family, training=True)

    def compiler(self, tools: Toolchain, cxx: bool) -> str:
        if self.family == "gcc":
            return "g++" if cxx else "gcc"
        return tools.clang(cxx)

    def compile_flags(self, tools: Toolchain, feedback: Path) -> list[str]:
        if self.family == "plain":
            flags = []
        elif self.family == "instr":
            flags = tools.plugin_flags(f"{'create' if self.training else 'use'}={feedback}")
        elif self.training:
            flags = ["-fprofile-generate"]
        elif self.family == "clang":
            flags = [f"-fprofile-use={feedback}"]
        else:
            flags = ["-fprofile-use"]  # GCC looks beside each object file.
        return ["-O2", *flags, *self.extra_flags]

    def link_flags(self, tools: Toolchain) -> list[str]:
        runtime = tools.runtime_flags() if self.family == "instr" else ["-fprofile-generate"]
        return [*self.extra_flags, *(runtime if self.training else []), "-lm", "-pthread"]

    def finish_training(self, tools: Toolchain, feedback: Path) -> None:
        if self.family == "clang":
            run([tools.llvm / "llvm-profdata", "merge", "-o", feedback / "default.profdata",
                 *feedback.glob("*.profraw")])


def feedback_environment(folder: Path) -> dict[str, str]:
    """Sends the feedback of any family's training build to `folder`."""
    return {"INSTR_FEEDBACK": str(folder), "LLVM_PROFILE_FILE": str(folder / "%m.profraw"),
            "GCOV_PREFIX": str(folder), "GCOV_PREFIX_STRIP": "99"}


CONFIGS = {config.name: config for config in [
    Config("plain", "plain"),
    Config("clang-gen", "clang", training=True), Config("clang-use", "clang"),
    Config("gcc-gen", "gcc", training=True), Config("gcc-use", "gcc"),
    Config("instr-gen", "instr", training=True), Config("instr-use", "instr"),
]}
