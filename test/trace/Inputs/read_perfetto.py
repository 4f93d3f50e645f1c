"""Decodes a Perfetto trace, and checks that it has the events of a Chrome trace.

A third argument says how many of the longest calls it must have, if not all.
"""

import json
import sys
import zlib
from decimal import Decimal
from pathlib import Path
from typing import Any, Iterator


def fields(data: bytes) -> Iterator[tuple[int, Any]]:
    position = 0

    def varint() -> int:
        nonlocal position
        number = shift = 0
        while True:
            byte = data[position]
            position += 1
            number |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return number

    while position < len(data):
        key, number = varint(), varint()
        assert key & 7 in (0, 2)
        if key & 7:
            position += number
        yield key >> 3, data[position - number:position] if key & 7 else number


def member(data: bytes, *path: int) -> Any:
    value = dict(fields(data))[path[0]]
    return member(value, *path[1:]) if path[1:] else value


def events(trace: bytes) -> Iterator[tuple[str, int, int, int, str | None]]:
    sequence, time, thread = 0, 0, (0, 0)
    names: dict[int, str] = {}
    tracks = {}
    for _, batch in fields(trace):
        assert len(batch) < 512000
        for _, data in fields(zlib.decompress(member(batch, 50))):
            packet = dict(fields(data))
            if packet.get(13, 0) & 1:  # The state of the sequence is cleared.
                sequence, names = packet[10], {}
            assert packet[10] == sequence
            if 60 in packet:  # A track's descriptor.
                tracks[member(data, 60, 1)] = member(data, 60, 4, 1), member(data, 60, 4, 2)
            if 59 in packet:  # The defaults, and a snapshot of the clock that they name.
                thread = tracks[member(data, 59, 11, 11)]
                time, = (member(clock, 2) for _, clock in fields(packet[6])
                         if member(clock, 1) == member(data, 59, 58) and member(clock, 3))
            if 12 in packet:  # An interned name.
                names[member(data, 12, 2, 1)] = member(data, 12, 2, 2).decode()
            if 11 in packet:  # A track event.
                time += packet[8]
                event = dict(fields(packet[11]))
                yield " BE"[event[9]], *thread, time, names[event[10]] if 10 in event else None


perfetto, chrome = (Path(path).read_bytes() for path in sys.argv[1:3])
expected = [(event["ph"], event["pid"], event["tid"], event["ts"] * 1000, event.get("name"))
            for event in json.loads(chrome, parse_float=Decimal)["traceEvents"]]
begins, calls = [], []
for index, (phase, _, _, moment, _) in enumerate(expected):
    if phase == "B":
        begins.append(index)
    else:
        begin = begins.pop()
        calls.append((expected[begin][3] - moment, begin, index))
longest = sorted(calls)[:int(sys.argv[3]) if sys.argv[3:] else None]
kept = sorted(index for call in longest for index in call[1:])
assert len(expected) > 40000 and list(events(perfetto)) == [expected[index] for index in kept]
assert len(perfetto) * 20 < len(chrome)
