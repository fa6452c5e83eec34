"""A claim as a person gives it, to a verdict that allows for its other readings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from symbolic_nll.errors import AssumptionError, Error, ParseError
from symbolic_nll.proof.attempts import Written
from symbolic_nll.proof.judgement import verdict_of
from symbolic_nll.proof.questions import Question
from symbolic_nll.proof.slips import find_hint
from symbolic_nll.proof.verdict import Status, Verdict, unread
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.parser import Reading, read
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Node

Formula = Any  # LaTeX, plain text, a written tree or a SymPy object


def verify(claim: Formula, assume: Iterable[Formula] | str = ()) -> Verdict:
    """Decide a claim. An unreadable one is `unread`; faulty assumptions raise AssumptionError."""
    try:
        reading, assumptions = read_with(claim, assume)
    except AssumptionError:
        raise
    except Error as error:
        return unread(str(error))
    return judge(reading, assumptions)


def read_with(
    formula: Formula, assume: Iterable[Formula] | str, notation: Notation | None = None
) -> tuple[Reading, list[Reading]]:
    """Read a formula together with its assumptions, since each tells what the other's names are."""
    text, *declared = _texts(formula)
    given = [assume] if isinstance(assume, str) else assume
    try:
        first, *rest = read([text, *declared, *(t for a in given for t in _texts(a))], notation)
    except ParseError as error:
        if error.text.strip() in text:
            raise
        raise AssumptionError(f"cannot read the assumption `{error.text}`: {error}") from None
    return first, rest


def _texts(formula: Formula) -> list[str]:
    """The formula as text, then whatever its SymPy symbols declare."""
    if isinstance(formula, str):
        return [formula]
    if isinstance(formula, Node):
        return [latex(formula)]
    from symbolic_nll.syntax import bridge

    return [*map(latex, bridge.trees(formula))]


def judge(reading: Reading, assumptions: Sequence[Written]) -> Verdict:
    """The verdict, with the likely slip to be sought if it is refuted."""
    verdict = verdict_of(question := Question(reading, assumptions))
    verdict = replace(verdict, written=verdict.written and reading.as_typed)
    if verdict.status is Status.REFUTED:
        return replace(verdict, find_hint=partial(find_hint, reading, question))
    return verdict
