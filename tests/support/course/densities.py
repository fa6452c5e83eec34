"""One marginal or conditional density, spelt twice by the sum, product and Bayes rules."""

import operator

import numpy as np
from generators import Claim
from worlds import POWER, PRODUCT, SUM, Formula, bracketed, form, log

from course.chance import mostly, some, without
from course.tables import conditional, independences, joint, listed, observed, worded

ALPHABETS = [["x", "y", "z", "w"], ["x_1", "x_2", "z_1", "z_2"], ["y", r"\theta", "x", "z"]]


def density(letters, axes, given=(), name="p"):
    text = f"{name}({listed(letters, axes, given)})"
    return Formula(text, lambda world: conditional(world[name], axes, given), POWER)


def summed(letters, axis, body, *, is_integral=False):
    """A table is also a density that is constant on unit cells."""

    def at(world):
        return np.broadcast_to(body.at(world), world["p"].shape).sum(axis, keepdims=True)

    inner, letter = bracketed(body, PRODUCT), letters[axis]
    text = rf"\int {inner} \, d{letter}" if is_integral else rf"\sum_{{{letter}}} {inner}"
    return Formula(text, at, SUM)


def times(first, second):
    return form(r"@ \, @", operator.mul, first, second, binding=PRODUCT, needs=(PRODUCT, PRODUCT))


def densities(rng):
    count, is_integral = rng.choice([3, 4]), rng.random() < 0.4
    letters, stated = rng.choice(ALPHABETS), independences(rng, count)

    def over(axis, body):
        return summed(letters, axis, body, is_integral=is_integral)

    def spelt(axes, given, depth):
        for first, second, between in stated:
            if {*axes} <= {*first} and {*between} <= {*given} <= {*between, *second}:
                given = between + some(rng, second)
        spare = without(range(count), axes, given)
        given = mostly(rng, given, given[1:], given + spare[:1], rate=0.12)
        spare = without(spare, given)
        if depth == 0:
            return density(letters, rng.sample(axes, len(axes)), given)

        def p(axes, given):
            return spelt(axes, given, rng.randrange(depth))

        head, tail, new, old, rest = axes[:1], axes[1:], spare[-1:], given[:1], given[1:]
        rules = [
            tail and (lambda: times(p(head, tail + given), p(tail, given))),
            old and (lambda: p(axes + old, rest) / p(old, rest)),
            old and (lambda: times(p(old, axes + rest), p(axes, rest)) / p(old, rest)),
            old and not tail and (lambda: p(axes + old, rest) / over(*axes, p(old + axes, rest))),
            new and (lambda: over(*new, p(axes + new, given))),
            new and (lambda: over(*new, times(p(axes, new + given), p(new, given)))),
            new and (lambda: p(axes + new, given) / p(new, axes + given)),
        ]
        return rng.choice([*filter(None, rules)])()

    def sides():
        axes = some(rng, range(count), 1, 2)
        given = some(rng, without(range(count), axes))
        return spelt(axes, given, rng.randint(0, 1)), spelt(axes, given, rng.randint(1, 2))

    (left, right), (other, again) = sides(), sides()
    left, right = rng.choice(
        [
            *[(left, right)] * 4,
            (left / other, right / again),
            (left + other, again + right),
            (log(observed(times(left, other))), log(observed(right)) + log(observed(again))),
        ]
    )
    given = [r"p \text{ is a density}", *worded(letters, stated)]
    return Claim(observed(left), "=", observed(right), given, lambda rng: joint(rng, count, stated))
