"""A derivation as text for the terminal, and as Markdown for a notebook."""

import re
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING

from symbolic_nll.proof.blocks import Chain, Citation, Heading, Premise, Prose, Step
from symbolic_nll.proof.linear import linear
from symbolic_nll.proof.prose import Inline, markup, prose_pieces
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Node, Relation, Symbol

if TYPE_CHECKING:
    from symbolic_nll.proof.derivation import Derivation

WIDTH = 100


def continuation(claim: Relation, show: Callable[[Node], str]) -> str:
    """A step without its left side: `= x + 1`."""
    return show(Relation(claim.op, Symbol(""), claim.right)).strip()


def plain_words(text: str) -> str:
    return "".join(p if isinstance(p, str) else _plain(p) for p in prose_pieces(text))


def _plain(formula: Inline) -> str:
    return plain(formula.tree) if formula.tree else linear(markup(formula.latex))


def caption(block: Chain | Citation) -> str:
    """What stands before a named result, without its full stop."""
    if isinstance(block, Citation):
        return f"Cited without proof ({block.name})"
    return f"{(block.role or 'lemma').capitalize()} ({block.name})"


def standing(step: Step) -> str:
    """Its status, with any cited result that it rests on."""
    cited = " and ".join(step.verdict.cited)
    return f"{step.verdict.status}" + f": rests on {cited}, cited" * bool(cited)


def _rows(chain: Chain, show: Callable[[Node], str]) -> list[tuple[str, Step | None]]:
    first = chain.steps[0]
    if chain.is_whole:
        return [(show(first.claim), first)]
    following = ((continuation(step.claim, show), step) for step in chain.steps)
    return [(show(first.claim.left), None), *following]


def as_text(derivation: "Derivation") -> str:
    paragraphs = [plain_words(derivation.title)]
    if derivation.assumptions:
        paragraphs.append("Assume " + ", ".join(map(plain, derivation.assumptions)) + ".")
    for block in derivation.blocks:
        match block:
            case Heading(text) | Prose(text):
                paragraphs.append(textwrap.fill(plain_words(text), WIDTH))
            case Premise(formula):
                paragraphs.append(f"    {plain(formula)}")
            case Citation(_, statement, conditions):
                provided = ", if " * bool(conditions) + ", ".join(map(plain, conditions))
                paragraphs.append(
                    f"{plain_words(caption(block))}.\n    {plain(statement)}{provided}"
                )
            case Chain():
                lines = [f"{plain_words(caption(block))}."] if block.name else []
                for i, (row, step) in enumerate(_rows(block, plain)):
                    lines.append(f"      {row}" if i else f"    {row}")
                    if step:
                        note = f"[{plain_words(standing(step))}] {plain_words(step.grounds)}"
                        lines.append(f"          {note}".rstrip())
                paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)


def markdown_words(text: str) -> str:
    """Prose in which nothing but its formulas is markup."""
    return "".join(
        re.sub(r"[\\`*_\[\]<>#$&|~{}]", lambda mark: f"&#{ord(mark[0])};", piece)
        if isinstance(piece, str)
        else f"${inert(piece.latex)}$"
        for piece in prose_pieces(text)
    )


def inert(formula: str) -> str:
    """With a space in what Markdown would take for a tag or a link, or Jekyll for its own."""
    return re.sub(r"<(?=\S)|\](?=[(\[:])|\{(?=\{)", r"\g<0> ", formula)


def as_markdown(derivation: "Derivation") -> str:
    paragraphs = [f"### {markdown_words(derivation.title)}"]
    if derivation.assumptions:
        paragraphs.append(
            "Assume " + ", ".join(f"${latex(a)}$" for a in derivation.assumptions) + "."
        )
    for block in derivation.blocks:
        match block:
            case Heading(text):
                paragraphs.append(f"#### {markdown_words(text)}")
            case Prose(text):
                paragraphs.append(markdown_words(text))
            case Premise(formula):
                paragraphs.append(f"$${latex(formula)}$$")
            case Citation(_, statement, conditions):
                provided = ", ".join(f"${latex(each)}$" for each in conditions)
                opening = f"**{markdown_words(caption(block))}.**"
                paragraphs.append(opening + f" If {provided}:" * bool(provided))
                paragraphs.append(f"$${latex(statement)}$$")
            case Chain():
                if block.name:
                    paragraphs.append(f"**{markdown_words(caption(block))}.**")
                for i, (row, step) in enumerate(_rows(block, latex)):
                    line = r"$\displaystyle " + r"\quad " * bool(i) + f"{row}$"
                    if step:
                        status = markdown_words(standing(step))
                        line += f" &emsp; {markdown_words(step.grounds)} *({status})*"
                    paragraphs.append(line)
    return "\n\n".join(paragraphs)
