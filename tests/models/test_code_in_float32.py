"""Values and gradients in single precision, in PyTorch and JAX, against mpmath."""

from functools import cache

import mpmath
import numpy as np
import pytest
from mpmath import besseli, besselk, exp, gamma, mpf, ncdf, npdf, pi, sigmoid, sqrt

import symbolic_nll as nll

ZERO_INFLATED = (
    "Piecewise((w + (1 - w)*(r/(r + mu))**r, y < 1), "
    "((1 - w)*gamma(y + r)/(gamma(r)*factorial(y))*(r/(r + mu))**r*(mu/(r + mu))**y, True))"
)
POSITIVE = {"assume": ["mu > 0", "a > 0"], "support": "positive"}


def zero_inflated(y, z, w, r):
    share = r / (r + exp(z))
    counts = gamma(y + r) / (gamma(r) * gamma(y + 1)) * share**r * (1 - share) ** y
    return w * (y == 0) + (1 - w) * counts


def beta(y, z, phi):
    a, b = sigmoid(z) * phi, sigmoid(-z) * phi
    return y ** (a - 1) * (1 - y) ** (b - 1) / mpmath.beta(a, b)


# The typed density, its options, the same in mpmath, and points in the order of the arguments.
CASES = {
    "zero-inflated negative binomial": (
        ZERO_INFLATED,
        {"assume": ["mu > 0", "r > 0", "0 < w < 1"], "support": "counts", "link": "log"},
        zero_inflated,
        [(0, 6, 0.3, 50), (0, 95, 0.3, 2), (4, -30, 0.3, 50)],
    ),
    "beta": ("beta", {"link": "sigmoid"}, beta, [(0.5, 20, 1), (0.5, -120, 1), (0.1, 0.3, 4)]),
    "probit": ("bernoulli", {"link": "probit"}, lambda y, z: ncdf(z), [(1, -3e4), (1, 0), (1, 3)]),
    "truncated Gaussian": (
        "exp(-((y - mu)/a)**2/2)",
        {"assume": "a > 0", "support": "positive", "normalise": True},
        lambda y, mu, a: npdf(y, mu, a) / ncdf(mu / a),
        [(0.1, -10, 1), (2, 1, 0.5)],
    ),
    "Gaussian on an interval": (
        "exp(-(y - mu)**2/2)",
        {"support": "unit", "normalise": True},
        lambda y, mu: npdf(y, mu, 1) / (ncdf(1 - mu) - ncdf(-mu)),
        [(0.1, -12), (0.9, 12), (0.2, 0.5)],
    ),
    "Laplace on an interval": (
        "exp(-abs(y - mu))",
        {"support": "unit", "normalise": True},
        lambda y, mu: exp(-abs(y - mu)) / mpmath.quad(lambda t: exp(-abs(t - mu)), [0, 1]),
        [(0.1, -40), (0.9, 40)],
    ),
    "exponentiated Weibull": (
        "3*a/mu*(y/mu)**2*exp(-(y/mu)**3)*(1 - exp(-(y/mu)**3))**(a - 1)",
        POSITIVE,
        lambda y, mu, a: (
            3 * a * y**2 / mu**3 * exp(-((y / mu) ** 3)) * (1 - exp(-((y / mu) ** 3))) ** (a - 1)
        ),
        [(1e-18, 2, 3), (1, 2, 3), (1e3, 2, 3)],
    ),
    "log-logistic": (
        "a/mu*(y/mu)**(a - 1)/(1 + (y/mu)**a)**2",
        POSITIVE,
        lambda y, mu, a: a / mu * (y / mu) ** (a - 1) / (1 + (y / mu) ** a) ** 2,
        [(1e4, 2, 20), (1e-4, 2, 20)],
    ),
    "Johnson": (
        r"\phi(\log(y - \mu + \sqrt{(y - \mu)^2 + 1}))/\sqrt{(y - \mu)^2 + 1}",
        {},
        lambda y, mu: npdf(mpmath.asinh(y - mu)) / sqrt((y - mu) ** 2 + 1),
        [(-1e5, 0), (0, 0), (1e5, 0)],
    ),
    "mixture": (
        r"w \mathcal N(y; \mu, 1) + (1 - w) \mathcal N(y; \mu, 4)",
        {"assume": "0 <= w <= 1"},
        lambda y, mu, w: w * npdf(y, mu, 1) + (1 - w) * npdf(y, mu, 2),
        [(60, 0, 0.3), (1, 0, 0.3)],
    ),
    "generalized inverse Gaussian": (
        r"\frac{y^{\mu-1} \exp(-a (y + 1/y)/2)}{2 K_\mu(a)}",
        {"assume": "a > 0", "support": "positive"},
        lambda y, mu, a: y ** (mu - 1) * exp(-a * (y + 1 / y) / 2) / (2 * besselk(mu, a)),
        [(1, 0.3, 2), (2, -60.5, 1e-3), (1.5, 2.5, 300)],
    ),
    "noncentral chi-square": (
        r"\frac12 e^{-(y+\mu)/2} (y/\mu)^{a/4-1/2} I_{a/2-1}(\sqrt{\mu y})",
        POSITIVE,
        lambda y, mu, a: (
            exp(-(y + mu) / 2) * (y / mu) ** (a / 4 - 0.5) * besseli(a / 2 - 1, sqrt(mu * y)) / 2
        ),
        [(1e-6, 2, 1), (3, 2, 41), (3e3, 20, 5)],
    ),
    "Zipf": (
        r"y^{-\mu}/\zeta(\mu)",
        {"assume": "mu > 1", "support": "positive-counts"},
        lambda y, mu: y**-mu / mpmath.zeta(mu),
        [(3, 1.125), (2, 30)],
    ),
    "a root below the line": (
        "(1 - (y - mu)/sqrt(2 + (y - mu)**2))/sqrt(2)",
        {"support": "y > mu"},
        lambda y, mu: (1 - (y - mu) / sqrt(2 + (y - mu) ** 2)) / sqrt(2),
        [(1e4, 0), (1, 0)],
    ),
    "a short sum": (
        r"e^{\mu y}/\sum_{k=0}^4 e^{\mu k}",
        {"support": r"y \in \{0, \dots, 4\}"},
        lambda y, mu: exp(mu * y) / sum(exp(mu * k) for k in range(5)),
        [(1, 50), (3, 0.2)],
    ),
    "raised cosine": (
        "(1 + cos(y - mu))/(2*pi)",
        {"support": "circle"},
        lambda y, mu: (1 + mpmath.cos(y - mu)) / (2 * pi),
        [(3.140625, 0)],
    ),
}


@cache
def derived(name):
    return nll.derive(CASES[name][0], **CASES[name][1])


@cache
def exact(name, point):
    y, *others = map(mpf, point)

    def nll_at(i, step):
        moved = [x + step * (j == i) for j, x in enumerate(others)]
        return -mpmath.log(CASES[name][2](y, *moved))

    with mpmath.workdps(100):
        step = mpf(10) ** -20
        slopes = [(nll_at(i, step) - nll_at(i, -step)) / (2 * step) for i in range(len(others))]
        return float(nll_at(0, 0)), [*map(float, slopes)]


@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients_keep_their_digits(name, in_float32):
    for point in CASES[name][3]:
        value, slopes = in_float32(derived(name), *map(float, point))
        expected, expected_slopes = exact(name, point)
        assert value == pytest.approx(expected, rel=1e-4, abs=1e-4), point
        assert np.array(slopes) == pytest.approx(expected_slopes, rel=2e-3, abs=2e-3), point


@pytest.mark.parametrize("name", CASES)
def test_numpy_is_right_to_nine_digits(name):
    for point in CASES[name][3]:
        found = derived(name).function(full=True)(*point)
        assert found == pytest.approx(exact(name, point)[0], rel=1e-9, abs=1e-9), point
