"""Closed forms of integrals and series. Each is a guess until the kernel has judged it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import sympy

from symbolic_nll.errors import AssumptionError, Error
from symbolic_nll.models.algebra.tidying import signed, tidied, tidied_conditions
from symbolic_nll.models.checks import worker
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.queries import closed_form, estimates
from symbolic_nll.proof.verdict import Status, Verdict
from symbolic_nll.syntax.bridge import from_sympy
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.tree import Bind, Node, Relation, parts, walk

Guess = tuple[Node, tuple[Node, ...]]  # a value, and the conditions under which it is claimed


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`needs` are the conditions as the kernel took them; `conditions` are for a reader."""

    integral: Node
    value: Node
    needs: tuple[Node, ...]
    conditions: tuple[Node, ...]
    verdict: Verdict


def confirmed(integral: Node, offers: Iterable[Guess], known: Sequence[Node]) -> Evaluation | None:
    """The first guess that the kernel proves or tests."""
    for value, needs in offers:
        claim = Relation("=", integral, value)
        needs = tuple(dict.fromkeys((*tidied_conditions(needs, known), *needs)))
        with suppress(AssumptionError):
            verdict = decide(claim, [*known, *needs])
            if verdict.status is Status.CONDITIONAL:
                needs = (*needs, *map(parse, verdict.conditions))
                verdict = decide(claim, [*known, *needs])
            if verdict.status in (Status.PROVED, Status.TESTED):
                return Evaluation(integral, value, needs, tidied_conditions(needs, known), verdict)
    return None


def guesses(integral: Node, known: Sequence[Node]) -> Iterator[Guess]:
    """The cheapest first."""
    return chain(from_table(integral, known), _from_integrator(integral, known))


def from_table(integral: Node, known: Sequence[Node]) -> Iterator[Guess]:
    form = closed_form(integral, known)
    if form and not any(isinstance(node, Bind) for node in walk(form.value)):
        yield tidied(form.value, [*known, *form.conditions]), form.conditions


def _from_integrator(integral: Node, known: Sequence[Node]) -> Iterator[Guess]:
    """SymPy's answer, which is asked for only where quadrature finds that there is one."""
    if all(estimate is None for _, estimate in estimates(integral, known)):
        return
    try:
        answer = worker.evaluated(signed(integral, known))
    except TimeoutError as stuck:  # going on would make the result depend on the load
        raise Error(f"{stuck}; write the normaliser into the formula") from None
    except Error:
        return
    if answer is None:
        return
    with suppress(Error):
        answer = sympy.piecewise_fold(answer)
        value, condition = answer.args[0] if answer.is_Piecewise else (answer, sympy.true)
        conditions = () if condition is sympy.true else parts(from_sympy(condition), "and")
        if not value.has(sympy.Integral, sympy.Sum, sympy.oo):
            yield tidied(from_sympy(value), [*known, *conditions]), conditions
