"""What holds for any positive density is proved once, and only positive densities may use it."""

import pytest

from symbolic_nll import StepError, derive
from symbolic_nll.models.writing.shared import Page
from symbolic_nll.syntax.parser import parse


def test_two_models_share_the_proof_of_the_logarithm_and_of_the_optimum():
    first, second = (derive(name).steps for name in ("gaussian", "laplace"))
    shared = [a.verdict is b.verdict for a, b in zip(first, second, strict=True)]
    assert shared == [False, True, False, False, True, False]


def test_a_density_that_may_be_negative_does_not_get_it():
    page = Page("", strict=False)
    page.define(r"p(y) = y").prove_positive(parse("p(y_i)"))
    page.from_only()
    with pytest.raises(StepError, match="refuted"):
        page.start("p(y_i)").then(">", "0")
