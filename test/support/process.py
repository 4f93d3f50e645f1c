"""Runs a command and measures it."""

import os
import resource
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Mapping, NamedTuple, Optional, Sequence, Union

Command = Sequence[Union[str, Path]]


class Failure(Exception):
    """Something to tell the user, without a traceback."""


class TimedOut(Failure):
    pass


class Outcome(NamedTuple):
    output: bytes
    errors: str
    seconds: float  # User and system CPU time, children included.


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command, cwd: Optional[Path] = None, env: Optional[Mapping[str, str]] = None,
        timeout: Optional[float] = None) -> Outcome:
    """Raises Failure unless the command succeeds. `env` adds to the environment."""
    shown = shlex.join(str(word) for word in command)
    before = children_seconds()
    try:
        done = subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, timeout=timeout,
                              stdin=subprocess.DEVNULL, capture_output=True)
    except subprocess.TimeoutExpired:
        raise TimedOut(f"still running after {timeout} s: {shown}") from None
    except OSError as error:
        raise Failure(f"{error.strerror}: {shown}") from None
    errors = done.stderr.decode(errors="replace")
    if done.returncode != 0:
        raise Failure(f"status {done.returncode} from: {shown}\n{errors[-4000:]}")
    return Outcome(done.stdout, errors, children_seconds() - before)


def run_with_peak(command: Command, cwd: Optional[Path] = None,
                  timeout: Optional[int] = None) -> tuple[Outcome, float]:
    """Also gives the peak resident memory, in MiB. `timeout` limits CPU seconds."""
    # A direct child would inherit this process's own peak, so a small parent goes in between.
    with tempfile.NamedTemporaryFile("r") as peak:
        limit = ["prlimit", f"--cpu={timeout}"] if timeout else []
        outcome = run([*limit, "/usr/bin/time", "-f", "%M", "-o", peak.name, *command], cwd)
        return outcome, int(peak.read()) / 1024


def fresh_folder(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path
