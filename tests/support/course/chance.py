"""The random choices that every subject makes."""

import numpy as np


def mostly(rng, right, *slips, rate=0.2):
    return rng.choice(slips) if rng.random() < rate else right


def some(rng, items, least=0, most=2):
    return rng.sample([*items], min(rng.randint(least, most), len(items)))


def without(items, *dropped):
    return [each for each in items if not any(each in group for group in dropped)]


def for_arrays(rng):
    return np.random.default_rng(rng.getrandbits(32))
