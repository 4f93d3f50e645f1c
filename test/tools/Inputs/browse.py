"""browse.py PAGE STEP...: prints what headless Chromium shows of a report after each step, which is
`open ADDRESS`, `click TEXT` or `type TEXT`."""

import html
import json
import sys
import tempfile
from pathlib import Path

from support.process import run

with tempfile.TemporaryDirectory() as home:
    page = Path(home) / "report.html"
    steps = json.dumps(sys.argv[2:]).replace("<", "\\u003c")
    driver = f"<script>{Path(__file__).with_suffix('.js').read_text()}browse({steps})</script>"
    page.write_bytes(Path(sys.argv[1]).read_bytes() + driver.encode())
    # The sandbox cannot start as root or in a container. No name resolves, so the page is offline.
    shown = run(["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
                 "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                 f"--user-data-dir={home}/data", "--window-size=1400,900", "--dump-dom",
                 "--virtual-time-budget=10000", page.as_uri()], env={"HOME": home}, timeout=120)
    sys.stdout.buffer.write(html.unescape(shown.output.decode()).encode())
