"""replace_word.py FILE OLD NEW: replaces a number in the extents of a tally file."""

import array
import sys
from pathlib import Path

FIRST_EXTENT_WORD = 4


def main() -> None:
    file, old, new = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    words = array.array("Q", file.read_bytes())
    for i in range(words[FIRST_EXTENT_WORD] // words.itemsize, len(words)):
        if words[i] == old:
            words[i] = new
    file.write_bytes(words.tobytes())


if __name__ == "__main__":
    main()
