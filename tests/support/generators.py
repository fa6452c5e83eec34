"""Seeded claims by subject. Each is a rule that is right, or tempting, in a random setting.

Nothing is labelled: a claim is false if one of its worlds says so.
"""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from worlds import (
    UNDEFINED,
    Formula,
    TooClose,
    applied,
    between,
    covariance,
    derivative,
    det,
    exp,
    integral,
    inverse,
    larger,
    lift,
    log,
    mean,
    member,
    names,
    optimum,
    relation,
    smaller,
    sqrt,
    total,
    trace,
    transposed,
    variance,
)

a, b, c, i, j, m, n, t, x, y = names("a b c i j m n t x y")
A, B, C, X, Y, Z = names("A B C X Y Z")
LE, GE = r"\le", r"\ge"


class Claim(NamedTuple):
    """`draw` makes a world that meets the assumptions, or else None.

    A world may list under `denies` how the suppositions begin that need not hold in it.
    """

    left: Formula
    op: str
    right: Formula
    assumptions: Sequence[str]
    draw: Callable[[random.Random], dict | None]
    guard: str = ""

    @property
    def text(self):
        return f"{self.left} {self.op} {self.right}{self.guard}"

    def __str__(self):
        return " ;; ".join([self.text, *self.assumptions])

    def trials(self, count):
        """Each world where the left is defined, with the truth there: None if the right is not."""
        rng, stated = random.Random(0), relation(self.left, self.op, self.right)
        for world in filter(None, (self.draw(rng) for _ in range(count))):
            try:
                yield world, stated.at(world)
            except TooClose:
                continue
            except UNDEFINED:
                if is_defined(self.left, world):
                    yield world, None


def is_defined(formula, world):
    try:
        formula.at(world)
    except UNDEFINED:
        return False
    return True


def number(rng):
    """Often small and whole, so that ties and the ends of ranges are met."""
    return rng.choice([rng.randint(-2, 2), rng.randint(-4, 4), rng.randint(-48, 48) / 8])


def numbers(rng, letters):
    return {letter: number(rng) for letter in letters}


def meeting(conditions, draw):
    def world(rng):
        worlds = (draw(rng) for _ in range(10))
        return next((w for w in worlds if all(each.at(w) for each in conditions)), None)

    return world


def bound(rng, variable):
    low = rng.choice([-2, -1, 0, 0, 0, 1, 2])
    if rng.random() < 0.25:
        return between(low, rng.choice(["<", LE]), variable, low + rng.randint(1, 2))
    return relation(variable, rng.choice([">", ">", GE, GE, "<", LE, r"\ne"]), low)


def worded(rng, conditions):
    opening = rng.choice(
        [r" \text{ for } ", r" \quad \text{if } ", r", \quad ", r" \quad \forall "]
    )
    return opening + rng.choice([", ", r" \text{ and } "]).join(map(str, conditions))


def slipped(rng, left, op, right):
    """Mostly as it is; else turned round, or with a slip on the right."""
    right = lift(right)
    turned = {LE: GE, GE: LE, "<": ">", ">": "<"}.get(op, op)
    slips = [(left, op, -right), (left, op, 2 * right), (left, turned, right)]
    return rng.choice([*[(left, op, right)] * 9, (right, turned, left), *slips])


def guards(rng):
    u, v = (rng.choice([s, s, s, -s, s - 1, s + 1, 2 * s, x * y, x - y]) for s in (x, y))
    rules = [
        (abs(u), "=", u),
        (sqrt(u**2), "=", -u),
        (abs(u * v), "=", u * abs(v)),
        (abs(u + v), "=", abs(u) + abs(v)),
        (log(u * v), "=", log(u) + log(v)),
        (log(u**2), "=", 2 * log(u)),
        (sqrt(u * v), "=", sqrt(u) * sqrt(v)),
        (u / abs(u), "=", 1),
        (u, "=", u * v / v),
        (larger(u, v), "=", u),
        (smaller(u, 0), "=", 0),
        (u * larger(v, 1), "=", larger(u * v, u)),
        (u**2, GE, u),
        (u**3, LE, u),
        (u * v, ">", 0),
        (u + lift(1) / u, GE, 2),
        (lift(1) / u, "<", 1),
        (log(u), LE, u - 1),
        (exp(u), ">", 1),
    ]
    conditions = [bound(rng, x), rng.choice([bound(rng, y)] * 3 + [relation(y, "<", x)])]
    rng.shuffle(conditions)
    cut = rng.randint(1, 2)
    draw = meeting(conditions, lambda rng: numbers(rng, "xy"))
    given, guard = [*map(str, conditions[cut:])], worded(rng, conditions[:cut])
    return Claim(*slipped(rng, *rng.choice(rules)), given, draw, guard)


def pieces(rng):
    """A function given on part of the line. Elsewhere it is another formula, or anything."""
    inside, outside = rng.sample([lambda s: 2 * s, lambda s: s**2, lambda s: s + 1, abs], 2)
    region, is_whole = bound(rng, x), rng.random() < 0.4
    given = [f"f(x) = {inside(x)}{worded(rng, [region])}"]
    if is_whole:
        rows = rf"{inside(x)} & {region} \\ {outside(x)} & \text{{otherwise}}"
        given = [rf"f(x) = \begin{{cases}} {rows} \end{{cases}}"]
    first, second = inside(x), outside(x)

    def draw(rng):
        is_zero = rng.random() < 0.25
        anything = cache(lambda _: 0 if is_zero else number(rng))
        elsewhere = (lambda s: second.at({"x": s})) if is_whole else anything
        return {
            "t": number(rng),
            "denies": () if is_zero or is_whole else ("f(x) = 0",),
            "f": lambda s: first.at({"x": s}) if region.at({"x": s}) else elsewhere(s),
        }

    low, meant = rng.randint(-2, 2), rng.choice([inside, inside, outside])
    high, place = low + rng.randint(1, 2), rng.choice([t, t, -t, t + 1, 2 * t, t**2, abs(t)])
    match rng.randrange(4):
        case 0:
            return Claim(applied("f", low), "=", meant(lift(low)), given, draw)
        case 1:
            sides = (integral(t, low, high, body) for body in (applied("f", t), meant(t)))
            return Claim(next(sides), "=", next(sides), given, draw)
        case 2:
            sides = (total(i, low, high, body) for body in (applied("f", i), meant(i)))
            return Claim(next(sides), "=", next(sides), given, draw)
    guard = [bound(rng, t)]
    sides = applied("f", place), rng.choice(["=", "=", GE]), meant(place)
    return Claim(*sides, given, meeting(guard, draw), worded(rng, guard))


def families(rng):
    def term():
        return rng.choice(
            [lambda k: member("x", k)] * 4
            + [
                lambda k: member("y", k),
                lambda k: member("x", k) * member("y", k),
                lambda k: member("x", k) - c,
                lambda k: member("x", k + 1),
                lambda k: k * member("x", k),
            ]
        )

    def over(body, index=i, command="sum"):
        return total(index, 1, n, body, command)

    u, v = term(), term()
    rules = [
        (over(u(i) + v(i)), "=", over(u(i)) + over(v(j), j)),
        (over(u(i) + c), "=", rng.choice([c, n * c]) + over(u(i))),
        (over(u(i) * v(i)), "=", over(u(i)) * over(v(i))),
        (over(over(u(i) * v(j), j)), "=", over(u(i)) * over(v(i))),
        (over(total(j, 1, i, u(j))), "=", over((n - j + rng.randint(0, 1)) * u(j), j)),
        (over(total(j, 1, i, u(i) * v(j))), "=", over(total(i, j, n, u(i) * v(j)), j)),
        (over(u(i)), "=", total(i, 0, n - rng.randint(0, 1), u(i + 1))),
        (over(u(i)), "=", u(lift(1)) + total(i, 2, n, u(i))),
        (over(u(i)), "=", total(i, 1, m, u(i)) + total(i, m + 1, n, u(i))),
        (over(u(i + 1) - u(i)), "=", u(n + 1) - u(lift(rng.randint(0, 1)))),
        (over(c * u(i), i, "prod"), "=", rng.choice([c, c**n]) * over(u(i), i, "prod")),
        (over(abs(u(i))), rng.choice(["=", GE]), abs(over(u(i)))),
        (over(u(i) ** 2), rng.choice(["=", LE]), over(u(i)) ** 2),
        (over(u(i) ** 2), "=", over(u(i))),
        (over(u(i)), rng.choice([GE, ">", "="]), rng.choice([0, n, n * c])),
        (total(i, rng.randint(0, 3), n, u(i)), rng.choice([GE, ">", "="]), 0),
        (u(rng.choice([lift(1), lift(2), n, n + 1])), rng.choice([GE, "="]), rng.choice([0, c])),
    ]
    fact, fitted = rng.choice(
        [
            ("x_i > 0", lambda value, _: abs(value) or 1),
            (r"x_i \ge 0", lambda value, _: abs(value)),
            (r"x_i \in \{0, 1\}", lambda value, _: int(value > 0)),
            ("x_i = c", lambda _, world: world["c"]),
            ("x_i = 0", lambda *_: 0),
        ]
    )
    words, covers = rng.choice(
        [
            (r" \text{ for all } i", lambda *_: True),
            (r" \text{ for } i \ge 2", lambda k, _: k >= 2),
            (r" \text{ for } i = 1, \dots, n", lambda k, world: 1 <= k <= world["n"]),
            (r" \text{ for } 1 \le i \le m", lambda k, world: 1 <= k <= world["m"]),
            (r" \text{ for } i < n", lambda k, world: k < world["n"]),
        ]
    )

    def draw(rng):
        world = {"n": rng.randint(1, 5), "m": rng.randint(1, 5), "c": number(rng)}
        xs, ys = ([number(rng) for _ in range(8)] for _ in "xy")
        xs = [fitted(value, world) if covers(k, world) else value for k, value in enumerate(xs)]
        return world | {"x": xs, "y": ys}

    given = [fact + words, r"n \in \{1, 2, \dots\}", r"m \in \{1, 2, \dots\}"]
    return Claim(*slipped(rng, *rng.choice(rules)), given, draw)


def moments(rng):
    u, v = (rng.choice([s, s, s, s**2, a * s, s + b, abs(s), X + Y, X * Y, s * Z]) for s in (X, Y))
    rules = [
        (mean(a * u + v), "=", a * mean(u) + mean(v)),
        (mean(u * v), "=", mean(u) * mean(v)),
        (mean(u * v), "=", rng.choice([0, u * mean(v)])),
        (mean(u * mean(v)), "=", mean(u) * mean(v)),
        (mean(u**2), rng.choice(["=", GE]), mean(u) ** 2),
        (mean(abs(u)), rng.choice(["=", GE]), rng.choice([abs(mean(u)), mean(u)])),
        (mean(larger(u, v)), rng.choice(["=", GE]), larger(mean(u), mean(v))),
        (mean((u - a) ** 2), "=", variance(u) + (mean(u) - a) ** 2),
        (variance(u), "=", mean(u**2) - rng.choice([0, mean(u) ** 2])),
        (variance(a * u + b), "=", rng.choice([a, a**2]) * variance(u)),
        (variance(u + v), "=", variance(u) + variance(v)),
        (variance(u - v), "=", variance(u) + variance(v) - 2 * covariance(u, v)),
        (variance(u * v), "=", variance(u) * variance(v)),
        (variance(u), rng.choice([GE, ">"]), 0),
        (covariance(u, v), "=", 0),
        (covariance(u + Z, v), "=", covariance(u, v) + covariance(Z, v)),
        (mean(u), "=", mean(v)),
    ]
    tie = rng.choice(["", "", "independent", "independent", "uncorrelated", "iid"])
    is_declared = rng.random() < 0.75
    fact = rng.choice(["", "", r"\mathbb E[X] = 0", r"X \ge 0", r"X \in \{0, 1\}"])

    def law(rng, fact=""):
        chances = rng.choice(
            [[1], [0.5, 0.5], [0.25, 0.75], [0.25, 0.25, 0.5], [0.125, 0.5, 0.375]]
        )
        values = [number(rng) for _ in chances]
        centre = sum(p * value for p, value in zip(chances, values, strict=True))
        fitted = {
            "": values,
            r"\mathbb E[X] = 0": [value - centre for value in values],
            r"X \ge 0": [abs(value) for value in values],
            r"X \in \{0, 1\}": [int(value > 0) for value in values],
        }
        return [*zip(chances, fitted[fact], strict=True)]

    def draw(rng):
        first = law(rng, fact)
        second = first if tie == "iid" else law(rng)
        outcomes = [(p * q, {"X": s, "Y": r}) for (p, s), (q, r) in product(first, second)]
        world = numbers(rng, "ab") | {"outcomes": outcomes, "denies": () if is_declared else ("",)}
        for _, values in outcomes:
            values |= numbers(rng, "Z" if tie in ("independent", "iid") else "YZ")
        if tie == "uncorrelated" and (spread := variance(X).at(world)):
            slope = covariance(X, Y).at(world) / spread
            for _, values in outcomes:
                values["Y"] -= slope * values["X"]
        return world | rng.choice(outcomes)[1]

    given = [r"X, Y, Z \text{ are random}", r"a, b \text{ are constant}"] if is_declared else []
    given += [fact, tie and rf"X, Y \text{{ are {tie}}}"]
    return Claim(*slipped(rng, *rng.choice(rules)), [*filter(None, given)], draw)


def functions(rng):
    def f(argument, primes=0):
        return applied("f", argument, primes)

    def g(argument, primes=0):
        return applied("g", argument, primes)

    u, v = (rng.choice([s, s, -s, 2 * s, s + 1, s**2, a * b]) for s in (a, b))
    rules = [
        (f(u + v), "=", rng.choice([f(u) + f(v), f(v + u)])),
        (f(2 * u), "=", rng.choice([2 * f(u), f(u + u)])),
        (f(-u), "=", rng.choice([f(u), -f(u)])),
        (f(g(u)), "=", g(f(u))),
        (f((u + v) ** 2), "=", f(u**2 + 2 * u * v + v**2)),
        (f(abs(u)), "=", rng.choice([abs(f(u)), f(u)])),
        (f(rng.choice([0, 1, u])), "=", 0),
        (abs(f(u)), "=", f(u)),
        (f(u) * rng.choice([f(v), g(v)]), GE, 0),
        (derivative(a, f(u)), "=", f(u, 1) * rng.choice([1, derivative(a, u)])),
        (derivative(a, f(g(a))), "=", f(rng.choice([a, g(a)]), 1) * g(a, 1)),
        (derivative(a, f(a) * g(a)), "=", f(a, 1) * g(a) + f(a) * g(rng.choice([a, b]), 1)),
        (derivative(a, f(a) ** 2), "=", 2 * f(a) * rng.choice([1, f(a, 1)])),
    ]
    fact, fitted = rng.choice(
        [
            ("", lambda p: p),
            ("f(0) = 0", lambda p: lambda s: p(s) - p(0)),
            (r"f(-x) = f(x) \text{ for all } x", lambda p: lambda s: p(s) + p(-s)),
            (r"f(-x) = -f(x) \quad \forall x", lambda p: lambda s: p(s) - p(-s)),
            (r"f(x) > 0 \text{ for all } x", lambda p: lambda s: p(s) ** 2 + 1),
            (r"f(x) \ge 0 \text{ for } x \ge 0", lambda p: lambda s: p(s) ** 2 + s),
            (r"f(x + y) = f(x) + f(y) \text{ for all } x, y", lambda p: lambda s: p(1) * s),
        ]
    )

    def cubic(rng):
        k = [rng.randint(-3, 3) for _ in range(4)]
        return lambda s: k[0] + s * (k[1] + s * (k[2] + s * k[3]))

    def slope(function, step=Fraction(1, 2**60)):
        return lambda s: (function(s + step) - function(s - step)) / (2 * step)

    def draw(rng):
        world = {"f": fitted(cubic(rng)), "g": cubic(rng)}
        world |= {name + "'": slope(function) for name, function in world.items()}
        return world | {name: Fraction(number(rng)) for name in "ab"}

    given = [r"f, g \text{ are functions}", *filter(None, [fact])]
    return Claim(*slipped(rng, *rng.choice(rules)), given, draw)


def optima(rng):
    centre, other = rng.choice([c, c, *map(lift, (-1, 1, 2))]), rng.randint(-2, 2)
    square = (x - centre) ** 2
    body, best = rng.choice(
        [
            (square, centre),
            (square + b, centre),
            (a * square, centre),
            (-square, centre),
            (abs(x - centre), centre),
            (x**2 - 2 * centre * x, centre),
            (square + (x - other) ** 2, (centre + other) / 2),
            (abs(x - centre) + abs(x - other), centre),
            ((x**2 - 1) ** 2, lift(1)),
            (x**3 - 3 * x, lift(1)),
            (a * x, lift(other)),
        ]
    )
    limits = [relation(x, GE, other), relation(x, LE, other), between(other, LE, x, other + 2)]
    limit, sense = rng.choice([None] * 3 + limits), rng.choice(["min", "min", "min", "max"])
    best = rng.choice([best, best, lift(other)]) if limit else best
    conditions = [relation(a, rng.choice([">", ">", GE, "<"]), 0), bound(rng, c)][
        : rng.randint(0, 2)
    ]
    left = optimum("arg" + sense, x, limit, body)
    match rng.randrange(3):
        case 0:
            right = best
        case 1:
            value = body.latex.replace("x", f"({best})")
            left = optimum(sense, x, limit, body)
            right = Formula(value, lambda world: body.at(world | {"x": best.at(world)}))
        case _:
            changed = rng.choice([body + b, a * body, 2 * body, -body, body**2, body + 2 * x])
            right = optimum("arg" + rng.choice([sense, sense, "max"]), x, limit, changed)

    def draw(rng):
        return {"a": rng.randint(-2, 2), "b": rng.randint(-9, 9), "c": rng.randint(-8, 8) / 2}

    return Claim(left, "=", right, [*map(str, conditions)], meeting(conditions, draw))


def matrices(rng):
    u, v = (
        rng.choice([s, s, s, s, transposed(s), inverse(s), A + B, s @ C, s @ s]) for s in (A, B)
    )
    rules = [
        (u @ v, v @ u),
        (transposed(u), rng.choice([u, inverse(u)])),
        (u @ u, u),
        (transposed(u) @ u, u @ transposed(u)),
        (transposed(u) @ u @ v, v),
        (transposed(u @ v), rng.choice([transposed(v) @ transposed(u), transposed(v) @ u])),
        (inverse(u @ v), rng.choice([inverse(v) @ inverse(u), inverse(u) @ inverse(v)])),
        (inverse(u + v), inverse(u) + inverse(v)),
        (inverse(u) + inverse(v), inverse(u) @ (u + v) @ inverse(v)),
        (inverse(u) @ v @ u, v),
        ((u + v) @ (u - v), u @ u - v @ v + rng.choice([v @ u - u @ v, u @ v - v @ u])),
        (trace(u @ v @ C), trace(rng.choice([C @ u @ v, v @ u @ C]))),
        (trace(u @ v), rng.choice([trace(u) * trace(v), trace(transposed(u) @ v)])),
        (trace(inverse(u) @ v @ u), trace(v)),
        (det(u @ v), det(v) * det(transposed(u))),
        (det(u + v), det(u) + det(v)),
        (det(u + u), rng.choice([lift(2), lift(4), lift(2) ** n]) * det(u)),
        (abs(det(u)), rng.choice([det(u), lift(1)])),
    ]
    fitted = {
        "": lambda s: s,
        "symmetric": lambda s: s + s.T,
        "positive definite": lambda s: s @ s.T + np.eye(len(s)) / 2,
        "positive semidefinite": lambda s: s @ s.T,
        "orthogonal": lambda s: np.linalg.qr(s)[0] * np.where(s[0] < 0, -1, 1),
        "idempotent": _projection,
    }
    kinds = {"A": rng.choice([*fitted]), "B": rng.choice(["", "", "symmetric"]), "C": ""}
    size = rng.choice(["n", "n", "n", 2])

    def draw(rng):
        rows = rng.randint(1, 3) if size == "n" else size
        entries = np.array(rng.choices(range(-2, 3), k=3 * rows**2), float).reshape(3, rows, rows)
        arrays = {k: fitted[kinds[k]](each) for k, each in zip(kinds, entries, strict=True)}
        return arrays | {"n": rows if size == "n" else rng.randint(1, 3)}

    given = [rf"A, B, C \in \mathbb R^{{{size} \times {size}}}"]
    given += [rf"{name} \text{{ is {kind}}}" for name, kind in kinds.items() if kind]
    left, right = rng.sample(rng.choice(rules), 2)
    return Claim(left, "=", right, given, draw)


def _projection(square):
    """Oblique, and of any rank."""
    basis = np.eye(len(square)) + np.triu(square, 1)
    return basis @ np.diag(np.diag(square) >= 0) @ np.linalg.inv(basis)


SUBJECTS = {
    each.__name__: each for each in (guards, pieces, families, moments, functions, optima, matrices)
}


def generated(subject, seed):
    return SUBJECTS[subject](random.Random(f"{subject} {seed}"))
