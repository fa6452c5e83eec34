"""`verify` beside Math-Verify, on the equations among the labelled claims and on generated ones."""

import logging
import re
import statistics
import time
from pathlib import Path

from benchmarks import inputs
from benchmarks.clock import shown
from symbolic_nll import verify

LABELLED = Path(__file__).parent.parent / "tests/kernel/claims/derivation-steps.txt"


def labelled(path):
    lines = [line for line in path.read_text("utf-8").splitlines() if line[:1] in ("T", "F")]
    fields = [(line[0] == "T", line[2:].split(" ;; ")) for line in lines]
    return [(truth, claim, assume) for truth, (claim, *assume) in fields]


def sides(claim):
    """The two sides of the first `=` outside brackets, or None."""
    depth = 0
    for mark in re.finditer(r"\\begin|\\end|\\.|[{}()=]", claim):
        depth += (mark[0] in ("{", "(", r"\begin")) - (mark[0] in ("}", ")", r"\end"))
        if mark[0] == "=" and depth <= 0:
            return claim[: mark.start()], claim[mark.end() :]
    return None


def ours(claim, assume):
    return verify(claim, assume).status in ("proved", "conditional")


def theirs(claim, _assume):
    """It takes no assumptions, and its \\log is to base 10."""
    import math_verify

    texts = (side.replace(r"\log", r"\ln") for side in sides(claim))
    return math_verify.verify(*(math_verify.parse(f"${text}$") for text in texts))


def measured(tool, cases):
    tool("x + 1 = 1 + x", [])
    times, accepted = [], {True: 0, False: 0}
    for truth, claim, assume in cases:
        start = time.perf_counter()
        accepted[truth] += bool(tool(claim, assume))
        times.append(time.perf_counter() - start)
    return statistics.median(times), sum(times), accepted


def rows(_folder, seed):
    logging.disable(logging.CRITICAL)
    sets = {
        "labelled": [case for case in labelled(LABELLED) if sides(case[1])],
        "generated": [(True, claim, inputs.ASSUME) for claim in inputs.claims(seed, 100)],
    }
    yield "Claims", "Tool", "True accepted", "False accepted", "Median", "Total", "Speed-up"
    for name, cases in sets.items():
        true = sum(truth for truth, _, _ in cases)
        results = {"Math-Verify": measured(theirs, cases), "symbolic-nll": measured(ours, cases)}
        peer_median, peer_total, _ = results["Math-Verify"]
        for tool, (median, total, accepted) in results.items():
            yield (
                name,
                tool,
                f"{accepted[True]} of {true}",
                f"{accepted[False]} of {len(cases) - true}",
                shown(median),
                shown(total),
                f"{peer_median / median:.0f}× by median, {peer_total / total:.0f}× in total",
            )
