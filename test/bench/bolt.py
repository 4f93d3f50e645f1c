"""Rewrites an executable with BOLT, from a profile that BOLT's own instrumentation collects."""

from pathlib import Path
from typing import Callable

from support.process import Command, run
from support.toolchain import Toolchain

from .configs import profile_folder

# These are the optimisations that CPython's --enable-bolt asks for.
OPTIONS = ("-reorder-blocks=ext-tsp", "-reorder-functions=cdsort",
           "-reorder-functions-use-hot-size", "-split-functions", "-split-eh", "-icf=all",
           "-inline-all", "-inline-ap", "-indirect-call-promotion=all", "-jump-tables=aggressive",
           "-peepholes=none", "-frame-opt=hot")


def rewrite(tools: Toolchain, original: Path, target: Path,
            training_command: Callable[[Path], Command]) -> float:
    """Returns the CPU time of instrumenting, training and rewriting."""
    bolt = tools.llvm / "llvm-bolt"
    instrumented = target.with_name("instrumented")
    profile = profile_folder(target.with_name("profile")) / "counts.fdata"
    steps = [run([bolt, original, "-instrument", f"-instrumentation-file={profile}",
                  "-o", instrumented]),
             run(training_command(instrumented)),
             run([bolt, original, f"-data={profile}", *OPTIONS, "-o", target])]
    instrumented.unlink()
    target.with_name("messages.txt").write_text(steps[-1].output.decode() + steps[-1].errors)
    return sum(step.seconds for step in steps)
