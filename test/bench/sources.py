"""Source trees and inputs, each made on demand and kept in the work folder."""

import functools
import hashlib
import sys
from pathlib import Path

from support.process import fresh_folder, locked, run
from support.toolchain import Toolchain

from .debian import Debian
from .program import DRIVERS, HERE, WORKLOADS, Program


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def holds(path: Path, content: bytes) -> bool:
    return path.exists() and path.read_bytes() == content


@functools.cache
def generators_digest() -> str:
    files = sorted([*HERE.glob("inputs/*.py"), *WORKLOADS.iterdir()])
    return digest([path.read_bytes() for path in files])


class Sources:
    def __init__(self, root: Path, tools: Toolchain) -> None:
        self.root = root
        self.tools = tools
        self.debian = Debian(root / "apt")
        # Profiles name source files by their paths. Compiling copies of our own files keeps the
        # work folder valid for any checkout.
        for file in (*DRIVERS.iterdir(), *HERE.glob("kernels/*")):
            copy = root / "sources" / file.relative_to(HERE)
            if not holds(copy, file.read_bytes()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(file.read_bytes())

    def tree(self, program: Program) -> Path:
        tree = self.root / "sources" / (program.tree_name or program.name)
        stamp, key = tree / ".ready", digest(program.package, program.prepare).encode()
        if not program.package:
            return tree
        with locked(self.root / "locks" / f"{tree.name}.sources"):
            if not holds(stamp, key):
                progress(f"{program.name}: fetching {program.package}")
                fresh_folder(tree).rmdir()
                if program.package.endswith("-dev"):
                    self.debian.unpack_binary(program.package, tree)
                else:
                    self.debian.unpack_source(program.package, tree)
                run(["sh", "-c", program.prepare], tree, {"CLANG": self.tools.clang()})
                stamp.write_bytes(key)
        return tree

    def input(self, program: Program, training: bool) -> Path:
        path = self.root / "inputs" / f"{program.name}.{'train' if training else 'timed'}"
        stamp, key = path.with_name(f"{path.name}.key"), generators_digest().encode()
        with locked(self.root / "locks" / path.name):
            if not holds(stamp, key) or not program.package:
                content = program.make_input(training)
                if not holds(path, content):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
                stamp.write_bytes(key)
        return path

    def training_digest(self, program: Program) -> str:
        """Changes with anything that a training run is given."""
        scripts = [Path(word.format(workload=WORKLOADS / "train")).read_bytes()
                   for word in program.command if word.startswith("{workload}")]
        return digest(self.input(program, True).read_bytes(), program.command, scripts)
