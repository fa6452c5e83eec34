"""Sums of monomials in atoms, with rational coefficients and rational exponents.

An atom is a symbol, or anything that arithmetic cannot open: log|f|, exp(m), a sum over an index.
A denominator or radicand f that is not an atom becomes one, `base(f)`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from math import lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from symbolic_nll.terms.term import Term, Variable
from symbolic_nll.terms.work import TooLarge, spend

MAX_TERMS = 50_000
MAX_BITS = 100_000
MAX_FACTOR_DEGREE = 64
MAX_FACTOR_ATOMS = 40
_NAUGHT = fmpq(0)


class Atom(int):
    """Numbered in order of creation, which is also the order within a monomial."""

    kind: str
    args: tuple[Any, ...]
    free: frozenset[Variable]  # the variables that it depends on
    height: int  # how deeply sums and integrals nest inside it
    poly: Poly
    term: Term | None = None
    power_rule: tuple[int, Poly, bool] | None = None  # atom**d = value; for negative powers too?


Exponent = Any  # an int, or an fmpq that is not whole
Monomial = tuple[tuple[Atom, Exponent], ...]


def exponent_of(value: Any) -> Exponent:
    return value if isinstance(value, int) or value.q != 1 else int(value)


def times(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b or a[-1][0] < b[0][0]:
        return a + b
    powers = dict(a)
    for atom, power in b:
        if total := exponent_of(powers.pop(atom, 0) + power):
            powers[atom] = total
    return tuple(sorted(powers.items()))


def raised(monomial: Monomial, power: Exponent) -> Monomial:
    return tuple((atom, exponent_of(e * power)) for atom, e in monomial) if power else ()


class Poly:
    __slots__ = ("_atoms", "_free", "_hash", "_primitive", "terms")

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._free: frozenset[Variable] | None = None
        self._atoms: list[Atom] | None = None
        self._primitive: tuple[fmpq, Poly] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            spend(len(self.terms))
            self._hash = hash(frozenset([(m, c.p) for m, c in self.terms.items()]))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | int) -> Poly:
        return (
            total((self, other if isinstance(other, Poly) else constant(other))) if other else self
        )

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other if other else self

    def __neg__(self) -> Poly:
        return Poly({m: -c for m, c in self.terms.items()})

    def __mul__(self, other: Poly | int | fmpq) -> Poly:
        """The product, with each atom's power rule applied."""
        if not isinstance(other, Poly):
            if other == 1:
                return self
            return Poly({m: c * other for m, c in self.terms.items()} if other else {})
        spend(len(self.terms) * len(other.terms) * (1 + len(next(iter(self.terms), ())) // 3))
        terms: dict[Monomial, fmpq] = {}
        for a, c in self.terms.items():
            for b, d in other.terms.items():
                m = times(a, b)
                terms[m] = terms[m] + c * d if m in terms else c * d
        if len(terms) > MAX_TERMS:
            raise TooLarge(f"the expansion has more than {MAX_TERMS:,} terms")
        return tidy(terms)

    def __pow__(self, power: int) -> Poly:
        """A whole power. It may be negative only for a monomial."""
        if not power:
            return ONE
        growth = max((c.height_bits() - 1 for c in self.terms.values()), default=0)
        if abs(power) * growth > MAX_BITS:
            raise TooLarge(f"a power has more than {MAX_BITS:,} bits")
        if len(self.terms) == 1:
            ((m, c),) = self.terms.items()
            return tidy({raised(m, power): c ** (power if abs(c) != 1 else power % 2)})
        spend(power)
        result = self
        for _ in range(power - 1 if self else 0):
            result = result * self
        return result

    @property
    def free(self) -> frozenset[Variable]:
        if self._free is None:
            self._free = frozenset().union(*(atom.free for atom in self.atoms()))
        return self._free

    @property
    def number(self) -> fmpq | None:
        """The value, if this is a rational constant."""
        return self.terms.get(()) if len(self.terms) == 1 else None if self.terms else _NAUGHT

    @property
    def whole(self) -> int | None:
        value = self.number
        return int(value) if value is not None and value.q == 1 else None

    @property
    def atom(self) -> Atom | None:
        if len(self.terms) == 1:
            ((m, c),) = self.terms.items()
            if len(m) == 1 and m[0][1] == 1 and c == UNIT:
                return m[0][0]
        return None

    def atoms(self) -> list[Atom]:
        if self._atoms is None:
            self._atoms = sorted({atom for m in self.terms for atom, _ in m})
        return self._atoms

    def deep_atoms(self) -> Iterator[Atom]:
        """Every atom at any depth, inner ones first."""
        return _deep(self)

    def collect(self, belongs: Callable[[Atom], object]) -> dict[Monomial, Poly]:
        """The coefficient of each monomial in the chosen atoms."""
        spend(len(self.terms))
        groups: dict[Monomial, dict[Monomial, fmpq]] = {}
        for m, c in self.terms.items():
            inner = tuple(pair for pair in m if belongs(pair[0]))
            outer = tuple(pair for pair in m if not belongs(pair[0])) if inner else m
            groups.setdefault(inner, {})[outer] = c
        return {m: Poly(terms) for m, terms in groups.items()}

    def by(self, name: Variable) -> dict[Monomial, Poly]:
        return self.collect(lambda atom: name in atom.free)

    def coefficients(self, atom: Atom, *, deep: bool = False) -> list[Poly] | None:
        """By rising powers of the atom. With `deep`, the atom must not hide inside another."""
        spend(len(self.terms))
        groups: dict[int, dict[Monomial, fmpq]] = {}
        for m, c in self.terms.items():
            power = 0
            for i, (other, exponent) in enumerate(m):
                if other == atom:
                    power, m = exponent, m[:i] + m[i + 1 :]
                    break
            if not isinstance(power, int) or not 0 <= power <= MAX_FACTOR_DEGREE:
                return None
            groups.setdefault(power, {})[m] = c
        row = [Poly(groups[k]) if k in groups else ZERO for k in range(max(groups, default=0) + 1)]
        return None if deep and any(atom in each.deep_atoms() for each in row) else row


def _deep(value: Any) -> Iterator[Atom]:
    for atom in value.atoms():
        spend()
        for arg in atom.args:
            if hasattr(arg, "atoms"):
                yield from _deep(arg)
        yield atom


UNIT = fmpq(1)
ZERO, ONE = Poly({}), Poly({(): UNIT})


def constant(value: int | fmpq) -> Poly:
    return Poly({(): fmpq(value)}) if value else ZERO


def monomial(m: Monomial) -> Poly:
    return tidy({m: UNIT})


def total(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, fmpq] = {}
    for poly in polys:
        spend(len(poly.terms) // 2)
        for m, c in poly.terms.items():
            if m not in terms:
                terms[m] = c
            elif value := terms.pop(m) + c:
                terms[m] = value
    return Poly(terms)


def product(polys: Iterable[Poly]) -> Poly:
    result = None
    for poly in polys:
        result = poly if result is None else result * poly
    return ONE if result is None else result


def tidy(terms: dict[Monomial, fmpq]) -> Poly:
    """Drop zero terms, and lower every power that an atom's rule covers."""
    kept: dict[Monomial, fmpq] = {}
    lowered = []
    for m, c in terms.items():
        for atom, power in m if c else ():
            if (rule := atom.power_rule) and (power >= rule[0] or (power < 0 and rule[2])):
                count = (
                    power // rule[0] if isinstance(power, int) else int((power / rule[0]).floor())
                )
                if rule[1].atom == atom:  # y**2 = y
                    lowered.append(Poly({times(m, ((atom, -count),)): c}) * ONE)
                else:
                    lowered.append(
                        Poly({times(m, ((atom, -count * rule[0]),)): c}) * rule[1] ** count
                    )
                break
        else:
            if c:
                kept[m] = c
    return total((Poly(kept), *lowered)) if lowered else Poly(kept)


def primitive(poly: Poly) -> tuple[fmpq, Poly]:
    """The content, and the rest with coprime whole coefficients and a positive leading one."""
    if poly._primitive is None:
        content = reduce(fmpq.gcd, poly.terms.values())
        if (content > _NAUGHT) != (poly.terms[max(poly.terms)] > _NAUGHT):
            content = -content
        poly._primitive = content, poly if content == UNIT else poly * (UNIT / content)
    return poly._primitive


def lowest_powers(poly: Poly) -> Monomial:
    """The largest monomial that divides every term."""
    spend(len(poly.terms))
    seen: dict[Atom, list[Exponent]] = {}
    for m in poly.terms:
        for atom, power in m:
            seen.setdefault(atom, []).append(power)
    lowest = (
        (atom, min(e) if len(e) == len(poly.terms) else min(0, *e)) for atom, e in seen.items()
    )
    return tuple(sorted(pair for pair in lowest if pair[1]))


def irreducibles(poly: Poly) -> list[tuple[Poly, int]]:
    """FLINT's factors, up to a constant, of a polynomial with no monomial factor."""
    atoms = poly.atoms()
    linear = all(not m or (len(m) == 1 and m[0][1] == 1) for m in poly.terms)
    if linear or len(atoms) > MAX_FACTOR_ATOMS:
        return [(poly, 1)]
    scale = dict.fromkeys(atoms, 1)
    for m in poly.terms:
        for atom, power in m:
            if not isinstance(power, int):
                scale[atom] = lcm(scale[atom], int(power.q))
    rows = {}
    for m, c in poly.terms.items():
        powers = dict(m)
        rows[tuple(int(powers.get(atom, 0) * scale[atom]) for atom in atoms)] = c
    if max(map(max, rows)) > MAX_FACTOR_DEGREE or len(rows) > 2000:
        return [(poly, 1)]
    spend(20 * len(rows))
    _, factors = fmpq_mpoly_ctx.get(("x", len(atoms))).from_dict(rows).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return [(poly, 1)]

    def back(row: tuple[Any, ...]) -> Monomial:
        return tuple(
            (a, exponent_of(fmpq(e, scale[a]))) for a, e in zip(atoms, row, strict=True) if e
        )

    return [(Poly({back(row): c for row, c in f.terms()}), int(k)) for f, k in factors]
