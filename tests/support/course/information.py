"""Entropies, informations and divergences, on tables that are often nearly deterministic."""

import numpy as np
from generators import GE, LE, Claim
from scipy import stats
from worlds import POWER, Formula, form, lift

from course.chance import mostly, some, without
from course.densities import density, summed, times
from course.tables import independences, joint, listed, marginal, observed, weights, worded

LETTERS = "XYZW"


def entropy(axes, given=()):
    def at(world):
        whole, part = (marginal(world["p"], each).ravel() for each in ([*axes, *given], given))
        return part @ np.log(part) - whole @ np.log(whole)

    return Formula(f"H({listed(LETTERS, axes, given)})", at, POWER)


def information(first, second, given=()):
    meaning = entropy(first, given) - entropy(first, [*second, *given])
    text = f"I({listed(LETTERS, first)}; {listed(LETTERS, second, given)})"
    return Formula(text, meaning.at, POWER)


def entropies(rng):
    count = rng.choice([3, 3, 4])
    stated = independences(rng, count)

    def slipped(given, *used):
        return mostly(rng, given, given[1:], without(range(count), *used), rate=0.08)

    def h(axes, given, depth):
        given = slipped(given, axes)
        new, lower = some(rng, without(range(count), axes, given), 1, 1), rng.randrange(depth or 1)
        rules = [
            given and (lambda: h(axes + given[:1], given[1:], lower) - h(given[:1], given[1:], 0)),
            axes[1:] and (lambda: h(axes[:1], given, 0) + h(axes[1:], axes[:1] + given, lower)),
            new and (lambda: h(axes, new + given, 0) + i(axes, new, given, lower)),
        ]
        return rng.choice([*filter(None, rules)])() if depth else entropy(axes, given)

    def i(first, second, given, depth):
        given, lower = slipped(given, first, second), rng.randrange(depth or 1)
        new = some(rng, without(range(count), first, second, given), 1, 1)
        rules = [
            lambda: h(second, given, lower) - h(second, first + given, 0),
            lambda: h(first, given, 0) + h(second, given, lower) - h(first + second, given, 0),
            new and (lambda: i(first, second + new, given, 0) - i(first, new, second + given, 0)),
        ]
        return rng.choice([*filter(None, rules)])() if depth else information(first, second, given)

    def quantity():
        """A way to spell one that cannot be negative, to any depth."""
        x, y, *rest = rng.sample(range(count), count)
        given = some(rng, rest)
        first, second, between = rng.choice(stated or [([x], [y], given)])
        return rng.choice(
            [
                lambda depth: h([x], given, depth),
                lambda depth: h([x, y], given[1:], depth),
                lambda depth: i([x], [y], given, depth),
                lambda depth: i(first, second[:1], between, depth),
            ]
        )

    u, v, (x, y, z) = quantity(), quantity(), ([k] for k in rng.sample(range(count), 3))
    left, op, right = rng.choice(
        [
            *[(u(0), "=", u(rng.randint(1, 2)))] * 2,
            (u(0) - 2 * v(1), "=", u(1) - v(0) - v(0)),
            (u(0) + v(0), "=", u(1)),
            (u(1), mostly(rng, GE, LE), lift(0)),
            (u(0) + v(0), mostly(rng, GE, LE), v(1)),
            (u(0), LE, v(0)),
            (information(x, y), LE, rng.choice([information(x, z), information(x, y + z)])),
            (information(x, y, z), rng.choice([LE, GE, "="]), information(x, y)),
        ]
    )
    given = [rf"{letter} \text{{ is discrete}}" for letter in LETTERS[:count]]
    given += [rf"{listed(LETTERS, range(count))} \text{{ are random}}", *worded(LETTERS, stated)]
    return Claim(left, op, right, given, lambda rng: joint(rng, count, stated, is_extreme=True))


def log(body):
    return form(r"\log @", np.log, body, binding=POWER, needs=(POWER,))


def divergences(rng):
    letters, (x, z) = "xz", rng.sample([[0], [1]], 2)
    is_integral = rng.random() < 0.5

    def law(name, axes, given=()):
        return density(letters, axes, given, name)

    def over(axes, body):
        for axis in axes:
            body = summed(letters, axis, body, is_integral=is_integral)
        return body

    def mean(axes, weight, body):
        meaning = over(axes, times(weight, body))
        short = Formula(rf"\mathbb E_{{{weight}}}\left[{body}\right]", meaning.at, POWER)
        return rng.choice([short, short, meaning])

    def kl(axes, first, second):
        first, second = mostly(rng, (first, second), (second, first), rate=0.1)

        def at(world):
            return stats.entropy(first.at(world), second.at(world), axis=(*axes,), keepdims=True)

        short = Formula(rf"\mathrm{{KL}}({first} \,\|\, {second})", at, POWER)
        spelt = [mean(axes, first, s) for s in (log(first / second), log(first) - log(second))]
        return rng.choice([short, short, short, *spelt])

    p, q = rng.sample("pq", 2)
    guess = law(q, z, rng.choice([x, []]))
    whole, part = (kl(axes, law(p, axes), law(q, axes)) for axes in (x + z, x))
    rest = mean(x, law(mostly(rng, p, q), x), kl(z, law(p, z, x), law(q, z, x)))
    gap, evidence = kl(z, guess, law(p, z, mostly(rng, x, []))), log(law(p, x))
    fit, cost = mean(z, guess, log(law(p, x, z))), kl(z, guess, law(p, z))
    bound = rng.choice([fit - cost, mean(z, guess, log(law(p, x + z) / guess))])
    bound = mostly(rng, bound, fit + cost, fit)
    cross, own = (-mean(x, law(p, x), log(law(name, x))) for name in (q, p))
    left, op, right = rng.choice(
        [
            (whole, "=", part + mostly(rng, rest, kl(z, law(p, z), law(q, z)))),
            (whole, mostly(rng, GE, LE), rng.choice([part, rest])),
            (evidence, "=", mostly(rng, bound + gap, bound - gap)),
            (evidence, mostly(rng, GE, LE, "="), bound),
            (cross, "=", mostly(rng, own + part, part - own)),
            (cross, mostly(rng, GE, LE), own),
            (rng.choice([part + gap, part - gap, rest, 2 * whole - part]), GE, lift(0)),
        ]
    )

    def draw(rng):
        world = joint(rng, 2, [], is_extreme=True)
        other = weights(rng, world["p"].shape, is_extreme=True)
        return world | {"q": other / other.sum()}

    given = [r"p \text{ is a density}", r"q \text{ is a density}"]
    return Claim(observed(left), op, observed(right), given, draw)
