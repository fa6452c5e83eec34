"""What every format shows. Text here is prose with `$maths$`; formulas are printed LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from symbolic_nll.handout.displays import Display, Link, display
from symbolic_nll.handout.emphasis import coloured, labelled, with_change_coloured
from symbolic_nll.proof import blocks
from symbolic_nll.proof.derivation import Derivation, StepError
from symbolic_nll.proof.verdict import Status
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Apply, Node, Relation, Symbol

if TYPE_CHECKING:
    from symbolic_nll.handout.drawing import Figure

Sheet = Literal["handout", "worksheet", "solutions"]
_BOX = 2.0  # em of a line that the box around a result takes


@dataclass(frozen=True, slots=True)
class Words:
    kind: Literal["heading", "paragraph", "comment"]  # a comment is for `symbolic-nll check`
    text: str


@dataclass(frozen=True, slots=True)
class Passage:
    """Neighbouring blocks with one role: claim, proof, result or none."""

    role: str
    blocks: tuple[Words | Display, ...]


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    assumptions: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True, slots=True)
class Document:
    """A section's title is empty where it is the document's own."""

    title: str
    sheet: Sheet
    sections: tuple[Section, ...]
    figures: tuple["Figure", ...]
    proved: int
    steps: int


@dataclass(frozen=True, slots=True)
class Style:
    page: float  # the width of a line in em
    sheet: Sheet = "handout"
    colour: bool = False  # whether what a step changed is coloured


def compose(
    title: str | None, derivations: Sequence[Derivation], figures: Sequence["Figure"], style: Style
) -> Document:
    steps = [step for derivation in derivations for step in derivation.steps]
    for step in steps:
        if step.verdict.status is Status.REFUTED:
            raise StepError(f"{step.file}:{step.line}: {step}")
    if title is None:
        title = derivations[0].title if len(derivations) == 1 else "From likelihood to loss"
    sections = [_section(d, "" if d.title == title else d.title, style) for d in derivations]
    proved = sum(step.verdict.status is Status.PROVED for step in steps)
    return Document(title, style.sheet, (*sections,), (*figures,), proved, len(steps))


def _section(derivation: Derivation, title: str, style: Style) -> Section:
    shown = {block.formula for block in derivation.blocks if isinstance(block, blocks.Premise)}
    assumptions = "; ".join(f"${latex(a)}$" for a in derivation.assumptions if a not in shown)
    told: list[Node] = []
    passages: list[Passage] = []
    for role, group in groupby(derivation.blocks, lambda block: getattr(block, "role", "")):
        content: list[Words | Display] = []
        for run in _runs(group):
            content += [words for block in run for words in _comments(block, told)]
            content.append(_set(run, style))
        after_claim = passages and passages[-1].role == "claim" and content[0].kind != "heading"
        passages.append(Passage(role or ("proof" if after_claim else ""), (*content,)))
    return Section(title, assumptions, (*passages,))


def _runs(group: Iterable[blocks.Block]) -> list[list[blocks.Block]]:
    """Each block alone, except that a chain joins the definition that it goes on from."""
    runs: list[list[blocks.Block]] = []
    for block in group:
        match runs[-1:], block:
            case [[blocks.Premise(Relation("=", name))]], blocks.Chain((first, *_)) if (
                first.claim.left == name
            ):
                runs[-1].append(block)
            case _:
                runs.append([block])
    return runs


def _comments(block: blocks.Block, told: list[Node]) -> Iterator[Words]:
    """What a checker of the page needs for this block, beyond what it has been `told`."""
    facts: Sequence[Node] = ()
    if isinstance(block, blocks.Premise):
        facts = [block.formula]
    elif isinstance(block, blocks.Chain):
        facts = block.steps[-1].given
        if not {*told} <= {*facts}:
            told.clear()
            yield Words("comment", "nll: reset")
    for fact in facts:
        if fact not in told:
            told.append(fact)
            match fact:
                case Relation("=", Symbol() | Apply()):
                    yield Words("comment", f"nll: define {latex(fact)}")
                case _:
                    yield Words("comment", f"nll: assume {latex(fact)}")


def _set(run: list[blocks.Block], style: Style) -> Words | Display:
    links = [link for block in run for link in _links(block, style)]
    match run[0]:
        case blocks.Heading(text):
            return Words("heading", text)
        case blocks.Prose(text):
            return Words("paragraph", text)
        case blocks.Premise(formula):
            return display(
                formula.left if isinstance(formula, Relation) else formula, links, style.page
            )
        case blocks.Chain(steps, role):
            return display(steps[0].claim.left, links, style.page - _BOX * (role == "result"))


def _links(block: blocks.Block, style: Style) -> Iterator[Link]:
    match block:
        case blocks.Premise(Relation(op, _, right)):
            yield Link(op, right)
        case blocks.Chain(steps, role):
            for i, step in enumerate(steps):
                # A worksheet keeps claims and results, and the line that a longer chain reaches.
                asked = not role and (i == 0 or i + 1 < len(steps))
                yield Link(step.claim.op, _right(step, style, asked=asked), step)


def _right(step: blocks.Step, style: Style, *, asked: bool) -> Node | None:
    right = step.claim.right
    if asked and style.sheet == "worksheet":
        return None
    if step.labels:
        right = labelled(right, step.labels)
    elif style.colour and style.sheet == "handout":
        right = with_change_coloured(right, step.claim.left)
    return coloured(right) if asked and style.sheet == "solutions" else right
