"""Checks that what enters each block leaves it."""

from collections import Counter
from typing import Iterator

from support.counts import Json


def unbalanced_calls(function: Json) -> int:
    """How often a call did not return, or returned twice."""
    return sum(abs(call["entry"] - call["exit"]) for call in function["calls"])


def flow_mismatches(functions: list[Json]) -> Iterator[str]:
    for function in functions:
        entering = Counter({0: function["invoke"]})
        leaving: Counter[int] = Counter()
        for edge in function["edges"]:
            leaving[edge["from"]] += edge["count"]
            entering[edge["to"]] += edge["count"]
        lost = {block: entering[block] - count for block, count in leaving.items()
                if entering[block] != count}
        if sum(abs(count) for count in lost.values()) > unbalanced_calls(function):
            yield f"{function['name']}: flow in minus flow out, by block: {lost}"
