"""Generated claims on the mathematics of a course, against NumPy and SciPy."""

import pytest
from campaign import claim_on, fault_in, judged
from course import SUBJECTS

from symbolic_nll.proof.verdict import Status, Verdict

FLOORS = {  # generated, proved and refuted
    "densities": (24, 18, 5),
    "events": (12, 5, 4),
    "expectations": (16, 10, 5),
    "hierarchies": (12, 8, 4),
    "entropies": (10, 4, 4),
    "divergences": (16, 7, 5),
    "gaussians": (10, 7, 2),
    "identities": (24, 16, 1),
    "definiteness": (10, 7, 3),
    "gradients": (12, 10, 2),
    "jacobians": (6, 6, 0),
    "estimators": (10, 6, 3),
    "equations": (16, 14, 2),
}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_no_verdict_is_wrong_and_no_fewer_are_reached(subject):
    count, proved, refuted = FLOORS[subject]
    statuses, faults = zip(*(judged(subject, seed) for seed in range(count)), strict=True)
    assert not any(faults), "\n".join(filter(None, faults))
    assert statuses.count("proved") >= proved
    assert statuses.count("refuted") >= refuted


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("status", [Status.PROVED, Status.REFUTED])
def test_the_worlds_catch_a_judge_that_always_says_the_same(subject, status):
    claims = (claim_on(subject, seed) for seed in range(40))
    assert any(fault_in(claim, Verdict(status, ""), patience=20) for claim in claims)
