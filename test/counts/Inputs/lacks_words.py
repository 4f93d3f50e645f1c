"""lacks_words.py FILE WORD...: fails if the file holds one of the 64-bit words.

A word counts as held if it stands there as it is or as the key of a value table.
"""

import sys
from pathlib import Path

VALUE_SALT = 0xFFFFFFFF9E3779B9

contents = Path(sys.argv[1]).read_bytes()
for text in sys.argv[2:]:
    for word in int(text, 0), int(text, 0) ^ VALUE_SALT:
        if word.to_bytes(8, "little") in contents:
            sys.exit(f"{sys.argv[1]} holds {text}")
