"""A sentence as its words and its formulas, which are set as they were typed and not checked."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from xml.etree import ElementTree

from math_core import LatexError, LatexToMathML

from symbolic_nll.errors import ParseError
from symbolic_nll.proof import vocabulary
from symbolic_nll.syntax.functions import SPELLINGS
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.names import GREEK
from symbolic_nll.syntax.parser import parse
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Node

CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_BETWEEN_DOLLARS = re.compile(r"\$(?!\s)([^$]+)(?<!\s)\$(?!\d)")
# `^^` is left out because TeX reads `^^5c` as a backslash.
_TOKEN = re.compile(
    rf"""(?P<listed>\\(?:{"|".join(vocabulary.TEXTS)})\ ?\{{(?:\\[ ,%&_#]|[^\\{{}}%&_#^`])*\}}
        | \\(?:begin|end)\{{(?:{"|".join(vocabulary.ENVIRONMENTS)})\}}
        | \\(?:text)?color\{{(?:{"|".join(vocabulary.COLOURS)})\}}
        | [A-Za-z0-9\ +\-*/=<>()\[\]{{}}|.,;:!?'@~_&](?![\u0300-\u036f])
        | \^(?!\^) | \\\\(?=.*\\end\{{))
    | (?P<raised>[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱ]+) | (?P<lowered>[₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₜ]+)
    | \\[A-Za-z]+ | \\?.[\u0300-\u036f]?""",
    re.VERBOSE,
)
_PLAIN_TEXT = re.compile(r"\\(?:mbox|textnormal)\b")
_DOUBLE_STRUCK_ONE = re.compile(r"\\mathbb *(1|\{1\})")  # amssymb has no such glyph
_OPERATOR_AS_SCRIPT = re.compile(rf"(?<=[_^]) ?(\\(?:{'|'.join(vocabulary.OPERATORS)}))\b")


@dataclass(frozen=True, slots=True)
class Inline:
    """LaTeX from the vocabulary alone, with the tree that is set just so, if there is one."""

    latex: str
    tree: Node | None = None


def prose_pieces(text: str) -> Iterator[str | Inline]:
    """Words and inline formulas. What cannot be set as a formula stays words, dollars and all."""
    for i, piece in enumerate(_BETWEEN_DOLLARS.split(text)):
        yield (_inline(" ".join(piece.split())) or f"${piece}$") if i % 2 else piece


def unset_formulas(text: str) -> list[str]:
    """What stands between dollar signs and yet stays words."""
    found = (" ".join(piece.split()) for piece in _BETWEEN_DOLLARS.findall(text))
    return [source for source in found if not _inline(source)]


def markup(formula: str, *, display: bool = False) -> ElementTree.Element:
    """The formula as MathML."""
    text = CONVERTER.convert_with_local_state(formula, displaystyle=display)
    return ElementTree.fromstring(re.sub(r"&[A-Z]\w+;", lambda name: unescape(name[0]), text))


@lru_cache(4096)
def _inline(source: str) -> Inline | None:
    with suppress(ParseError):
        # Whatever stands before a bracket is taken for a function, so that the bracket stays.
        tree = parse(source, Notation(defined={*re.findall(r"\b([A-Za-z])\(", source)}))
        if _is_code(source) or _as_set(latex(tree)) == _as_set(source):
            return Inline(latex(tree), tree)
    if typed := _vetted(source):
        with suppress(LatexError, ElementTree.ParseError):
            markup(typed)
            return Inline(typed)
    return None


def _as_set(formula: str) -> str:
    """Without the spaces and the braces that change nothing on the page."""
    return re.sub(r"(?<=[_^])\{(\w)\}|(\\.)| ", r"\1\2", formula)


def _is_code(source: str) -> bool:
    """`exp(-mu**2)` is not LaTeX, and would be set as a row of letters."""
    words = re.findall(r"[A-Za-z]{2,}", source)
    named = any(word in GREEK or word in SPELLINGS for word in words)
    return not re.search(r"[\\{]", source) and (
        named or bool(re.search(r"\*\*|[<>]=| != ", source))
    )


def _vetted(source: str) -> str | None:
    """The source in the commands of the vocabulary; None if it has any other."""
    typed = ""
    for token in _TOKEN.finditer(unicodedata.normalize("NFC", _PLAIN_TEXT.sub(r"\\text", source))):
        if token["listed"] or token[0] in vocabulary.COMMANDS:
            typed += token[0]
        elif token["raised"] or token["lowered"]:
            script = unicodedata.normalize("NFKC", token[0]).replace("−", "-")
            typed += f"{'^' if token['raised'] else '_'}{{{script}}}"
        elif token[0] in vocabulary.SYNONYMS:
            typed += vocabulary.SYNONYMS[token[0]] + " "
        else:
            return None
    typed = _DOUBLE_STRUCK_ONE.sub(r"\\mathbf\1", re.sub(r"(?<!\\) +$", "", typed))
    return _OPERATOR_AS_SCRIPT.sub(r"{\1}", typed)
