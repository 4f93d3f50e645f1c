"""Reads LLVM IR, and prints each C function with the entry counts of its callers, in order.

The instances of the template `invoke` are listed likewise, after the word "template".
"""

import re
import sys
from collections import defaultdict

text = sys.stdin.read()
counts = dict(re.findall(r'^(!\d+) = !{!"function_entry_count", i64 (\d+)', text, re.M))
callers: dict[str, list[str]] = defaultdict(list)
for head, body in re.findall(r"^define (.*?)\n(.*?)^}", text, re.M | re.S):
    node = re.search(r"!prof (!\d+)", head)
    count = counts[node[1]] if node else "none"
    for callee in re.findall(r"call i32 @([a-z]\w*)\(", body):
        callers[callee].append(count)
    if "_Z6invoke" in head:
        callers["template"].append(count)
for name, found in callers.items():
    print(name, *found)
