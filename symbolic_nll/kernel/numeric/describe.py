"""A sample point in words that a person can check by hand."""

from typing import Any

from flint import arb_mat, fmpq, fmpq_mat

from symbolic_nll.kernel.numeric import stand_ins
from symbolic_nll.kernel.numeric.evaluate import Value, entries
from symbolic_nll.kernel.numeric.points import Leaf, Part, Point
from symbolic_nll.kernel.numeric.scalars import display
from symbolic_nll.syntax.names import readable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Node, Symbol, number, substitute


def text_of(value: Value, digits: int = 4) -> str:
    if not isinstance(value, fmpq_mat | arb_mat):
        return display(fmpq(value) if isinstance(value, int) else value, digits)
    rows = [", ".join(display(cell, digits) for cell in row) for row in value.tolist()]
    return f"({', '.join(rows)})" if value.ncols() == 1 else f"[{'; '.join(rows)}]"


def sides(left: Value, right: Value) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    for digits in (4, 8, 16, 40, 70):
        texts = text_of(left, digits), text_of(right, digits)
        if texts[0] != texts[1] or entries(left) == entries(right):
            break
    return texts


def _exactly(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_exactly, value))})"
    short = isinstance(value, int) or (isinstance(value, fmpq) and value.height_bits() < 140)
    return str(value) if short else display(value, 10)


def _label(name: str, indices: tuple[Any, ...]) -> str:
    head, bracket, _ = name.rpartition("(") if name.endswith(")") else (name, "", "")
    stem = head.rstrip("_^")
    below, scripts = head[len(stem) :].count("_"), len(head) - len(stem)
    stem = readable({"#n": "size", "#e": "element"}.get(stem[:2], stem))
    texts = [*map(_exactly, indices)]
    return (
        stem
        + f"_{','.join(texts[:below])}" * bool(texts[:below])
        + f"^({','.join(texts[below:scripts])})" * bool(texts[below:scripts])
        + f"({', '.join(texts[scripts:]) or '·'})" * bool(bracket)
    )


def _formula(arity: int, bounded: str, values: dict[str, Any]) -> tuple[str, str]:
    letters = [Symbol("t", (number(i),) * (arity > 1)) for i in range(1, arity + 1)]
    names: dict[Node, Node] = dict(
        zip(map(Symbol, stand_ins.arguments(arity)), letters, strict=True)
    )
    for name, value in values.items():
        text = _exactly(value)
        names[Symbol(name)] = Symbol(text if text.isdigit() else f"({text})")
    body = substitute(stand_ins.formula(arity, bounded), names)
    return ", ".join(map(plain, letters)), plain(body)


def _labelled(leaf: Leaf) -> tuple[str, str | None]:
    name, indices, part = leaf
    candidate = next((str(each) for each in part if each in ("first", "second")), None)
    return f"{candidate} " * bool(candidate) + _label(name, indices), candidate


def _entry(part: Part) -> str:
    return "".join(f"[{each + 1}]" for each in part if isinstance(each, int))


def describe(point: Point) -> dict[str, str]:
    texts: dict[str, str] = {}
    outcomes: dict[str, list[str]] = {}
    for (name, indices, part), value in point.leaves.items():
        label, candidate = _labelled((name, indices, part))
        if "outcome" in part:
            outcomes.setdefault(label + _entry(part[:-2]), []).append(_exactly(value))
        elif (name, indices, (candidate,)) in point.arrays:
            texts[label] = text_of(point.arrays[name, indices, (candidate,)])
        elif "coefficient" not in part and not name.startswith("#d"):
            texts[label + _entry(part)] = _exactly(value)
    for leaf, stand_in in point.formulas.items():
        letters, body = _formula(*stand_in)
        texts[_labelled(leaf)[0].replace("·", letters) + _entry(leaf[2])] = body
    texts |= {label: f"({', '.join(values)})" for label, values in outcomes.items()}
    if outcomes:
        independent = "(1/3, 2/3), independently" if point.problem.independent else ""
        texts["their probabilities"] = independent or "(1/2, 1/3, 1/6)"
    return texts
