"""A report as text, as JSON, and as GitHub annotations."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from unicodedata import combining, east_asian_width

from symbolic_nll.proof.verdict import Status

if TYPE_CHECKING:
    from symbolic_nll.notes.steps import Report, Step

WIDTH = 110
_ROWS = 6
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def as_text(report: Report, *, strict: bool = False, everything: bool = False) -> str:
    """Refuted and suspect steps in full. Other steps that fail, or all, get a line each."""
    parts = []
    for step in _once(report.steps):
        if step.status is Status.REFUTED or step.suspicion:
            parts.append(explained(step) + "\n")
        elif everything or (strict and not step.passes):
            parts.append(_printable(f"{headline(step)}\n    {_clipped(step.verdict.claim, 0)[0]}"))
    return "\n".join([*parts, _counts(report)])


def _once(steps: Sequence[Step]) -> Iterator[Step]:
    """A wrong row breaks the link to it and the link from it, but is one mistake."""
    for before, step in zip([None, *steps], steps, strict=False):
        both = before and before.status is step.status is Status.REFUTED
        if not (
            before
            and both
            and before.document is step.document
            and before.marked[0] in step.text.origins
        ):
            yield step


def headline(step: Step) -> str:
    place = step.document.place(step.focus)
    cell = f"cell {place.cell}:" * bool(place.cell)
    where = f"{step.document.path}:{cell}{place.line}:{place.column}"
    if step.suspicion:
        return f"{where}: suspicion: {step.suspicion}"
    return f"{where}: {step.status}: {step.verdict.reason}"


def explained(step: Step) -> str:
    return _printable(
        "\n".join([headline(step), *_excerpt(step), *(f"   {line}" for line in _evidence(step))])
    )


def _evidence(step: Step) -> Iterator[str]:
    if example := step.verdict.counterexample:
        first, _ = step.extent
        above = step.document.place(first).line < step.place.line
        sides = (
            ("above", "here")
            if above and "follow" not in step.verdict.reason
            else ("left", "right")
        )
        values = f"{sides[0]} {example.left}, {sides[1]} {example.right}"
        yield f"at {example.where}: {values}" if example.point else values
    if step.verdict.hint and str(step.verdict.hint) not in (step.suspicion or ""):
        yield f"help: {step.verdict.hint}"


def _excerpt(step: Step) -> Iterator[str]:
    document, (first, last), (start, end) = step.document, step.extent, step.marked
    offset = first - document.place(first).column + 1
    rows = []
    while offset <= last:
        line = document.line(offset)
        rows.append((offset, line))
        offset += len(line) + 1
    rows = [row for row in rows if row[1].strip()]
    marked = next(
        (i for i, (offset, line) in enumerate(rows) if offset <= start <= offset + len(line)), 0
    )
    for offset, line in rows[max(0, marked - _ROWS // 2) :][:_ROWS]:
        within = offset <= start <= offset + len(line)
        shown, column = _clipped(line, start - offset if within else max(0, first - offset))
        yield f"{document.place(offset).line:5} | {shown}"
        if within:
            carets = "^" * max(1, len(shown[column:][: end - start + 1]))
            yield f"      | {' ' * _width(shown[:column])}{carets}"


def _clipped(line: str, column: int) -> tuple[str, int]:
    """As much of a long line as fits around a column, and where that column then is."""
    start = max(0, min(column - WIDTH // 2, len(line) - WIDTH))
    head, tail = "…" * (start > 0), "…" * (start + WIDTH < len(line))
    return head + line[start : start + WIDTH] + tail, column - start + len(head)


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _printable(text: str) -> str:
    """A document's control characters must not reach the terminal."""
    return _CONTROL.sub(" ", text)


def _counts(report: Report) -> str:
    summary = report.summary
    steps, files = summary.pop("steps"), summary.pop("files")
    counts = ", ".join(f"{n} {name}" for name, n in summary.items() if n or name != "ignored")
    return f"{steps} step{'s' * (steps != 1)} in {files} file{'s' * (files != 1)}: {counts}"


def as_json(report: Report) -> str:
    steps = [step.as_dict() for step in report.steps]
    return json.dumps(
        {"steps": steps, "summary": report.summary, "errors": report.errors}, indent=2
    )


def as_annotations(report: Report, *, strict: bool = False, everything: bool = False) -> str:
    lines = []
    for step in _once(report.steps):
        fails = step.status is Status.REFUTED or (strict and not step.passes)
        if fails or step.suspicion or everything:
            first, last = map(step.document.place, step.extent)
            # A notebook's lines are those of a cell, which GitHub cannot point at.
            span = "" if first.cell else f",line={first.line},endLine={last.line}"
            file = _escaped(str(step.document.path), "%\r\n:,")
            message = "\n".join(
                [
                    headline(step) if first.cell else step.suspicion or step.verdict.reason,
                    *_evidence(step),
                ]
            )
            message = _escaped(message, "%\r\n")
            level = "error" if fails else "warning" if step.suspicion else "notice"
            lines.append(f"::{level} file={file}{span},title={step.status}::{message}")
    return "\n".join([*lines, _counts(report)])


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in text)
