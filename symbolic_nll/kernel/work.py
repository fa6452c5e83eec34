"""The budget of one verdict. It counts operations, not seconds, so verdicts are repeatable."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint

from symbolic_nll.kernel.verdict import TooLarge
from symbolic_nll.syntax.tree import Node, walk

MAX_WORK = 400_000
PRECISION = 256

# Arb's precision is global to the process, so the kernel runs in one thread at a time.
_lock = threading.RLock()
_left = MAX_WORK


@contextmanager
def allowance(units: int = MAX_WORK) -> Iterator[None]:
    global _left
    with _lock, flint.ctx.workprec(PRECISION):
        outer, _left = _left, units
        try:
            yield
        except RecursionError:
            raise TooLarge("the formula is nested too deeply once definitions are put in") from None
        finally:
            _left = outer


def charged(node: Node) -> Node:
    """Pay for a tree that shares its parts, since every later pass visits each of them anew."""
    for _ in walk(node):
        spend()
    return node


def spend(units: int = 1) -> None:
    global _left
    _left -= units
    if _left < 0:
        raise TooLarge("this needs more work than the limit allows; split it into smaller steps")
