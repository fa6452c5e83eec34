"""Matrices that turn out to be diagonal, whose inverses and determinants go entry by entry."""

from typing import NamedTuple

from symbolic_nll.kernel.algebra.masks import NONZERO
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE as UNIT
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules.words import Matrix, entry, has_property
from symbolic_nll.terms.term import INTEGER, ONE, Bind, Div, Term, Variable, call


class Diagonal(NamedTuple):
    cell: Term
    place: Variable
    size: Term
    signs: int

    def determinant(self) -> Term:
        return Bind("prod", self.place, (ONE, self.size), self.cell)

    def inverse(self) -> Term:
        unit = call("unit", self.place, self.size)
        body = call("scaled", Div(ONE, self.cell), call("matmul", unit, call("transpose", unit)))
        whole = Bind("sum", self.place, (ONE, self.size), body)
        return call("operator", whole, self.size, self.size)


def diagonal(nf: Normaliser, a: Matrix) -> Diagonal | None:
    letters = [x.atom for word, _ in a.terms for x in word]
    if a.rows != a.columns or not letters:
        return None
    if not all(x.kind == "operator" or has_property(nf, x, "diagonal") for x in letters):
        return None
    with nf.ranging(UNIT, a.rows, INTEGER) as i:
        with nf.ranging(UNIT, a.rows, INTEGER) as j:
            nf.facts.learn(i.poly - j.poly, NONZERO, is_news=True)
            if entry(nf, a, i.poly, j.poly):
                return None
        cell = entry(nf, a, i.poly, i.poly)
        return Diagonal(written(cell), i.args[0], written(a.rows), nf.facts.signs(cell))
