"""Measures instr against plain builds and the PGO of Clang and GCC. See docs/benchmark.md."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import Callable, Iterable

from support.process import Failure
from support.toolchain import CHECKOUT, add_toolchain_options, toolchain_from

from .configs import CONFIGS, Config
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


def variant(training: bool) -> Callable[[str], Config]:
    def parse(text: str) -> Config:
        name, equals, flags = text.partition("=")
        if not equals or not name.replace("-", "_").isidentifier() or name in CONFIGS:
            raise argparse.ArgumentTypeError(f"'{text}' is not NAME=FLAGS with a new, plain name")
        return Config(name, "instr", training, tuple(shlex.split(flags)))
    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="test/bench/run", description=__doc__)
    add_toolchain_options(parser)
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build-bench",
                        help="keeps sources and builds between runs (default: build-bench)")
    add_list_option(parser, "--programs", [*GROUPS, *BY_NAME], "core,wider")
    add_list_option(parser, "--configs", CONFIGS, "all")
    add_list_option(parser, "--phases", PHASES, "build,time")
    add_list_option(parser, "--effects", EFFECTS, "all")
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
    parser.add_argument("--seed", type=int, default=1, help="chooses the edits (default: 1)")
    for flag, training in (("--variant", False), ("--train-variant", True)):
        parser.add_argument(flag, type=variant(training), action="append", default=[],
                            dest="variants", metavar="NAME=FLAGS",
                            help=f"also instr-{'gen' if training else 'use'} with extra flags")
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
    return args


def main() -> int:
    args = parse_arguments()
    programs = [p for p in PROGRAMS if args.full or {p.name, p.group} & set(args.programs)]
    space = Workspace(args.work.resolve(), toolchain_from(args), args.rebuild, args.keep_training)
    plan = Plan(space, programs, [CONFIGS[name] for name in args.configs] + args.variants,
                args.repeat, args.branches, args.seed, args.effects, not args.no_kernels)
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
