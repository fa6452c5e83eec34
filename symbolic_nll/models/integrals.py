"""Closed forms of integrals and series. Each is a guess until the kernel has judged it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from symbolic_nll.errors import AssumptionError, Error
from symbolic_nll.kernel.decide import decide
from symbolic_nll.kernel.queries import closed_form, estimates
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.models import worker
from symbolic_nll.models.symbols import free_symbols
from symbolic_nll.models.terms import sign
from symbolic_nll.syntax.bridge import from_sympy, sympy_name, to_sympy
from symbolic_nll.syntax.tree import Node, Relation, Symbol, parts

Guess = tuple[Node, tuple[Node, ...]]  # a value, and the conditions under which it is claimed
MAX_TIDIED = 400  # operations; factoring anything larger may take long


@dataclass(frozen=True, slots=True)
class Evaluation:
    integral: Node
    value: Node
    conditions: tuple[Node, ...]
    verdict: Verdict


def confirmed(integral: Node, guesses: Iterable[Guess], known: Sequence[Node]) -> Evaluation | None:
    """The first guess that the kernel proves or tests."""
    for guess, conditions in guesses:
        given = [*known, *conditions]
        with suppress(AssumptionError):
            for value in dict.fromkeys((tidied(guess, given), guess)):
                verdict = decide(Relation("=", integral, value), given)
                if verdict.status in (Status.PROVED, Status.TESTED):
                    return Evaluation(integral, value, conditions, verdict)
    return None


def from_table(integral: Node, known: Sequence[Node]) -> Iterator[Guess]:
    if form := closed_form(integral, known):
        yield form.value, form.conditions


def from_integrator(integral: Node, known: Sequence[Node]) -> Iterator[Guess]:
    """SymPy's answer, which is asked for only where quadrature finds that there is one."""
    if all(estimate is None for _, estimate in estimates(integral, known)):
        return
    with suppress(Error):
        answer = worker.evaluated(signed(integral, known))
        if answer is None:
            return
        answer = sympy.piecewise_fold(answer)
        value, condition = answer.args[0] if answer.is_Piecewise else (answer, sympy.true)
        conditions = () if condition is sympy.true else parts(from_sympy(condition), "and")
        if not value.has(sympy.Integral, sympy.Sum, sympy.oo):
            yield from_sympy(value), conditions


def signed(node: Node, known: Sequence[Node]) -> Any:
    """The SymPy expression, over symbols that know their signs."""
    words = {1: "positive", -1: "negative", 0: "real"}
    symbols: dict[Symbol, Any] = {
        symbol: sympy.Symbol(sympy_name(symbol), **{words[sign(symbol, known)]: True})
        for symbol in free_symbols(node)
    }
    return to_sympy(node, symbols)


def tidied(value: Node, known: Sequence[Node]) -> Node:
    """The shortest of a few forms. SymPy's `simplify` is too slow to be among them."""
    with suppress(Error):
        start = signed(value, known)
        if sympy.count_ops(start) <= MAX_TIDIED:
            reduced = sympy.gammasimp(start) if start.has(sympy.gamma) else start
            flat = sympy.expand(reduced, power_exp=False, log=False)
            forms = [reduced, flat, sympy.factor_terms(flat), sympy.factor(reduced)]
            return from_sympy(min(map(sympy.powsimp, forms), key=sympy.count_ops))
    return value
