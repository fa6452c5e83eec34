"""Where a function of a vector or matrix is least, in three forms that estimation keeps meeting."""

from collections.abc import Iterator

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE as UNIT
from symbolic_nll.kernel.algebra.polynomial import Poly
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules import definiteness, gaussians, matrices
from symbolic_nll.terms.derivatives import derivative, jacobian
from symbolic_nll.terms.primitives import at, own
from symbolic_nll.terms.term import (
    INTEGER,
    ONE,
    Add,
    Bind,
    Div,
    Mul,
    Neg,
    Relation,
    Term,
    Variable,
    call,
    shape_of,
    substitute,
    subtract,
)

Place = tuple[Term, tuple[Term, ...]]  # the only minimiser, and what that needs


def minimisers(nf: Normaliser, objective: Poly, x: Term) -> Iterator[Place]:
    name = x.children[0]
    assert isinstance(name, Variable)
    if found := gaussians.quadratic(nf, objective, x):
        mask = matrices.signs(nf, found.curvature.written())
        needs: tuple[Term, ...] = (
            () if mask == POSITIVE else (call("positive definite", found.curvature.written()),)
        )
        has_rank = any(UNIT not in (x.rows for x in word) for word, _ in found.curvature.terms)
        if has_rank and (mask in (POSITIVE, NONNEGATIVE) or _is_a_sum(found)):
            yield found.turning_point(), needs
            yield from _on_a_plane(nf, found, x, needs)
    elif shape_of(x)[1] is ONE:
        yield from _on_the_simplex(nf, objective, x, name)
    elif definiteness.signs(nf, matrices.quietly(nf, x)) == POSITIVE:
        yield from _precision(nf, objective, x, name)
        inverted = nf.quietly(substitute(written(objective), {name: call("inverse", x)}))
        for place, needs in _precision(nf, inverted, x, name):
            yield call("inverse", place), needs


def _on_a_plane(
    nf: Normaliser, objective: gaussians.Quadratic, x: Term, needs: tuple[Term, ...]
) -> Iterator[Place]:
    """Under one assumed equation Ax = b, by Lagrange's multipliers."""
    name, free = x.children[0], objective.turning_point()
    assert isinstance(name, Variable)
    for fact in nf.sequent.ground if shape_of(x)[1] is ONE else ():
        if not (isinstance(fact, Relation) and fact.op == "=" and name in fact.free):
            continue
        gap = subtract(fact.left, fact.right)
        gap = gap if gap.is_array else call("scaled", gap, call("identity", ONE))
        if (
            shape_of(gap)[1] is ONE
            and name not in (a := matrices.quietly(nf, jacobian(gap, x))).free
        ):
            towards = call(
                "matmul",
                call("inverse", objective.curvature.written()),
                call("transpose", a.written()),
            )
            gram = call("matmul", a.written(), towards)
            if definiteness.is_invertible(nf, matrices.quietly(nf, gram)):
                step = call("matmul", towards, call("inverse", gram), substitute(gap, {name: free}))
                yield subtract(free, step), needs


def _is_a_sum(found: gaussians.Quadratic) -> bool:
    return any(atom.kind == "operator" for atom in found.curvature.atoms())


def _precision(nf: Normaliser, objective: Poly, x: Term, name: Variable) -> Iterator[Place]:
    """tr(S x) - a log det x is least at a S⁻¹, among the positive definite matrices."""
    logarithm = nf.quietly(call("log", call("det", x))).atom
    line = objective.coefficients(logarithm) if logarithm else None
    if not line or len(line) != 2 or name in line[1].free or gaussians.degree(line[0], name) != 1:
        return
    slope = gaussians.gradient(nf, line[0], x).written()
    spread = matrices.quietly(nf, call("scaled", at("1/2"), Add((slope, call("transpose", slope)))))
    is_definite = definiteness.signs(nf, spread) == POSITIVE
    if nf.facts.has(-line[1], POSITIVE) and (
        is_definite or any(a.kind == "operator" for a in spread.atoms())
    ):
        needs = () if is_definite else (call("positive definite", spread.written()),)
        yield call("scaled", written(-line[1]), call("inverse", spread.written())), needs


def _on_the_simplex(nf: Normaliser, objective: Poly, x: Term, name: Variable) -> Iterator[Place]:
    """By Gibbs' inequality, -∑ c log x is least at c/∑ c, among positive entries that add to 1."""
    size, k = shape_of(x)[0], own("k", INTEGER)

    def added(body: Term) -> Term:
        return Bind("sum", k, (ONE, size), body)

    if nf.quietly(added(call("entry", x, k, ONE))) != UNIT:
        return
    with nf.ranging(UNIT, nf.quietly(size), INTEGER) as index:
        entry = call("entry", x, index.args[0], ONE)
        weight = nf.quietly(Neg(Mul((entry, derivative(written(objective), entry)))))
        if name in weight.free or not all(
            nf.facts.has(p, POSITIVE) for p in (weight, nf.quietly(entry))
        ):
            return
    c = substitute(written(weight), {index.args[0]: k})
    yield (
        call("operator", added(call("scaled", Div(c, added(c)), call("unit", k, size))), size, ONE),
        (),
    )
