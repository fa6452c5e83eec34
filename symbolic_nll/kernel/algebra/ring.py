"""The table of atoms, with division, factoring and the test for zero."""

from collections.abc import Hashable
from math import prod
from typing import Any

from flint import fmpq

from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    exponent_of,
    irreducibles,
    lowest_powers,
    monomial,
    primitive,
    product,
    raised,
    tidy,
    times,
    total,
)
from symbolic_nll.terms.term import Variable
from symbolic_nll.terms.work import Undefined

Factors = tuple[fmpq, dict[Poly, Exponent]]


class Ring:
    def __init__(self) -> None:
        self._atoms: dict[tuple[str, tuple[Any, ...]], Atom] = {}
        self._factored: dict[Poly, Factors] = {}

    def intern(
        self,
        kind: str,
        *args: Hashable,
        name: Variable | None = None,
        binds: Variable | None = None,
    ) -> Atom:
        """The one atom of this kind and arguments. It depends on `name` and not on `binds`."""
        atom = self._atoms.get((kind, args))
        if atom is None:
            atom = self._atoms[kind, args] = Atom(len(self._atoms) + 1)
            inner: list[Any] = [arg for arg in args if hasattr(arg, "atoms")]
            atom.kind, atom.args = kind, args
            atom.free = frozenset([name] if name else []).union(*(arg.free for arg in inner))
            atom.free -= {binds}
            atom.height = bool(binds) + max(map(height, inner), default=0)
            atom.poly = Poly({((atom, 1),): UNIT})
        return atom

    def base(self, f: Poly, power: Exponent) -> Poly:
        """A power of an irreducible polynomial. One that is not whole needs f >= 0."""
        atom = f.atom
        if atom is None:
            atom = self.intern("base", f)
            atom.power_rule = (1, f, len(f.terms) == 1)
        return monomial(((atom, power),)) if power else ONE

    def invert(self, poly: Poly) -> Poly:
        if not poly:
            raise Undefined
        if len(poly.terms) == 1:
            return poly**-1
        content, factors = self.factor(poly)
        return product(self.base(f, -power) for f, power in factors.items()) * (1 / content)

    def divide(self, top: Poly, bottom: Poly) -> Poly:
        if number := bottom.number:
            return self.cancel(top * (1 / number))
        return self.cancel(top * self.invert(bottom))

    def factor(self, poly: Poly) -> Factors:
        """A constant, and powers of atoms and of primitive irreducible polynomials."""
        if poly not in self._factored:
            self._factored[poly] = self._factor(poly)
        return self._factored[poly]

    def _factor(self, poly: Poly) -> Factors:
        if _is_linear(poly):
            content, rest = primitive(poly)
            return content, {rest: 1}
        poly, outside = numerator(poly)
        if not poly:
            return fmpq(0), {}
        common = lowest_powers(poly)
        rest = Poly({times(m, raised(common, -1)): c for m, c in poly.terms.items()})
        content, rest = primitive(rest)
        factors: dict[Poly, Exponent] = {}
        pieces = [(primitive(f)[1], k) for f, k in irreducibles(rest)] if rest != ONE else []
        if pieces[1:] or (pieces and pieces[0][1] > 1):
            # Primitive factors multiply to a primitive polynomial, so only the sign can differ.
            content *= _sign_at_top(rest) * prod(_sign_at_top(f) ** k for f, k in pieces)
        for atom, power in times(common, outside):
            f = atom.args[0] if atom.kind == "base" else atom.poly
            if atom.kind == "base" and isinstance(power, int):
                unit, f = primitive(f)
                content *= unit**power
            pieces.append((f, power))
        # A whole power of f joins a fractional power of -f.
        roots = {-f for f, power in pieces if not isinstance(power, int)}
        for f, power in pieces:
            if isinstance(power, int) and f in roots:
                f, content = -f, content * (-1) ** (power % 2)
            if combined := exponent_of(factors.pop(f, 0) + power):
                factors[f] = combined
        return content, factors

    def cancel(self, poly: Poly) -> Poly:
        """One fraction in lowest terms, so that equal rational functions look alike."""
        if not has_denominator(poly):
            return poly
        content, factors = self.factor(poly)
        powers = (
            f**k if isinstance(k, int) and k > 0 else self.base(f, k) for f, k in factors.items()
        )
        return product(powers) * content

    def cancel_groups(self, poly: Poly) -> Poly:
        """Lowest terms for each denominator apart."""
        if not has_denominator(poly):
            return poly
        groups = poly.collect(lambda atom: atom.kind == "base")
        return total(self.cancel(top * monomial(below)) for below, top in groups.items())


def _is_linear(poly: Poly) -> bool:
    """In atoms that hide no factor."""
    firsts = [m[0] for m in poly.terms if m]
    return len(firsts) == sum(map(len, poly.terms)) > 0 and all(
        power == 1 and atom.kind != "base" for atom, power in firsts
    )


def _sign_at_top(poly: Poly) -> int:
    """The sign of the leading coefficient in an order that products respect."""
    atoms = poly.atoms()
    top = max(poly.terms, key=lambda m: [dict(m).get(atom, 0) for atom in atoms])
    return 1 if poly.terms[top] > 0 else -1


def height(value: Any) -> int:
    return max((atom.height for atom in value.atoms()), default=0)


def has_denominator(poly: Poly) -> bool:
    return any(power < 0 and atom.kind == "base" for m in poly.terms for atom, power in m)


def numerator(poly: Poly) -> tuple[Poly, Monomial]:
    """The polynomial with its denominators multiplied out, and the monomial that puts them back."""
    outside: Monomial = ()
    if not any(atom.power_rule for atom in poly.atoms()):
        return poly, outside
    while below := tuple(
        (atom, power)
        for atom, power in lowest_powers(poly)
        if power < 0
        and (atom.kind == "base" or (atom.power_rule and atom.power_rule[1].atom != atom))
    ):
        poly = tidy({times(m, raised(below, -1)): c for m, c in poly.terms.items()})
        outside = times(outside, below)
    return poly, outside


def is_zero(poly: Poly) -> bool:
    return not numerator(poly)[0]
