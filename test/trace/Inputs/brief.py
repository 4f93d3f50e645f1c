"""Shortens the JSON of `instr trace` or `instr dead-writes` to lines that FileCheck can match."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator


def checked_events() -> Iterator[dict[str, Any]]:
    """Fails on a return that is not the last open call's, and says how many stay open."""
    stacks: dict[int, list[str]] = defaultdict(list)
    for line in sys.stdin:
        event = json.loads(line)
        if event["event"] == "call":
            stacks[event["thread"]].append(event["function"])
        elif event["event"] == "return":
            assert stacks[event["thread"]].pop() == event["function"], event
        yield event
    print("threads", len(stacks), "open", sum(map(len, stacks.values())))


def print_events() -> None:
    """An address is shown as its distance from the function's first, if it is near."""
    first: dict[str, int] = {}
    for event in checked_events():
        words = [event["event"], f"{event['function']}:{event['line']}"]
        if "size" in event:
            distance = event["address"] - first.setdefault(event["function"], event["address"])
            words += [f"size={event['size']}", f"at={distance if abs(distance) < 4096 else 'far'}"]
        print(*words, *(["implied"] if event.get("implied") else []))


def print_totals() -> None:
    totals: Counter[tuple[str, str, str]] = Counter()
    threads = set()
    for event in checked_events():
        totals[Path(event["image"]).name, event["function"], event["event"]] += 1
        threads.add((event["process"], event["thread"]))
    print("active", len(threads))
    for key, count in sorted(totals.items()):
        print(*key, count)


def print_pairs() -> None:
    def path(frames: list[dict[str, Any]]) -> str:
        return "<".join(f"{frame['function']}:{frame['line']}" for frame in frames)

    found = json.load(sys.stdin)
    sizes = [pair["bytes"] for pair in found["pairs"]]
    assert sizes == sorted(sizes, reverse=True) and sum(sizes) == found["dead_bytes"]
    print("written", found["bytes_written"], "dead", found["dead_bytes"])
    for thread in found["threads"]:
        print("thread", *thread["writes"].values(), "large", thread["large_writes"],
              thread["large_bytes"])
    for pair in found["pairs"]:
        name = path(pair["allocation"]) if "allocation" in pair else pair["object"]
        print("pair", pair["bytes"], pair["object_kind"], name, path(pair["dead"]), "by",
              path(pair["killing"]))


{"events": print_events, "totals": print_totals, "pairs": print_pairs}[sys.argv[1]]()
