"""Builds and feedback, each made on demand and kept in the work folder."""

import contextlib
import functools
import json
import shutil
from pathlib import Path
from typing import NamedTuple, Optional, Sequence

from support.process import Command, fresh_folder, locked, run
from support.toolchain import Toolchain

from . import bolt
from .builders import Cost, Recipe, build_with_pgo, compile_program, link_program
from .configs import BEST, CONFIGS, Config, feedback_environment, from_baseline, profile_folder
from .program import DRIVERS, WORKLOADS, Program
from .sources import Sources, digest, holds, progress


class Build(NamedTuple):
    binary: Path
    key: str  # A digest of all that went into it.
    compile_seconds: float
    peak_mib: float  # Of the largest compilation.
    link_peak_mib: float
    cycle_seconds: float  # All the CPU time from a clean tree to this binary, training included.
    text_bytes: int


class Feedback(NamedTuple):
    key: str  # A digest of all that went into it.
    seconds: float  # The CPU time of building for training, running, and merging.


@functools.cache
def version(compiler: str) -> bytes:
    return run([compiler, "--version"]).output


@functools.cache
def product_digest(tools: Toolchain, with_command: bool) -> str:
    files = [tools.instr, *sorted(tools.prefix.glob("lib/instr/**/*"))] if with_command else []
    return digest(tools.product_digest(), [file.read_bytes() for file in files if file.is_file()])


def pgo_config(program: Program, config: Config) -> Optional[Config]:
    """The build whose run of `instr pgo` makes the feedback for `config`, if that is how."""
    if not program.makefile or config.family != "instr":
        return None
    return from_baseline(BEST, config.product) if config.product else BEST


def can_build(program: Program, config: Config) -> bool:
    """`instr pgo` does not keep its training build."""
    return not (config.training and pgo_config(program, config))


def merge_clang_profiles(tools: Toolchain, folder: Path, earlier: Sequence[Path] = ()) -> float:
    """Merges the raw profiles in `folder` with those of earlier rounds. Returns the CPU time."""
    inputs = [*folder.glob("*.profraw"), *(path / "default.profdata" for path in earlier)]
    return run([tools.llvm / "llvm-profdata", "merge", "-o", folder / "default.profdata",
                *inputs]).seconds


class Workspace(Sources):
    def __init__(self, root: Path, tools: Toolchain, rebuild: bool = False,
                 keep_training: bool = False) -> None:
        super().__init__(root, tools)
        self.rebuild = rebuild
        self.keep_training = keep_training
        self.builds: dict[tuple[Program, Config], Build] = {}

    def command(self, program: Program, binary: Path, training: bool) -> Command:
        tree = self.tree(program)
        if program.set_up and not holds(tree / ".set-up", program.set_up.encode()):
            plain = self.build(program, CONFIGS["plain"]).binary
            run(["sh", "-ec", program.set_up, "sh", plain], tree)
            (tree / ".set-up").write_text(program.set_up)
        return [word.format(binary=binary, input=self.input(program, training), tree=tree,
                            rounds=1 if training else program.rounds,
                            workload=WORKLOADS / ("train" if training else "timed"))
                for word in program.command]

    def build_folder(self, program: Program, config: Config) -> Path:
        return self.root / "builds" / program.name / config.name

    def binary(self, program: Program, config: Config) -> Path:
        # A makefile's tree may have files of any name, so the executable gets a suffix there.
        name = f"{program.name}.bin" if program.makefile else program.name
        return self.build_folder(program, config) / name

    def feedback_folder(self, program: Program, config: Config) -> Path:
        name = (config.trained_by or config).feedback_name or config.family
        return self.root / "feedback" / (program.trained_on or program).name / name

    def feedback(self, program: Program, config: Config) -> Path:
        """What the compiler is told to read or write."""
        folder = self.feedback_folder(program, config)
        return folder / "feedback.instr" if pgo_config(program, config) else folder

    def train(self, program: Program, config: Config) -> Feedback:
        """Brings the feedback that `config` uses up to date."""
        program = program.trained_on or program
        folder = self.feedback_folder(program, config)
        record = folder.with_suffix(".json")
        if maker := pgo_config(program, config):
            if not (self.keep_training and record.exists()):
                self.build(program, maker)
            return Feedback(*json.loads(record.read_text()))
        trainer = self.build(program, config.trainer)
        key = digest(trainer.key, self.training_digest(program))
        command = self.command(program, trainer.binary, True)
        with locked(self.root / "locks" / f"{program.name}.{folder.name}.feedback"):
            if not record.exists() or json.loads(record.read_text())[0] != key:
                record.unlink(missing_ok=True)
                seconds = run(command, env=feedback_environment(profile_folder(folder),
                                                                trainer.binary.parent)).seconds
                if config.family == "clang":
                    first = config.trainer.objects_of
                    seconds += merge_clang_profiles(
                        self.tools, folder, [self.feedback_folder(program, first)] if first else [])
                record.write_text(json.dumps([key, seconds]))
            return Feedback(key, trainer.cycle_seconds + json.loads(record.read_text())[1])

    def build(self, program: Program, config: Config) -> Build:
        return self.build_all(program, [config])[config.name]

    def build_all(self, program: Program, configs: Sequence[Config]) -> dict[str, Build]:
        """Training builds are compiled together, then the others, so that their times compare."""
        roots = list(dict.fromkeys(config.root for config in configs))
        batches = [[config for config in roots if config.training == training]
                   for training in (True, False)]
        if program.makefile:
            batches = [[config] for batch in batches for config in batch]
        for batch in (*batches, *([config] for config in configs if config.parent)):
            self.update(program, batch)
        return {config.name: self.builds[program, config] for config in configs}

    def update(self, program: Program, configs: Sequence[Config]) -> None:
        """Makes those of the builds that are not kept. A derived build must come alone."""
        keys = {config: self.build_key(program, config) for config in configs
                if (program, config) not in self.builds}
        with contextlib.ExitStack() as stack:
            for config in sorted(keys, key=lambda config: config.name):
                stack.enter_context(locked(self.root / "locks" / f"{program.name}.{config.name}"))
                if kept := self.kept_build(program, config, keys[config]):
                    self.builds[program, config] = kept
                    del keys[config]
            if not keys:
                return
            progress(f"{program.name}: building {', '.join(config.name for config in keys)}")
            for config in keys:
                fresh_folder(self.build_folder(program, config))
            config, key = next(iter(keys.items()))
            if config.parent:
                self.derive(program, config, self.build(program, config.parent), key)
            elif self.runs_pgo(program, config):
                self.run_pgo(program, config, key)
            else:
                self.compile(program, keys)

    def runs_pgo(self, program: Program, config: Config) -> bool:
        trained = self.feedback_folder(program, config).with_suffix(".json").exists()
        return config == pgo_config(program, config) and not (self.keep_training and trained)

    def recipe(self, program: Program, config: Config) -> Recipe:
        feedback, tools = self.feedback(program, config), self.tools
        return Recipe(config.compiler(tools, program.cxx, feedback),
                      [*config.compile_flags(tools, feedback),
                       *program.compile_flags(self.tree(program))],
                      config.link_flags(tools, feedback),
                      "gcc-ar" if config.family == "gcc" else str(tools.llvm / "llvm-ar"),
                      self.build_folder(program, config.root))

    def build_key(self, program: Program, config: Config) -> str:
        """Builds whatever the build depends on. Nothing in the key names the checkout."""
        if config.bolt_input:
            return digest(self.build(program, config.bolt_input).key, bolt.OPTIONS,
                          self.training_digest(program))
        driver = DRIVERS / program.driver
        own = [driver, DRIVERS / "driver.h", *sorted(driver.parent.glob("*.h"))]
        if config == pgo_config(program, config):
            feedback = self.training_digest(program)
        else:
            feedback = self.train(program, config).key if config.uses_feedback else ""
        key = digest(version("gcc" if config.family == "gcc" else self.tools.clang()),
                     self.recipe(program, config), program.prepare, program.makefile,
                     program.files(self.tree(program)),
                     [path.read_bytes() for path in own if program.driver],
                     config.family == "instr" and product_digest(config.product or self.tools,
                                                                 config.through_command),
                     config.objects_of and self.build(program, config.objects_of).key,
                     feedback, config.basis)
        if config == pgo_config(program, config) and not self.runs_pgo(program, config):
            # A build from another product's feedback must not pass for that of a whole cycle.
            kept = self.train(program, config).key
            return key if kept == key else digest(key, kept)
        return key

    def kept_build(self, program: Program, config: Config, key: str) -> Optional[Build]:
        record = self.build_folder(program, config) / "build.json"
        if self.rebuild or not record.exists():
            return None
        kept = Build(self.binary(program, config), *json.loads(record.read_text()))
        excused = self.keep_training and config.name in ("instr-gen", "base-gen")
        return kept if kept.key == key or excused else None

    def compile(self, program: Program, keys: dict[Config, str]) -> None:
        apart = [config for config in keys if program.makefile or not config.at_once]
        recipes = [self.recipe(program, config) for config in apart]
        for config, recipe in zip(apart, recipes):
            if config.family == "gcc" and config.uses_feedback:
                shutil.copytree(self.feedback(program, config), recipe.folder, dirs_exist_ok=True)
        costs = dict(zip(apart, compile_program(program, self.tree(program), recipes)))
        for config, key in keys.items():
            self.link(program, config, key, costs.get(config, Cost(0, 0)))

    def link(self, program: Program, config: Config, key: str, compiling: Cost) -> None:
        linking = link_program(program, self.tree(program), self.recipe(program, config),
                               self.binary(program, config), config.at_once)
        user = config if config.uses_feedback else config.root
        training = self.train(program, user).seconds if user.uses_feedback else 0
        self.record(program, config, key, compiling, linking.peak_mib,
                    training + compiling.seconds + linking.seconds)

    def derive(self, program: Program, config: Config, parent: Build, key: str) -> None:
        compiling = Cost(parent.compile_seconds, parent.peak_mib)
        if not config.bolt_input:
            self.link(program, config, key, compiling)
            return
        seconds = bolt.rewrite(self.tools, parent.binary, self.binary(program, config),
                               lambda binary: self.command(program, binary, True))
        self.record(program, config, key, compiling, parent.link_peak_mib,
                    parent.cycle_seconds + seconds)

    def run_pgo(self, program: Program, config: Config, key: str) -> None:
        assert program.makefile
        recipe, folder = self.recipe(program, config), self.feedback_folder(program, config)
        record = folder.with_suffix(".json")
        record.unlink(missing_ok=True)
        pgo: Command = [(config.product or self.tools).instr, "pgo", "--clang", self.tools.clang()]
        seconds, compiling, linking = build_with_pgo(
            program.makefile, self.tree(program), recipe, pgo, fresh_folder(folder),
            self.command(program, recipe.folder / program.makefile.executable, True),
            self.binary(program, config))
        record.write_text(json.dumps(Feedback(key, seconds - compiling.seconds - linking.seconds)))
        self.record(program, config, key, compiling, linking.peak_mib, seconds)

    def record(self, program: Program, config: Config, key: str, compiling: Cost,
               link_peak_mib: float, cycle_seconds: float) -> None:
        binary = self.binary(program, config)
        build = Build(binary, key, compiling.seconds, compiling.peak_mib, link_peak_mib,
                      cycle_seconds, self.text_bytes(binary))
        binary.with_name("build.json").write_text(json.dumps(build[1:]))
        self.builds[program, config] = build

    def text_bytes(self, binary: Path) -> int:
        sections = run([self.tools.llvm / "llvm-size", "-A", binary]).output.decode().splitlines()
        return sum(int(line.split()[1]) for line in sections if line.startswith(".text"))
