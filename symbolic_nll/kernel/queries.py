"""Questions for code that derives: a sign, a closed form, some values. None is a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

import flint

from symbolic_nll.kernel import analytic
from symbolic_nll.kernel.algebra.elementary import orientation
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.numeric.describe import describe
from symbolic_nll.kernel.numeric.evaluate import Evaluator
from symbolic_nll.kernel.numeric.sampling import Sampler
from symbolic_nll.kernel.numeric.scalars import Imprecise
from symbolic_nll.kernel.problem.posing import pose
from symbolic_nll.kernel.problem.primitives import shown
from symbolic_nll.kernel.prove import Inconsistent, Prover, normaliser
from symbolic_nll.kernel.verdict import Undecidable, Undefined
from symbolic_nll.kernel.work import allowance
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    MIRRORED,
    ZERO,
    Call,
    Node,
    Relation,
    Symbol,
    rebuild,
    substitute,
    subtract,
)


@dataclass(frozen=True, slots=True)
class ClosedForm:
    value: Node
    conditions: tuple[Node, ...]  # under which it is defined and converges


def holds(relation: Relation, assumptions: Sequence[Node]) -> bool:
    """Whether both sides are defined, and the comparison holds, wherever the assumptions do."""
    assert relation.op in COMPARISONS
    claim = Relation(
        MIRRORED.get(relation.op, relation.op), ZERO, subtract(relation.left, relation.right)
    )
    try:
        with allowance():
            problem = pose(claim, assumptions)
            assert isinstance(problem.claim, Relation)
            proof = Prover(problem).prove(problem.claim)
    except (Inconsistent, Undecidable):
        return False
    return proof is not None and not proof.conditions and not proof.empty


def closed_form(expression: Node, assumptions: Sequence[Node]) -> ClosedForm | None:
    """With its integrals, series and derivatives worked out; None if a sum or integral remains."""
    try:
        with allowance():
            problem = pose(expression, assumptions)
            nf = normaliser(problem)
            with nf.under(Mode.CHECK):
                value = nf.value(problem.claim)
                value = nf.cancel(nf.value(problem.claim) if nf.news else value)
            if any(atom.height for atom in value.atoms()):
                return None
            trees = [_without_bars(nf, node) for node in (written(value), *nf.conditions)]
    except (Inconsistent, Undecidable, Contradiction, Undefined):
        return None
    first, *conditions = (substitute(shown(n), problem.originals) for n in trees)
    return ClosedForm(first, (*conditions,))


def _without_bars(nf: Normaliser, node: Node) -> Node:
    match node:
        case Call("abs", (inner,)) if side := orientation(nf, value := nf.quietly(inner)):
            return _without_bars(nf, written(value * side))
    return rebuild(node, lambda child: _without_bars(nf, child))


def estimates(
    expression: Node, assumptions: Sequence[Node], count: int = 3
) -> list[tuple[dict[str, str], float | None]]:
    """Values at a few points that meet the assumptions; None where there seems to be none."""

    def estimate(evaluator: Evaluator) -> tuple[dict[str, str], float | None]:
        assert evaluator.point
        try:
            value = float(evaluator.value(problem.claim))
        except (Imprecise, Undefined):
            value = None
        return describe(evaluator.point), value

    found: list[tuple[dict[str, str], float | None]] = []
    try:
        with allowance():
            problem = pose(expression, assumptions)
            sampler = Sampler(problem)
            values = (
                sampler.at(turn, estimate, analytic.by_quadrature)
                for turn in (0, 1, 2, *range(4, 24))
            )
            found.extend(islice(filter(None, values), count))
    except Undecidable:
        pass
    return found


def enclosure(expression: Node, symbols: Sequence[Symbol] = ()) -> Callable[..., flint.arb]:
    """From a Fraction for each symbol to a ball that holds the value; NaN where none is found.

    Arrays are written out in the expression. Integrals and series are not worked out.
    """
    names = [Symbol(rf"\mathrm{{argument{chr(97 + i)}}}") for i in range(len(symbols))]
    try:
        with allowance():
            tree = pose(substitute(expression, dict(zip(symbols, names, strict=True))), ()).claim
    except Undecidable:
        return lambda *_: flint.arb.nan()

    def at(*values: Fraction) -> flint.arb:
        evaluator, ball = Evaluator(), flint.arb.nan()
        for name, value in zip(names, values, strict=True):
            evaluator.env[name.name] = flint.fmpq(value.numerator, value.denominator)
        for bits in (128, 512, 2048):
            try:
                with allowance(), flint.ctx.workprec(bits):
                    ball = flint.arb(evaluator.value(tree))
            except Imprecise:
                continue
            except (Undecidable, Undefined):
                break
            if ball.rel_accuracy_bits() > 50:
                break
        return ball

    return at
