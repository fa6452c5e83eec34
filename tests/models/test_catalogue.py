"""One contract for every built-in model, against SciPy where it has a twin, and quadrature."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import sympy
from scipy import integrate, special, stats

import symbolic_nll as nll
from symbolic_nll.models.catalogue import CATALOGUE

TWINS = {
    "gaussian": lambda mu, sigma: stats.norm(mu, sigma),
    "laplace": lambda mu, b: stats.laplace(mu, b),
    "bernoulli": lambda mu: stats.bernoulli(mu),
    "bernoulli_logit": lambda mu: stats.bernoulli(special.expit(mu)),
    "student_t": lambda mu, nu, sigma: stats.t(nu, mu, sigma),
    "cauchy": lambda mu, s: stats.cauchy(mu, s),
    "logistic": lambda mu, s: stats.logistic(mu, s),
    "hyperbolic_secant": lambda mu, s: stats.hypsecant(mu, s),
    "asymmetric_laplace": lambda mu, tau, b: stats.laplace_asymmetric(
        (tau / (1 - tau)) ** 0.5, mu, b / (tau * (1 - tau)) ** 0.5
    ),
    "generalized_normal": lambda mu, p, a: stats.gennorm(p, mu, a),
    "gumbel": lambda mu, s: stats.gumbel_r(mu, s),
    "uniform": lambda mu, a: stats.uniform(mu - a, 2 * a),
    "von_mises": lambda mu, kappa: stats.vonmises(kappa, mu),
    "skew_normal": lambda mu, s, a: stats.skewnorm(a, mu, s),
    "lognormal": lambda mu, sigma: stats.lognorm(sigma, scale=mu),
    "exponential": lambda mu: stats.expon(scale=mu),
    "gamma": lambda mu, k: stats.gamma(k, scale=mu / k),
    "inverse_gaussian": lambda mu, lam: stats.invgauss(mu / lam, scale=lam),
    "weibull": lambda mu, k: stats.weibull_min(k, scale=mu),
    "beta": lambda mu, phi: stats.beta(mu * phi, (1 - mu) * phi),
    "poisson": lambda mu: stats.poisson(mu),
    "poisson_log": lambda mu: stats.poisson(np.exp(mu)),
    "binomial": lambda mu, m: stats.binom(m, mu),
    "negative_binomial": lambda mu, r: stats.nbinom(r, r / (r + mu)),
    "geometric": lambda mu: stats.geom(mu),
}
WITHOUT_MOMENTS = {"cauchy", "von_mises"}
VECTORS = {"categorical", "multivariate_gaussian"}
SCALARS = [name for name in CATALOGUE if name not in VECTORS]
derived = cache(nll.derive)


def awkward_point(model):
    """Values other than 0 and 1, which would hide a wrong constant."""
    point = {}
    for name in model.example:
        values = (0.4, 1.7, 3) if name == "mu" else (5.5, 0.3, 6) if name != "sigma" else (0.8,)
        point[name] = next(v for v in values if model.admits(point | {name: v}))
    return point


def value(expression, point):
    return float(expression.subs({s: point[s.name] for s in expression.free_symbols}))


def labels_of(model, point):
    return [y for y in (0, 1, 2, 0.3, 0.9, -1.2) if model.admits(point | {"y": y})]


def expectation(model, point, weight):
    support = model.support
    density = model.density.subs({s: point[s.name] for s in (model.prediction, *model.parameters)})
    at = sympy.lambdify(model.label, density, "mpmath")
    if support.discrete:
        return sum(weight(y) * float(at(y)) for y in range(300) if model.admits(point | {"y": y}))
    low, high = (value(model.family.to_sympy(end), point) for end in (support.low, support.high))
    pieces = pairwise(sorted({low, high, point["mu"]}))
    return sum(integrate.quad(lambda y: weight(y) * float(at(y)), *p, limit=200)[0] for p in pieces)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_step_is_proved(name):
    assert {step.verdict.status for step in derived(name).steps} == {"proved"}


@pytest.mark.parametrize("name", SCALARS)
def test_the_mass_is_one(name):
    model = derived(name).model
    assert model.sign.status == "proved"
    assert model.mass.status in ("proved", "tested")
    assert expectation(model, awkward_point(model), lambda y: 1) == pytest.approx(1, rel=1e-7)


@pytest.mark.parametrize("name", SCALARS)
def test_the_parts_add_up_to_the_negative_log_density(name):
    result = derived(name)
    model, point = result.model, awkward_point(result.model)
    assert model.prediction not in result.constant.free_symbols
    assert not {model.prediction, model.label} & result.scale.free_symbols
    assert value(result.scale, point) > 0
    assert labels_of(model, point)
    for y in labels_of(model, point):
        at = point | {"y": y}
        expected = value(-sympy.log(model.density), at)
        if name in TWINS:
            twin = TWINS[name](**point)
            assert expected == pytest.approx(
                -(twin.logpmf if model.support.discrete else twin.logpdf)(y)
            )
        assert value(result.constant + result.scale * result.loss, at) == pytest.approx(expected)
        assert result.values(at, full=True) == pytest.approx(expected)


@pytest.mark.parametrize("name", SCALARS)
def test_the_moments_agree_with_quadrature(name):
    model = derived(name).model
    if name in WITHOUT_MOMENTS:
        assert (model.mean, model.variance) == (None, None)
        return
    point = awkward_point(model)
    mean = expectation(model, point, lambda y: y)
    assert value(model.mean, point) == pytest.approx(mean, rel=1e-6)
    spread = expectation(model, point, lambda y: (y - mean) ** 2)
    assert value(model.variance, point) == pytest.approx(spread, rel=1e-6)


@pytest.mark.parametrize("library", ["torch", "jax"])
@pytest.mark.parametrize("name", SCALARS)
def test_each_library_gives_what_numpy_does(name, library, array):
    result = derived(name)
    point = awkward_point(result.model)
    y = np.array(labels_of(result.model, point), dtype=float)
    arrays = {"y": array(library, y), "mu": array(library, np.full_like(y, point["mu"]))}
    found = result.function(library, full=True)(**point | arrays)
    assert np.asarray(found) == pytest.approx(result.values(point | {"y": y}, full=True))


def test_the_multivariate_gaussian_agrees_with_scipy():
    result = derived("multivariate_gaussian")
    y, mu, covariance = (
        np.array([[1.0, -2.0], [0.5, 3.0]]),
        np.array([0.2, 0.1]),
        [[2, 0.6], [0.6, 1]],
    )
    assert result.name == "squared Mahalanobis distance"
    assert result.scale == sympy.S.Half
    found = result.values({"y": y, "mu": mu, "Sigma": np.array(covariance)}, full=True)
    assert found == pytest.approx(-stats.multivariate_normal(mu, covariance).logpdf(y))


def test_the_categorical_agrees_with_scipy():
    result, shares = derived("categorical"), np.array([0.2, 0.5, 0.3])
    assert result.model.mass.status == "proved"
    found = result.values({"y": np.array(1), "mu": shares}, full=True)
    assert found == pytest.approx(-stats.multinomial(1, shares).logpmf([0, 1, 0]))


@pytest.mark.parametrize(
    ("density", "assume", "name"),
    [
        ("sqrt(t/(2*pi))*exp(-t*(mu - y)**2/2)", "t > 0", "squared error"),
        (r"\frac{\lambda}{2} e^{-\lambda|y-\mu|}", r"\lambda > 0", "absolute error"),
        (
            "q*(1 - q)*exp(-Piecewise((q*(y - mu), y >= mu), ((q - 1)*(y - mu), True)))",
            "0 < q < 1",
            "pinball loss",
        ),
        ("s/(pi*(s**2 + (y - mu)**2))", "s > 0", "Cauchy loss"),
        ("(1 + abs(y - mu))*exp(-abs(y - mu))/4", (), None),
    ],
)
def test_a_loss_is_named_from_its_formula(density, assume, name):
    assert nll.derive(density, assume=assume).name == name
