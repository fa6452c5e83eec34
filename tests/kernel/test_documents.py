"""In a document, an assumption may stand in words that were not read."""

from symbolic_nll.kernel.decide import decide, provable
from symbolic_nll.syntax.parser import parse


def lenient(claim, *assumptions):
    return decide(parse(claim), [*map(parse, assumptions)], lenient=True)


def test_only_the_needed_positivity_becomes_a_condition():
    verdict = lenient(r"\sqrt{\sigma^2} + m = m + \sigma")
    assert (verdict.status, verdict.conditions) == ("conditional", (r"\sigma > 0",))


def test_a_step_that_holds_on_a_region_is_not_refuted():
    assert lenient("|a - b| = b - a").status == "undecided"


def test_a_slip_that_vanishes_for_one_example_is_refuted():
    assert lenient(r"\sum_{i=1}^n (x_i + c) = c + \sum_{i=1}^n x_i").status == "refuted"


def test_a_square_matrix_may_be_symmetric():
    verdict = lenient(r"(C + C^\top)\mathbf x = 2C\mathbf x")
    assert verdict.status == "conditional"


def test_the_quick_look_agrees_with_the_verdict():
    assert provable(parse(r"\log(ab) = \log a + \log b"), [])
    assert not provable(parse(r"\log(ab) = \log a - \log b"), [])
