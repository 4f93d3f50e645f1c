"""How compile time and memory grow with the number of branches in one function."""

from pathlib import Path

from support.process import Failure, fresh_folder, run, run_with_peak
from support.toolchain import Toolchain

from .configs import Config, feedback_environment
from .report import print_table
from .sources import progress
from .suite import Plan
from .workspace import merge_clang_profiles

FACTOR = 10
# All our steps but the transformations run at this level too. At -O2, LLVM's own back end takes
# quadratic time on such a function, which would hide everything else.
LEVEL = "-O0"
PATIENCE = 1200  # CPU seconds for one compilation.
MAIN = """
volatile unsigned sink;
void large(const unsigned char *in);
int main(void) {
  unsigned char in[256];
  for (unsigned round = 0, seed = 1; round < 20; round++) {
    for (int i = 0; i < 256; i++)
      in[i] = (seed = seed * 1103515245 + 12345) >> 16;
    large(in);
  }
}
"""


def large_function(branches: int) -> str:
    """Volatile accesses keep every branch, and give LLVM's own passes little to do."""
    body = "".join(f"  if (in[{i % 256}] > {i * 37 % 251}) sink = {i};\n" for i in range(branches))
    return ("extern volatile unsigned sink;\n"
            f"void large(const volatile unsigned char *in) {{\n{body}}}\n")


def measure(tools: Toolchain, config: Config, folder: Path) -> tuple[float, float]:
    """Compiles folder/large.c. A training build is run too, to leave feedback for the next."""
    feedback = folder / config.family
    outcome, peak = run_with_peak(
        [tools.clang(), *config.compile_flags(tools, feedback), LEVEL, "-c", "large.c"], folder,
        PATIENCE)
    if config == config.trainer:
        run([tools.clang(), "main.c", "large.o", *config.link_flags(tools, feedback)], folder)
        run([folder / "a.out"], env=feedback_environment(fresh_folder(feedback)))
        if config.family == "clang":
            merge_clang_profiles(tools, feedback)
    return outcome.seconds, peak


def cells(tools: Toolchain, config: Config, folders: list[Path]) -> list[str]:
    try:
        (small, small_peak), (large, large_peak) = (measure(tools, config, f) for f in folders)
    except Failure as failure:
        progress(str(failure))
        return ["failed"] * 5
    return [f"{small:.2f} s", f"{small_peak:.0f} MiB", f"{large:.2f} s", f"{large_peak:.0f} MiB",
            f"{large / small:.1f}"]


def growth_phase(plan: Plan) -> None:
    sizes = (plan.branches, plan.branches * FACTOR)
    folders = [fresh_folder(plan.workspace.root / "growth" / str(size)) for size in sizes]
    for size, folder in zip(sizes, folders):
        (folder / "large.c").write_text(large_function(size))
        (folder / "main.c").write_text(MAIN)
    needed = [step for config in plan.configs
              if config.family != "gcc" and not (config.whole_program or config.product)
              for step in ([config.trainer, config] if config.uses_feedback else [config])]
    rows = [["", f"{sizes[0]} branches", "", f"{sizes[1]} branches", "", "time ratio"]]
    for config in dict.fromkeys(needed):
        rows.append([config.name, *cells(plan.workspace.tools, config, folders)])
        progress("growth: " + ", ".join(rows[-1]))
    print_table(f"Compiling one large function; linear growth is {FACTOR}", rows)
