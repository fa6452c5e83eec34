"""Joint tables with an axis to each variable, and the independences that they are made to meet.

An independence is three lists of axes: the first is independent of the second, given the third.
"""

import numpy as np
from worlds import seen_as

from course.chance import for_arrays, some, without

# No graph has just these, so each tempts a prover to conclude too much.
PATTERNS = [
    [([0], [1], []), ([0], [2], [])],
    [([0], [1], []), ([0], [2], []), ([1], [2], [])],
    [([0], [1], [2]), ([0], [1], [3])],
    [([0], [1], [2]), ([2], [3], [])],
    [([0, 1], [2, 3], [])],
]


def independences(rng, count):
    """Mostly those of a random directed graph: given its parents, a node forgets the rest."""
    order = rng.sample(range(count), count)
    if rng.random() < 0.25:
        pattern = rng.choice(PATTERNS if count == 4 else PATTERNS[:2])
        return [tuple([order[k] for k in group] for group in each) for each in pattern]
    stated = []
    for k in range(1, count):
        parents = some(rng, order[:k])
        if (forgotten := without(order[:k], parents)) and rng.random() < 0.6:
            stated.append(([order[k]], forgotten, parents))
    return stated


def listed(letters, axes, given=()):
    text = ", ".join(letters[k] for k in axes)
    return rf"{text} \mid {listed(letters, given)}" if given else text


def worded(letters, stated):
    def group(axes):
        return f"({listed(letters, axes)})" if axes[1:] else listed(letters, axes)

    return [
        rf"{group(a)} \perp {group(b)}" + (rf" \mid {listed(letters, given)}" if given else "")
        for a, b, given in stated
    ]


def marginal(table, axes):
    return table.sum(tuple(without(range(table.ndim), axes)), keepdims=True)


def ratio(above, below):
    """Zero where there is no mass."""
    return above / np.where(below > 0, below, np.inf)


def conditional(table, axes, given):
    return ratio(marginal(table, [*axes, *given]), marginal(table, given))


def projected(table, first, second, given):
    """The nearest table, in divergence, that meets one independence."""
    rest = ratio(table, marginal(table, first + second + given))
    return rest * conditional(table, first, given) * marginal(table, second + given)


def fitted(table, stated):
    """By projecting in turn; None if that does not settle."""
    table = table / table.sum()
    for _ in range(60):
        start, moved = table, 0
        for each in stated:
            table = projected(table, *each)
            moved = max(moved, np.abs(ratio(table - start, start + table)).max())
        if moved < 1e-12:
            return table if abs(table.sum() - 1) < 1e-12 else None
    return None


def weights(rng, shape, *, is_extreme=False):
    """If extreme, often with nearly all the mass on a few cells."""
    return for_arrays(rng).uniform(0.1, 1, shape) ** rng.choice([2, 6, 25] if is_extreme else [2])


def joint(rng, count, stated, *, is_extreme=False):
    """A world with a table `p` and the `cell` that came about, or None."""
    shape = [rng.choice([2, 3, 3, 4]) for _ in range(count)]
    table = fitted(weights(rng, shape, is_extreme=is_extreme), stated)
    return None if table is None else {"p": table, "cell": tuple(map(rng.randrange, shape))}


def observed(formula):
    """From an array over the table to its value in the cell that came about."""
    return seen_as(lambda array, w: np.broadcast_to(array, w["p"].shape)[w["cell"]], formula)
