"""What the benchmarks share: the data folder, timing, and Markdown tables."""

import multiprocessing
import os
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

DATA = Path(os.environ.get("RANKAGG_DATA", Path(__file__).parents[2] / "shared" / "data"))


def best_time(job, *, seconds=1.0, most=1000):
    """The least time of `job()`, repeated for about `seconds`. Warm it up first."""
    times = []
    while not times or (sum(times) < seconds and len(times) < most):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def capped(job, cap):
    """The least time and the result of `job()` in a child process; `cap` and None if too slow."""

    def timed(pipe):
        start = time.perf_counter()
        result = job()
        seconds = time.perf_counter() - start
        pipe.send((best_time(job, seconds=0.1) if seconds < 0.1 else seconds, result))

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=timed, args=[theirs])
    child.start()
    theirs.close()  # A job that fails is then an error, and does not pass for a slow one.
    found = ours.recv() if ours.poll(cap) else (cap, None)
    child.kill()
    child.join()
    return found


def run_process(*command, env=None):
    """The seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | (env or {}),
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def header(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def versions(*packages):
    print(", ".join(f"{package} {version(package)}" for package in packages))


def run_sections(*sections):
    """Run the sections that the command line names, or all."""
    for section in sections:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
