"""Densities in the notation of papers."""

import pytest
from scipy import stats

import symbolic_nll as nll

POSITIVE = {"assume": "mu > 0", "support": "positive"}


@pytest.mark.parametrize(
    ("density", "options", "twin"),
    [
        (r"\mathcal N(y; \mu, 4)", {}, stats.norm(1.5, 2)),
        (r"\mathcal{N}(y \mid 2\mu, 1)", {}, stats.norm(3, 1)),
        (r"\frac12 \phi \left(\frac{y - \mu}{2}\right)", {}, stats.norm(1.5, 2)),
        (r"2 \varphi(y - \mu) \Phi(3 (y - \mu))", {}, stats.skewnorm(3, 1.5)),
        (r"y e^{-(y^2 + \mu^2)/2} I_0(\mu y)", POSITIVE, stats.rice(1.5)),
        (
            r"\frac{y^{\mu - 1} e^{-(y + 1/y)}}{2 K_{\mu} \Big(1 + 1\Big)}",
            POSITIVE,
            stats.geninvgauss(1.5, 2),
        ),
        (
            r"e^{-\mu - 1} \mu^{y/2} I_{|y|}(2\sqrt\mu)",
            {"assume": "mu > 0", "support": r"y \in \mathbb Z"},
            stats.skellam(1.5, 1),
        ),
        (
            r"\frac{1}{y^{\mu + 1} \zeta(\mu + 1)}",
            {"assume": "mu > 0", "support": r"y \in \{1, 2, \dots\}"},
            stats.zipf(2.5),
        ),
        (
            r"(y + 1)^{-\mu}/\zeta(\mu, 1)",
            {"assume": "mu > 1", "support": "counts"},
            stats.zipf(1.5, loc=-1),
        ),
        (
            r"g(y - \mu)",
            {"assume": [r"g(t) = S(t) S(-t)", r"S(t) = 1/(1 + e^{-t})"]},
            stats.logistic(1.5),
        ),
        (r"\phi(y - \mu)", {"assume": r"\phi(t) = e^{-|t|}/2"}, stats.laplace(1.5)),
        (
            r"\frac{y^{\mu - 1} (1 + y)^{-\mu - 2}}{B(\mu, 2)}",
            POSITIVE,
            stats.betaprime(1.5, 2),
        ),
    ],
)
def test_a_density_is_read_as_a_paper_means_it(density, options, twin):
    result = nll.derive(density, **options)
    expected = -(twin.logpmf if result.model.support.discrete else twin.logpdf)(2)
    assert result.function(full=True)(2, 1.5) == pytest.approx(expected)
    point = {result.model.label: 2, result.prediction: 1.5}
    whole = result.constant + result.scale * result.loss
    assert float(whole.subs(point)) == pytest.approx(expected)


def test_a_letter_that_stands_for_a_number_is_no_function():
    result = nll.derive(r"\phi e^{-\phi (y - \mu)}", assume=r"\phi > 0", support="y > mu")
    assert result.function(full=True)(3, 1, phi=1) == pytest.approx(2)


def test_a_beta_function_in_the_constant_is_known_to_be_positive():
    density = r"\frac{y^{a-1} \mu^b}{(\mu + y)^{a+b} B(a, b)}"
    result = nll.derive(density, assume=["a > 0", "b > 0", "mu > 0"], support="positive")
    assert all(step.verdict for step in result.steps)


@pytest.mark.parametrize(
    ("assume", "message"),
    [
        (["g(t) = h(t)", "h(t) = g(t)/2"], "g is defined by itself"),
        (["g(t) = exp(-abs(t))/2", "g(t) = exp(-t**2)"], "g is defined twice"),
    ],
)
def test_a_faulty_definition_is_named(assume, message):
    with pytest.raises(nll.AssumptionError, match=message):
        nll.derive("g(y - mu)", assume=assume)
