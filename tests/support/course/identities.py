"""Matrix identities and definiteness, with compound operands of unequal sizes."""

import math
import operator

import numpy as np
from generators import Claim
from worlds import det, inverse, lift, names, seen_as, trace

from course import arrays
from course.arrays import A, B, D, P, R, S, U, V, a, b, blocks, diag, dot, hadamard, scaled, u
from course.arrays import transposed as tr
from course.chance import mostly

c, s, n, m = names("c s n m")
I_n, I_m = arrays.identity("n"), arrays.identity("m")


def kinds_of(rng):
    kinds = arrays.DEFINITE | {"A": rng.choice([*arrays.KINDS]), "B": rng.choice(["", "symmetric"])}
    return kinds | {"S": mostly(rng, kinds["S"], "symmetric", "positive semidefinite")}


def operands(rng):
    """Two that are n × n, and one each that is n × m, m × n, m × m and a column of n."""
    return (
        rng.choice([A, A, A, S, S, tr(A), A + B, S + P, inverse(S), scaled(c, A), diag(a)]),
        rng.choice([B, B, B, P, P, tr(B), U @ V, inverse(P), I_n, a @ tr(b)]),
        rng.choice([U, U, U, tr(V), B @ U, U @ D]),
        rng.choice([V, V, tr(U), tr(U), V @ B]),
        rng.choice([D, R, R, I_m, inverse(R), scaled(s, I_m)]),
        rng.choice([a, a, a, a + b, U @ u, B @ a]),
    )


def identities(rng):
    f, g, p, q, h, v = operands(rng)
    fi, gi, hi = map(inverse, (f, g, h))

    def minus(first, second):
        return mostly(rng, first - second, first + second)

    def times(first, second):
        return mostly(rng, first @ second, second @ first)

    def turned(square):
        return mostly(rng, tr(square), square)

    core = inverse(mostly(rng, hi, h) + q @ fi @ p)
    squares = [
        (inverse(f + p @ h @ q), minus(fi, fi @ p @ core @ q @ fi)),
        (inverse(f + v @ tr(b)), minus(fi, fi @ v @ tr(b) @ fi / (lift(1) + dot(b, fi) @ v))),
        (inverse(fi + gi), mostly(rng, f @ inverse(f + g) @ g, f @ g @ inverse(f + g), f + g)),
        (minus(fi, gi), times(fi, g - f) @ gi),
        (inverse(I_n + p @ q) @ p @ q, minus(I_n, inverse(I_n + p @ q))),
        (inverse(tr(f @ g)), times(turned(fi), tr(gi))),
        (p @ inverse(q @ p) @ q, mostly(rng, p @ tr(inverse(tr(p) @ tr(q))) @ q, I_n, rate=0.5)),
        (tr(hadamard(f, g)), hadamard(tr(g), turned(f))),
        (diag(v) @ f @ diag(b), hadamard(f, mostly(rng, v @ tr(b), b @ tr(v)))),
        (diag(hadamard(v, b)) @ f, times(diag(b), diag(v) @ f)),
        (blocks([f, p]) @ blocks([g], [q]), times(f, g) + p @ q),
    ]
    whole, schur = blocks([f, p], [q, h]), minus(h, q @ fi @ p)
    others = [
        (inverse(I_n + p @ q) @ p, p @ inverse(minus(I_m, -(q @ p)))),
        (det(f + p @ q), det(f) * det(I_m + q @ mostly(rng, fi, f) @ p)),
        (det(f + v @ tr(b)), (lift(1) + dot(b, mostly(rng, fi, tr(fi))) @ v) * det(f)),
        (det(whole), det(f) * det(schur)),
        (det(scaled(c, p @ q)), c ** mostly(rng, n, m) * det(mostly(rng, p @ q, q @ p))),
        (arrays.log(det(f @ g)), arrays.log(det(f)) + arrays.log(det(g))),
        (trace(whole), trace(f) + trace(h)),
        (trace(f @ p @ q @ g), trace(q @ times(g, f) @ p)),
        (arrays.frobenius(f @ p), mostly(rng, trace(dot(f, f) @ p @ tr(p)), arrays.frobenius(p))),
        (dot(v, hadamard(f, g)) @ b, trace(diag(v) @ f @ diag(b) @ turned(g))),
        (arrays.exp(v + b), mostly(rng, hadamard, operator.add)(arrays.exp(v), arrays.exp(b))),
        (f @ hadamard(v, b), mostly(rng, f @ diag(b) @ v, hadamard(f @ v, b))),
        (arrays.softmax(v + mostly(rng, scaled(c, arrays.ones("n")), b)), arrays.softmax(v)),
    ]
    contexts = [*[lambda side: side] * 3, trace, tr, lambda side: side @ b, lambda side: V @ side]
    left, right = rng.choice(
        [[*map(rng.choice(contexts), rng.choice(squares))], rng.choice(others)]
    )
    return claimed(left, "=", right, kinds_of(rng))


def least_eigenvalue(matrix, _):
    """A matrix that is not symmetric counts by its quadratic form."""
    least = np.linalg.eigvalsh(matrix + matrix.T)[0] / 2
    return least if math.fabs(least) < 1e-11 else math.copysign(1, least)


def definiteness(rng):
    def symmetric(depth):
        if depth == 0:
            return rng.choice([S, S, P, I_n, U @ tr(U), dot(A, A), a @ tr(a), U @ R @ tr(U)])
        f, g = symmetric(depth - 1), symmetric(0)
        return rng.choice(
            [
                *[f + g, f + scaled(s, g), scaled(c, f), f - g, inverse(f), hadamard(f, g)],
                *[dot(A, f) @ A, g @ f @ g, f @ g + g @ f, f - f @ inverse(f + g) @ f],
            ]
        )

    matrix, is_strict = symmetric(rng.randint(1, 2)), rng.random() < 0.5
    matrix = mostly(rng, matrix, dot(U, matrix) @ U)
    if rng.random() < 0.25:
        measure = rng.choice([trace, det])(matrix)
        measure = seen_as(lambda value, _: np.sign(value) * (abs(value) > 1e-11), measure)
        return claimed(measure, ">" if is_strict else r"\ge", lift(0), kinds_of(rng))
    op = r"\succ" if is_strict else r"\succeq"
    return claimed(seen_as(least_eigenvalue, matrix), op, lift(0), kinds_of(rng))


def claimed(left, op, right, kinds):
    given = [*arrays.declared(kinds, left, right), "s > 0", r"c \in \mathbb R"]

    def draw(rng):
        return arrays.drawn(rng, kinds, is_coarse=rng.random() < 0.3)

    return Claim(left, op, right, given, draw)
