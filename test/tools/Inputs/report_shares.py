"""Prints each function's inclusive share of the total cost, from the data in a report."""

import json
import re
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text(encoding="utf-8")
data = json.loads(re.findall(r'type="application/json"[^>]*>(.*?)</script>', page, re.S)[0])
total = sum(function["self"] for function in data["functions"])
for function in sorted(data["functions"], key=lambda item: str(item["name"])):
    print(f"share {function['name']} {function['inclusive'] / total:.0%}")
