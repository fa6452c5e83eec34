"""Formulas in matrices and columns. Leading axes, if there are any, run over sample points."""

import operator
import re

import numpy as np
from scipy.linalg import expm
from worlds import ATOM, POWER, PRODUCT, Formula, TooClose, form, names, operation

from course.chance import for_arrays

SHAPES = {"A": "nn", "B": "nn", "S": "nn", "P": "nn", "U": "nm", "V": "mn", "D": "mm", "R": "mm"}
SHAPES |= {"X": "nn", "W": "nm", "a": "n", "b": "n", "x": "n", "u": "m", "y": "m"}
A, B, S, P, U, V, D, R, X, W, a, b, x, u, y = names(" ".join(SHAPES))
DEFINITE = dict.fromkeys("SPR", "positive definite")
KINDS = {
    "": lambda s: s,
    "invertible": lambda s: s,
    "symmetric": lambda s: (s + s.T) / 2,
    "positive definite": lambda s: s @ s.T / 2 + np.eye(len(s)) / 4,
    "positive semidefinite": lambda s: s[:, 1:] @ s[:, 1:].T,
    "orthogonal": lambda s: expm(s - s.T) * np.sign(s[0]),
}


def declared(kinds, *formulas):
    """The shape and kind of each array that the formulas use."""
    letters = re.sub(
        r"\\(operatorname|begin|end)\{\w+\}|\\[a-zA-Z]+", "", " ".join(map(str, formulas))
    )
    used = [name for name in SHAPES if name in letters]
    shapes = {name: r" \times ".join(SHAPES[name]) for name in used}
    given = [rf"{name} \in \mathbb R^{{{shape}}}" for name, shape in shapes.items()]
    return given + [rf"{name} \text{{ is {kinds[name]}}}" for name in used if kinds.get(name)]


def drawn(rng, kinds, *, is_coarse=False):
    """If coarse, the entries are whole, so that zeros and singular matrices are met."""
    world, entries = {"n": rng.choice([1, 2, 3, 3]), "m": rng.randint(1, 3)}, for_arrays(rng)
    for name, sizes in SHAPES.items():
        shape = [*(world[size] for size in sizes), 1][:2]
        values, kind = entries.uniform(-1.5, 1.5, shape), kinds.get(name, "")
        is_rounded = is_coarse and kind not in ("invertible", "orthogonal")
        world[name] = KINDS[kind](values.round() if is_rounded else values)
    return world | {
        "c": rng.randint(-1, 1) if is_coarse else rng.uniform(-2, 2),
        "s": rng.uniform(0.3, 2),
    }


def transposed(matrix):
    return form(r"@^\top", lambda s: s.swapaxes(-1, -2), matrix, binding=POWER, needs=(ATOM,))


def dot(first, second):
    return transposed(first) @ second


def scaled(factor, array):
    return form(r"@ \, @", operator.mul, factor, array, binding=PRODUCT, needs=(PRODUCT, PRODUCT))


def hadamard(first, second):
    """Always in brackets, since books differ on how tightly it binds."""
    return form(r"(@ \odot @)", operator.mul, first, second, needs=(POWER, POWER))


def identity(size):
    return Formula(f"I_{size}", lambda world: np.eye(world[size]))


def ones(size):
    return Formula(r"\mathbf 1", lambda world: np.ones((world[size], 1)))


def blocks(*rows):
    text = r" \\ ".join(" & ".join(map(str, row)) for row in rows)
    return Formula(
        rf"\begin{{pmatrix}} {text} \end{{pmatrix}}",
        lambda world: np.block([[each.at(world) for each in row] for row in rows]),
    )


def _log(value):
    if (least := np.min(np.real(value))) < 1e-9:
        raise ValueError if least <= 0 else TooClose
    return np.log(value)


diag = operation(r"\operatorname{diag}(@)", np.diagflat, POWER)
exp = operation(r"\exp(@)", np.exp, POWER)
log = operation(r"\log(@)", _log, POWER)
tanh = operation(r"\tanh(@)", np.tanh, POWER)
softmax = operation(r"\operatorname{softmax}(@)", lambda s: np.exp(s) / np.exp(s).sum(), POWER)
squared = operation(r"\|@\|^2", lambda s: (s * s).sum((-1, -2), keepdims=True), POWER)
frobenius = operation(r"\|@\|_F^2", lambda s: (s * s).sum(), POWER)
