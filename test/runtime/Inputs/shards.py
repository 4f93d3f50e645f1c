"""Checks that a folder holds one tally file, with a bounded number of shards and no label twice."""

import argparse
import struct
import sys
from pathlib import Path

EXTENT_HEADER_SIZE = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--at-most", type=int, required=True)
    parser.add_argument("--at-least", type=int, default=1)
    args = parser.parse_args()
    (file,) = args.folder.iterdir()
    data = file.read_bytes()
    offset, end = struct.unpack_from("<QQ", data, 32)
    shards = 0
    names = b""
    while offset < end:
        kind, size, used = struct.unpack_from("<4s4xQQ", data, offset)
        shards += kind == b"BLCK"
        if kind == b"NAME":
            names += data[offset + EXTENT_HEADER_SIZE:][:used]
        offset += size
    parts = names.split(b"\0")
    labels = list(zip(parts[::2], parts[1::2]))
    if len(set(labels)) != len(labels):
        sys.exit(f"{file} repeats labels: {labels}")
    if not args.at_least <= shards <= args.at_most:
        sys.exit(f"{file} has {shards} shards")


if __name__ == "__main__":
    main()
