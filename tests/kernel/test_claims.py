"""The model-labelled claims in claims/: a label, the claim, and `;;` before each assumption."""

from pathlib import Path

import pytest

from symbolic_nll import verify
from symbolic_nll.kernel.comparison import REPORT

EXPECTED = {
    "T": {"proved", "conditional"},
    "F": {"refuted"},
    "?": {"tested", "undecided", "unread"},
    "t": {"proved", "conditional", "tested", "undecided", "unread"},  # true, so never refuted
    "f": {"refuted", "tested", "undecided", "unread"},  # false, so never proved
}
ROWS = [
    pytest.param(line[0], *line[2:].partition(" ;; ")[::2], id=f"{path.stem}:{number}")
    for path in sorted(Path(__file__).with_name("claims").glob("*.txt"))
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
    if line and line[0] != "#"
]


@pytest.mark.parametrize(("label", "claim", "assumptions"), ROWS)
def test_the_verdict_fits_the_label(label, claim, assumptions):
    verdict = verify(claim, filter(None, assumptions.split(" ;; ")))
    assert verdict.status in EXPECTED[label], verdict
    assert REPORT not in verdict.reason
    assert (verdict.counterexample is not None) == (verdict.status == "refuted")
    assert bool(verdict.conditions) == (verdict.status == "conditional")
