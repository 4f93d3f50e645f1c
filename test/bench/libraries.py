"""How much time the programs spend in libraries and in the kernel, by sampling with perf."""

import re
from collections import Counter
from pathlib import Path
from statistics import mean

from support.process import Failure, fresh_folder, run

from .program import Program
from .report import print_table
from .results import Table, Tables
from .suite import Plan

LIBRARIES = {"libc": "libc.so", "libstdc++": "libstdc++.so", "libm": "libm.so",
             "kernel": "[kernel"}  # How the name of each one's file starts.
SAMPLES_PER_SECOND = 5000
LISTED = 30
SAMPLE = re.compile(r"\s*(?P<command>\S+)\s+[0-9a-f]+ (?P<function>.*) \((?P<file>[^()]*)\)")
# glibc has a version of each string function for each kind of processor.
PROCESSOR_VARIANT = re.compile(r"^__(\w+?)_(sse|ssse|avx|evex|erms|fma)\w*$")


def function_name(symbol: str) -> str:
    name = PROCESSOR_VARIANT.sub(r"\1", symbol.partition("@")[0]).removeprefix("__GI_")
    return re.sub(r"__cxx11::basic_string<char, .*?allocator<char> ?>", "string", name)[:70]


def perf_samples(plan: Plan, program: Program, binary: Path) -> list[tuple[str, str]]:
    """The name of each sample's file, and its function."""
    space = plan.workspace
    data = fresh_folder(space.root / "scratch" / program.name) / "perf.data"
    run(["perf", "record", "--quiet", "--no-buildid-cache", "-e", "cpu-clock", "-F",
         str(SAMPLES_PER_SECOND), "-o", data, "--", *space.command(program, binary, False)])
    text = run(["perf", "script", "-i", data, "-F", "comm,ip,sym,dso"]).output.decode()
    samples = [(Path(found["file"]).name, found["function"])
               for found in filter(None, map(SAMPLE.fullmatch, text.splitlines()))
               if found["command"] == binary.name[:15]]  # The kernel keeps no more of the name.
    if not samples:
        raise Failure(f"{program.name}: perf took no samples")
    return samples


def sample(plan: Plan, program: Program) -> Counter[tuple[str, str]]:
    """The number of samples for each library and function. The program's own have no library."""
    binary = plan.workspace.build(program, plan.profiled).binary
    samples: Counter[tuple[str, str]] = Counter()
    for file, function in perf_samples(plan, program, binary):
        library = next((name for name, start in LIBRARIES.items() if file.startswith(start)), "")
        samples[library, function_name(function) if library else ""] += 1
    return samples


def libraries_phase(plan: Plan) -> Tables:
    libraries: Table = {}
    functions: Table = {}
    for program in plan.programs:
        samples = sample(plan, program)
        percent = {key: 100 * count / samples.total() for key, count in samples.items()}
        libraries[program.name] = {name: sum(share for (library, _), share in percent.items()
                                             if library == name) for name in LIBRARIES}
        functions[program.name] = {f"{function} ({library})": share
                                   for (library, function), share in percent.items() if library}
    return {"libraries": libraries, "functions": functions}


def largest(shares: dict[str, float], count: int) -> str:
    return ", ".join(f"{name.partition(' (')[0]} {shares[name]:.1f}"
                     for name in sorted(shares, key=shares.__getitem__, reverse=True)[:count])


def libraries_summary(tables: Tables) -> None:
    libraries, functions = tables["libraries"], tables["functions"]
    if not libraries:
        return
    means = {name: mean(row[name] for row in libraries.values()) for name in LIBRARIES}
    print_table("Percent of the time in each library",
                [["", *LIBRARIES, "all", "largest functions"],
                 *([name, *(f"{share:.1f}" for share in (*row.values(), sum(row.values()))),
                    largest(functions.get(name, {}), 4)]
                   for name, row in {**libraries, "MEAN": means}.items())])
    shares: Table = {}
    for program, row in functions.items():
        for function, share in row.items():
            shares.setdefault(function, {})[program] = share
    ranked = sorted(shares, key=lambda function: sum(shares[function].values()), reverse=True)
    print_table("Percent of the time in each library function",
                [["", "mean", "largest programs"],
                 *([function, f"{sum(shares[function].values()) / len(functions):.2f}",
                    largest(shares[function], 4)] for function in ranked[:LISTED])])
