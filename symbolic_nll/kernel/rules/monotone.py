"""Proof that one objective is a strictly increasing function of another."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONNEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import Poly, monomial, total
from symbolic_nll.kernel.rules import elementary, identities
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.terms.showing import words
from symbolic_nll.terms.term import ONE, Add, Call, Div, Mul, Neg, Number, Pow, Term, Variable
from symbolic_nll.terms.work import Undecidable

Names = frozenset[Variable]


class Objective(NamedTuple):
    body: Term
    side: int  # 1 to minimise, -1 to maximise


def defined_throughout(nf: Normaliser, names: Names, bodies: list[Term]) -> None:
    """What the objectives need of the parameters is assumed or listed, as usual."""
    needed = dict[Term, None]()
    for body in bodies:
        nf.conditions = {}
        with nf.under(Mode.CHECK):
            nf.value(body)
        for condition in nf.conditions:
            if condition.free & names:
                raise Undecidable(
                    f"an objective may be undefined for some candidates; assume {words(condition)}"
                )
        needed |= nf.conditions if body is not bodies[0] else {}
    nf.conditions = needed


def is_monotone(nf: Normaliser, names: Names, objectives: list[Objective]) -> bool:
    defined_throughout(nf, names, [objective.body for objective in objectives])
    pairs = _in_turn(*(views(nf, names, objective) for objective in objectives))
    return any(_is_rescaled(nf, names, a, b) for a, b in pairs)


def _in_turn(firsts: Iterator[Poly], seconds: Iterator[Poly]) -> Iterator[tuple[Poly, Poly]]:
    """Every pair, with the early members of both before the later, which cost more."""
    ours: list[Poly] = []
    theirs: list[Poly] = []
    for a, b in zip_longest(firsts, seconds):
        if a is not None:
            ours.append(a)
            yield from ((a, other) for other in theirs)
        if b is not None:
            theirs.append(b)
            yield from ((other, b) for other in ours)


def views(nf: Normaliser, names: Names, objective: Objective) -> Iterator[Poly]:
    """Functions with the same minimisers: with outer layers peeled off, then logged or squared."""
    node, side = objective.body, objective.side
    while node is not None:
        value = nf.quietly(node)
        yield value * side
        if (
            not isinstance(node, Add | Neg)
            and len(value.terms) <= 8
            and nf.facts.has(value, POSITIVE)
        ):
            yield elementary.log(nf, value) * side
        if isinstance(node, Call) and node.name == "abs":
            yield value * value * side
        inner, direction = _peeled(nf, names, node)
        if not direction:
            return
        node, side = inner, side * direction


def _peeled(nf: Normaliser, names: Names, node: Term) -> tuple[Term, int]:
    """The one operand that varies, and whether the node rises (1) or falls (-1) with it; else 0."""

    def sign(operand: Term) -> int:
        return {POSITIVE: 1, NEGATIVE: -1}.get(nf.facts.signs(nf.quietly(operand)), 0)

    def varies(operand: Term) -> bool:
        return bool(operand.free & names)

    match node:
        case Neg(inner):
            return inner, -1
        case Add(operands) | Mul(operands) if len(moving := [*filter(varies, operands)]) == 1:
            fixed = Mul((ONE, *(each for each in operands if not varies(each))))
            return moving[0], 1 if isinstance(node, Add) else sign(fixed)
        case Div(top, bottom) if not varies(bottom):
            return top, sign(bottom)
        case Div(top, bottom) if not varies(top):
            return bottom, -sign(top) * (sign(bottom) > 0)
        case Pow(base, exponent) if not varies(exponent):
            odd = (
                isinstance(exponent, Number) and exponent.value.q == 1 and exponent.value.p % 2 == 1
            )
            return base, sign(exponent) * (odd or nf.facts.has(nf.quietly(base), NONNEGATIVE))
        case Pow(base, exponent) if not varies(base) and sign(base) > 0:
            return exponent, sign(Add((base, Neg(ONE))))
        case Call("abs", (inner,)):
            return inner, elementary.orientation(nf, nf.quietly(inner))
        case Call(name, (inner,)) if name in FUNCTIONS and FUNCTIONS[name].increasing:
            return inner, 1
    return node, 0


def _is_rescaled(nf: Normaliser, names: Names, a: Poly, b: Poly) -> bool:
    """Whether a = c b + d, with c > 0 and d free of the variables."""
    ours, theirs = (
        {m: c for m, c in each.collect(lambda atom: atom.free & names).items() if m}
        for each in (a, b)
    )
    for m in [m for m in theirs if m in ours][:2]:
        c = nf.divide(ours[m], theirs[m])
        rest = (a - b * c).collect(lambda atom: atom.free & names)
        moving = total(coefficient * monomial(m) for m, coefficient in rest.items() if m)
        if identities.vanishes(nf, moving) and nf.facts.has(c, POSITIVE):
            return True
    return False
