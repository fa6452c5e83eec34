"""Expectations: linear, factored over independent variables, integrated for a known density."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from symbolic_nll.kernel.algebra import elementary, integrals, normal
from symbolic_nll.kernel.algebra.masks import NULL
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    monomial,
    product,
    times,
    total,
)
from symbolic_nll.kernel.algebra.written import atom_tree, written
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.syntax.tree import Bind, Mul, Node, Symbol, call, substitute

if TYPE_CHECKING:
    from symbolic_nll.kernel.algebra.normal import Normaliser


def expectation(nf: Normaliser, node: Node) -> Poly:
    random = nf.problem.random
    groups = nf.value(node).collect(lambda atom: atom.free & random)
    return total(c * _of_monomial(nf, m) for m, c in groups.items())


def _variables(nf: Normaliser, atom: Atom) -> set[Atom]:
    inner = (a for a in atom.poly.deep_atoms() if a.kind == "symbol")
    return {a for a in inner if family(atom_tree(a)) in nf.problem.random}


def _of_monomial(nf: Normaliser, m: Monomial) -> Poly:
    if not m:
        return ONE
    for atom, power in m:
        if (
            atom.kind == "sum"
            and isinstance(power, int)
            and 0 < power <= 4
            and not integrals.is_unevaluated(atom)
        ):
            inner, index = atom_tree(atom), Symbol(f"@e{len(nf.ranges)}")
            assert isinstance(inner, Bind)
            rest = written(monomial(times(m, ((atom, -1),))))
            body = call("E", Mul((rest, substitute(inner.body, {inner.variable: index}))))
            return nf.quietly(Bind("sum", index, inner.domain, body))
    owners = {pair: _variables(nf, pair[0]) for pair in m}
    variables = sorted(set().union(*owners.values()))
    simple = not any(
        a.height or a.kind in ("trace", "entry", "det") for a in monomial(m).deep_atoms()
    )
    if simple and len(variables) > 1 and all(len(owned) == 1 for owned in owners.values()):
        apart = [tuple(pair for pair in m if owners[pair] == {v}) for v in variables]
        if (factored := _independent(nf, m, variables, apart)) is not None:
            return factored
    if (
        simple
        and len(variables) == 1
        and (integral := nf.problem.as_integral(atom_tree(variables[0]), written(monomial(m))))
    ):
        with nf.under(normal.Mode.IGNORE, {}):
            closed = nf.value(integral)
        if any(map(integrals.is_unevaluated, closed.atoms())):
            raise Undecidable(
                "this expectation is not in the table of integrals, and may not exist"
            )
        return closed
    return nf.atom("E", monomial(m), binds=nf.problem.random)


def _independent(
    nf: Normaliser, m: Monomial, variables: list[Atom], apart: list[Monomial]
) -> Poly | None:
    names = [family(atom_tree(variable)) for variable in variables]
    linear = len(m) == 2 and all(atom.kind == "symbol" and power == 1 for atom, power in m)
    if not nf.problem.are_independent(names, linear=linear):
        return None
    factored = product(_of_monomial(nf, part) for part in apart)
    twins = [(a, b) for a, b in combinations(variables, 2) if a.args[:2] == b.args[:2]]
    if not twins:
        return factored
    if len(twins) > 1 or len(twins[0][0].args) != 3:
        return None
    a, b = twins[0]  # X_i and X_j are one variable when i = j
    same = elementary.indicator(nf, a.args[2] - b.args[2], NULL)
    merged = substitute(written(monomial(m)), {atom_tree(b): atom_tree(a)})
    return factored + (same and same * (nf.quietly(call("E", merged)) - factored))
