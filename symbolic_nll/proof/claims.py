"""A claim as a person gives it, to a verdict that allows for its other readings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from symbolic_nll.errors import AssumptionError, Error, ParseError
from symbolic_nll.kernel.decide import decide
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.proof.slips import find_hint
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.parser import Reading, read
from symbolic_nll.syntax.plain import plain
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
        return Verdict(Status.UNREAD, str(error))
    return judge(reading, assumptions)


def read_with(
    formula: Formula, assume: Iterable[Formula] | str, notation: Notation | None = None
) -> tuple[Reading, list[Node]]:
    """Read a formula together with its assumptions, since each tells what the other's names are."""
    text, *declared = _texts(formula)
    given = [assume] if isinstance(assume, str) else assume
    try:
        first, *rest = read([text, *declared, *(t for a in given for t in _texts(a))], notation)
    except ParseError as error:
        if error.text.strip() in text:
            raise
        raise AssumptionError(f"cannot read the assumption `{error.text}`: {error}") from None
    return first, [reading.tree for reading in rest]


def _texts(formula: Formula) -> list[str]:
    """The formula as text, then whatever its SymPy symbols declare."""
    if isinstance(formula, str):
        return [formula]
    if isinstance(formula, Node):
        return [latex(formula)]
    from symbolic_nll.syntax import bridge

    return [*map(latex, bridge.trees(formula))]


def judge(reading: Reading, assumptions: Sequence[Node], *, lenient: bool = False) -> Verdict:
    """The verdict on the usual reading. It is refuted only if every ordinary reading is.

    `lenient` is for documents, where an assumption may stand in words that were not read.
    """
    verdict = decide(reading.tree, assumptions, lenient=lenient)
    remarks = reading.remarks()
    if topics := {choice.topic: None for choice in reading.choices if not choice.settled}:
        remarks.append(f"read as {plain(reading.tree)}")
    if verdict.status is Status.REFUTED:
        for other in reading.alternatives(settled_too=lenient):
            if decide(other, assumptions, lenient=lenient).status is not Status.REFUTED:
                open_points = ", ".join(topics) or "a scope"
                reason = f"false in its usual reading, but not as {plain(other)}"
                verdict = Verdict(Status.UNDECIDED, f"{reason}; add brackets to show {open_points}")
                break
        else:
            verdict = replace(verdict, find_hint=partial(find_hint, reading, assumptions, lenient))
    return replace(verdict, claim=latex(reading.tree), reason="; ".join([verdict.reason, *remarks]))
