"""Generated claims on the mathematics of a course, against NumPy and SciPy."""

import pytest
from campaign import claim_on, fault_in, judged
from course import SUBJECTS

from symbolic_nll.proof.verdict import Status, Verdict

FIRST_SEED = 8
FLOORS = {  # generated, proved and refuted
    "densities": (24, 19, 4),
    "events": (8, 2, 4),
    "expectations": (16, 9, 5),
    "hierarchies": (12, 9, 3),
    "entropies": (8, 3, 4),
    "divergences": (16, 7, 6),
    "gaussians": (8, 4, 3),
    "identities": (20, 12, 4),
    "definiteness": (8, 5, 3),
    "gradients": (12, 8, 1),
    "jacobians": (7, 5, 2),
    "estimators": (10, 7, 3),
    "equations": (16, 12, 4),
}


@pytest.fixture(autouse=True)
def fewer_worlds(monkeypatch):
    monkeypatch.setattr("campaign.WORLDS", 10)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_no_verdict_is_wrong_and_no_fewer_are_reached(subject):
    count, proved, refuted = FLOORS[subject]
    results = [judged(subject, FIRST_SEED + k) for k in range(count)]
    statuses, faults = zip(*results, strict=True)
    assert not any(faults), "\n".join(filter(None, faults))
    assert statuses.count("proved") >= proved
    assert statuses.count("refuted") >= refuted


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("status", [Status.PROVED, Status.REFUTED])
def test_the_worlds_catch_a_judge_that_always_says_the_same(subject, status):
    claims = (claim_on(subject, seed) for seed in range(40))
    assert any(fault_in(claim, Verdict(status, ""), patience=8) for claim in claims)
