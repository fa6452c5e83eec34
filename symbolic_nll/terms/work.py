"""The budget of one attempt. It counts operations, not seconds, so verdicts are repeatable."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import flint

MAX_WORK = 400_000
PRECISION = 256
OUT_OF_WORK = "this needs more work than the limit allows; split it into smaller steps"

# Arb's precision is global to the process, so one thread works at a time.
_lock = threading.RLock()
_left = MAX_WORK
_ration = math.inf


class Undecidable(Exception):
    """The work cannot go on. The message becomes the reason of an `undecided` verdict."""


class TooLarge(Undecidable):
    """A stated limit of size or work was reached."""


class Undefined(Exception):
    """An expression has no real value here."""


class Allowance:
    """A block of work with a budget of its own."""

    def __init__(self, units: int = MAX_WORK) -> None:
        self.units = units

    def __enter__(self) -> None:
        global _left
        _lock.acquire()
        self._outer = _left, flint.ctx.prec
        self.units = int(min(self.units, _ration))
        _left, flint.ctx.prec = self.units, PRECISION

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        global _left, _ration
        _ration -= self.units - _left
        _left, flint.ctx.prec = self._outer
        _lock.release()
        if kind is RecursionError:
            raise TooLarge("the formula is nested too deeply once definitions are put in") from None


@contextmanager
def rationed(units: int) -> Iterator[Callable[[], bool]]:
    """All allowances within share these units. Gives a test of whether they have run out."""
    global _ration
    with _lock:
        outer, _ration = _ration, units
        try:
            yield lambda: _ration <= 0
        finally:
            _ration = outer


def spend(units: int = 1) -> None:
    global _left
    _left -= units
    if _left < 0:
        raise TooLarge(OUT_OF_WORK)
