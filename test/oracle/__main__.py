"""Checks the counts of seeded random programs."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from support.process import Failure, TimedOut, fresh_folder, run
from support.toolchain import CHECKOUT, Toolchain, add_toolchain_options, toolchain_from

from . import differential, torture
from .check import MODES, Checker, Mode, Subject, report
from .generator import Generator
from .truth import read_truth

VERIFY_FLAGS = ["-fverify-intermediate-code", "-Xclang", "-llvm-verify-each"]
# Each seed takes one of these as well as MODES.
ROTATING_MODES = (Mode("O2", calls=True), Mode("O1"), Mode("O3"), Mode("Os"))
CSMITH_PATIENCE = 2  # Seconds. Its programs end at once or never.


def csmith_subject(tools: Toolchain, seed: int, source: Path) -> Subject:
    run(["csmith", "--seed", str(seed), "--max-funcs", "5", "--output", source],
        cwd=source.parent)
    # Copied, since functions in system headers are left out of the comparison.
    run(["cp", "-r", "/usr/include/csmith", source.parent])
    return Subject([source, f"-I{source.parent / 'csmith'}", *VERIFY_FLAGS],
                   patience=CSMITH_PATIENCE)


def twin_subject(tools: Toolchain, seed: int, source: Path) -> Subject:
    generator = Generator(seed)
    texts = generator.texts()
    twin = source.with_name("twin")
    source.write_text(texts.plain)
    twin.with_suffix(".c").write_text(texts.twin)
    run([tools.clang(), "-w", twin.with_suffix(".c"), "-o", twin])
    return Subject([source, *VERIFY_FLAGS], truth=read_truth(generator.sites, run([twin]).errors))


SUBJECTS = {"csmith": csmith_subject, "twin": twin_subject}


def check_seed(tools: Toolchain, generator: str, seed: int, work: Path) -> str:
    name = f"{generator}-{seed}"
    folder = fresh_folder(work / name)
    try:
        checker = Checker(tools, SUBJECTS[generator](tools, seed, folder / "program.c"),
                          folder / "builds")
        problems = list(checker.mismatches([*MODES, ROTATING_MODES[seed % len(ROTATING_MODES)]]))
    except TimedOut:
        print(f"{name}: skipped, as the plain build does not end")
        return "skipped"
    except Failure as failure:
        problems = str(failure).splitlines()
    report(name, problems, folder)
    if not problems:
        fresh_folder(folder).rmdir()
    return "failed" if problems else "passed"


def seed_list(text: str) -> list[int]:
    ranges = [part.split("-") for part in text.split(",")]
    return [seed for ends in ranges for seed in range(int(ends[0]), int(ends[-1]) + 1)]


def check_seeds(args: argparse.Namespace) -> int:
    results = Counter(check_seed(toolchain_from(args), generator, seed, args.work.resolve())
                      for generator in ([args.generator] if args.generator else SUBJECTS)
                      for seed in args.seeds)
    print(f"{results['passed']} passed, {results['failed']} failed, {results['skipped']} skipped")
    return 0 if results["passed"] and not results["failed"] else 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="test/oracle/run", description=__doc__)
    add_toolchain_options(parser)
    parser.add_argument("--seeds", type=seed_list, default="1-10", help="such as 1-100,250")
    parser.add_argument("--generator", choices=list(SUBJECTS), help="only this one")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build-oracle",
                        help="where failing programs are kept (default: build-oracle)")
    parser.set_defaults(check=check_seeds)
    others = parser.add_subparsers(title="other checks")
    for name, module in (("differential", differential), ("torture", torture)):
        other = others.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_options(other)
        other.set_defaults(check=module.check_all)
    args = parser.parse_args()
    status: int = args.check(args)
    return status


if __name__ == "__main__":
    sys.exit(main())
