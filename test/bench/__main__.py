"""Measures instr against plain builds and the best of Clang and GCC. See docs/benchmark.md."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import Iterable

from support.process import Failure
from support.toolchain import CHECKOUT, Toolchain, add_toolchain_options, toolchain_from

from .configs import CONFIGS, OFF_BY_DEFAULT, Config, from_baseline, variant
from .effects import EFFECTS
from .phases import PHASES, run_phases
from .programs import BY_NAME, GROUPS, PROGRAMS
from .results import Results
from .suite import Plan
from .workspace import Workspace


def add_list_option(parser: argparse.ArgumentParser, flag: str, choices: Iterable[str],
                    default: str) -> None:
    known = list(choices)

    def parse(text: str) -> list[str]:
        names = known if text == "all" else [] if text == "none" else text.split(",")
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(known)}")
        return names

    parser.add_argument(flag, type=parse, default=default, metavar="A,B",
                        help=f"all, none, or some of {', '.join(known)} (default: {default})")


def parse_variant(text: str) -> Config:
    names, equals, flags = text.partition("=")
    base, _, name = names.rpartition(":")
    if not equals or not name.replace("-", "_").isidentifier() or name in CONFIGS:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=FLAGS with a new, plain name")
    if base and base not in CONFIGS:
        raise argparse.ArgumentTypeError(f"'{base}' is not one of {', '.join(CONFIGS)}")
    return variant(CONFIGS[base or "instr-best"], name, shlex.split(flags))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="test/bench/run", description=__doc__)
    add_toolchain_options(parser)
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build-bench",
                        help="keeps sources and builds between runs (default: build-bench)")
    add_list_option(parser, "--programs", [*GROUPS, *BY_NAME], "core,wider,everyday")
    add_list_option(parser, "--configs", CONFIGS,
                    ",".join(name for name in CONFIGS if name not in OFF_BY_DEFAULT))
    parser.add_argument("--baseline", type=Path, metavar="PREFIX",
                        help="also build each instr-NAME with this other instr, as base-NAME")
    add_list_option(parser, "--phases", PHASES, "build,time")
    add_list_option(parser, "--effects", EFFECTS, "all")
    parser.add_argument("--profiled", choices=CONFIGS, default="plain", metavar="CONFIG",
                        help="the build that the libraries phase profiles (default: plain)")
    parser.add_argument("--no-kernels", action="store_true", help="effects on real programs only")
    parser.add_argument("--full", action="store_true", help="all programs and all phases")
    parser.add_argument("--repeat", type=int, default=5, help="timed rounds (default: 5)")
    parser.add_argument("--core", type=int, choices=sorted(os.sched_getaffinity(0)), metavar="N",
                        help="do everything on this core")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the figures as JSON")
    parser.add_argument("--load", type=Path, nargs="+", default=[], metavar="FILE",
                        help="print saved figures, and run only phases that are asked for")
    parser.add_argument("--branches", type=int, default=20_000,
                        help="growth compares this many with ten times as many (default: 20000)")
    parser.add_argument("--budget", default="2m", metavar="TIME",
                        help="how long the tune phase tunes each program (default: 2m)")
    parser.add_argument("--seed", type=int, default=1, help="chooses the edits (default: 1)")
    parser.add_argument("--variant", type=parse_variant, action="append", default=[],
                        dest="variants", metavar="[CONFIG:]NAME=FLAGS",
                        help="also CONFIG (default: instr-best) with extra flags; may repeat")
    parser.add_argument("--keep-training", action="store_true",
                        help="keep training builds and their feedback though the product changed")
    parser.add_argument("--rebuild", action="store_true", help="compile again, to time compilers")
    if parser.parse_args().load:
        parser.set_defaults(phases="none")
    args = parser.parse_args()
    if args.repeat < 1:
        parser.error("--repeat must be at least 1")
    if not args.configs:
        parser.error("--configs must name at least one")
    if args.baseline and not (args.baseline / "lib" / "instr.so").exists():
        parser.error(f"--baseline: {args.baseline} has no lib/instr.so")
    return args


def chosen_configs(args: argparse.Namespace) -> list[Config]:
    configs = [CONFIGS[name] for name in args.configs]
    if args.baseline:
        prefix = args.baseline.resolve()
        product = Toolchain(args.llvm.resolve(), prefix, prefix / "lib" / "instr.so")
        configs += [from_baseline(c, product) for c in configs if c.family == "instr"]
    return [*configs, *args.variants]


def main() -> int:
    args = parse_arguments()
    programs = [p for p in PROGRAMS if args.full or {p.name, p.group} & set(args.programs)]
    space = Workspace(args.work.resolve(), toolchain_from(args), args.rebuild, args.keep_training)
    plan = Plan(space, programs, chosen_configs(args), args.repeat, args.branches, args.seed,
                args.effects, not args.no_kernels, CONFIGS[args.profiled], args.budget)
    if args.core is not None:
        os.sched_setaffinity(0, {args.core})
    try:
        run_phases(plan, list(PHASES) if args.full else args.phases, Results(args.load, args.save))
    except Failure as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
