"""A derivation as text for the terminal, and as Markdown for a notebook."""

import re
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING

from symbolic_nll.proof.blocks import Chain, Heading, Premise, Prose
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
            case Chain(steps):
                lines = [f"    {plain(steps[0].claim.left)}"]
                for step in steps:
                    lines.append(f"      {continuation(step.claim, plain)}")
                    lines.append(
                        f"          [{step.verdict.status}] {plain_words(step.reason)}".rstrip()
                    )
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
            case Chain(steps):
                paragraphs.append(rf"$\displaystyle {latex(steps[0].claim.left)}$")
                paragraphs += [
                    rf"$\displaystyle \quad {continuation(step.claim, latex)}$ &emsp; "
                    f"{markdown_words(step.reason)} *({step.verdict.status})*"
                    for step in steps
                ]
    return "\n\n".join(paragraphs)
