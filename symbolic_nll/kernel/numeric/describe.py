"""A sample point in words that a person can check by hand."""

from typing import Any

from flint import arb_mat, fmpq, fmpq_mat

from symbolic_nll.kernel.numeric.evaluate import Value, entries
from symbolic_nll.kernel.numeric.points import Point
from symbolic_nll.kernel.numeric.scalars import display
from symbolic_nll.syntax.names import readable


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
    head, bracket, _ = name.partition("(") if name.endswith(")") else (name, "", "")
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


def describe(point: Point) -> dict[str, str]:
    texts: dict[str, str] = {}
    lists: dict[str, list[str]] = {}
    for (name, indices, part), value in point.leaves.items():
        label = _label(name, indices)
        if name.startswith("#d"):
            continue
        if "outcome" in part:
            weights = "1/3, 2/3" if point.problem.independent else "1/2, 1/3, 1/6"
            lists.setdefault(f"{label} (with probabilities {weights})", []).append(_exactly(value))
        elif "coefficient" in part:
            lists.setdefault(f"the coefficients of a smooth {label}", []).append(_exactly(value))
        elif (name, indices, ()) in point.arrays:
            texts[label] = text_of(point.arrays[name, indices, ()])
        else:
            texts[label + "".join(f" [{each + 1}]" for each in part if isinstance(each, int))] = (
                _exactly(value)
            )
    return texts | {label: f"({', '.join(values)})" for label, values in lists.items()}
