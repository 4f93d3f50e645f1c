"""Prints each function's inclusive share of the total cost, from the data in a report.
With --ranges, prints the least and the most share of each function and call instead."""

import json
import re
import sys
from pathlib import Path

page = Path(sys.argv[-1]).read_text(encoding="utf-8")
data = json.loads(re.findall(r'type="application/json"[^>]*>(.*?)</script>', page, re.S)[0])
total = sum(function["self"] for function in data["functions"])
for function in sorted(data["functions"], key=lambda item: str(item["name"])):
    name = function["name"]
    assert function["least"] - 1 <= function["inclusive"] <= function["most"] + 1, name
    if sys.argv[1] != "--ranges":
        print(f"share {name} {function['inclusive'] / total:.0%}")
        continue
    print(f"range {name} {function['least'] / total:.0%} {function['most'] / total:.0%}")
    for _, _, callee, _, cost, _, least, most in function["calls"]:
        assert least - 1 <= cost <= most + 1, (name, callee)
        print(f"  call {data['functions'][callee]['name']} {least / total:.0%} {most / total:.0%}")
