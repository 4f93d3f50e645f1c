"""Sources, inputs, builds and feedback, each made on demand and kept in the work folder."""

import functools
import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple, Optional, Sequence, Union

from support.process import Job, fresh_folder, noted_peak, noting_peak, run, run_together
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
        tree = self.root / "sources" / (program.tree_name or program.name)
        if program.package and not (tree / ".ready").exists():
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
        if (not path.exists() or not program.package
                or any(r.stat().st_mtime > path.stat().st_mtime for r in recipes)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(program.make_input(training))
        return path

    def command(self, program: Program, binary: Path, training: bool) -> list[Union[str, Path]]:
        return [binary, self.input(program, training), str(1 if training else program.rounds)]

    def build(self, program: Program, config: Config) -> Build:
        return self.build_all(program, [config])[config.name]

    def build_all(self, program: Program, configs: Sequence[Config]) -> dict[str, Build]:
        """Training builds are compiled together, then the others, so that their times compare."""
        for training in (True, False):
            keys = {config: self.build_key(program, config) for config in configs
                    if config.training == training and (program, config) not in self.builds}
            for config in list(keys):
                if kept := self.kept_build(program, config, keys[config]):
                    self.builds[program, config] = kept
                    del keys[config]
            if keys:
                self.compile(program, keys)
        return {config.name: self.builds[program, config] for config in configs}

    def build_folder(self, program: Program, config: Config) -> Path:
        return self.root / "builds" / program.name / config.name

    def feedback_folder(self, program: Program, config: Config) -> Path:
        name = (config.trained_by or config).feedback_name or config.family
        return self.root / "feedback" / (program.trained_on or program).name / name

    def train(self, program: Program, config: Config) -> str:
        """Brings the family's feedback up to date, and returns a digest of what it came from."""
        program = program.trained_on or program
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
        driver = DRIVERS / program.driver
        own = dict.fromkeys([driver, DRIVERS / "driver.h", *sorted(driver.parent.glob("*.h"))])
        return digest(version(config.compiler(self.tools, program.cxx)),
                      self.flags(program, config), config.link_flags(self.tools),
                      program.files(self.tree(program)), [path.read_bytes() for path in own],
                      config.family == "instr" and self.tools.product_digest(),
                      config.uses_feedback and self.train(program, config)) + config.basis

    def kept_build(self, program: Program, config: Config, key: str) -> Optional[Build]:
        folder = self.build_folder(program, config)
        if self.rebuild or not (folder / "build.json").exists():
            return None
        kept = Build(folder / program.name, *json.loads((folder / "build.json").read_text()))
        usable = kept.key == key or (self.keep_training and config == config.trainer)
        return kept if usable else None

    def compile(self, program: Program, keys: dict[Config, str]) -> None:
        progress(f"{program.name}: building {', '.join(config.name for config in keys)}")
        folders = {config: fresh_folder(self.build_folder(program, config)) for config in keys}
        for config, folder in folders.items():
            if config.family == "gcc" and config.uses_feedback:
                shutil.copytree(self.feedback_folder(program, config), folder, dirs_exist_ok=True)
        steps = [run_together([self.compile_job(program, config, file) for config in keys])
                 for file in program.files(self.tree(program))]
        for (config, folder), outcomes in zip(folders.items(), zip(*steps)):
            (folder / "messages.txt").write_text("".join(outcome.errors for outcome in outcomes))
            binary = self.link(program, config)
            build = Build(binary, keys[config], sum(outcome.seconds for outcome in outcomes),
                          max(map(noted_peak, folder.glob("*.peak"))), self.text_bytes(binary))
            (folder / "build.json").write_text(json.dumps(build[1:]))
            self.builds[program, config] = build

    def compile_job(self, program: Program, config: Config, file: Path) -> Job:
        folder = self.build_folder(program, config)
        return Job(noting_peak([config.compiler(self.tools, program.cxx),
                                *self.flags(program, config), "-c", file],
                               folder / f"{file.stem}.peak"), folder)

    def link(self, program: Program, config: Config) -> Path:
        binary = self.build_folder(program, config) / program.name
        run([config.compiler(self.tools, program.cxx),
             *(f"{file.stem}.o" for file in program.files(self.tree(program))), "-o", binary,
             *config.link_flags(self.tools)], binary.parent)
        return binary

    def text_bytes(self, binary: Path) -> int:
        sections = run([self.tools.llvm / "llvm-size", "-A", binary]).output.decode().splitlines()
        return sum(int(line.split()[1]) for line in sections if line.startswith(".text"))
