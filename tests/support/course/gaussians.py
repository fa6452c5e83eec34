"""A Gaussian column x, and y that is Gaussian about a linear map of it.

Moments come from Gauss-Hermite rules, densities from SciPy, and integrals from Laplace's method,
which is exact here.
"""

from functools import cache
from itertools import product

import numpy as np
from generators import Claim
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal
from worlds import POWER, SUM, Formula, det, inverse, lift, names, trace

from course import arrays
from course.arrays import A, B, P, R, S, U, V, a, b, dot, log, scaled, squared, u, x, y
from course.arrays import transposed as tr
from course.chance import mostly

n, s = names("n s")
TWO_PI = Formula(r"2\pi", lambda _: 2 * np.pi, SUM)


@cache
def hermite(size):
    """Columns and weights, exact up to degree five."""
    nodes = np.array([*product([-(3**0.5), 0, 3**0.5], repeat=size)])[..., None]
    return nodes, np.where(nodes == 0, 2 / 3, 1 / 6).prod(1, keepdims=True)


def mean(body, given=""):
    def at(world):
        centre, spread, size = world["centre"], world["spread"], world["n"]
        if given:
            known = slice(size) if given == "x" else slice(size, None)
            gain = spread[:, known] @ np.linalg.inv(spread[known, known])
            centre = centre + gain @ (world[given] - centre[known])
            spread = spread - gain @ spread[known]
        variances, axes = np.linalg.eigh(spread)
        nodes, weights = hermite(len(centre))
        points = centre + axes * np.sqrt(variances.clip(0)) @ nodes
        return (weights * body.at(world | {"x": points[:, :size], "y": points[:, size:]})).sum(0)

    text = body.latex + (given and rf" \mid {given}")
    return Formula(rf"\mathbb E[{text}]", at, POWER)


def covariance(*operands, given=""):
    first, second = operands[0], operands[-1]
    meaning = mean(first @ tr(second), given) - mean(first, given) @ tr(mean(second, given))
    text = ", ".join(map(str, operands)) + (given and rf" \mid {given}")
    return Formula(rf"\operatorname{{Cov}}({text})", meaning.at, POWER)


def variance(scalar):
    return Formula(rf"\operatorname{{Var}}({scalar})", covariance(scalar).at, POWER)


def law(centre, spread):
    """As its mean beside its covariance."""
    return Formula(rf"\mathcal N({centre}, {spread})", arrays.blocks([centre, spread]).at)


def law_of(affine):
    return Formula(affine.latex, law(mean(affine), covariance(affine)).at)


def normal(point, centre, spread):
    def at(world):
        gap = (point - centre).at(world).ravel()
        return multivariate_normal.pdf(gap, cov=spread.at(world))

    return Formula(rf"\mathcal N({point} \mid {centre}, {spread})", at, POWER)


def integral(body):
    def at(world):
        def height(point):
            return np.log(body.at(world | {"x": point[:, None]}))

        steps = np.eye(world["n"]) / 4
        top, up, down = (
            height(0 * steps[0]),
            *(np.array([*map(height, k)]) for k in (steps, -steps)),
        )
        pairs = np.array([[height(i + j) for i in steps] for j in steps])
        slope, bend = 2 * (up - down), 16 * (up + up[:, None] - pairs - top)
        peak = top + slope @ np.linalg.solve(bend, slope) / 2
        return np.exp(peak) / np.sqrt(np.linalg.det(bend / (2 * np.pi)))

    return Formula(rf"\int {body} \, dx", at, SUM)


def up_to_a_factor(body):
    def at(world):
        heights = np.log([body.at(world | {"x": k * world["x"]}) for k in (0, 1, -0.5)])
        return heights - heights[0]

    return Formula(body.latex, at, body.binding)


def gaussians(rng):
    prior = rng.choice([S, S, S, inverse(S), S + P, scaled(s, arrays.identity("n"))])
    noise = rng.choice([R, R, inverse(R), scaled(s, arrays.identity("m"))])
    centre, link = rng.choice([a, a, a + b]), rng.choice([V, V, tr(U), V @ A])

    def plus(first, second):
        return mostly(rng, first + second, first - second, first)

    def turned(square):
        return mostly(rng, tr(square), square)

    forecast, spread = link @ centre + u, plus(noise, link @ prior @ tr(link))
    gain = prior @ tr(link) @ inverse(spread)
    precision = plus(inverse(prior), dot(link, inverse(noise)) @ link)
    after = rng.choice([inverse(precision), prior - gain @ link @ prior])
    estimate = rng.choice(
        [
            plus(centre, gain @ (y - forecast)),
            after @ plus(inverse(prior) @ centre, dot(link, inverse(noise)) @ (y - u)),
        ]
    )
    f, g = rng.choice([A, A, tr(A), A + B, P]), rng.choice([B, P, U @ V])
    v, middle, width = f @ x + b, f @ centre + b, f @ prior @ turned(f)
    both = mostly(rng, f + tr(f), scaled(2, f))
    half = both @ prior
    moments = [
        (mean(v @ tr(v)), "=", plus(width, middle @ tr(middle))),
        (mean(dot(v, g) @ v), "=", plus(trace(g @ width), dot(middle, g) @ middle)),
        (mean(squared(v)), "=", plus(squared(middle), trace(width))),
        (covariance(v, g @ x), "=", f @ prior @ turned(g)),
        (
            variance(dot(x, f) @ x),
            "=",
            plus(trace(half @ half) / 2, dot(centre, half) @ both @ centre),
        ),
        (covariance(y), "=", spread),
        (covariance(v, y), "=", mostly(rng, f @ prior, prior @ f) @ tr(link)),
        (mean(dot(y, V) @ x), "=", plus(dot(forecast, V) @ centre, trace(V @ prior @ tr(link)))),
        (mean(v, "y"), "=", f @ estimate + b),
        (covariance(x, given="y"), "=", after),
        (mean(y @ tr(x), "x"), "=", mostly(rng, link @ x + u, forecast) @ tr(x)),
        (law_of(v), r"\sim", law(middle, width)),
        (law_of(y), r"\sim", law(forecast, spread)),
        (law_of(y - link @ x), r"\sim", law(u, mostly(rng, noise, spread, rate=0.4))),
    ]
    here, likelihood = normal(x, centre, prior), normal(y, link @ x + u, noise)
    distance = dot(x - centre, mostly(rng, inverse(prior), prior)) @ (x - centre)
    posterior, evidence = normal(x, estimate, inverse(precision)), normal(y, forecast, spread)
    densities = [
        (log(here), "=", -(plus(n * log(TWO_PI) + distance, log(det(prior))) / 2)),
        (integral(likelihood * here), "=", evidence),
        (integral(normal(x, b, P) * here), "=", normal(b, centre, plus(prior, P))),
        (likelihood * here, "=", posterior * mostly(rng, evidence, lift(1))),
        (up_to_a_factor(likelihood * here), r"\propto_{x}", up_to_a_factor(posterior)),
    ]
    is_random = rng.random() < 0.7
    left, op, right = rng.choice(moments if is_random else densities)
    kinds = arrays.DEFINITE | {"A": rng.choice(["", "", "symmetric"])}
    laws = [rf"x \sim {law(centre, prior)}", rf"y \mid x \sim {law(link @ x + u, noise)}"]
    laws = laws[: 1 + ("y" in left.latex)] if is_random else []
    given = [*arrays.declared(kinds, left, right, *laws), "s > 0"]
    if is_random:
        constants = sorted({each[0] for each in given} - {"x", "y"})
        given += [rf"{', '.join(constants)} \text{{ are constant}}", *laws]

    def draw(rng):
        world = arrays.drawn(rng, kinds)
        mix, sources = np.eye(world["n"] + world["m"]), block_diag(prior.at(world), noise.at(world))
        mix[world["n"] :, : world["n"]] = link.at(world)
        world["centre"] = mix @ np.vstack([centre.at(world), world["u"]])
        return world | {"spread": mix @ sources @ mix.T}

    return Claim(left, op, right, given, draw)
