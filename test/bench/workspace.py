"""Sources, inputs, builds and feedback, each made on demand and kept in the work folder."""

import functools
import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple, Union

from support.process import fresh_folder, run, run_with_peak
from support.toolchain import Toolchain

from . import inputs
from .configs import Config, feedback_environment
from .debian import Debian
from .programs import DRIVERS, Program


class Build(NamedTuple):
    binary: Path
    key: str  # A digest of all that went into it.
    compile_seconds: float
    peak_mib: float
    text_bytes: int


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@functools.cache
def version(compiler: str) -> bytes:
    return run([compiler, "--version"]).output


class Workspace:
    def __init__(self, root: Path, tools: Toolchain, rebuild: bool = False,
                 keep_training: bool = False) -> None:
        self.root = root
        self.tools = tools
        self.rebuild = rebuild
        self.keep_training = keep_training
        self.debian = Debian(root / "apt")
        self.builds: dict[tuple[Program, Config], Build] = {}

    def tree(self, program: Program) -> Path:
        tree = self.root / "sources" / program.name
        if not (tree / ".ready").exists():
            progress(f"{program.name}: fetching {program.package}")
            fresh_folder(tree).rmdir()
            if program.package.endswith("-dev"):
                self.debian.unpack_binary(program.package, tree)
            else:
                self.debian.unpack_source(program.package, tree)
            run(["sh", "-c", program.prepare], cwd=tree)
            (tree / ".ready").touch()
        return tree

    def input(self, program: Program, training: bool) -> Path:
        path = self.root / "inputs" / f"{program.name}.{'train' if training else 'timed'}"
        recipes = [Path(inputs.__file__), *inputs.WORKLOADS.iterdir()]
        if not path.exists() or any(r.stat().st_mtime > path.stat().st_mtime for r in recipes):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(program.make_input(training))
        return path

    def command(self, program: Program, binary: Path, training: bool) -> list[Union[str, Path]]:
        return [binary, self.input(program, training), str(1 if training else program.rounds)]

    def build(self, program: Program, config: Config) -> Build:
        if (program, config) not in self.builds:
            self.builds[program, config] = self.load_or_compile(program, config)
        return self.builds[program, config]

    def feedback_folder(self, program: Program, config: Config) -> Path:
        return self.root / "feedback" / program.name / config.family

    def train(self, program: Program, config: Config) -> str:
        """Brings the family's feedback up to date, and returns a digest of what it came from."""
        trainer = self.build(program, config.trainer)
        folder = self.feedback_folder(program, config)
        stamp = folder.with_suffix(".key")
        key = digest(trainer.key, self.input(program, True).read_bytes())
        if not stamp.exists() or stamp.read_text() != key:
            stamp.unlink(missing_ok=True)
            run(self.command(program, trainer.binary, True),
                env=feedback_environment(fresh_folder(folder)))
            config.finish_training(self.tools, folder)
            stamp.write_text(key)
        return key

    def flags(self, program: Program, config: Config) -> list[str]:
        return [*config.compile_flags(self.tools, self.feedback_folder(program, config)),
                *program.compile_flags(self.tree(program))]

    def build_key(self, program: Program, config: Config) -> str:
        return digest(version(config.compiler(self.tools, program.cxx)),
                      self.flags(program, config), config.link_flags(self.tools),
                      program.files(self.tree(program)),
                      [(DRIVERS / name).read_bytes() for name in (program.driver, "driver.h")],
                      config.family == "instr" and self.tools.product_digest(),
                      config.uses_feedback and self.train(program, config))

    def load_or_compile(self, program: Program, config: Config) -> Build:
        folder = self.root / "builds" / program.name / config.name
        record = folder / "build.json"
        key = self.build_key(program, config)
        if record.exists() and not self.rebuild:
            kept = Build(folder / program.name, *json.loads(record.read_text()))
            if kept.key == key or (self.keep_training and config == config.trainer):
                return kept
        progress(f"{program.name}: building {config.name}")
        build = self.compile(program, config, fresh_folder(folder), key)
        record.write_text(json.dumps(build[1:]))
        return build

    def compile(self, program: Program, config: Config, folder: Path, key: str) -> Build:
        if config.family == "gcc" and config.uses_feedback:
            shutil.copytree(self.feedback_folder(program, config), folder, dirs_exist_ok=True)
        compiler = config.compiler(self.tools, program.cxx)
        flags = self.flags(program, config)
        files = program.files(self.tree(program))
        steps = [run_with_peak([compiler, *flags, "-c", file], folder) for file in files]
        (folder / "messages.txt").write_text("".join(outcome.errors for outcome, _ in steps))
        binary = folder / program.name
        run([compiler, *(f"{file.stem}.o" for file in files), "-o", binary,
             *config.link_flags(self.tools)], folder)
        return Build(binary, key, sum(outcome.seconds for outcome, _ in steps),
                     max(peak for _, peak in steps), self.text_bytes(binary))

    def text_bytes(self, binary: Path) -> int:
        sections = run([self.tools.llvm / "llvm-size", "-A", binary]).output.decode().splitlines()
        return sum(int(line.split()[1]) for line in sections if line.startswith(".text"))
