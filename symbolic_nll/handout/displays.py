"""A chain of steps, or a premise, laid out on a page of a given width."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from symbolic_nll.handout.breaking import HANGING, rows
from symbolic_nll.handout.mathml import width
from symbolic_nll.proof.blocks import Step
from symbolic_nll.proof.prose import prose_pieces
from symbolic_nll.proof.verdict import Status
from symbolic_nll.proof.views import standing
from symbolic_nll.syntax.tree import Node, Relation, Symbol

MARGINS = 3.0  # em of a line that go to the indent and to the mark of the verdict
NARROWEST, WIDEST = 0.2, 0.33  # the share of a line for a reason beside its formula
_SMALL = 0.82  # the size of a reason's type
_LEEWAY = 1.0  # em by which a row may run into the margins


@dataclass(frozen=True, slots=True)
class Line:
    """A relation sign and what follows it, in LaTeX. A premise has no status."""

    rows: tuple[str, ...]
    reason: str = ""
    status: Status | None = None
    blank: float = 0  # the share of a line left for the reader; `rows` then holds the sign alone
    spare: float = 0  # the share of a line that is free beside the last row

    @property
    def beside(self) -> bool:
        return self.spare >= NARROWEST or not self.reason


@dataclass(frozen=True, slots=True)
class Display:
    """The left side is either `left`, before the first line, or the rows `above` it."""

    kind: ClassVar[str] = "display"
    above: tuple[str, ...]
    left: str
    lines: tuple[Line, ...]
    stretch: float  # more than 1 if a part that cannot be cut needs so many times the page

    @property
    def column(self) -> float:
        """The share of a line for the reasons that stand beside their formulas."""
        return min([WIDEST, *(line.spare for line in self.lines if line.spare >= NARROWEST)])


@dataclass(frozen=True, slots=True)
class Link:
    """What is to be shown of one line: `right` is None if it is left blank.

    With no `op`, it is a whole statement.
    """

    op: str
    right: Node | None
    step: Step | None = None


def display(left: Node | None, links: Sequence[Link], page: float) -> Display:
    """The shorter of the two layouts: the left side in the first line, or above it."""
    if left is None:
        return _laid_out((), "", links, page)
    opening = rows(left, page - MARGINS)
    layouts = [_laid_out(tuple(opening), "", links, page)]
    if links and len(opening) == 1:
        layouts.insert(0, _laid_out((), opening[0], links, page))
    return min(layouts, key=lambda layout: (layout.stretch, _height(layout)))


def _laid_out(above: tuple[str, ...], left: str, links: Sequence[Link], page: float) -> Display:
    room = page - MARGINS - (width(left) if left else 1)
    lines = tuple(_line(link, room, page) for link in links)
    spare = [page - MARGINS - width(row) for row in above]
    for line in lines:
        spare += [room - line.blank * page - _reach(line.rows, i) for i in range(len(line.rows))]
    return Display(above, left, lines, round(max(1, 1 - (min(spare) + _LEEWAY) / page), 2))


def _line(link: Link, room: float, page: float) -> Line:
    nothing = Symbol("{}")
    right = link.right or nothing
    cut = tuple(rows(Relation(link.op, nothing, right) if link.op else right, room))
    if link.step is None:
        return Line(cut)
    blank = 0 if link.right else round(max(0.3, room / page - WIDEST - 0.06), 2)
    verdict = link.step.verdict
    reason = link.step.grounds
    if verdict.status is not Status.PROVED:
        needs = ", ".join(f"${condition}$" for condition in verdict.conditions)
        reason += f" ({standing(link.step)}{': needs ' * bool(needs)}{needs})"
    inline = [width(p.latex) for p in prose_pieces(reason) if not isinstance(p, str)]
    narrow = max(inline, default=0) * _SMALL < NARROWEST * page
    spare = round((room - _reach(cut, len(cut) - 1) - 1) / page - blank, 2) * narrow
    return Line(cut, reason.strip(), verdict.status, blank, spare)


def _reach(cut: Sequence[str], i: int) -> float:
    return width(cut[i]) + HANGING * (i > 0)


def _height(layout: Display) -> float:
    """In rows. Cutting a formula does more harm than giving the left side a row of its own."""
    cramped = sum(1 - min(line.spare / WIDEST, 1) for line in layout.lines if line.reason)
    return len(layout.above) + 2 * cramped + 3 * sum(len(line.rows) for line in layout.lines)
