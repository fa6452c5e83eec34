"""An optimum as a point, found by SciPy; and stationary points, through `\\iff` and `\\implies`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from generators import Claim
from scipy import optimize
from worlds import (
    POWER,
    SUM,
    UNDEFINED,
    Formula,
    form,
    inverse,
    lift,
    member,
    names,
    relation,
    total,
)

from course import arrays
from course.arrays import P, R, S, V, a, b, dot, scaled, squared, x, y
from course.calculus import differentiated, gradient, slopes
from course.chance import mostly, some

c, i, k, n, r, s, t, N = names("c i k n r s t N")
z_i, w_i, one = member("z", i), member("w", i), lift(1)
GIVEN = ["k > 0", "r > 0", "s > 0", r"c \in \mathbb R", r"N \in \{1, 2, \dots\}"]
GIVEN += [r"z_i > 0 \quad \forall i", r"w_i > 0 \quad \forall i"]


class Problem(NamedTuple):
    """A loss, and where it is meant to be least. `link` maps all of space onto the `region`."""

    variable: Formula
    loss: Formula
    best: Formula
    region: str = ""
    link: Callable = lambda free, _: free


def log(body):
    return form(r"\log(@)", np.log, body, binding=POWER)


def over(body):
    return total(i, 1, N, body)


def added(terms):
    return sum(terms[1:], terms[0])


def weight(rng):
    """Positive, but for a slip."""
    return mostly(rng, rng.choice([k, r, s, N, k + 1, over(z_i), over(w_i * z_i)]), c, rate=0.06)


def squares(rng):
    h = weight(rng)
    terms = [  # each with half its curvature, and that times its centre
        (over((z_i - t) ** 2), N, over(z_i)),
        (over(w_i * (t - z_i) ** 2), over(w_i), over(w_i * z_i)),
        (over((z_i - t * w_i) ** 2) / s, over(w_i**2) / s, over(w_i * z_i) / s),
        (h * (t - c) ** 2, h, h * c),
        (t**2 / r - 2 * k * t, one / r, k),
    ]
    losses, bends, pulls = zip(*some(rng, terms, 1, 2), strict=True)
    return Problem(t, added(losses), added(pulls) / added(mostly(rng, bends, bends[:1])))


def positives(rng):
    p, q = weight(rng), weight(rng)
    loss, best = rng.choice(
        [
            (q * t - p * log(t), p / q),
            (p * log(t) + q / t, q / p),
            (p * log(t) + q / (2 * t**2), (q / p) ** (one / 2)),
            (p * t + q / t, (q / p) ** (one / 2)),
            (over(t * w_i - z_i * log(t)) + q * t, over(z_i) / (over(w_i) + q)),
        ]
    )
    return Problem(t, loss, mostly(rng, best, one / best), "t > 0", lambda free, _: np.exp(free))


def chances(rng):
    p, q = weight(rng), weight(rng)
    loss, best = -(p * log(t)) - q * log(one - t), mostly(rng, p / (p + q), q / (p + q), p / q)
    return Problem(t, loss, best, "0 < t < 1", lambda free, _: 1 / (1 + np.exp(-free)))


def columns(rng):
    eye, back = arrays.identity("n"), arrays.transposed(V)
    terms = [
        (squared(y - V @ x), back @ V, back @ y),
        (dot(V @ x - y, R) @ (V @ x - y), back @ R @ V, back @ mostly(rng, R, inverse(R)) @ y),
        (dot(x, P) @ x - 2 * dot(a, x), P, a),
    ]
    h = weight(rng)
    penalties = [
        (h * squared(x - a), scaled(h, eye), scaled(h, a)),
        (dot(x - a, inverse(S)) @ (x - a), inverse(S), inverse(S) @ a),
    ]
    losses, bends, pulls = zip(*some(rng, terms, 0, 2), rng.choice(penalties), strict=True)
    return Problem(x, added(losses), inverse(added(mostly(rng, bends, bends[-1:]))) @ added(pulls))


def shares(rng):
    b_i, x_i = (Formula(f"{v}_i", lambda w, v=v: w[v][w["i"] - 1, 0]) for v in "bx")
    count, counts = rng.choice(
        [(b_i, b), (k * b_i, scaled(k, b)), (b_i**2, mostly(rng, arrays.hadamard(b, b), b))]
    )
    mass = rng.choice([one, one, r])
    best = scaled(mostly(rng, mass, one), counts) / total(i, 1, n, mostly(rng, count, b_i))
    region = f"x : {total(i, 1, n, x_i)} = {mass}"

    def link(free, world):
        return mass.at(world) * np.exp(free) / np.exp(free).sum()

    return Problem(x, -total(i, 1, n, count * log(x_i)), best, region, link)


def placed(problem, world, sense=1):
    """Where the loss, times the sense, is least; the empty set if the search runs away."""
    name, shape = problem.variable.latex, (world["n"], 1) if problem.variable is x else ()

    def height(free):
        return sense * np.sum(
            problem.loss.at(world | {name: problem.link(free.reshape(shape), world)})
        )

    def slope(free):
        return slopes(height, free)[0]

    start = np.full(shape, 0.1).ravel()
    limits = [(-1e4, 1e4) if not problem.region else (-15, 15)] * len(start)
    rough = optimize.minimize(height, start, jac=slope, bounds=limits, method="SLSQP", tol=1e-9).x
    if np.abs(rough).max() > 0.7 * limits[0][1]:
        return set()
    return problem.link(optimize.root(slope, rough, tol=1e-12).x.reshape(shape), world)


def drawn(rng):
    world = arrays.drawn(rng, arrays.DEFINITE) | {name: rng.uniform(0.3, 3) for name in "kr"}
    world |= {name: [rng.uniform(0.3, 3) for _ in range(5)] for name in "zw"}
    world["b"] = np.abs(world["b"]) + 0.3
    return world | {"N": rng.randint(1, 4), "t": rng.uniform(0.1, 0.9)}


def estimators(rng):
    problem = rng.choice([squares, positives, chances, columns, shares])(rng)
    loss, factor = problem.loss, mostly(rng, s, c)
    command, loss = rng.choice(
        [("min", loss), ("min", factor * loss + r), ("max", -loss), ("max", c - loss / factor)]
    )
    command, problem = mostly(rng, command, "min", "max", rate=0.1), problem._replace(loss=loss)
    left = Formula(
        rf"\arg\{command}_{{{problem.region or problem.variable}}} \left[{loss}\right]",
        lambda world: placed(problem, world, 1 if command == "min" else -1),
        SUM,
    )
    given = arrays.declared(arrays.DEFINITE, left, problem.best) + GIVEN
    if "b_i" in loss.latex:
        given += [r"b_i > 0 \quad \forall i", r"x_i > 0 \quad \forall i"]
    return Claim(left, "=", problem.best, given, drawn)


def equations(rng):
    problem = rng.choice([squares, positives, chances, columns])(rng)
    variable, loss, best, region, _ = problem

    def slope(function, point):
        return slopes(function, np.array(point))

    derivative = differentiated(r"\frac{\partial}{\partial t}", slope, t, loss)
    flat = relation(gradient(x, loss) if variable is x else derivative, "=", 0)
    solved = relation(variable, "=", best)
    if variable is t:
        solved = mostly(rng, solved, relation(t**2, "=", best**2), relation(c * t, "=", c * best))
    left, right = rng.sample([flat, solved], 2)
    limits = {"": (-np.inf, np.inf), "t > 0": (0, np.inf), "0 < t < 1": (0, 1)}[region]

    def draw(rng):
        """Mostly where one of the two equations holds."""
        world = drawn(rng)
        world["c"] = mostly(rng, world["c"], 0) if solved.latex.startswith("c") else world["c"]
        point = rng.choice(
            [
                lambda: placed(problem, world),
                lambda: placed(problem, world, -1),
                lambda: best.at(world),
                lambda: -best.at(world),
                lambda: variable.at(world),
            ]
        )
        try:
            point = point()
        except UNDEFINED:
            return None
        is_real = not isinstance(point, set | complex)
        is_inside = is_real and np.all((limits[0] < point) & (point < limits[1]))
        return world | {variable.latex: point} if is_inside else None

    given = arrays.declared(arrays.DEFINITE, left, right) + GIVEN + [*filter(None, [region])]
    return Claim(left, rng.choice([r"\iff", r"\implies"]), right, given, draw)
