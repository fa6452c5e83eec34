"""People's words in LaTeX and HTML, where nothing in them is markup except their formulas."""

import html
import re

from symbolic_nll.handout.breaking import rows, runs
from symbolic_nll.handout.mathml import mathml
from symbolic_nll.proof.prose import Inline, prose_pieces
from symbolic_nll.proof.views import inert
from symbolic_nll.proof.vocabulary import CHARACTERS

_INLINE = 25.0  # em beyond which a formula in a sentence may be cut
# Characters that TeX takes as commands, or that pdflatex knows only in mathematics.
_SYMBOLS = {
    **{mark: "\\" + mark for mark in "%&_#${}"},
    **CHARACTERS,
    "\\": r"\backslash", "^": r"\wedge", "~": r"\sim", "<": "<", ">": ">", "|": r"\vert",
}  # fmt: skip
_IN_TEXT = {
    **{mark: rf"\ensuremath{{{symbol}}}" for mark, symbol in _SYMBOLS.items()},
    **{mark: "\\" + mark for mark in "%&_#${}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "[": "{[}", "]": "{]}", '"': r"\textquotedbl{}", "`": r"\textasciigrave{}",
}  # fmt: skip
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f]+")  # with the control characters, which TeX refuses
_SYMBOL = re.compile(f"([{re.escape(''.join(_SYMBOLS))}])")


def tex_words(text: str) -> str:
    return "".join(
        _BLANKS.sub(" ", piece).translate(str.maketrans(_IN_TEXT))
        if isinstance(piece, str)
        else "$" + r" \allowbreak ".join(_cut(piece)) + "$"
        for piece in prose_pieces(text)
    )


def html_words(text: str) -> str:
    return "".join(
        html.escape(piece) if isinstance(piece, str) else "<wbr>".join(map(mathml, _cut(piece)))
        for piece in prose_pieces(text)
    )


def _cut(formula: Inline) -> list[str]:
    return rows(formula.tree, _INLINE) if formula.tree else runs(formula.latex, _INLINE)


def words_in_formula(text: str) -> str:
    r"""A label. Marks stand outside `\text`, where TeX, MathJax and math-core agree on them."""
    pieces: list[str] = []
    for piece in prose_pieces(_BLANKS.sub(" ", text)):
        if isinstance(piece, str):
            parts = filter(None, _SYMBOL.split(piece))
            pieces += [_SYMBOLS.get(part) or rf"\text{{{part}}}" for part in parts]
        else:
            pieces.append(inert(piece.latex))
    return " ".join(pieces)
