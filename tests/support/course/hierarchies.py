"""Moments under a named law whose parameter has a named law of its own.

The claims come from textbook means and variances, the truth from Gauss rules and finite sums.
"""

import numpy as np
from generators import Claim
from scipy import special, stats
from worlds import lift, names

from course.chance import mostly
from course.expectations import covariance, mean, variance
from course.tables import observed

X, Y, a, b, c, n, t = names("X Y a b c n t")
NODES = 5  # exact up to degree nine
one = lift(1)


def normal(centre, spread):
    nodes, weights = special.roots_hermitenorm(NODES)
    return centre + np.sqrt(spread) * nodes, weights


def gamma(shape, rate):
    nodes, weights = special.roots_genlaguerre(NODES, shape - 1)
    return nodes / rate, weights


def beta(first, second):
    nodes, weights = special.roots_jacobi(NODES, second - 1, first - 1)
    return (nodes + 1) / 2, weights


def uniform(low, high):
    nodes, weights = beta(1, 1)
    return low + (high - low) * nodes, weights


def poisson(rate):
    counts = np.arange(3 * int(np.max(rate)) + 40.0)
    return counts, stats.poisson.pmf(counts, rate)


def binomial(trials, chance):
    counts = np.arange(np.max(trials) + 1.0)
    return counts, stats.binom.pmf(counts, trials, chance)


LAWS = {  # the nodes and weights; the mean and variance
    r"\mathcal N": (normal, lambda m, v: (m, v)),
    r"\mathrm{Gamma}": (gamma, lambda k, r: (k / r, k / r**2)),
    r"\mathrm{Exp}": (lambda r: gamma(1, r), lambda r: (one / r, one / r**2)),
    r"\mathrm{Beta}": (beta, lambda p, q: (p / (p + q), p * q / ((p + q) ** 2 * (p + q + 1)))),
    r"\mathrm{Uniform}": (uniform, lambda p, q: ((p + q) / 2, (q - p) ** 2 / 12)),
    r"\mathrm{Poisson}": (poisson, lambda r: (r, r)),
    r"\mathrm{Binomial}": (binomial, lambda k, p: (k * p, k * p * (one - p))),
    r"\mathrm{Bernoulli}": (lambda p: binomial(1, p), lambda p: (p, p * (one - p))),
}
NORMAL, GAMMA, EXP, BETA, UNIFORM, POISSON, BINOMIAL, BERNOULLI = LAWS
CHANCES = [(BETA, a, b), (UNIFORM, lift(0), t)]
POSITIVES = [*CHANCES, (GAMMA, a, b), (EXP, b), (UNIFORM, a, a + b)]
COUNTS = [(POISSON, a), (BINOMIAL, n, t)]
PRIORS = [*POSITIVES, *COUNTS, (NORMAL, a, b), (NORMAL, a, b**2), (BERNOULLI, t)]
# The law of Y given X and the laws that X may have; then s, k, l and m, where Y has the
# conditional mean s X and the conditional variance k + l X + m X².
MODELS = [
    ((NORMAL, X, c**2), PRIORS, 1, c**2, 0, 0),
    ((NORMAL, c * X, b), PRIORS, c, b, 0, 0),
    ((NORMAL, X, X), POSITIVES, 1, 0, 1, 0),
    ((POISSON, X), POSITIVES, 1, 0, 1, 0),
    ((POISSON, c * X), POSITIVES, c, 0, c, 0),
    ((BERNOULLI, X), CHANCES, 1, 0, 1, -1),
    ((BINOMIAL, n, X), CHANCES, n, 0, n, -n),
    ((BINOMIAL, X, t), COUNTS, t, 0, t * (one - t), 0),
    ((UNIFORM, lift(0), X), POSITIVES, one / 2, 0, 0, one / 12),
    ((GAMMA, c, one / X), POSITIVES, c, 0, 0, c),
]


def written(law):
    return f"{law[0]}({', '.join(map(str, law[1:]))})"


def rule(law, world):
    nodes, weights = LAWS[law[0]][0](*(each.at(world) for each in law[1:]))
    return nodes, weights / weights.sum(-1, keepdims=True)


def hierarchies(rng):
    model, priors, slope, *spread = rng.choice(MODELS)
    prior, slope = rng.choice(priors), lift(slope)
    centre, width = LAWS[prior[0]][1](*mostly(rng, prior[1:], prior[:0:-1], rate=0.1))
    square = mostly(rng, width + centre**2, centre**2, width, rate=0.1)
    terms = [k * power for k, power in zip(spread, (one, centre, square), strict=True) if k != 0]
    noise = sum(terms[1:], terms[0])
    total = mostly(rng, noise + slope**2 * width, noise, noise + slope * width)
    left, right = rng.choice(
        [
            (mean(Y), slope * centre),
            (mean(Y, [0]), slope * mostly(rng, X, centre)),
            (variance(Y), total),
            (mean(Y**2), total + (slope * centre) ** 2),
            (mean(X * Y), slope * square),
            (covariance(X, Y), slope * mostly(rng, width, lift(0), square)),
            (mean(variance(Y, [0])), mostly(rng, noise, total)),
            (variance(mean(Y, [0])), mostly(rng, slope**2 * width, total)),
            (variance(Y - c * X), total + c * (c - mostly(rng, 2 * slope, slope)) * width),
            (mean((Y - slope * X) ** 2), mostly(rng, noise, total)),
        ]
    )
    given = [rf"Y \mid X \sim {written(model)}", rf"X \sim {written(prior)}"]
    given += ["a > 0", "b > 0", "c > 0", "0 < t < 1", r"n \in \{1, 2, \dots\}"]
    given += [r"a, b, c, t, n \text{ are constant}"]

    def draw(rng):
        world = {name: rng.uniform(0.6, 3) for name in "abc"}
        world |= {"t": rng.uniform(0.1, 0.9), "n": rng.randint(1, 5)}
        xs, chances = rule(prior, world)
        world["X"] = xs[:, None]
        ys, likelihood = rule(model, world)
        table = chances[:, None] * likelihood
        return world | {"Y": ys, "p": table, "cell": (rng.randrange(2), 0)}

    return Claim(observed(left), "=", observed(right), given, draw)
