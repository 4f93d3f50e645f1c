"""How close the counts that LLVM has for the final machine blocks are to the truth."""

import json
from collections import Counter
from pathlib import Path
from statistics import mean

from support.process import fresh_folder, run

from .configs import BEST, THIN, Config, relinked
from .program import Program
from .report import print_table
from .results import Table, Tables
from .suite import Plan
from .workspace import Workspace

# These make LLVM write down each block's address and frequency, and change no code. Callgrind
# takes only what is in .text for part of the executable.
BLOCK_MAP = ("-Wl,--lto-basic-block-address-map", "-Wl,-mllvm,-pgo-analysis-map=func-entry-count",
             "-Wl,-mllvm,-pgo-analysis-map=bb-freq", "-Wl,-znokeep-text-section-prefix")
MEASURED = (THIN, BEST)


def executed_instructions(space: Workspace, program: Program, binary: Path) -> Counter[int]:
    """How often the training input runs each instruction of the executable, by address."""
    counts = fresh_folder(space.root / "scratch" / program.name) / "callgrind.out"
    command = space.command(program, binary, True)
    at = command.index(str(binary))
    run([*command[:at], "valgrind", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no",
         "--compress-pos=no", "--compress-strings=no", "--skip-plt=no",
         f"--callgrind-out-file={counts}", *command[at:]])
    executed: Counter[int] = Counter()
    is_ours = follows_call = False
    for line in counts.read_text(errors="replace").splitlines():
        if line.startswith("ob="):
            is_ours = line[3:] == str(binary)
        elif is_ours and line.startswith("0x") and not follows_call:
            address, count = line.split()
            executed[int(address, 16)] += int(count)
        follows_call = line.startswith("calls=")
    return executed


def expected_blocks(space: Workspace, binary: Path) -> dict[int, float]:
    """LLVM's count for each block, by address."""
    listing = run([space.tools.llvm / "llvm-readobj", "--bb-addr-map", "--elf-output-style=JSON",
                   binary]).output
    expected: dict[int, float] = {}
    for function in (item["Function"] for item in json.loads(listing)[0]["BBAddrMap"]):
        analyses = function["PGO analyses"]
        frequencies = [entry["Frequency"] for entry in analyses["PGO BB entries"]]
        blocks = [(part["Base Address"] + block["Offset"], block["Size"])
                  for part in function["BB Ranges"] for block in part["BB Entries"]]
        scale = analyses["FuncEntryCount"] / frequencies[0]
        expected |= {address: frequency * scale
                     for (address, size), frequency in zip(blocks, frequencies) if size}
    return expected


def overlap(space: Workspace, program: Program, config: Config) -> float:
    """The percentage that the two distributions of counts over the blocks have in common."""
    binary = space.build(program, relinked(config, f"{config.name}-mapped", *BLOCK_MAP)).binary
    executed = executed_instructions(space, program, binary)
    expected = expected_blocks(space, binary)
    executed_total, expected_total = sum(executed[a] for a in expected), sum(expected.values())
    return 100 * sum(min(executed[address] / executed_total, count / expected_total)
                     for address, count in expected.items())


def weights_phase(plan: Plan) -> Tables:
    table: Table = {program.name: {config.name: overlap(plan.workspace, program, config)
                                   for config in MEASURED} for program in plan.small_programs}
    return {"overlap": table}


def weights_summary(tables: Tables) -> None:
    if table := tables["overlap"]:
        names = [config.name for config in MEASURED]
        means = {name: mean(row[name] for row in table.values()) for name in names}
        print_table("Percent overlap of LLVM's final block counts with the true ones",
                    [["", *names], *([program, *(f"{row[name]:.1f}" for name in names)]
                                     for program, row in {**table, "MEAN": means}.items())])
