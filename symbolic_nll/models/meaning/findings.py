"""An answer about a loss, with the claims that bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from symbolic_nll.models.algebra.symbols import unused
from symbolic_nll.models.family import Family
from symbolic_nll.models.naming import has_kinks
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.questions import Question
from symbolic_nll.proof.verdict import Status, Verdict
from symbolic_nll.syntax.bridge import from_sympy, to_sympy
from symbolic_nll.syntax.tree import Derivative, Node, Relation, Symbol, substitute, subtract

_MAX_DEGREE = 8


@dataclass(frozen=True, slots=True)
class Finding:
    """`verdict` is the weakest among those of the claims, which also assume what is `given`."""

    answer: Any
    verdict: Verdict
    words: str
    claims: tuple[Relation, ...] = ()
    given: tuple[Node, ...] = ()


def established(
    answer: Any,
    words: str,
    claims: Sequence[Relation],
    known: Sequence[Node],
    given: Sequence[Node] = (),
) -> Finding | None:
    given = [*given, *(c for claim in claims for c in _off_kinks(claim, [*known, *given]))]
    verdicts = [decide(claim, [*known, *given]) for claim in claims]
    if any(verdict.status not in (Status.PROVED, Status.TESTED) for verdict in verdicts):
        return None
    return Finding(answer, min(reversed(verdicts), key=bool), words, (*claims,), (*given,))


def _off_kinks(claim: Relation, known: Sequence[Node]) -> list[Node]:
    """Where a derivative exists."""
    is_rough = isinstance(claim.left, Derivative) and has_kinks(claim.left)
    proof = Question(claim, known).proof if is_rough else None
    return [c for c in proof.conditions if getattr(c, "op", "") == "!="] if proof else []


def slope(node: Node, variable: Symbol, family: Family) -> Node:
    """SymPy's derivative away from any kink, with the residual y - mu kept whole."""
    r = unused(family.names, "r")
    expression = to_sympy(family.at_residual(node, r)).replace(
        lambda part: isinstance(part, sympy.Max | sympy.Min), _by_cases
    )
    way = 1 if variable == family.label else -1
    derivative = expression.diff(to_sympy(variable)) + way * expression.diff(to_sympy(r))
    derivative = sympy.piecewise_fold(derivative.replace(sympy.DiracDelta, lambda *_: sympy.S.Zero))
    forms = [derivative] if derivative.is_Piecewise else [derivative, _factored(derivative)]
    tidy = from_sympy(min(forms, key=sympy.count_ops))
    return substitute(tidy, {r: subtract(family.label, family.prediction)})


def _factored(expression: Any) -> Any:
    """SymPy would take exp(2000 r) for a polynomial of degree 2000, so such a power is hidden."""

    def is_steep(power: Any) -> bool:
        summands = sympy.Add.make_args(sympy.expand(power.exp))
        return any(abs(term.as_coeff_Mul(rational=True)[0].p) > _MAX_DEGREE for term in summands)

    hidden = {power: sympy.Dummy() for power in expression.atoms(sympy.exp) if is_steep(power)}
    factored = sympy.factor(expression.xreplace(hidden))
    return factored.xreplace({name: power for power, name in hidden.items()})


def _by_cases(extreme: Any) -> Any:
    first, second = extreme.args[0], extreme.func(*extreme.args[1:])
    lead = sympy.expand(first - second)
    if isinstance(second, sympy.Max | sympy.Min):
        second = _by_cases(second)
    ahead = lead > 0 if isinstance(extreme, sympy.Max) else lead < 0
    return sympy.Piecewise((first, ahead), (second, True))
