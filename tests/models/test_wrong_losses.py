"""Each way to get a wrong loss ends in the right one, or in a refusal with its reason."""

import numpy as np
import pytest
import sympy
from sympy import Abs, cos, exp, log, oo

import symbolic_nll as nll
from symbolic_nll.syntax.printer import latex

y, mu, sigma, s, tau, n, kappa = sympy.symbols("y mu sigma s tau n kappa", real=True)


def page(result):
    return " ".join(str(result).split())


def test_the_loss_is_infinite_off_a_support_that_moves():
    uniform = nll.derive("uniform").loss.subs({sympy.Symbol("a", real=True): 1, mu: 0})
    assert (uniform.subs(y, 0.5), uniform.subs(y, 2)) == (0, oo)
    pareto = nll.derive("s*mu**s/y**(s + 1)", assume=["mu > 0", "s > 0"], support="y >= mu")
    assert (pareto.loss.subs({y: 3, mu: 2}), pareto.loss.subs({y: 1, mu: 2})) == (-log(2), oo)
    assert "infinite loss" in page(pareto)


@pytest.mark.parametrize(
    "density",
    ["Max(0, 1 - abs(y - mu))", "Piecewise((1 - abs(y - mu), abs(y - mu) < 1), (0, True))"],
)
def test_a_support_may_hide_in_the_formula(density):
    loss = nll.derive(density).loss.subs(mu, 0)
    assert (loss.subs(y, sympy.S.Half), loss.subs(y, 2)) == (log(2), oo)


def test_a_wrong_normaliser_is_refused_although_it_is_right_at_one():
    with pytest.raises(nll.NotADensityError, match=r"mass is sqrt\(σ\).*--normalise"):
        nll.derive("exp(-(y - mu)**2/(2*sigma**2))/sqrt(2*pi*sigma)", assume="sigma > 0")


def test_a_missing_normaliser_joins_the_loss_when_it_is_found():
    options = {"assume": "mu > 0", "support": "positive"}
    with pytest.raises(nll.NotADensityError, match="mass is μ"):
        nll.derive("exp(-y/mu)", **options)
    assert nll.derive("exp(-y/mu)", normalise=True, **options).loss == log(mu) + y / mu


def test_a_series_with_a_heavy_tail_is_summed():
    options = {"assume": "mu > 0", "support": "positive-counts"}
    assert nll.NoiseModel("mu*beta(y, mu + 1)", **options).mass.status != "refuted"
    with pytest.raises(nll.NotADensityError, match=r"0\.5 at μ = 2|mass is 1/μ"):
        nll.NoiseModel("beta(y, mu + 1)", **options)


def test_a_negative_tail_is_found_although_the_mass_is_one():
    hermite = "(y - mu)**4 - 6*(y - mu)**2 + 3"
    with pytest.raises(nll.NotADensityError, match="negative at"):
        nll.derive(f"exp(-(y - mu)**2/2)*(1 - ({hermite})/100000)/sqrt(2*pi)")


@pytest.mark.parametrize(
    "formula",
    ["exp(-(y - mu)**2/((y - mu)**2 + 1))", "1/(1 + abs(y - mu))", "exp(-abs(y - mu))/abs(y - mu)"],
)
def test_what_is_not_integrable_is_refused(formula):
    with pytest.raises(nll.NotADensityError, match="not integrable"):
        nll.derive(formula)
    with pytest.raises(nll.NotADensityError, match="cannot be normalised"):
        nll.derive(formula, normalise=True)


def test_the_label_stays_out_of_the_scale():
    result = nll.derive("inverse_gaussian")
    assert result.loss == (y - mu) ** 2 / (mu**2 * y)


def test_a_known_sigma_for_each_example_stays_out_of_the_scale():
    result = nll.derive("gaussian", per_example="sigma")
    assert (result.scale, result.loss) == (sympy.S.Half, (y - mu) ** 2 / sigma**2)
    assert result.name == "weighted squared error"
    typed = nll.derive(r"\frac{1}{2b_i}\exp(-|y-\mu|/b_i)", assume="b_i > 0")
    assert (typed.scale, typed.name) == (1, "weighted absolute error")


@pytest.mark.parametrize("per_example", [(), "sigma"])
def test_a_learned_sigma_keeps_its_log(per_example):
    result = nll.derive("gaussian", learn="sigma", per_example=per_example)
    assert result.loss == log(sigma) + (y - mu) ** 2 / (2 * sigma**2)
    assert all(step.verdict for step in result.steps)


def test_only_a_positive_scale_is_taken_out():
    assert (nll.derive("von_mises").scale, nll.derive("von_mises").loss) == (kappa, -cos(y - mu))
    density = "exp(kappa*cos(y - mu))/(2*pi*besseli(0, kappa))"
    flat = nll.derive(density, assume="kappa >= 0", support="circle")
    assert (flat.scale, flat.loss) == (1, -kappa * cos(y - mu))


def test_the_log_of_a_square_keeps_its_absolute_value():
    result = nll.derive("(y - mu)**2*exp(-(y - mu)**2/2)/sqrt(2*pi)")
    assert result.loss == (y - mu) ** 2 / 2 - 2 * log(Abs(y - mu))


def test_two_negative_factors_are_paired():
    result = nll.derive("-mu**y/(y*log(1 - mu))", assume="0 < mu < 1", support="positive-counts")
    assert (result.constant, result.loss) == (log(y), log(-log(1 - mu)) - y * log(mu))


def test_a_fixed_parameter_inside_the_loss_stays():
    assert nll.derive("cauchy").loss == log(1 + (y - mu) ** 2 / s**2)


def test_a_monotone_map_of_each_example_is_not_dropped():
    conclusion = nll.derive("cauchy").steps[0]
    assert conclusion.verdict and r"\log" in latex(conclusion.claim.right)
    assert nll.derive("cauchy").name != "squared error"


def test_the_ridge_weight_keeps_the_scale_of_the_noise():
    assert nll.derive("gaussian", prior="gaussian", reduction="sum").weight == sigma**2 / tau**2
    assert nll.derive("gaussian", prior="gaussian").weight == sigma**2 / (n * tau**2)


def test_a_branch_keeps_its_constant_where_the_prediction_picks_the_branch():
    halves = "Piecewise((exp(y - mu)/2, y < mu), (exp(-(y - mu)/s)/(2*s), True))"
    result = nll.derive(halves, assume="s > 0")
    jump = [result.scale * result.loss.subs({y: side, mu: 0, s: 3}) for side in (-1, 3)]
    assert float(jump[1] - jump[0]) == pytest.approx(np.log(3))


def test_a_branch_gives_up_its_constant_where_the_label_picks_the_branch():
    assert nll.derive("zero_inflated_poisson").loss.subs(y, 2) == mu - 2 * log(mu)


def test_the_prediction_need_not_be_the_mean():
    result = nll.derive("lognormal")
    assert result.model.mean == mu * exp(sigma**2 / 2)
    assert result.meaning.best_constant.answer == "the geometric mean"
    assert nll.NoiseModel("gumbel").mean == mu + sympy.EulerGamma * s


def test_a_moment_says_when_it_exists():
    (condition,) = nll.NoiseModel("student_t").moments["variance"].conditions
    assert latex(condition) == r"\nu > 2"


def test_optima_are_sets():
    result = nll.derive("laplace")
    assert "sets, and we assume that an optimum is attained" in page(result)
    assert "a whole interval" in result.meaning.best_constant.words


def test_convexity_depends_on_the_link_and_on_parameters():
    assert nll.derive("exponential").meaning.convex.answer is False
    assert nll.derive("exponential", link="log").meaning.convex.answer is True
    assert nll.derive("generalized_normal").meaning.convex.answer is False
    assert nll.derive("generalized_normal", assume="p >= 1").meaning.convex.answer is True


def test_exported_code_does_not_overflow_or_give_nan():
    log_cosh = nll.derive("hyperbolic_secant").values({"y": 800.0, "mu": 0.0, "s": 1.0})
    assert log_cosh == pytest.approx(800 - np.log(2))
    certain = np.array([0.0, 1.0])
    assert list(nll.derive("bernoulli").values({"y": certain, "mu": certain})) == [0, 0]


def test_no_letter_has_two_jobs():
    crowded = nll.derive("n/(2*f)*exp(-n*abs(y - mu)/f)", assume=["n > 0", "f > 0"])
    assert r"\frac{1}{N} \sum_{i=1}^{N} \lvert y_i - h(" in latex(crowded.steps[0].claim)
    assert all(step.verdict for step in crowded.steps)
    assert (
        nll.derive("laplace", prior="laplace", reduction="sum").weight
        == sympy.Symbol("b", real=True) / tau
    )
    with pytest.raises(nll.Error, match="b cannot be the weights"):
        nll.derive("laplace", notation="indexed, weights=b")
