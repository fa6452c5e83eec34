"""Questions for code that derives: a sign, a closed form, some values. None is a verdict."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from flint import arb, ctx, fmpq

from symbolic_nll.elaboration.meaning import elaborate, elaborate_value
from symbolic_nll.elaboration.spelling import scripts_of
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.evaluation import Evaluator
from symbolic_nll.kernel.points import Point
from symbolic_nll.kernel.rules.elementary import orientation
from symbolic_nll.kernel.rules.normalising import Inconsistent, normaliser
from symbolic_nll.kernel.scalars import Imprecise
from symbolic_nll.kernel.theorem import prove
from symbolic_nll.proof.counterexamples import describe
from symbolic_nll.search.sampling import Sampler, by_quadrature
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ZERO,
    Node,
    Relation,
    Symbol,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.showing import shown
from symbolic_nll.terms.work import Allowance, Undecidable, Undefined


class ClosedForm(NamedTuple):
    value: Node
    conditions: tuple[Node, ...]  # under which it is defined and converges


def holds(relation: Relation, assumptions: Sequence[Node]) -> bool:
    """Whether both sides are defined, and the comparison holds, wherever the assumptions do."""
    return _holds(relation, (*assumptions,))


@lru_cache(maxsize=1024)
def _holds(relation: Relation, assumptions: tuple[Node, ...]) -> bool:
    op = MIRRORED.get(relation.op, relation.op)
    try:
        with Allowance():
            meaning = elaborate(
                Relation(op, ZERO, subtract(relation.left, relation.right)), assumptions
            )
            theorem = prove(meaning.sequents[0])
    except (Inconsistent, Undecidable):
        return False
    return theorem is not None and not theorem.conditions


def closed_form(expression: Node, assumptions: Sequence[Node]) -> ClosedForm | None:
    """With its integrals, series and derivatives worked out; None if a sum or integral remains."""
    try:
        with Allowance():
            sequent = elaborate_value(expression, assumptions)
            nf = normaliser(sequent)
            with nf.under(Mode.CHECK):
                value = nf.value(sequent.goal)
                value = nf.cancel(nf.value(sequent.goal) if nf.news else value)
            if any(atom.height for atom in value.atoms()):
                return None
            terms = [_without_bars(nf, term) for term in (written(value), *nf.conditions)]
    except (Inconsistent, Undecidable, Contradiction, Undefined):
        return None
    spellings: dict[Node, Node] = {
        Symbol(latex(n)): n
        for n in walk(expression, *assumptions)
        if scripts_of(n) and isinstance(n, Symbol)
    }
    first, *conditions = (substitute(shown(term), spellings) for term in terms)
    return ClosedForm(first, (*conditions,))


def _without_bars(nf: Normaliser, term: typed.Term) -> typed.Term:
    match term:
        case typed.Call("abs", (inner,)) if side := orientation(nf, value := nf.quietly(inner)):
            return _without_bars(nf, written(value * side))
    return typed.rebuild(term, lambda child: _without_bars(nf, child))


def estimates(
    expression: Node, assumptions: Sequence[Node], count: int = 3
) -> list[tuple[dict[str, str], float | None]]:
    """Values at a few points that meet the assumptions; None where there seems to be none."""

    def estimate(evaluate: Evaluator) -> tuple[dict[str, str], float | None]:
        try:
            value = float(evaluate.value(sequent.goal))
        except (Imprecise, Undefined):
            value = None
        return describe(evaluate.point), value

    found: list[tuple[dict[str, str], float | None]] = []
    with suppress(Undecidable), Allowance():
        sampler = Sampler(sequent := elaborate_value(expression, assumptions))
        results = (sampler.at(turn, estimate, by_quadrature) for turn in (0, 1, 2, *range(4, 24)))
        found.extend(islice((result[0] for result in results if result), count))
    return found


def enclosure(expression: Node, symbols: Sequence[Symbol] = ()) -> Callable[..., arb]:
    """From a Fraction for each symbol to a ball that holds the value; NaN where none is found.

    Arrays are written out in the expression. Integrals and series are not worked out.
    """
    names = [Symbol(rf"\mathrm{{argument{chr(97 + i)}}}") for i in range(len(symbols))]
    try:
        term = elaborate_value(substitute(expression, dict(zip(symbols, names, strict=True)))).goal
    except Undecidable:
        return lambda *_: arb.nan()
    variables = {variable.spelling: variable for variable in term.free}

    def at(*values: Fraction) -> arb:
        given = zip(
            names, (fmpq(value.numerator, value.denominator) for value in values), strict=True
        )
        env, ball = (
            {variables[name]: value for name, value in given if name in variables},
            arb.nan(),
        )
        for bits in (128, 512, 2048):
            try:
                with Allowance(), ctx.workprec(bits):
                    ball = arb(Evaluator(Point()).at(term, env))
            except Imprecise:
                continue
            except (Undecidable, Undefined):
                break
            if ball.rel_accuracy_bits() > 50:
                break
        return ball

    return at
