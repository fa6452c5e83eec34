"""A witness in words that a person can check by hand."""

from collections.abc import Collection, Hashable
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from symbolic_nll.kernel.evaluation import entries, matrix
from symbolic_nll.kernel.points import COIN, Ball, Key, Point, Value, argument
from symbolic_nll.kernel.scalars import MAX_BITS, Real
from symbolic_nll.kernel.witness import Refutation
from symbolic_nll.proof.verdict import Counterexample
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Symbol
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.showing import filled, shown, words
from symbolic_nll.terms.term import OUTCOME, Member, Variable

_MORE = "'"  # ends the mark of a twin


def described(refutation: Refutation) -> Counterexample:
    point, values = describe(refutation.point, _by_law(refutation.sequent)), refutation.values
    if refutation.kind == "order":
        texts = (
            f"is {display(a)} at the first candidate and {display(b)} at the second"
            for a, b in (values[:2], values[2:])
        )
        return Counterexample(point, *texts)
    if refutation.kind == "line":
        first, optimum, better = values
        name = words(refutation.sequent.goal.children[0].children[2])
        near, there = (f"{name} = {display(x)}" for x in (optimum, better))
        pair = [f"is optimal near {near}", f"does better at {there} than there"]
        point.pop(name, None)
        return Counterexample(point, *(pair[::-1] if first else pair))
    if refutation.kind == "property":
        return Counterexample(
            point, text_of(values[0]), f"is not {plain(shown(refutation.sequent.goal).children[1])}"
        )
    left, right = sides(*values)
    if refutation.kind == "better":
        return Counterexample(point, f"reaches {left} here", f"gives {right}")
    return Counterexample(point, left, right)


def _by_law(sequent: Sequent) -> set[Variable]:
    """What is only averaged by its law has no values that matter."""
    subjects = (fact.body.children[0] for fact in sequent.stating("law"))
    is_averaged = all(name.sort is not OUTCOME for name in sequent.goal.free)
    return {each.variable for each in subjects if isinstance(each, Member) and is_averaged}


def sides(left: Value, right: Value) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    for digits in (4, 8, 16, 40, 70):
        texts = text_of(left, digits), text_of(right, digits)
        if texts[0] != texts[1] or entries(left) == entries(right):
            break
    return texts


def text_of(value: Value, digits: int = 4) -> str:
    if not isinstance(value, fmpq_mat | arb_mat):
        return display(value, digits)
    rows = [", ".join(display(cell, digits) for cell in row) for row in value.tolist()]
    return f"({', '.join(rows)})" if value.ncols() == 1 else f"[{'; '.join(rows)}]"


def _exactly(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_exactly, value[1:]))})"
    value = value.value if isinstance(value, Ball) else value
    short = isinstance(value, int) or (isinstance(value, fmpq) and value.height_bits() < 140)
    return str(value) if short else display(value, 10)


def _label(variable: Variable, key: Key, orders: tuple[int, ...] = ()) -> str:
    """Its name, with `second` before that of a twin."""
    written = plain(filled(variable, (Symbol(_exactly(each)) for each in key)))
    slots = "".join(f"∂{position + 1}" for position in orders)
    name = (
        written.replace("(", "'" * len(orders) + "(", 1) if len(key) == 1 else f"{slots} {written}"
    )
    return "second " * variable.mark.endswith(_MORE) + name.strip()


def describe(point: Point, hidden: Collection[Variable] = ()) -> dict[str, str]:
    cells: dict[tuple[str, Hashable], dict[tuple[int, ...], Real]] = {}
    for (variable, key, orders, cell), value in point.table.items():
        side = key[-1] if variable.sort.random else None
        if not (variable.mark.startswith("#d") or variable in hidden):
            label = _label(variable, key[: len(key) - variable.sort.random], orders)
            cells.setdefault((label, side), {})[cell] = value
    outcomes: dict[str, dict[Hashable, str]] = {}
    for (label, side), group in cells.items():
        if () in group:
            text = _exactly(group[()])
        else:
            *_, m, n = next(iter(group))
            text = text_of(matrix([[group[i, j, m, n] for j in range(n)] for i in range(m)]))
        outcomes.setdefault(label, {})[side] = text
    texts = {
        label: found[None] if None in found else f"({', '.join(found[k] for k in sorted(found))})"  # type: ignore[type-var]
        for label, found in outcomes.items()
    }
    for function, formula in point.formulas.items():
        letters = (shown(argument(i)) for i in range(function.sort.slots))
        texts[plain(filled(function, letters))] = words(formula)
    if any(len(found) > 1 for found in outcomes.values()):
        weights = ", ".join(map(str, point.weights))
        texts["their probabilities"] = f"({weights})" + ", independently" * (point.weights is COIN)
    return texts


def display(x: Real, digits: int = 4) -> str:
    if isinstance(x, fmpq) and x.q <= 100 and x.height_bits() < 40:
        return str(x)
    if abs(arb(x).mid().man_exp()[1]) > MAX_BITS:
        return "-" * bool(x < 0) + ("huge" if abs(x) > 1 else "tiny")
    text: str = arb(x).mid().str(digits, radius=False)
    mantissa, _, exponent = text.partition("e")
    return (
        mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    ) + f"e{exponent}" * bool(exponent)
