"""Assumptions in normal form. An equation is solved for one of its atoms, which then disappears."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeGuard

from symbolic_nll.kernel.algebra import matrices, normal, signs
from symbolic_nll.kernel.algebra.masks import NONZERO, NULL
from symbolic_nll.kernel.algebra.polynomial import ONE, Atom, Poly, product
from symbolic_nll.kernel.algebra.written import atom_tree, written
from symbolic_nll.kernel.problem.primitives import family, is_matrix
from symbolic_nll.kernel.verdict import TooLarge, Undecidable, Undefined
from symbolic_nll.syntax import tree
from symbolic_nll.syntax.tree import Neg, Node, Relation

if TYPE_CHECKING:
    from symbolic_nll.kernel.algebra.normal import Normaliser

_SQUARES = {frozenset((tree.ZERO, tree.ONE)): None, frozenset((Neg(tree.ONE), tree.ONE)): ONE}


def take_in(nf: Normaliser, facts: Sequence[Node], case: Sequence[Node]) -> None:
    """An assumption is defined, since it holds. The facts of a case are ours, and may not be."""

    def assume(*, equations: bool) -> None:
        for mode, group in ((normal.Mode.ASSUME, facts), (normal.Mode.IGNORE, case)):
            with nf.under(mode):
                _assume_all(nf, [fact for fact in group if _is_equation(fact) == equations])

    assume(equations=False)
    for equation in filter(_is_equation, (*facts, *case)):
        if is_matrix(equation.left):
            matrices.assume_equal(nf, equation)
        else:
            _solve(nf, nf.value(equation.left) - nf.value(equation.right))
        # What was known of the solved atom is now known of its value.
        nf.facts = signs.Facts(nf)
        assume(equations=False)
    for atom in list(nf.solved):
        nf.instantiate(atom)
    assume(equations=True)


def _is_equation(fact: Node) -> TypeGuard[Relation]:
    return isinstance(fact, Relation) and fact.op == "="


def _assume_all(nf: Normaliser, facts: Sequence[Node]) -> None:
    for fact in facts:
        try:
            nf.assume(fact)
        except TooLarge:
            raise
        except Undecidable:
            continue  # a fact that is not used cannot make a proof wrong


def _solve(nf: Normaliser, difference: Poly, among: frozenset[str] = frozenset()) -> None:
    if not nf.facts.signs(difference) & NULL:
        raise signs.Contradiction
    if not nf.factor(difference)[0]:
        return
    factors = nf.factor(difference)[1].items()
    core = product(f for f, power in factors if power > 0 and not nf.facts.has(f, NONZERO))
    candidates = [atom for atom in core.atoms() if atom.free and among <= atom.free]
    candidates = [atom for atom in candidates if atom.kind not in ("base", "exp", "holds")]
    candidates.sort(
        key=lambda a: (nf.is_integer(a.poly), a.kind != "symbol" or len(a.args) > 2, -a)
    )
    moments = sorted((a for a in core.atoms() if a.kind == "E"), key=lambda atom: -_degree(atom))
    for atom in (*moments, *candidates):
        line = core.coefficients(atom, deep=True)
        if line and len(line) == 2 and nf.facts.has(line[1], NONZERO):
            nf.solved[atom] = written(nf.divide(-line[0], line[1]))
            return
    for atom in candidates:
        row = core.coefficients(atom, deep=True)
        if row and row[-1].number and not any(row[1:-1]) and not atom.power_rule:
            atom.power_rule = (len(row) - 1, nf.divide(-row[0], row[-1]), False)
            return


def _degree(moment: Atom) -> Any:
    return sum(power for m in moment.args[0].terms for _, power in m)


def _instances(nf: Normaliser, atom: Atom) -> Iterator[Node]:
    """The facts that hold for every index or argument, at those of this atom."""
    if atom.kind in ("symbol", "apply"):
        member = atom_tree(atom)
        templates = nf.problem.templates.get(family(member), ())
        yield from filter(None, (template.at(member) for template in templates))


def instantiate(nf: Normaliser, atom: Atom) -> None:
    """A fact such as x_i < x_{i+1} brings in new members without end, so the depth is bounded."""
    depth = nf.memo.get("instances", 0)
    nf.memo["instances"] = depth + 1
    try:
        for fact in _instances(nf, atom) if depth < 3 else ():
            with nf.under(normal.Mode.IGNORE, {}), suppress(Undefined):
                _assume_all(nf, [fact])
    finally:
        nf.memo["instances"] = depth


def on_first_sight(nf: Normaliser, atom: Atom) -> None:
    """y**2 is y for a label in {0, 1}, and 1 for one in {-1, 1}; and equations for every index."""
    if not (nf.problem.finite or nf.problem.templates):
        return
    values = frozenset(nf.problem.finite.get(family(atom_tree(atom)), ()))
    if values in _SQUARES:
        atom.power_rule = (2, _SQUARES[values] or atom.poly, False)
    if nf.memo.get("solving"):
        return
    nf.memo["solving"] = True
    try:
        for fact in _instances(nf, atom):
            if _is_equation(fact) and not is_matrix(fact.left):
                indices = frozenset().union(*(getattr(arg, "free", ()) for arg in atom.args))
                with nf.under(normal.Mode.IGNORE, {}), nf.scope():
                    nf.facts = signs.Facts(nf)  # the solution outlives the present scope
                    _assume_all(nf, nf.problem.facts)
                    _solve(nf, nf.value(fact.left) - nf.value(fact.right), indices)
    finally:
        nf.memo["solving"] = False
