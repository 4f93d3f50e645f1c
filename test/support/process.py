"""Runs a command and measures it."""

import contextlib
import fcntl
import os
import resource
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Iterable, Iterator, Mapping, NamedTuple, Optional, Sequence, Union

Command = Sequence[Union[str, Path]]


class Failure(Exception):
    """Something to tell the user, without a traceback."""


class TimedOut(Failure):
    pass


class Outcome(NamedTuple):
    output: bytes
    errors: str
    seconds: float  # User and system CPU time, children included.


class Job(NamedTuple):
    command: Command
    cwd: Optional[Path] = None
    env: Optional[Mapping[str, str]] = None


def shown(command: Command) -> str:
    return shlex.join(str(word) for word in command)


def checked(command: Command, status: int, output: bytes, errors: bytes, seconds: float) -> Outcome:
    text = errors.decode(errors="replace")
    if status != 0:
        raise Failure(f"status {status} from: {shown(command)}\n{text[-4000:]}")
    return Outcome(output, text, seconds)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command, cwd: Optional[Path] = None, env: Optional[Mapping[str, str]] = None,
        timeout: Optional[float] = None) -> Outcome:
    """Raises Failure unless the command succeeds. `env` adds to the environment."""
    before = children_seconds()
    try:
        done = subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, timeout=timeout,
                              stdin=subprocess.DEVNULL, capture_output=True)
    except subprocess.TimeoutExpired:
        raise TimedOut(f"still running after {timeout} s: {shown(command)}") from None
    except OSError as error:
        raise Failure(f"{error.strerror}: {shown(command)}") from None
    return checked(command, done.returncode, done.stdout, done.stderr, children_seconds() - before)


@contextlib.contextmanager
def on_cores(cores: Iterable[int]) -> Iterator[None]:
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def run_together(jobs: Sequence[Job]) -> list[Outcome]:
    """Runs the jobs at once on one core, where a slow spell of the machine slows them all alike."""
    outcomes = []
    with on_cores({max(os.sched_getaffinity(0))}), contextlib.ExitStack() as stack:
        started = []
        for job in jobs:
            # A full pipe would hold a job back until those before it had ended.
            output, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            try:
                child = subprocess.Popen(job.command, stdin=subprocess.DEVNULL, stdout=output,
                                         stderr=errors, cwd=job.cwd,
                                         env={**os.environ, **(job.env or {})})
            except OSError as error:
                raise Failure(f"{error.strerror}: {shown(job.command)}") from None
            started.append((job, stack.enter_context(child), output, errors))
        for job, child, output, errors in started:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            outcomes.append(checked(job.command, child.returncode, output.read(), errors.read(),
                                    usage.ru_utime + usage.ru_stime))
    return outcomes


def noting_peak(command: Command, note: Path) -> Command:
    # A direct child would inherit this process's own peak, so a small parent goes in between.
    return ["/usr/bin/time", "-f", "%M", "-o", note, *command]


def noted_peak(note: Path) -> float:
    """The peak resident memory, in MiB."""
    return int(note.read_text()) / 1024


def run_with_peak(command: Command, cwd: Optional[Path] = None,
                  timeout: Optional[int] = None) -> tuple[Outcome, float]:
    """Also gives the peak resident memory, in MiB. `timeout` limits CPU seconds."""
    with tempfile.NamedTemporaryFile() as note:
        limit = ["prlimit", f"--cpu={timeout}"] if timeout else []
        outcome = run([*limit, *noting_peak(command, Path(note.name))], cwd)
        return outcome, noted_peak(Path(note.name))


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for any other process that holds `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def fresh_folder(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path
