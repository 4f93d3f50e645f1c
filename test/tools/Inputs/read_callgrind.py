"""Prints the calls of a callgrind file. With --strict, holds it to docs/callgrind.md as well, and
prints its jumps and costs. Neither KCachegrind nor callgrind_annotate checks the arithmetic.
With --shares, prints each function's inclusive share of the total, by the first and last events."""

import re
import sys
from collections import Counter
from pathlib import Path

GRAMMAR = re.compile(r"""
    \#\ callgrind\ format\n (?:(?:version|creator|positions|desc|event):\ .+\n)+ events:\ .+\n
    (?: \n fl=NAME fn=NAME
        (?: (?:fi=NAME)? (?: COST
                           | (?:cfi=NAME)? cfn=NAME calls=[1-9]\d*\ \d+\n COST
                           | (?:jfi=NAME)? (?:jump=|jcnd=\d+/)[1-9]\d*\ \d+\n \d+\n ) )* )+
    \n totals:(?:\ \d+)+\n
    """.replace("NAME", r"\([1-9]\d*\)(?:\ \S.*)?\n").replace("COST", r"\d+(?:\ \d+)+\n"), re.X)


class Profile:
    def __init__(self, text: str) -> None:
        self.names: dict[str, str] = {}
        self.calls: Counter[tuple[str, str]] = Counter()
        self.own: Counter[str] = Counter()
        self.incoming: Counter[str] = Counter()
        self.incoming_last: Counter[str] = Counter()
        self.jumps: list[tuple[str, str, str, str]] = []
        self.total = self.total_last = 0
        function = callee = ""
        lines = iter(text.split("\n"))
        for line in lines:
            key, _, rest = line.partition("=")
            if key == "fn":
                function = self.name(rest)
            elif key == "cfn":
                callee = self.name(rest)
            elif key == "calls":
                self.calls[function, callee] += int(rest.split()[0])
                costs = next(lines).split()
                self.incoming[callee] += int(costs[1])
                self.incoming_last[callee] += int(costs[-1])
            elif key in ("jump", "jcnd"):
                self.jumps.append((function, next(lines), rest.split()[1], rest.split()[0]))
            elif re.match(r"\d+ \d", line):
                self.own[function] += int(line.split()[1])
            elif line.startswith("totals:"):
                self.total = int(line.split()[1])
                self.total_last = int(line.split()[-1])

    def name(self, text: str) -> str:
        number, _, name = text.partition(" ")
        assert bool(name) != (number in self.names), f"{number} must be defined exactly once"
        return self.names.setdefault(number, name)

    def check_and_print_costs(self) -> None:
        assert self.total == sum(self.own.values()), "wrong total"
        for function, source, target, counts in self.jumps:
            assert counts.split("/") == sorted(counts.split("/"), key=int), "taken above executed"
            print(f"jump {function} {source}->{target} {counts}")
        rounding = len(self.calls)
        for function, own in sorted(self.own.items()):
            inclusive = self.incoming[function]
            assert own - rounding <= inclusive <= self.total + rounding, function
            print(f"cost {function} self={own} inclusive={inclusive}")
        print(f"total {self.total}")


def main() -> None:
    text = Path(sys.argv[-1]).read_text(encoding="utf-8")
    profile = Profile(text)
    for (caller, callee), count in sorted(profile.calls.items()):
        print(f"call {caller} -> {callee} {count}")
    if sys.argv[1] == "--strict":
        assert GRAMMAR.fullmatch(text), "the file does not follow the grammar"
        profile.check_and_print_costs()
    if sys.argv[1] == "--shares":
        for function, cost in sorted(profile.incoming.items()):
            last = profile.incoming_last[function] / max(profile.total_last, 1)
            print(f"range {function} {cost / profile.total:.0%} {last:.0%}")


if __name__ == "__main__":
    main()
