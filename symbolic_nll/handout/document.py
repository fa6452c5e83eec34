"""What every format shows. Text here is prose with `$maths$`; formulas are printed LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, Literal

from symbolic_nll.handout.displays import Display, Link, display
from symbolic_nll.handout.emphasis import coloured, labelled, with_change_coloured
from symbolic_nll.proof import blocks
from symbolic_nll.proof.derivation import Derivation, StepError
from symbolic_nll.proof.verdict import Status
from symbolic_nll.proof.views import caption
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Node, Relation, call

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
    """Neighbouring blocks with one role: claim, proof, result, lemma, cited or none."""

    role: str
    blocks: tuple[Words | Display, ...]
    label: str = ""  # what stands before it: its role, with the name of a lemma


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
    cited: tuple[str, ...] = ()  # the names of the results taken on trust that steps rest on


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
    cited = dict.fromkeys(name for step in steps for name in step.verdict.cited)
    return Document(title, style.sheet, (*sections,), (*figures,), proved, len(steps), (*cited,))


def _section(derivation: Derivation, title: str, style: Style) -> Section:
    shown = {block.formula for block in derivation.blocks if isinstance(block, blocks.Premise)}
    assumptions = "; ".join(f"${latex(a)}$" for a in derivation.assumptions if a not in shown)
    told: list[Node] = []
    passages: list[Passage] = []
    roles = zip(_roles(derivation.blocks), derivation.blocks, strict=True)
    for (role, label), pairs in groupby(roles, itemgetter(0)):
        content: list[Words | Display] = []
        for run in _runs(part for _, block in pairs for part in _unmixed(block)):
            if isinstance(run[0], blocks.Citation):
                content += _cited(run[0], told, style)
            else:
                for block in run:
                    content += _comments(block, told, derivation.assumptions)
                if not isinstance(run[0], blocks.Heading | blocks.Prose):
                    content.append(Words("comment", "nll: exact"))
                content.append(_set(run, style))
        after_claim = passages and passages[-1].role == "claim" and content[0].kind != "heading"
        role = role or ("proof" if after_claim else "")
        passages.append(Passage(role, (*content,), label or role.capitalize()))
    return Section(title, assumptions, (*passages,))


def _roles(content: Sequence[blocks.Block]) -> list[tuple[str, str]]:
    """The words that lead up to a named result in its role share its label, and so its box."""
    roles = [*map(_role, content)]
    for i in reversed(range(len(content) - 1)):
        if isinstance(content[i], blocks.Prose) and roles[i][0] == roles[i + 1][0]:
            roles[i] = roles[i + 1]
    return roles


def _role(block: blocks.Block) -> tuple[str, str]:
    """With the label of a named result."""
    if isinstance(block, blocks.Citation):
        return "cited", caption(block)
    if isinstance(block, blocks.Chain) and block.name:
        return block.role or "lemma", caption(block)
    return getattr(block, "role", ""), ""


def _cited(citation: blocks.Citation, told: list[Node], style: Style) -> Iterator[Words | Display]:
    """A checker of the page must neither assume it, nor keep its conditions for later steps."""
    if citation.conditions:
        yield Words("paragraph", f"If {', '.join(f'${latex(c)}$' for c in citation.conditions)}:")
    yield Words("comment", "nll: ignore")
    yield display(None, [Link("", citation.statement)], style.page)
    yield Words("comment", "nll: reset")
    told.clear()


def _unmixed(block: blocks.Block) -> Iterator[blocks.Block]:
    """A chain is cut where a definition is replaced, as one display has one set of them."""
    if not isinstance(block, blocks.Chain):
        yield block
        return
    steps = block.steps
    cuts = (i for i in range(1, len(steps)) if not {*steps[i - 1].given} <= {*steps[i].given})
    for start, end in pairwise((0, *cuts, len(steps))):
        yield replace(block, steps=steps[start:end])


def _runs(group: Iterable[blocks.Block]) -> list[list[blocks.Block]]:
    """Each block alone, except that a chain joins the definition that it goes on from."""
    runs: list[list[blocks.Block]] = []
    for block in group:
        match runs[-1:], block:
            case [[blocks.Premise(Relation("=", name) as formula)]], blocks.Chain((first, *_)) if (
                first.claim.left == name and blocks.is_link(first.claim) and formula in first.given
            ):
                runs[-1].append(block)
            case _:
                runs.append([block])
    return runs


def _comments(block: blocks.Block, told: list[Node], assumed: Sequence[Node]) -> Iterator[Words]:
    """What a checker of the page needs for this block, beyond what it has been `told`."""
    if not isinstance(block, blocks.Premise | blocks.Chain):
        return
    facts = (block if isinstance(block, blocks.Premise) else block.steps[-1]).given
    if not {*told} <= {*facts}:
        told.clear()
        yield Words("comment", "nll: reset")
    for fact in facts:
        if fact not in told:
            told.append(fact)
            word = "assume" if fact in assumed else "define"
            yield Words("comment", f"nll: {word} {latex(fact)}")


def _set(run: list[blocks.Block], style: Style) -> Words | Display:
    links = [link for block in run for link in _links(block, style)]
    match run[0]:
        case blocks.Heading(text):
            return Words("heading", text)
        case blocks.Prose(text):
            return Words("paragraph", text)
        case blocks.Premise(Relation(_, left) as formula) if blocks.is_link(formula):
            return display(left, links, style.page)
        case blocks.Premise(formula):
            return display(None if links else formula, links, style.page)
        case blocks.Chain(steps, role) as chain:
            opening = None if chain.is_whole else steps[0].claim.left
            return display(opening, links, style.page - _BOX * (role == "result"))
    raise AssertionError(run[0])


def _links(block: blocks.Block, style: Style) -> Iterator[Link]:
    match block:
        case blocks.Premise(Relation(op, _, right) as formula):
            yield Link(op, right) if blocks.is_link(formula) else Link("", formula)
        case blocks.Chain((step,)) if block.is_whole:
            yield Link("", labelled(step.claim, step.labels) if step.labels else step.claim, step)
        case blocks.Chain(steps, role):
            for i, step in enumerate(steps):
                # A worksheet keeps claims, results, and the end of a lemma or a longer chain.
                is_reached = i + 1 == len(steps) and bool(i or block.name)
                asked = not (role or is_reached)
                yield Link(step.claim.op, _right(step, style, asked=asked), step)


def _right(step: blocks.Step, style: Style, *, asked: bool) -> Node | None:
    right = blocks.right_side(step.claim)
    if asked and style.sheet == "worksheet":
        return None
    if step.labels:
        right = labelled(right, step.labels)
    elif style.colour and style.sheet == "handout" and blocks.is_link(step.claim):
        right = with_change_coloured(right, step.claim.left)
    right = coloured(right) if asked and style.sheet == "solutions" else right
    if step.claim.right is blocks.right_side(step.claim):
        return right
    return call("given", right, *step.claim.right.children[1:])
