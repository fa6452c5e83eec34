"""`verify` on the labelled claims of each subject, beside the steps from likelihood to loss."""

import statistics
import time

from benchmarks.clock import shown
from benchmarks.steps import LABELLED, labelled
from symbolic_nll import verify

SUBJECTS = ("probability", "expectation", "information", "gaussians", "matrices", "estimation")


def timed(claim, assume):
    start = time.perf_counter()
    verify(claim, assume)
    return time.perf_counter() - start


def rows(_folder, _seed):
    verify("E[X + 1] = E[X] + 1")
    yield "Claims", "Count", "Median", "Worst", "Median against the first row"
    first = None
    for name in (LABELLED.stem, *SUBJECTS):
        times = [timed(claim, assume) for _, claim, assume in labelled(LABELLED.with_stem(name))]
        median = statistics.median(times)
        first = first or median
        yield name, str(len(times)), shown(median), shown(max(times)), f"{median / first:.1f}×"
