"""Conditional moments, nested. A random variable is an array over a joint table."""

import numpy as np
from generators import GE, LE, Claim
from worlds import POWER, Formula, applied, lift, names

from course.chance import mostly, some, without
from course.tables import independences, joint, listed, marginal, observed, ratio, worded

LETTERS = "XYZ"
VARIABLES = names("X Y Z")
(a,) = names("a")


def moment(name, operands, given, at):
    text = ", ".join(map(str, operands)) + (rf" \mid {listed(LETTERS, given)}" if given else "")
    return Formula(name.replace("@", text), at, POWER)


def mean(body, given=()):
    def at(world):
        return ratio(marginal(world["p"] * body.at(world), given), marginal(world["p"], given))

    return moment(r"\mathbb E[@]", [body], given, at)


def covariance(first, second, given=()):
    meaning = mean((first - mean(first, given)) * (second - mean(second, given)), given)
    return moment(r"\operatorname{Cov}(@)", [first, second], given, meaning.at)


def variance(body, given=()):
    return moment(r"\operatorname{Var}(@)", [body], given, covariance(body, body, given).at)


def function_of(rng, axes):
    s, t = (VARIABLES[rng.choice(axes)] for _ in range(2))
    return rng.choice([s, s, s, s, s**2, a * s, s + t, s * t, applied("g", s), abs(s)])


def expectations(rng):
    x, y, z = rng.sample(range(3), 3)
    u, v = (function_of(rng, rng.choice([[k], [k], [k, z], [x, y]])) for k in (x, y))
    u = mostly(rng, u, mean(u, [y]), mean(u, [y, z]), variance(u, [y]), rate=0.15)
    known = rng.choice([[], [], [z], [z], [y], [y, z]])
    finer = known + some(rng, without([y, z], known) or [x], 1, 2)
    fixed = function_of(rng, mostly(rng, known, finer)) if known else a

    def respelt(given):
        return mostly(rng, given, given[1:], [y], [z], finer, rate=0.1)

    def e(body, given=known):
        """Now and then through the tower rule."""
        return mean(mostly(rng, body, mean(body, sorted({*given, y}))), respelt(given))

    def var(body, given=known):
        return mostly(rng, variance(body, respelt(given)), e(body**2, given) - e(body, given) ** 2)

    def cov(s, t, given=known):
        expanded = e(s * t, given) - e(s, given) * e(t, given)
        return mostly(rng, covariance(s, t, respelt(given)), expanded)

    best, zero = mean(u, finer), lift(0)
    left, op, right = rng.choice(
        [
            (e(best), "=", e(u)),
            (e(e(u), finer), "=", mostly(rng, e(u), best)),
            (e(u, finer), "=", e(u)),
            (e(u), "=", mean(u)),
            (e(fixed * u + v), "=", fixed * e(u) + e(v)),
            (e(u * v), "=", e(u) * e(v)),
            (e(u * e(v, finer)), "=", e(best * v)),
            (e((u - best) * function_of(rng, mostly(rng, finer, [x]))), "=", zero),
            (var(u), "=", e(var(u, finer)) + mostly(rng, var(best), zero, e(best))),
            (var(fixed * u), "=", mostly(rng, fixed**2, fixed) * var(u)),
            (var(u + v), "=", var(u) + var(v) + mostly(rng, 2 * cov(u, v), zero, rate=0.5)),
            (cov(u, v), "=", e(cov(u, v, finer)) + mostly(rng, cov(best, e(v, finer)), zero)),
            (cov(u, v), "=", rng.choice([zero, cov(best, v), cov(u + fixed, v)])),
            (rng.choice([var(best), e(var(u, finer)), var(u, finer)]), LE, var(u)),
            (e(u**2), mostly(rng, GE, LE), rng.choice([e(u) ** 2, e(best**2)])),
            (cov(u, v) ** 2, mostly(rng, LE, GE), var(u) * var(v)),
        ]
    )
    stated = independences(rng, 3)
    given = [r"X, Y, Z \text{ are random}", r"a \text{ is constant}", r"g \text{ is a function}"]

    def draw(rng):
        if (world := joint(rng, 3, stated, is_extreme=rng.random() < 0.3)) is None:
            return None
        values = np.ix_(*(np.array(rng.sample(range(-6, 7), n)) / 2 for n in world["p"].shape))
        phase = rng.random()
        world |= {"a": rng.randint(-3, 3), "g": lambda s: np.sin(2 * s + phase)}
        return world | dict(zip(LETTERS, values, strict=True))

    return Claim(observed(left), op, observed(right), given + worded(LETTERS, stated), draw)
