"""What a very large merged file adds to the compilation of a small source file."""

import shutil
from pathlib import Path

from support.process import fresh_folder, run
from support.toolchain import CHECKOUT, Toolchain

from .report import print_table, print_verdict
from .sources import digest, progress
from .suite import Plan
from .timing import best_times

FILES = 100
FUNCTIONS_PER_FILE = 1000
SMALL = CHECKOUT / "example" / "sort.c"
TARGET = 1.1
BATCH = 5
# Functions that feedback does not know by name are looked for in other ways.
UNTRAINED = """\
int first(const int *values) { return values[0]; }
int larger(int a, int b) { if (a > b) return a; return b; }
int sum(const int *values, int n) { int s = 0; while (n--) s += values[n]; return s; }
"""


def filler(part: int) -> str:
    """Every function runs once. A third have no site, and so share their checksum."""
    numbers = range(part * FUNCTIONS_PER_FILE, (part + 1) * FUNCTIONS_PER_FILE)
    bodies = ("return x + {0};", "if (x > {0}) return 1; return 0;",
              "while (x < {0} % 3) x++; return x;")
    return ("".join(f"int f{n}(int x) {{ {bodies[n % len(bodies)].format(n)} }}\n" for n in numbers)
            + "__attribute__((constructor)) static void run(void) {\n"
            + "".join(f"  f{n}(1);\n" for n in numbers) + "}\n")


def make_feedback(tools: Toolchain, folder: Path) -> None:
    """Leaves tiny.instr and large.instr, which have the same counts for sort.c."""
    shutil.copy(SMALL, folder)
    fillers = [f"part{part}.c" for part in range(FILES)]
    for part, name in enumerate(fillers):
        (folder / name).write_text(filler(part))
    for size, sources in {"tiny": ["sort.c"], "large": ["sort.c", *fillers]}.items():
        run([tools.clang(), *tools.plugin_flags(f"create={size}"), *sources,
             *tools.runtime_flags()], folder)
        run([folder / "a.out", "int", "200000", "1"], folder, {"INSTR_FEEDBACK": size})
        run([tools.instr, "merge", "-o", f"{size}.instr", size], folder)


def lookup_phase(plan: Plan) -> None:
    space = plan.workspace
    tools, folder = space.tools, space.root / "lookup"
    stamp, key = folder / "key", digest(tools.product_digest(), filler(0), FILES, SMALL.read_text())
    if not stamp.exists() or (stamp.read_text() != key and not space.keep_training):
        progress(f"lookup: training {FILES * FUNCTIONS_PER_FILE} functions")
        make_feedback(tools, fresh_folder(folder))
        stamp.write_text(key)
    (folder / "untrained.c").write_text(UNTRAINED)
    times = {source: best_times(
        {size: [tools.clang(), "-O2", *tools.plugin_flags(f"use={folder / size}.instr"), "-c",
                str(folder / source), "-o", str(folder / "out.o")] for size in ("tiny", "large")},
        plan.repeat, folder / "scratch", BATCH) for source in ("sort.c", "untrained.c")}
    print_table("Compiling a small file with merged feedback",
                [["", "tiny", f"{FILES * FUNCTIONS_PER_FILE} functions"],
                 *([source, *(f"{seconds * 1000:.1f} ms" for seconds in row.values())]
                   for source, row in times.items())])
    for source, row in times.items():
        print_verdict(f"{source}, large over tiny", row["large"] / row["tiny"], TARGET)
