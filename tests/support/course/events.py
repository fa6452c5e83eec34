"""Probabilities of unions, intersections and complements. An event is a mask on a table."""

import operator

import numpy as np
from generators import GE, LE, Claim
from worlds import ATOM, POWER, SUM, Formula, form, lift

from course.chance import mostly
from course.tables import fitted, independences, weights, worded

LETTERS = "ABC"
MASKS = np.indices((2, 2, 2)).astype(bool)
A, B, C = (Formula(name, lambda _, k=k: MASKS[k]) for k, name in enumerate(LETTERS))


def both(first, second):
    return form(r"@ \cap @", operator.and_, first, second, binding=SUM, needs=(POWER, POWER))


def either(first, second):
    return form(r"@ \cup @", operator.or_, first, second, binding=SUM, needs=(POWER, POWER))


def opposite(event):
    return form("@^c", operator.invert, event, binding=POWER, needs=(ATOM,))


def probability(event, given=None):
    def at(world):
        known = world["p"] * (given.at(world) if given else 1)
        return float((known * event.at(world)).sum()) / float(known.sum())

    return Formula(rf"P({event} \mid {given})" if given else f"P({event})", at, POWER)


def events(rng):
    first, second, third = rng.sample([A, B, C], 3)
    u, v = (
        rng.choice([s, s, s, opposite(s), both(s, third), either(s, third), either(s, opposite(t))])
        for s, t in ((first, second), (second, third))
    )
    known = rng.choice([None, None, None, third, opposite(third)])

    def p(event, given=None):
        outer = mostly(rng, known, None, rate=0.05)
        return probability(event, both(given, outer) if given and outer else given or outer)

    one, not_u, not_v = lift(1), opposite(u), opposite(v)
    meet, join, overlap = p(both(u, v)), p(either(u, v)), p(both(v, u))
    left, op, right = rng.choice(
        [
            (join, "=", mostly(rng, p(u) + p(v) - overlap, p(u) + p(v), rate=0.4)),
            (join, "=", one - p(mostly(rng, both, either)(not_u, not_v))),
            (join, "=", one - p(not_u) * p(not_v)),
            (meet, "=", p(u) * p(v)),
            (meet, "=", p(u, v) * p(mostly(rng, v, u))),
            (p(both(u, not_v)), "=", p(u) - mostly(rng, overlap, p(v))),
            (p(u, v), "=", p(u)),
            (p(u, v), "=", one - mostly(rng, p(not_u, v), p(u, not_v), rate=0.4)),
            (p(u, v), "=", p(v, u) * p(u) / p(mostly(rng, v, not_v))),
            (p(u), "=", p(u, v) * p(v) + p(u, not_v) * p(mostly(rng, not_v, v))),
            (join, mostly(rng, LE, GE, "<"), p(u) + p(v)),
            (meet, mostly(rng, GE, LE, ">"), p(u) + p(v) - 1),
            (rng.choice([meet, join, p(u, v)]), rng.choice([LE, GE]), rng.choice([p(u), overlap])),
        ]
    )
    stated = independences(rng, 3)
    given = [r"A, B, C \text{ are events}", *worded(LETTERS, stated)]

    def draw(rng):
        table = weights(rng, (2, 2, 2), is_extreme=True)
        for _ in range(rng.choice([0, 0, 1, 2])):
            table[rng.choice(MASKS) & (rng.choice(MASKS) == rng.randrange(2))] = 0
        table = fitted(table, stated) if table.any() else None
        return None if table is None else {"p": table}

    return Claim(left, op, right, given, draw)
