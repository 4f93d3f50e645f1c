"""contexts.py INSTR PATH: prints the heap's totals, and a line for each context."""

import json
import subprocess
import sys
from typing import Any


def figures(item: dict[str, Any]) -> str:
    """Leaves out those that are 0."""
    return " ".join(f"{key}={value}" for key, value in item.items()
                    if isinstance(value, int) and value)


def classes(items: list[dict[str, int]]) -> str:
    return ",".join(f"{item['from']}:{item['count']}" for item in items)


heap = json.loads(subprocess.check_output([sys.argv[1], "dump", "--json", sys.argv[2]]))["heap"]
print("heap", figures(heap))
for context in heap["contexts"]:
    print(context["allocator"],
          *(f"{frame['function']}:{frame['line']}" for frame in context["frames"]),
          "|", figures(context),
          f"sizes={classes(context['sizes'])} lifetimes={classes(context['lifetimes'])}")
