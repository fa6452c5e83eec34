"""Gradients, Jacobians and Hessians of random compositions, against numerical differences."""

import numpy as np
from worlds import SUM, Formula, det, inverse, lift, trace

from course.arrays import (
    A,
    B,
    U,
    V,
    W,
    X,
    a,
    b,
    diag,
    dot,
    exp,
    frobenius,
    hadamard,
    identity,
    log,
    ones,
    scaled,
    softmax,
    squared,
    tanh,
    transposed,
    x,
)
from course.chance import mostly
from course.identities import claimed


def nudges(point):
    return np.eye(point.size).reshape(-1, *point.shape)


def slopes(function, point):
    """Outputs by inputs. An imaginary step loses no digits to cancellation."""
    columns = [np.ravel(function(point + 1e-30j * each)).imag for each in nudges(point)]
    return np.transpose(columns) * 1e30


def curvatures(function, point, step=1e-4):
    stencil = ((-2, 1), (-1, -8), (1, 8), (2, -1))
    rows = [
        sum(weight * slopes(function, point + k * step * each)[0] for k, weight in stencil)
        for each in nudges(point)
    ]
    return np.array(rows) / (12 * step)


def differentiated(command, method, variable, body):
    def at(world):
        return method(lambda point: body.at(world | {variable.latex: point}), variable.at(world))

    return Formula(rf"{command} \left[{body}\right]", at, SUM)


def gradient(variable, body):
    def shaped(function, point):
        return slopes(function, point).reshape(point.shape)

    return differentiated(rf"\nabla_{{{variable}}}", shaped, variable, body)


def jacobians(rng):
    def turned(square):
        return mostly(rng, square, transposed(square), rate=0.1)

    def layer(v):
        """A function of a column, with its Jacobian."""
        h, p = tanh(v), softmax(v)
        return rng.choice(
            [
                (A @ v + b, turned(A)),
                (U @ V @ v, turned(U @ V)),
                (hadamard(a, v), diag(a)),
                (hadamard(v, v), mostly(rng, scaled(2, diag(v)), diag(v))),
                (exp(v), diag(exp(v))),
                (h, diag(ones("n") - mostly(rng, hadamard(h, h), h))),
                (p, mostly(rng, diag(p) - p @ transposed(p), diag(p))),
                (
                    scaled(dot(a, v), v),
                    scaled(dot(a, v), identity("n")) + turned(v @ transposed(a)),
                ),
            ]
        )

    inner, first = rng.choice([layer(x), (B @ x, B)])
    outer, second = layer(inner)
    chain = mostly(rng, second @ first, first @ second)
    v, slope = rng.choice([(inner, first), (outer, chain)])
    both = mostly(rng, A + transposed(A), scaled(2, A))
    z = B @ x
    loss, pull, bend = rng.choice(
        [
            (lambda v: dot(a, exp(v)), lambda v: hadamard(a, exp(v)), diag(hadamard(a, exp(z)))),
            (lambda v: dot(v, A) @ v, lambda v: both @ v, both),
            (lambda v: squared(v - b), lambda v: scaled(2, v - b), scaled(2, identity("n"))),
            (
                lambda v: log(dot(ones("n"), exp(v))),
                softmax,
                diag(softmax(z)) - softmax(z) @ transposed(softmax(z)),
            ),
        ]
    )
    left, right = rng.choice(
        [
            (differentiated(r"\frac{\partial}{\partial x}", slopes, x, v), turned(slope)),
            (differentiated(r"\frac{\partial}{\partial x}", slopes, x, V @ v), V @ slope),
            *[(gradient(x, loss(v)), turned(transposed(slope)) @ pull(v))] * 2,
            (differentiated(r"\nabla_x^2", curvatures, x, loss(z)), dot(turned(B), bend) @ B),
        ]
    )
    return claimed(left, "=", right, {"A": rng.choice(["", "symmetric"])})


def gradients(rng):
    def turned(square):
        return mostly(rng, transposed(square), square, rate=0.08)

    def layer(f):
        """A function of a square matrix, with what it does to a gradient on the way back."""
        back = turned(inverse(f))
        return rng.choice(
            [
                (A @ f, lambda g: turned(A) @ g),
                (f @ B, lambda g: g @ turned(B)),
                (f + A, lambda g: g),
                (transposed(f), turned),
                (hadamard(B, f), lambda g: hadamard(g, B)),
                (inverse(f), lambda g: mostly(rng, -(back @ g @ back), back @ g @ back)),
                (dot(f, f), lambda g: f @ (g + turned(g))),
                (f @ f, lambda g: mostly(rng, g @ turned(f) + turned(f) @ g, g @ (f + f))),
            ]
        )

    variable, f, pulls = rng.choice(
        [(X, X, []), (X, X, []), (W, W @ V, [lambda g: g @ transposed(V)])]
    )
    for _ in range(rng.randint(0, 2)):
        f, pull = layer(f)
        pulls.append(pull)
    loss, slope = rng.choice(
        [
            (trace(B @ f), turned(B)),
            (dot(a, f) @ b, turned(b @ transposed(a))),
            (frobenius(f - B), scaled(mostly(rng, 2, 1), f - B)),
            (log(det(f)), turned(inverse(f))),
            (det(f), scaled(mostly(rng, det(f), lift(1)), turned(inverse(f)))),
        ]
    )
    for pull in reversed(pulls):
        slope = pull(slope)
    return claimed(gradient(variable, loss), "=", slope, {"A": rng.choice(["", "symmetric"])})
