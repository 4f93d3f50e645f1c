"""Prints what KCachegrind says while it loads a file. It says nothing when it has finished, and
never exits, so a bad last line is added to wait for."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as home:
    marked = Path(home) / "callgrind.out"
    marked.write_bytes(Path(sys.argv[1]).read_bytes() + b"end-of-check\n")
    with subprocess.Popen(["timeout", "60", "dbus-run-session", "kcachegrind", marked],
                          env={**os.environ, "HOME": home, "QT_QPA_PLATFORM": "offscreen"},
                          stderr=subprocess.PIPE, text=True, start_new_session=True) as viewer:
        for line in viewer.stderr or []:
            if line.startswith("Loading"):
                print(line, end="")
            if "end-of-check" in line:
                break
        os.killpg(viewer.pid, signal.SIGKILL)
