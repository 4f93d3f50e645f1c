"""Where the compilers and the product are, and the flags that bring the product in."""

import argparse
import hashlib
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Toolchain:
    llvm: Path
    prefix: Path
    plugin: Path

    @property
    def instr(self) -> Path:
        return self.prefix / "bin" / "instr"

    def clang(self, cxx: bool = False) -> str:
        return str(self.llvm / ("clang++" if cxx else "clang"))

    def plugin_flags(self, *arguments: str) -> list[str]:
        return [f"-fplugin={self.plugin}", *(f"-fplugin-arg-instr-{a}" for a in arguments)]

    def runtime_flags(self, folder: str = "lib") -> list[str]:
        libdir = self.prefix / folder
        return [f"-L{libdir}", f"-Wl,-rpath,{libdir}", "-linstr"]

    def product_digest(self) -> str:
        """Changes with the plugin, any library that it loads, or the runtime."""
        digest = hashlib.sha256()
        libdir = self.prefix / "lib"
        for path in sorted({self.plugin, *libdir.glob("*instr*.so*"), *libdir.glob("instr/*.so")}):
            digest.update(path.read_bytes())
        return digest.hexdigest()


def add_toolchain_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", type=Path, default=CHECKOUT / "build",
                        help="a built or installed tree of the product (default: build)")
    parser.add_argument("--plugin", type=Path, help="the plugin (default: PREFIX/lib/instr.so)")
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22/bin"),
                        help="the folder with clang (default: %(default)s)")


def toolchain_from(args: argparse.Namespace) -> Toolchain:
    plugin = args.plugin or args.prefix / "lib" / "instr.so"
    return Toolchain(args.llvm.resolve(), args.prefix.resolve(), plugin.resolve())
