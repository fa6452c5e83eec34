from functools import cache
from pathlib import Path

import pytest

from symbolic_nll import Status
from symbolic_nll.proof.derivation import load

FOLDER = Path(__file__).parents[1] / "derivations"
COURSE = [
    "estimators",
    "linear_regression",
    "logistic_regression",
    "conjugate_bayes",
    "variational_inference",
    "bias_variance",
    "exponential_families",
    "diffusion",
]


@cache
def steps(name):
    return [step for derivation in load(FOLDER / f"{name}.py") for step in derivation.steps]


@pytest.mark.parametrize("name", COURSE)
def test_every_step_is_proved(name):
    assert steps(name)
    assert [f"{s.line}: {s}" for s in steps(name) if s.verdict.status is not Status.PROVED] == []


def test_the_course_has_at_least_250_steps():
    assert sum(len(steps(name)) for name in COURSE) >= 250
