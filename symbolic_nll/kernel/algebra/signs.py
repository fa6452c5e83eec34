"""Which signs a polynomial can take. An answer may be too wide, never too narrow.

Known inequalities become bounds on atoms. A question is answered by factoring, and by putting
one atom's bounds in its place, as in Fourier-Motzkin elimination.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import reduce
from math import comb
from typing import NamedTuple

from symbolic_nll.kernel.algebra.masks import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    negated,
    of_number,
    of_power,
    of_product,
    of_sum,
)
from symbolic_nll.kernel.algebra.polynomial import ZERO, Atom, Poly, primitive, product, total
from symbolic_nll.kernel.algebra.ring import Ring
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.work import spend

MAX_DEPTH = 7
MAX_QUESTIONS = 150
_GATHERED = ("sum", "trace", "E", "total", "int")


class Contradiction(Exception):
    """What is known cannot all be true."""


class Bound(NamedTuple):
    value: Poly
    direction: int  # 1 if the atom lies above the value, -1 if below
    strict: bool


class Theory(Ring, ABC):
    """What the search for a sign asks of the rules."""

    sequent: Sequent

    @abstractmethod
    def is_integer(self, poly: Poly) -> bool: ...

    @abstractmethod
    def introduce(self, atom: Atom) -> None:
        """State the atom's sign, and what is assumed about it."""

    @abstractmethod
    def refine(self, atom: Atom) -> None:
        """State bounds on the atom other than zero."""

    @abstractmethod
    def comparisons(self, poly: Poly) -> Iterator[int]:
        """Sets of signs that each hold the polynomial's."""

    @abstractmethod
    def numerically(self, poly: Poly) -> int:
        """The signs of a constant."""


@dataclass
class Facts:
    nf: Theory
    known: dict[Poly, int] = field(default_factory=dict)  # by primitive polynomial
    bounds: dict[Atom, tuple[Bound, ...]] = field(default_factory=dict)
    met: dict[Atom, int] = field(default_factory=dict)  # how many tiers of its lemmas are added
    about_sums: list[Callable[[], object]] = field(default_factory=list)  # added when first needed
    _settled: dict[Poly, int] = field(default_factory=dict)  # answers that no news can narrow
    _answers: dict[Poly, int] = field(default_factory=dict)
    _depth: int = 0
    _questions: int = 0

    def copy(self) -> Facts:
        tables = self.known, self.bounds, self.met, self.about_sums, self._settled
        return Facts(self.nf, *map(copy, tables), _depth=self._depth)  # type: ignore[arg-type, misc]

    def state(self, atom: Atom, mask: int, origin: Poly = ZERO) -> None:
        """Add the sign of an atom less `origin`, without asking what is known of it."""
        if mask != ANY:
            self._constrain(atom.poly - origin, mask)

    def learn(self, poly: Poly, mask: int, *, is_news: bool = False) -> bool:
        """Add that the sign of `poly` is in `mask`, and say whether that is news.

        A search that finds nothing is the costliest, so the caller may say that it would.
        """
        before = ANY if is_news and poly.number is None else self.signs(poly, enough=mask)
        if before & mask == before:
            return False
        if not before & mask:
            raise Contradiction
        mask &= before
        unit, open_factors = self.essential(poly)
        self._note(poly, mask)
        if not mask & NULL:
            for f in open_factors:
                self._note(f, NONZERO)
            open_factors = {f: k for f, k in open_factors.items() if k % 2}
        core = product(f**k for f, k in open_factors.items())
        if core.number is None:
            self._constrain(core, mask if unit > 0 else negated(mask))
        return True

    def essential(self, poly: Poly) -> tuple[int, dict[Poly, int]]:
        """A unit and powers of factors whose product has the sign of `poly`."""
        content, factors = self.nf.factor(poly)
        if any(power < 0 and not self.has(f, NONZERO) for f, power in factors.items()):
            return 1, {poly: 1}  # it may be defined where that factor is 0, as in a case not taken
        unit, kept = 1 if content > 0 else -1, {}
        for f, power in factors.items():
            mask = of_power(self.signs(f), power)
            if mask == NEGATIVE:
                unit = -unit
            elif mask != POSITIVE:
                kept[f] = 1 if isinstance(power, int) and power % 2 else 2
        return unit, kept

    def _note(self, poly: Poly, mask: int) -> None:
        content, key = primitive(poly)
        self.known[key] = self.known.get(key, ANY) & (mask if content > 0 else negated(mask))
        self._answers = {}
        if not self.known[key] & self._settled.get(key, ANY):
            raise Contradiction

    def _constrain(self, poly: Poly, mask: int) -> None:
        self._note(poly, mask)
        for direction, excluded in ((1, NEGATIVE), (-1, POSITIVE)):
            if mask & excluded:
                continue
            above, strict = poly * direction, not mask & NULL
            if strict and self.nf.is_integer(above):
                above, strict = above - 1, False
            for atom in _in_order_of_elimination(above):
                line = above.coefficients(atom)
                slope = self.signs(line[1]) if line and len(line) == 2 else NULL
                if line and slope in (POSITIVE, NEGATIVE):
                    value = self.nf.divide(-line[0], line[1])
                    self.bound(atom, Bound(value, 1 if slope == POSITIVE else -1, strict))
                    break

    def bound(self, atom: Atom, new: Bound) -> None:
        older = self.bounds.get(atom, ())
        if new in older:
            return
        spend(20)
        self.bounds[atom] = (*older, new)
        self._answers = {}
        for old in older:
            if old.direction != new.direction:
                gap = (old.value - new.value) * new.direction
                self.learn(gap, POSITIVE if old.strict or new.strict else NONNEGATIVE)
        if atom.kind == "abs" and new.direction < 0:
            self._meet(atom, 2)  # which bounds what is inside it

    def has(self, poly: Poly, mask: int) -> bool:
        return not self.signs(poly, enough=mask) & ~mask

    def signs(self, poly: Poly, *, enough: int = 0) -> int:
        """The search stops early once the signs are among `enough`."""
        if (value := poly.number) is not None:
            return of_number(value)
        if known := self._settled.get(poly) or self._answers.get(poly):
            return known
        self._questions = self._questions + 1 if self._depth else 0
        mask, complete = ANY, not self._depth or poly.atom
        self._depth += 1
        try:
            for answer in self._arguments(poly):
                mask &= answer
                if mask in (POSITIVE, NEGATIVE, NULL):
                    self._settled[poly] = mask
                    return mask
                if not mask:
                    raise Contradiction
                if not mask & ~enough:
                    return mask
        finally:
            self._depth -= 1
        if complete:
            self._answers[poly] = mask
        return mask

    def _meet(self, atom: Atom, tiers: int) -> None:
        """Add an atom's lemmas: first its sign, and the finer ones only when they may be needed."""
        depth, self._depth = self._depth, 0
        try:
            while (tier := self.met.get(atom, 0)) < tiers:
                self.met[atom] = tier + 1
                (self.nf.introduce, self.nf.refine)[tier](atom)
        finally:
            self._depth = depth

    def _arguments(self, poly: Poly) -> Iterator[int]:
        """Ever more costly arguments, each of which narrows the signs."""
        spend(15 + 4 * len(poly.terms))
        (content, key), atom = primitive(poly), poly.atom
        if atom is not None:
            self._meet(atom, 1)
        yield of_product(of_number(content), self.known.get(key, ANY))
        if atom is None:
            mask = NULL
            for term in poly.terms.items():
                if (mask := of_sum(mask, self._of_term(term))) == ANY:
                    break
            yield mask
            if len(poly.terms) == 1:
                return
            self._catch_up(poly)
            yield of_product(of_number(content), self.known.get(key, ANY))
        if self._depth > MAX_DEPTH or (self._questions > MAX_QUESTIONS and atom is None):
            return
        if atom is None:
            if not poly.free:
                yield self.nf.numerically(poly)
            content, factors = self.nf.factor(poly)
            if factors != {key: 1}:
                masks = (of_power(self.signs(f), power) for f, power in factors.items())
                yield reduce(of_product, masks, of_number(content))
                if any(power < 0 for power in factors.values()):
                    return
        for each in _in_order_of_elimination(poly):
            self._meet(each, 1 if atom else 2)
            if (row := poly.coefficients(each)) and (each in self.bounds or len(row) > 2):
                yield from self._eliminate(each, row)
                break
        for each in (a for a in poly.atoms() if a.kind == "E" and self._depth < 3 and not atom):
            self._meet(each, 2)
            if (row := poly.coefficients(each)) and each in self.bounds:
                yield from self._eliminate(each, row)
        if atom is None:
            yield from self.nf.comparisons(poly)

    def _catch_up(self, poly: Poly) -> None:
        depth, self._depth = self._depth, 0
        try:
            for atom in poly.atoms() if self.nf.sequent.general else ():
                self._meet(atom, 1)
            if self.about_sums and any(atom.kind in _GATHERED for atom in poly.atoms()):
                while pending := self.about_sums:
                    self.about_sums = []
                    for add in pending:  # inner sums first
                        add()
        finally:
            self._depth = depth

    def _of_term(self, term: tuple[Iterable[tuple[Atom, object]], object]) -> int:
        mask = of_number(term[1])
        for atom, power in term[0]:
            mask = of_product(mask, of_power(self.signs(atom.poly), power))
        return mask

    def _eliminate(self, atom: Atom, row: list[Poly]) -> Iterator[int]:
        """Signs of a polynomial in `atom`, from its Taylor or Bernstein coefficients at bounds."""
        bounds, degree = self.bounds.get(atom, ()), len(row) - 1
        for value, direction, strict in bounds:
            yield self._agreeing(_taylor(row, value, direction), [] if strict else [0])
        for low in (b for b in bounds if b.direction > 0):
            for high in (b for b in bounds if b.direction < 0):
                if degree <= 6:
                    closed = [0] * (not low.strict) + [degree] * (not high.strict)
                    yield self._agreeing(_bernstein(row, low.value, high.value), closed)
        if degree == 2 and (lead := self.signs(row[2])) in (POSITIVE, NEGATIVE):
            gap = self.signs(row[2] * row[0] * 4 - row[1] * row[1])
            yield lead if gap == POSITIVE else ANY if gap & NEGATIVE else lead | NULL
        if degree > 1 and not any(row[1::2]):
            yield self._agreeing(iter(row[::2]), [0])

    def _agreeing(self, coefficients: Iterator[Poly], attained: list[int]) -> int:
        """Signs of a sum with positive weights; at an attained end only one coefficient counts."""
        masks, mask = [], NULL
        for coefficient in coefficients:
            masks.append(self.signs(coefficient))
            mask = of_sum(mask, masks[-1])
            if mask & NONZERO == NONZERO:
                return ANY
        return reduce(int.__or__, (masks[end] for end in attained), mask)


def _shifted(row: list[Poly], by: Poly) -> Iterator[Poly]:
    """The coefficients in t of p(by + t), by Horner's rule."""
    row = [*row]
    for j in range(len(row)):
        for k in reversed(range(j, len(row) - 1)) if by else ():
            row[k] += row[k + 1] * by
        yield row[j]


def _taylor(row: list[Poly], at: Poly, direction: int) -> Iterator[Poly]:
    return (c * direction**j for j, c in enumerate(_shifted(row, at)))


def _in_order_of_elimination(poly: Poly) -> list[Atom]:
    """The newest first, but π last: it is a bound of other atoms, as in atan(x) < π/2."""
    return sorted(poly.atoms(), key=lambda atom: (atom.kind != "pi", atom), reverse=True)


def _bernstein(row: list[Poly], low: Poly, high: Poly) -> Iterator[Poly]:
    """The coefficients in t of (1 + t)**n p((low + high t)/(1 + t))."""
    width = high - low
    scaled = [c * width**k if k else c for k, c in enumerate(_shifted(row, low))]
    n = len(row) - 1
    return (total(scaled[k] * comb(n - k, j - k) for k in range(j + 1)) for j in range(n + 1))
