"""What a loss means, the way back to its noise, and models side by side."""

import pytest
import sympy

import symbolic_nll as nll

y, mu, tau = sympy.symbols("y mu tau", real=True)


@pytest.mark.parametrize(
    ("name", "convex", "bounded", "best"),
    [
        ("gaussian", True, False, "the mean"),
        ("laplace", True, True, "the median"),
        ("asymmetric_laplace", True, True, r"the $\tau$-quantile"),
        ("huber", True, True, None),
        ("cauchy", False, True, None),
        ("gaussian_mixture", False, False, None),
        ("poisson", True, False, "the mean"),
        ("gamma", False, False, "the mean"),
        ("bernoulli", True, None, "the mean"),
        ("uniform", None, None, None),
    ],
)
def test_each_answer_is_right_or_left_out(name, convex, bounded, best):
    meaning = nll.derive(name).meaning
    found = (meaning.convex, meaning.bounded, meaning.best_constant)
    assert tuple(finding and finding.answer for finding in found) == (convex, bounded, best)
    assert all(step.verdict.status in ("proved", "tested") for step in meaning.derivation.steps)


def test_the_gradient_comes_with_its_verdict():
    gradient = nll.derive("poisson").meaning.gradient
    assert (gradient.answer, gradient.verdict.status) == (1 - y / mu, "proved")


def test_influence_that_depends_on_a_parameter_is_left_out():
    assert nll.derive("generalized_normal").meaning.bounded is None


@pytest.mark.parametrize(
    ("loss", "name"),
    [
        ("huber", "Huber loss"),
        ("pinball", "pinball loss"),
        ("log-cosh", "log-cosh loss"),
        ("r**2", "squared error"),
        ("log(1 + (y - mu)**2)", "Cauchy loss"),
    ],
)
def test_the_way_back_leads_to_the_same_loss(loss, name):
    origin = nll.noise_for(loss)
    assert origin.model.mass.status in ("proved", "tested")
    assert nll.derive(origin.model).name == name
    assert all(step.verdict.status in ("proved", "tested") for step in origin.derivation.steps)


def test_the_pinball_loss_assumes_asymmetric_laplace_noise():
    density = nll.noise_for("pinball").model.density
    assert sympy.expand(density.subs(y, mu)) == tau - tau**2


@pytest.mark.parametrize("loss", ["tukey", "geman_mcclure", "log(1 + abs(r))"])
def test_a_loss_that_grows_too_slowly_has_no_noise(loss):
    origin = nll.noise_for(loss)
    assert origin.model is None
    assert "infinite mass" in origin.reason or "not integrable" in origin.reason


def test_a_loss_whose_normaliser_holds_the_prediction_is_refused():
    origin = nll.noise_for("y/mu", "mu > 0", "positive")
    assert origin.model is None
    assert "depends on μ" in origin.reason


def test_a_constant_that_holds_the_label_is_recovered():
    origin = nll.noise_for("mu - y*log(mu)", "mu > 0", "counts")
    assert origin.model.name == "poisson"
    assert all(step.verdict for step in origin.derivation.steps)


def test_a_comparison_has_a_row_and_a_checked_step_for_each_model():
    table = nll.compare(["gaussian", nll.NoiseModel("laplace")])
    assert [row[2] for row in table.rows] == [r"$\sigma^{2}$", "$2b^{2}$"]
    assert [row[-1] for row in table.rows] == ["the mean", "the median"]
    assert [step.verdict.status for step in table.derivation.steps] == ["proved", "proved"]
    assert table._repr_markdown_().count("\n") == 3
