"""What training costs in special cases: contending threads, and very short runs."""

import os

from support.process import fresh_folder, on_cores, run

from .configs import CONFIGS
from .program import DRIVERS
from .programs import BY_NAME
from .report import print_table, print_verdict
from .suite import Plan
from .timing import best_times

COMPARED = [CONFIGS[name] for name in ("plain", "clang-gen", "instr-gen")]
THREADS_TARGET = 1.25
STARTUP_TARGET = 1.5
STARTUP_BATCH = 50


def print_times(title: str, times: dict[str, float], base: str, target: float) -> None:
    print_table(title, [[name, f"{seconds * 1000:.2f} ms"] for name, seconds in times.items()])
    print_verdict(f"instr-gen over {base}", times["instr-gen"] / times[base], target)


def threads_phase(plan: Plan) -> None:
    tools, folder = plan.workspace.tools, fresh_folder(plan.workspace.root / "threads")
    for config in COMPARED:
        run([tools.clang(), *config.compile_flags(tools, folder), DRIVERS / "two_threads.c",
             "-o", folder / config.name, *config.link_flags(tools, folder)])
    with on_cores(range(os.cpu_count() or 1)):  # In spite of --core: the threads must contend.
        times = best_times({config.name: [folder / config.name] for config in COMPARED},
                           plan.repeat, folder / "feedback")
    print_times("Two threads in the same hot functions", times, "plain", THREADS_TARGET)


def startup_phase(plan: Plan) -> None:
    folder = fresh_folder(plan.workspace.root / "startup")
    script = folder / "one.sql"
    script.write_text("SELECT 1;")
    commands = {config.name: [str(plan.workspace.build(BY_NAME["sqlite"], config).binary),
                              str(script), "1"] for config in COMPARED}
    times = best_times(commands, plan.repeat, folder, STARTUP_BATCH)
    print_times("Start and exit of SQLite", times, "clang-gen", STARTUP_TARGET)
