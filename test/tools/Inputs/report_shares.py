"""Prints the least and the most share of the total cost that each function and call has in a
report."""

import json
import re
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text(encoding="utf-8")
data = json.loads(re.findall(r'type="application/json"[^>]*>(.*?)</script>', page, re.S)[0])
total = sum(function["self"] for function in data["functions"])
for function in sorted(data["functions"], key=lambda item: str(item["name"])):
    name = function["name"]
    assert function["self"] <= function["least"] <= function["most"] <= total, name
    print(f"range {name} {function['least'] / total:.0%} {function['most'] / total:.0%}")
    for _, _, callee, _, _, least, most in function["calls"]:
        assert least <= most, (name, callee)
        print(f"  call {data['functions'][callee]['name']} {least / total:.0%} {most / total:.0%}")
