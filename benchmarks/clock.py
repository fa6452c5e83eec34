"""Wall-clock times, each the best of a few runs."""

import subprocess
import sys
import time
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("symbolic-nll"))


def seconds(job, runs=1):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*words, folder=None, runs=1):
    """A whole process, which must succeed: a failure may be quick."""

    def job():
        subprocess.run([*map(str, words)], cwd=folder, check=True, capture_output=True)

    return seconds(job, runs)


def shown(time_taken):
    return f"{time_taken:.2f} s" if time_taken >= 1 else f"{1e3 * time_taken:.3g} ms"
