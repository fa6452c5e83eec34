"""Generated claims against their worlds. tests/support/campaign.py runs as many as you like."""

import pytest
from campaign import fault_in, judged
from generators import SUBJECTS, generated

from symbolic_nll.proof.verdict import Status, Verdict

COUNT = 60
FLOORS = {  # proved and refuted
    "guards": (16, 39),
    "pieces": (23, 37),
    "families": (20, 38),
    "moments": (23, 29),
    "functions": (21, 18),
    "optima": (25, 24),
    "matrices": (23, 34),
}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_no_verdict_is_wrong_and_no_fewer_are_reached(subject):
    results = [judged(subject, seed, in_document=seed < 5) for seed in range(COUNT)]
    statuses, faults = zip(*results, strict=True)
    assert not any(faults), "\n".join(filter(None, faults))
    proved, refuted = FLOORS[subject]
    assert statuses.count("proved") >= proved
    assert statuses.count("refuted") >= refuted


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("status", [Status.PROVED, Status.REFUTED])
def test_the_worlds_catch_a_judge_that_always_says_the_same(subject, status):
    claims = (generated(subject, seed) for seed in range(20))
    assert any(fault_in(claim, Verdict(status, ""), patience=40) for claim in claims)
