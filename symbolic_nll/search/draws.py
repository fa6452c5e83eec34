"""Which numbers to try on each turn: small ones, then signs and ties, then the far and the near."""

import random
from functools import cached_property

from flint import fmpq

from symbolic_nll.kernel.evaluation import ALLOWED
from symbolic_nll.kernel.scalars import Imprecise, Real, sign_of

Bounds = list[tuple[str, Real]]  # the value must be `op` each


def numbers(text: str) -> list[fmpq]:
    return [fmpq(*map(int, word.split("/"))) for word in text.split()]


_SMALL = numbers("2 3 5 4 7 6 9 8 11 10 13")
_MIXED = numbers("-1 2 -2 3 1/2 -3 1 -1/2 3/2 4 1/3 -4 5 5/2")
_TIES = numbers("0 1 -1 0 1 2 1/2")
_SHARES = numbers("1/3 1/4 3/4 2/3 1/5 3/5 1/10 9/10 2/7 5/7 1/2")
_EXTREME = numbers("100 -100 1/100 -1/100 10000 1/1000000 -30 30 17/7 -23/11 1/1000 1000000")
_EXTREME.append(fmpq(10**60))
_EDGES = numbers("1/50 49/50 1/1000 999/1000 1/1000000000 999999999/1000000000")
_POWERS = numbers("-2 2 1/2")  # (x**a)**b is not x**(a b) at these, in this order
_ODD_COUNTS = {6: 0, 11: 0, 117: 25, 119: 70}  # by turn
PLAIN_TURNS = 24
POWER_TURNS = range(243, 243 + 81)  # every way to give them to four names


class Draws:
    def __init__(self, turn: int, special: list[fmpq]) -> None:
        self.turn, self.special, self.made = turn, special, 0

    @cached_property
    def random(self) -> random.Random:
        return random.Random(self.turn)

    def member(self, values: list[Real], bounds: Bounds) -> Real:
        self.random.shuffle(values)
        return next((value for value in values if within(value, bounds)), values[0])

    def count(self, bounds: Bounds, *, vary: bool) -> Real:
        turn = self.turn
        if turn in _ODD_COUNTS:
            size = _ODD_COUNTS[turn]
        elif turn < 4:
            size = self.random.choice((2, 3)) if vary and turn in (1, 2) else (2, 3, 2, 1)[turn]
        else:
            size = self.random.choice((1, 2, 2, 3, 3, 4, 5, 6, 9)[: 5 + turn // 8])
        return self._first([fmpq(size), *_SMALL, fmpq(1)], bounds, whole=True)

    def number(self, bounds: Bounds, *, whole: bool) -> Real:
        pool = (
            []
            if bounds and 8 <= self.turn < POWER_TURNS[0] and self.turn % 4 == 2
            else self._pool()
        )
        self.made += 1
        return self._first([v for v in pool if v.q == 1] if whole else pool, bounds, whole=whole)

    def _first(self, pool: list[fmpq], bounds: Bounds, *, whole: bool) -> Real:
        found = next((value for value in pool if within(value, bounds)), None)
        return self._between(bounds, whole=whole) if found is None else found

    def _pool(self) -> list[fmpq]:
        if self.turn < 2:
            start = self.made % len(_SMALL)
            return [*(_SMALL, _MIXED)[self.turn][start:], *_SHARES[start:], *_SMALL, *_SHARES]
        turn, choose = self.turn, self.random
        if turn in POWER_TURNS:
            return [_POWERS[turn // 3 ** (self.made % 4) % 3], *_SMALL, *_SHARES]
        if turn % 8 == 5:
            return [choose.choice(_SHARES) * choose.choice((1, 1, -1)), *_SHARES, *_SMALL]
        if turn % 4 != 3 and turn >= PLAIN_TURNS and choose.random() < 0.6:
            unusual = self.special if self.special and turn % 2 else _EXTREME
            return choose.sample(unusual, len(unusual))
        first = _TIES if turn % 4 == 3 else _MIXED
        return [*choose.choices(first, k=3), choose.choice(_SHARES), choose.choice(_SMALL)]

    def _between(self, bounds: Bounds, *, whole: bool) -> Real:
        lows = [_rational(value) for op, value in bounds if op[0] == ">"]
        highs = [_rational(value) for op, value in bounds if op[0] == "<"]
        near = self.turn >= PLAIN_TURNS and self.random.random() < 0.5
        share = self.random.choice(_EDGES if near else _SHARES)
        step = self.random.choice(_SMALL[:3]) - 1 if whole or not self.turn else share * 4
        if lows and highs:
            value = max(lows) + (min(highs) - max(lows)) * share
        else:
            value = max(lows) + step if lows else min(highs) - step if highs else step
        return fmpq((value + fmpq(1, 2)).floor()) if whole else value


def _rational(value: Real) -> fmpq:
    if not isinstance(value, fmpq) and not abs(value) < 10**15:
        raise Imprecise
    return value if isinstance(value, fmpq) else fmpq(int(float(value) * 1000), 1000)


def within(value: Real, bounds: Bounds) -> bool:
    try:
        return all(sign_of(value - bound) in ALLOWED[op] for op, bound in bounds)
    except Imprecise:
        return False
