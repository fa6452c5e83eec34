"""In a document, an assumption may stand in words that were not read."""

from routes import steps_in_document


def verdict_on(claim):
    (step,) = steps_in_document(claim, [])
    return step.verdict


def test_only_the_needed_positivity_becomes_a_condition():
    verdict = verdict_on(r"\sqrt{\sigma^2} + m = m + \sigma")
    assert (verdict.status, verdict.conditions) == ("conditional", (r"\sigma > 0",))


def test_a_step_that_holds_on_a_region_is_not_refuted():
    assert verdict_on("|a - b| = b - a").status == "undecided"


def test_a_slip_that_vanishes_for_one_example_is_refuted():
    assert verdict_on(r"\sum_{i=1}^n (x_i + c) = c + \sum_{i=1}^n x_i").status == "refuted"


def test_a_square_matrix_may_be_symmetric():
    assert verdict_on(r"(C + C^\top)\mathbf x = 2C\mathbf x").status == "conditional"
