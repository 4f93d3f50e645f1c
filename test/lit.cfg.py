"""lit configuration. Everything comes from --param, so any built or installed tree can be tested.

docs/testing.md lists the parameters, substitutions and features.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import]

# lit defines these two before it runs this file.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]


def path_param(name: str, default: Path) -> Path:
    return Path(lit_config.params.get(name) or default).resolve()


def words(*parts: object) -> str:
    return shlex.join(str(part) for part in parts)


tests = Path(__file__).resolve().parent
checkout = tests.parent
prefix = path_param("prefix", checkout / "build")
libdir = prefix / "lib"
plugin = path_param("plugin", libdir / "instr.so")
llvm = path_param("llvm", Path("/usr/lib/llvm-22/bin"))
instr = prefix / "bin" / "instr"
shared = checkout.parent / "shared"
# A build tree has no headers of its own.
include = prefix / "include" if (prefix / "include" / "instr").is_dir() else checkout / "include"
sanitize = lit_config.params.get("sanitize")
page = lit_config.params.get("aarch64")
target = ["--target=aarch64-linux-gnu"] if page else []
cross_libdir = libdir / "aarch64-linux-gnu"
runtime_dir = cross_libdir if page else libdir

config.name = "instr"
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs", "bench", "fuzz", "support", "unit"]
config.test_source_root = str(tests)
config.test_exec_root = str(path_param("output", checkout / "build-lit"))
# Feedback adds up, so what an earlier run left would double every count.
config.test_format = lit.formats.ShTest(execute_external=True, preamble_commands=["rm -rf %t*"])
config.environment["PATH"] = os.pathsep.join([str(llvm), config.environment["PATH"]])
config.environment["PYTHONPATH"] = str(tests)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["QEMU_LD_PREFIX"] = "/usr/aarch64-linux-gnu"

if page:
    config.environment["QEMU_PAGESIZE"] = page
    config.available_features.add("emulated")
if cross_libdir.is_dir() and shutil.which("qemu-aarch64"):
    config.available_features.add("aarch64")
if sanitize:
    config.available_features.add("sanitized")
if (libdir / "instr-allocator.o").exists():
    config.available_features.add("mimalloc")
if shared.is_dir():
    config.available_features.add("shared")
# The kernel may forbid sampling.
if shutil.which("perf") and not subprocess.run(["perf", "stat", "-e", "cpu-clock", "true"],
                                               capture_output=True, check=False).returncode:
    config.available_features.add("perf")
version = subprocess.check_output([llvm / "clang", "-dumpversion"], text=True)
config.available_features.add("clang-" + version.split(".")[0])

# A name comes before any that is a prefix of it.
config.substitutions += [
    ("%clangxx", words(llvm / "clang++", *target)),
    ("%clang", words(llvm / "clang", *target)),
    ("%plugin", words(f"-fplugin={plugin}")),
    ("%runtime", words(f"-L{runtime_dir}", f"-Wl,-rpath,{runtime_dir}", "-linstr")),
    ("%sanitize", f"-fsanitize={sanitize}" if sanitize else ""),
    ("%libdir", words(runtime_dir)),
    ("%include", words(include)),
    ("%instr", words(instr)),
    ("%shared", words(shared)),
    ("%python", words(sys.executable)),
    ("%counts", words(sys.executable, "-m", "support.counts", "--instr", instr)),
    ("%oracle", words(sys.executable, "-m", "oracle", "--prefix", prefix, "--plugin", plugin,
                      "--llvm", llvm)),
]
known = dict(config.substitutions)
settings = [f"{name.upper()}={known['%' + name]}" for name in ("plugin", "runtime", "counts")]
config.substitutions += [
    ("%create", words(f"-fplugin={plugin}", "-fplugin-arg-instr-create")),
    ("%use", words(f"-fplugin={plugin}", "-fplugin-arg-instr-use")),
    ("%same_counts", words("env", *settings, "bash", tests / "support" / "same-counts.sh")),
    ("%check_transform", words("env", *settings, "bash", tests / "support" / "check-transform.sh")),
]
