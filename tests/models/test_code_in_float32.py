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


def negative_binomial(y, z, r):
    share = r / (r + exp(z))
    return gamma(y + r) / (gamma(r) * gamma(y + 1)) * share**r * (1 - share) ** y


def student_t(y, mu, nu, s):
    shape = (1 + ((y - mu) / s) ** 2 / nu) ** (-(nu + 1) / 2)
    return shape / (s * sqrt(nu) * mpmath.beta(nu / 2, 0.5))


def beta_binomial(y, z, k):
    a, b = sigmoid(z) * k, sigmoid(-z) * k
    return mpmath.binomial(20, y) * mpmath.beta(y + a, 20 - y + b) / mpmath.beta(a, b)


def poisson(y, mu):
    return mu**y * exp(-mu) / gamma(y + 1)


def wrapped_cauchy(y, mu, p):
    return (1 - p**2) / (2 * pi * (1 + p**2 - 2 * p * mpmath.cos(y - mu)))


def discrete_burr(y, z, a, b):
    near, far = (b * mpmath.log1p((k / exp(z)) ** a) for k in (y, y + 1))
    return -exp(-near) * mpmath.expm1(near - far)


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
    "Student t": (
        "student_t",
        {},
        student_t,
        [(1e20, 0, 3, 2), (-1e30, 0, 3, 1e-10), (0, 0, 3, 2), (2, 0, 1, 2)],
    ),
    "Cauchy over a sum of squares": (
        "a/(pi*(a**2 + (y - mu)**2))",
        {"assume": "a > 0"},
        lambda y, mu, a: a / (pi * (a**2 + (y - mu) ** 2)),
        [(1e25, 0, 2), (1, 0, 1e25), (0, 0, 2)],
    ),
    "half-Cauchy": (
        "2*mu/(pi*(y**2 + mu**2))",
        {"assume": "mu > 0", "support": "positive"},
        lambda y, mu: 2 * mu / (pi * (y**2 + mu**2)),
        [(0, 2), (1e25, 2)],
    ),
    "any power in a log": (
        "k*sin(pi/k)/(2*pi*(1 + abs(y - mu)**k))",
        {"assume": "k > 1"},
        lambda y, mu, k: k * mpmath.sin(pi / k) / (2 * pi * (1 + abs(y - mu) ** k)),
        [(1e4, 0, 20), (0, 0, 2.5), (-0.5, 0, 2.5)],
    ),
    "two powers in a log": (
        "sqrt(3)/(pi*(1 + (y - mu)**2 + (y - mu)**4))",
        {},
        lambda y, mu: sqrt(3) / (pi * (1 + (y - mu) ** 2 + (y - mu) ** 4)),
        [(1e25, 0), (0, 0), (-2, 0)],
    ),
    "pseudo-Huber": (
        "exp(-sqrt(1 + ((y - mu)/a)**2))/(2*a*besselk(1, 1))",
        {"assume": "a > 0"},
        lambda y, mu, a: exp(-sqrt(1 + ((y - mu) / a) ** 2)) / (2 * a * besselk(1, 1)),
        [(1e25, 0, 2), (0, 0, 2), (-2, 0, 2)],
    ),
    "Johnson with a scale": (
        r"\phi(\operatorname{asinh}((y - \mu)/a))/\sqrt{(y - \mu)^2 + a^2}",
        {"assume": "a > 0"},
        lambda y, mu, a: npdf(mpmath.asinh((y - mu) / a)) / sqrt((y - mu) ** 2 + a**2),
        [(-1e25, 0, 2), (0, 0, 2), (3, 0, 2)],
    ),
    "generalized normal": (
        "generalized_normal",
        {},
        lambda y, mu, p, a: p / (2 * a * gamma(1 / p)) * exp(-((abs(y - mu) / a) ** p)),
        [(310, 0, 20, 300), (0, 0, 0.5, 2)],
    ),
    "zero-inflated Poisson": (
        "zero_inflated_poisson",
        {"link": "log"},
        lambda y, z, w: w * (y == 0) + (1 - w) * exp(y * z - exp(z)) / gamma(y + 1),
        [(0, 100, 0.3), (0, 800, 0.3), (0, 1, 0.3), (3, -100, 0.3)],
    ),
    "inverse Gaussian": (
        "inverse_gaussian",
        {"link": "log"},
        lambda y, z, lam: sqrt(lam / (2 * pi * y**3)) * exp(-lam * (y / exp(z) - 1) ** 2 / (2 * y)),
        [(30, 50, 2), (1, 800, 2), (1e6, -35, 2), (1e-6, 1, 2)],
    ),
    "exponential with a softplus": (
        "exponential",
        {"link": "softplus"},
        lambda y, z: exp(-y / mpmath.log1p(exp(z))) / mpmath.log1p(exp(z)),
        [(0.5, -60), (2, 0)],
    ),
    "Poisson with a squareplus": (
        "poisson",
        {"link": "(z + sqrt(z**2 + 4))/2"},
        lambda y, z: exp(y * mpmath.asinh(z / 2) - exp(mpmath.asinh(z / 2))) / gamma(y + 1),
        [(1, -1e25), (1, -1e6), (2, 0), (2, 3)],
    ),
    "cauchit": (
        "bernoulli",
        {"link": "1/2 + atan(z)/pi"},
        lambda y, z: 0.5 + (2 * y - 1) * mpmath.atan(z) / pi,
        [(1, -1e10), (0, 1e10), (1, 0), (0, -2)],
    ),
    "an algebraic link": (
        "bernoulli",
        {"link": "(1 + z/sqrt(1 + z**2))/2"},
        lambda y, z: (1 + (2 * y - 1) * z / sqrt(1 + z**2)) / 2,
        [(0, 1e4), (1, -1e4), (1, 0)],
    ),
    "Kumaraswamy": (
        "a*mu*y**(a - 1)*(1 - y**a)**(mu - 1)",
        {**POSITIVE, "support": "unit", "link": "log"},
        lambda y, z, a: a * exp(z) * y ** (a - 1) * (1 - y**a) ** (exp(z) - 1),
        [(1e-6, 20, 1.5), (0.75, 0, 2)],
    ),
    "raised cosine": (
        "(1 + cos(y - mu))/(2*pi)",
        {"support": "circle"},
        lambda y, mu: (1 + mpmath.cos(y - mu)) / (2 * pi),
        [(3.140625, 0)],
    ),
    "Yule-Simon": (
        "mu*B(y, mu + 1)",
        {"assume": "mu > 0", "support": "positive-counts", "link": "log"},
        lambda y, z: exp(z) * mpmath.beta(y, exp(z) + 1),
        [(1, 18), (1, 34), (1, 40), (7, 100), (3, -100), (2, 2), (150, 2.25), (5, 9)],
    ),
    "beta-geometric": (
        "B(mu + 1, y + b)/B(mu, b)",
        {"assume": ["mu > 0", "b > 0"], "support": "counts", "link": "log"},
        lambda y, z, b: mpmath.beta(exp(z) + 1, y + b) / mpmath.beta(exp(z), b),
        [(0, 40, 2), (3, 18, 0.5), (3, -100, 2), (3, 1, 1e6), (2, 100, 3)],
    ),
    "negative binomial near Poisson": (
        "negative_binomial",
        {"link": "log"},
        negative_binomial,
        [(3, 1, 1e6), (0, 1, 1e6), (40, 4, 1e12), (3, 1, 1e-3), (0, 100, 2)],
    ),
    "Student t near Gaussian": ("student_t", {}, student_t, [(1, 0, 1e6, 1), (3, 0, 21, 2)]),
    "slash": (
        "(1 - exp(-(y - mu)**2/2))/(sqrt(2*pi)*(y - mu)**2)",
        {},
        lambda y, mu: mpmath.hyp1f1(1, 2, -((y - mu) ** 2) / 2) / (2 * sqrt(2 * pi)),
        [(0, 0), (1e-7, 0), (0.4, 0), (-0.5, 0), (1e6, 0)],
    ),
    "a residual over its sinh": (
        "2*(y - mu)/(pi**2*a**2*sinh((y - mu)/a))",
        {"assume": "a > 0"},
        lambda y, mu, a: 2 / (pi**2 * a * mpmath.sinc(1j * (y - mu) / a).real),
        [(0, 0, 2), (0.05, 0, 2), (-300, 0, 2), (300, 0, 2)],
    ),
    "Fejér": (
        "(1 - cos(y - mu))/(pi*(y - mu)**2)",
        {},
        lambda y, mu: mpmath.sinc((y - mu) / 2) ** 2 / (2 * pi),
        [(0, 0), (0.19, 0), (-8, 0)],
    ),
    "variance-gamma": (
        "abs(y - mu)**a*besselk(a, abs(y - mu))/(2**a*sqrt(pi)*gamma(a + 1/2))",
        {"assume": "a > 0"},
        lambda y, mu, a: (
            (abs(y - mu) ** a * besselk(a, abs(y - mu)) if y != mu else 2 ** (a - 1) * gamma(a))
            / (2**a * sqrt(pi) * gamma(a + 0.5))
        ),
        [(0, 0, 1.5), (0.5, 0, 1.5), (-40, 0, 0.25)],
    ),
    "predicted degrees of freedom": (
        "gamma((mu + 1)/2)/(gamma(mu/2)*sqrt(pi*mu))*(1 + y**2/mu)**(-(mu + 1)/2)",
        {"assume": "mu > 0", "link": "log"},
        lambda y, z: student_t(y, 0, exp(z), 1),
        [(0.5, 40), (2, 18), (2, 0), (0, 3), (1e-3, -100)],
    ),
    "predicted dispersion": (
        "gamma(y + mu)/(gamma(mu)*y!)*(mu/(mu + a))**mu*(a/(mu + a))**y",
        {**POSITIVE, "support": "counts", "link": "log"},
        lambda y, z, a: negative_binomial(y, mpmath.log(a), exp(z)),
        [(0, 40, 2), (3, 18, 2), (3, 0, 2), (3, -100, 2)],
    ),
    "discrete Weibull": (
        "mu**(y**b) - mu**((y + 1)**b)",
        {"assume": ["0 < mu < 1", "b > 0"], "support": "counts", "link": "sigmoid"},
        lambda y, z, b: sigmoid(z) ** (y**b) - sigmoid(z) ** ((y + 1) ** b),
        [(2, 88, 1.5), (0, 100, 0.5), (7, -100, 1.5), (1, 0, 0.5)],
    ),
    "zero-truncated negative binomial": (
        "gamma(y + r)/(gamma(r)*y!)*(r/(r + mu))**r*(mu/(r + mu))**y/(1 - (r/(r + mu))**r)",
        {"assume": ["mu > 0", "r > 0"], "support": "positive-counts", "link": "log"},
        lambda y, z, r: negative_binomial(y, z, r) / (1 - negative_binomial(0, z, r)),
        [(1, -100, 2), (3, 100, 0.5), (2, 0, 1e6)],
    ),
    "discretised logistic": (
        "1/(1 + exp(-(y + 1/2 - mu)/a)) - 1/(1 + exp(-(y - 1/2 - mu)/a))",
        {"assume": "a > 0"},
        lambda y, mu, a: sigmoid((y + 0.5 - mu) / a) - sigmoid((y - 0.5 - mu) / a),
        [(200, 0, 1), (-200, 0, 1), (0, 0, 1e4)],
    ),
    "beta-binomial": (
        "binomial(20, y)*B(y + mu*k, 20 - y + (1 - mu)*k)/B(mu*k, (1 - mu)*k)",
        {"assume": ["0 < mu < 1", "k > 0"], "support": r"y \in \{0,\dots,20\}", "link": "sigmoid"},
        beta_binomial,
        [(20, 40, 2), (0, -100, 2), (7, 100, 0.5), (7, 0.5, 1e6)],
    ),
    "Bernoulli with guessing": (
        "(c + (1 - c)*mu)**y*(1 - c - (1 - c)*mu)**(1 - y)",
        {"assume": ["0 < mu < 1", "0 < c < 1"], "support": "binary", "link": "sigmoid"},
        lambda y, z, c: c + (1 - c) * sigmoid(z) if y else (1 - c) * sigmoid(-z),
        [(0, 100, 0.25), (1, -100, 0.25), (1, 0, 0.25)],
    ),
    "discretised Gaussian with a predicted scale": (
        "normcdf((y + 1/2)/mu) - normcdf((y - 1/2)/mu)",
        {"assume": "mu > 0", "link": "log"},
        lambda y, z: ncdf((0.5 - abs(y)) / exp(z)) - ncdf((-0.5 - abs(y)) / exp(z)),
        [(0, 60), (3, 4.5), (3, 4.75), (-1e6, 2), (1e15, 10), (3, -20), (0, -100)],
    ),
    "discrete Burr": (
        "(1 + (y/mu)**a)**(-b) - (1 + ((y + 1)/mu)**a)**(-b)",
        {"assume": ["mu > 0", "a > 0", "b > 0"], "support": "counts", "link": "log"},
        discrete_burr,
        [(0, 80, 10, 3), (1, 80, 10, 0.5), (3, -80, 10, 2), (2, 1, 0.5, 2)],
    ),
    "inverse gamma with a shifted shape": (
        "(mu*a)**(mu + 1)/gamma(mu + 1)*y**(-mu - 2)*exp(-mu*a/y)",
        {**POSITIVE, "link": "log"},
        lambda y, z, a: poisson(exp(z), exp(z) * a / y) * exp(z) * a / y**2,
        [(2, 40, 2), (3, -100, 2), (3, 1, 2)],
    ),
    "inverse Gaussian with a predicted shape": (
        "sqrt(mu/(2*pi*y**3))*exp(-mu*(y - a)**2/(2*a**2*y))",
        {**POSITIVE, "link": "log"},
        lambda y, z, a: npdf(y, a, sqrt(a**2 * y / exp(z))) * a / y,
        [(1e-20, 2, 2), (3, 40, 2)],
    ),
    "wrapped Cauchy by its scale": (
        "sinh(a)/(2*pi*(cosh(a) - cos(y - mu)))",
        {"assume": "a > 0", "support": "circle"},
        lambda y, mu, a: wrapped_cauchy(y, mu, exp(-a)),
        [(0, 0, 1e-9), (3, 0, 1e-9), (1, 0, 1e3)],
    ),
    "Bessel of order one": (
        "mu*exp(mu*y)*sqrt(1 - y**2)/(pi*besseli(1, mu))",
        {"assume": "mu > 0", "support": "-1 < y < 1"},
        lambda y, mu: mu * exp(mu * y) * sqrt(1 - y**2) / (pi * besseli(1, mu)),
        [(0.5, 1e-6), (0.5, 19.5), (0.5, 20.5), (-0.5, 1e6)],
    ),
    "Weibull": (
        "weibull",
        {},
        lambda y, mu, k: k / mu * (y / mu) ** (k - 1) * exp(-((y / mu) ** k)),
        [(1e-30, 1e20, 0.5), (3, 2, 0.5)],
    ),
    "Poisson with large counts": ("poisson", {}, poisson, [(1e6, 1e6), (1e7, 1e7 + 4096)]),
    "wrapped Cauchy": (
        "(1 - p**2)/(2*pi*(1 + p**2 - 2*p*cos(y - mu)))",
        {"assume": "0 < p < 1", "support": "circle"},
        wrapped_cauchy,
        [(0, 0, 1 - 2**-13), (2**-22, 0, 1 - 2**-24), (3, 0, 0.25)],
    ),
    "wrapped Cauchy with a predicted concentration": (
        "(1 - mu**2)/(2*pi*(1 + mu**2 - 2*mu*cos(y)))",
        {"assume": "0 < mu < 1", "support": "circle", "link": "sigmoid"},
        lambda y, z: wrapped_cauchy(y, 0, sigmoid(z)),
        [(0, 40), (1e-9, 20), (3, -40)],
    ),
    "Gaussians that tie": (
        r"w \mathcal N(y; \mu, a^2) + (1 - w) \mathcal N(y; \mu, b^2)",
        {"assume": ["0 < w < 1", "a > 0", "b > 0"]},
        lambda y, mu, w, a, b: w * npdf(y, mu, a) + (1 - w) * npdf(y, mu, b),
        [(1e3, 0, 0.25, 1, 1), (1e9, 0, 0.25, 2, 2), (1e9, 0, 0.25, 2, 3), (1, 0, 0.25, 3, 2)],
    ),
    "three Laplace tails": (
        "(w*exp(-abs(y - mu - a)) + w*exp(-abs(y - mu + a)) + (1 - 2*w)*exp(-abs(y - mu)))/2",
        {"assume": "0 <= w <= 1/2"},
        lambda y, mu, w, a: (
            (w * exp(-abs(y - mu - a)) + w * exp(-abs(y - mu + a))) / 2
            + (0.5 - w) * exp(-abs(y - mu))
        ),
        [(1e6, 0, 0.25, 0.7), (-1e8, 0, 0.125, 3), (0.5, 0, 0.25, 1)],
    ),
    "Poissons that tie": (
        "w*exp(-mu)*mu**y/y! + (1 - w)*exp(-a*mu - b)*(a*mu + b)**y/y!",
        {"assume": ["mu > 0", "0 < w < 1", "a > 0", "b > 0"], "support": "counts", "link": "log"},
        lambda y, z, w, a, b: w * poisson(y, exp(z)) + (1 - w) * poisson(y, a * exp(z) + b),
        [(3, 40, 0.25, 1, 2), (3, 40, 0.25, 0.5, 2), (0, -40, 0.25, 2, 2)],
    ),
    "discrete log-logistic": (
        "1/(1 + (y/mu)**b) - 1/(1 + ((y + 1)/mu)**b)",
        {"assume": ["mu > 0", "b > 0"], "support": "counts", "link": "log"},
        lambda y, z, b: (
            (((y + 1) / exp(z)) ** b - (y / exp(z)) ** b)
            / ((1 + (y / exp(z)) ** b) * (1 + ((y + 1) / exp(z)) ** b))
        ),
        [(0, 9, 10), (3, 9, 10), (3, -9, 10), (0, 90, 10), (40, -90, 10), (0, -90, 0.5)],
    ),
    "discretised Cauchy": (
        "(atan((y + 1/2 - mu)/a) - atan((y - 1/2 - mu)/a))/pi",
        {"assume": "a > 0"},
        lambda y, mu, a: (mpmath.atan((y + 0.5 - mu) / a) - mpmath.atan((y - 0.5 - mu) / a)) / pi,
        [(1e9, 0, 2), (-1e9, 0, 2), (0, 0, 0.125)],
    ),
    "logarithmic series": (
        "-mu**y/(y*log(1 - mu))",
        {"assume": "0 < mu < 1", "support": "positive-counts", "link": "sigmoid"},
        lambda y, z: sigmoid(z) ** y / (y * mpmath.log1p(exp(z))),
        [(1, 40), (3, -100), (2, 0)],
    ),
    "gamma with a predicted shape": (
        "(mu/a)**mu*y**(mu - 1)*exp(-mu*y/a)/gamma(mu)",
        {**POSITIVE, "link": "log"},
        lambda y, z, a: (exp(z) * y / a) ** exp(z) * exp(-exp(z) * y / a) / (y * gamma(exp(z))),
        [(2, 40, 2), (2 + 2**-10, 16, 2), (3, 40, 2), (3, -100, 2), (3, 2.25, 2), (3, 2.5, 2)],
    ),
    "beta with a predicted precision": (
        "y**(mu*w - 1)*(1 - y)**(mu*(1 - w) - 1)/B(mu*w, mu*(1 - w))",
        {"assume": ["mu > 0", "0 < w < 1"], "support": "unit", "link": "log"},
        lambda y, z, w: beta(y, mpmath.log(w / (1 - w)), exp(z)),
        [(0.25, 22, 0.25), (0.25 + 2**-12, 16, 0.25), (0.5, -100, 0.25), (0.5, 1, 0.75)],
    ),
    "von Mises with a predicted concentration": (
        "exp(mu*cos(y))/(2*pi*besseli(0, mu))",
        {"assume": "mu > 0", "support": "circle", "link": "log"},
        lambda y, z: exp(exp(z) * mpmath.cos(y)) / (2 * pi * besseli(0, exp(z))),
        [(0, 40), (2**-20, 30), (0, 2.99), (0, 3), (3, -40)],
    ),
    "F with predicted degrees of freedom": (
        "(mu/a)**(mu/2)*y**(mu/2 - 1)*(1 + mu*y/a)**(-(mu + a)/2)/B(mu/2, a/2)",
        {**POSITIVE, "link": "log"},
        lambda y, z, a: (
            (1 + a / (exp(z) * y)) ** (-exp(z) / 2)
            * (1 + exp(z) * y / a) ** (-a / 2)
            / (y * mpmath.beta(exp(z) / 2, a / 2))
        ),
        [(0.5, 40, 3), (2, -40, 3), (2, 1, 3)],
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

    with mpmath.workdps(150):
        step = mpf(10) ** -40
        slopes = [(nll_at(i, step) - nll_at(i, -step)) / (2 * step) for i in range(len(others))]
        return float(nll_at(0, 0)), [*map(float, slopes)]


@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients_keep_their_digits(name, in_float32):
    for point in CASES[name][3]:
        value, slopes = in_float32(derived(name), *map(float, point))
        expected, expected_slopes = exact(name, point)
        assert value == pytest.approx(expected, rel=1e-5, abs=1e-5), point
        assert np.array(slopes) == pytest.approx(expected_slopes, rel=1e-4, abs=1e-4), point


@pytest.mark.parametrize("name", CASES)
def test_numpy_is_right_to_nine_digits(name):
    for point in CASES[name][3]:
        found = derived(name).function(full=True)(*point)
        assert found == pytest.approx(exact(name, point)[0], rel=1e-9, abs=1e-9), point


@pytest.mark.parametrize(("kind", "y"), [("float16", 300.0), ("float64", 1e200)])
def test_no_precision_squares_a_large_residual(kind, y):
    torch = pytest.importorskip("torch")
    mu = torch.zeros((), dtype=getattr(torch, kind), requires_grad=True)
    value = derived("Student t").function("torch", full=True)(y, mu, 3, 2)
    value.backward()
    assert value.item() == pytest.approx(exact("Student t", (y, 0, 3, 2))[0], rel=2e-3)
    assert mu.grad.item() * y == pytest.approx(-4, rel=2e-3)


def test_the_curvature_at_a_residual_of_zero_is_kept():
    torch = pytest.importorskip("torch")
    loss = derived("Student t").function("torch", full=True)
    found = torch.autograd.functional.hessian(lambda mu: loss(0, mu, 3, 2), torch.zeros(()))
    assert found.item() == pytest.approx(1 / 3)


def test_a_softplus_does_not_underflow_in_half_precision():
    torch = pytest.importorskip("torch")
    loss = nll.derive("poisson", link="softplus").function("torch")
    assert loss(2, torch.tensor(-30, dtype=torch.float16)).item() == pytest.approx(60, rel=2e-3)


def test_a_whole_parameter_may_switch_off_a_term_that_overflows():
    assert nll.derive("binomial", link="cloglog").function()(10, 800, 10) == 0


@pytest.mark.parametrize(
    ("density", "values", "slopes"),
    [
        (
            r"\exp(-\|\mathbf y - \boldsymbol\mu\|)/2",
            np.log(2) + np.array([0, 5, 5e25]),
            [0, -0.6, -0.6],
        ),
        (
            r"1/(\pi (1 + \|\mathbf y - \boldsymbol\mu\|^2))",
            np.log(np.pi * np.array([1, 26, 25e50])),
            [0, -6 / 26, 0],
        ),
    ],
)
def test_a_length_has_a_gradient_at_zero_and_a_value_far_out(density, values, slopes, in_float32):
    result = nll.derive(
        density,
        assume=r"\boldsymbol\mu \in \mathbb R^d",
        support=r"\mathbf y \in \mathbb R^d",
        label=r"\mathbf y",
        prediction=r"\boldsymbol\mu",
    )
    for size, value, slope in zip((0.0, 1.0, 1e25), values, slopes, strict=True):
        found, (gradient,) = in_float32(result, [3 * size, 4 * size], [0.0, 0.0])
        assert (found, gradient[0]) == pytest.approx((value, slope), rel=1e-5, abs=1e-5)
