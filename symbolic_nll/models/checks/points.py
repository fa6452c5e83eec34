"""Values of the parameters that meet their conditions: plain ones first, then extreme ones."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice

from symbolic_nll.models.algebra.conditions import follows
from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.syntax.tree import Node, Number, Symbol, number, substitute, walk

Point = dict[Symbol, Fraction]

_PLAIN = tuple(map(Fraction, ("1", "3/10", "2", "5", "-1", "0")))
_EXTREME = tuple(map(Fraction, ("1/2", "9/10", "1/10", "3", "10", "40", "-1/2", "-5")))
_TRIES = 2000


def admits(conditions: Sequence[Node], point: Mapping[Symbol, Fraction]) -> bool:
    """Whether the point meets each condition for which it has all the values."""
    values: dict[Node, Node] = {symbol: number(value) for symbol, value in point.items()}
    testable = (c for c in conditions if set(free_symbols(c)) <= point.keys())
    return all(_is_true(substitute(condition, values)) for condition in testable)


@lru_cache(maxsize=4096)
def _is_true(condition: Node) -> bool:
    """A search asks about the same few numbers again and again."""
    return follows(condition, ())


def points(
    symbols: Sequence[Symbol], conditions: Sequence[Node], first: Mapping[Symbol, int]
) -> Iterator[Point]:
    """A repeatable supply, endless unless no values are found. `first` holds preferred values."""
    written = [node.value for node in walk(*conditions) if isinstance(node, Number)]
    near = [sign * (a + b) / 2 for a in written for b in (*written, a + 2) for sign in (1, -1)]
    pool = list(dict.fromkeys(chain(_PLAIN, _EXTREME, near)))
    choices = [[Fraction(first[s]), *pool] if s in first else pool for s in symbols]

    def extended(point: Point) -> Iterator[Point]:
        yield point
        if len(point) < len(symbols) and admits(conditions, point):
            for value in choices[len(point)]:
                yield from extended(point | {symbols[len(point)]: value})

    shuffler, uses = random.Random(0), Counter[tuple[Symbol, Fraction]]()
    while True:
        whole = (p for p in islice(extended({}), _TRIES) if len(p) == len(symbols))
        point = next((p for p in whole if admits(conditions, p)), None)
        if point is None:
            return
        yield point
        # Each symbol goes through all of its values before any comes again.
        uses.update(point.items())
        choices = [sorted(pool, key=lambda v: (uses[s, v], shuffler.random())) for s in symbols]
