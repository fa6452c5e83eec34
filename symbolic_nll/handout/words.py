"""People's words in LaTeX and HTML, where nothing in them is markup except their formulas."""

import html
import re

from symbolic_nll.handout.breaking import rows
from symbolic_nll.handout.mathml import mathml
from symbolic_nll.proof.views import prose_pieces
from symbolic_nll.syntax.names import GREEK
from symbolic_nll.syntax.printer import latex

_INLINE = 25.0  # em beyond which a formula in a sentence may be cut
# Characters that TeX takes as commands, or that pdflatex knows only in mathematics.
_SYMBOLS = {
    **{mark: "\\" + mark for mark in "%&_#${}"},
    **{letter: "\\" + word for word, letter in GREEK.items()},
    "\\": r"\backslash", "^": r"\wedge", "~": r"\sim", "<": "<", ">": ">", "|": r"\vert",
    "−": "-", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "∝": r"\propto",
    "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "√": r"\surd", "∂": r"\partial", "∇": r"\nabla",
    "ℝ": r"\mathbb{R}", "ℕ": r"\mathbb{N}", "ℤ": r"\mathbb{Z}", "⇒": r"\Rightarrow", "‖": r"\Vert",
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
        else "$" + r" \allowbreak ".join(rows(piece, _INLINE)) + "$"
        for piece in prose_pieces(text)
    )


def html_words(text: str) -> str:
    return "".join(
        html.escape(piece)
        if isinstance(piece, str)
        else "<wbr>".join(map(mathml, rows(piece, _INLINE)))
        for piece in prose_pieces(text)
    )


def words_in_formula(text: str) -> str:
    r"""A label. Marks stand outside `\text`, where TeX, MathJax and math-core agree on them."""
    pieces: list[str] = []
    for piece in prose_pieces(_BLANKS.sub(" ", text)):
        if isinstance(piece, str):
            runs = filter(None, _SYMBOL.split(piece))
            pieces += [_SYMBOLS.get(run) or rf"\text{{{run}}}" for run in runs]
        else:
            pieces.append(latex(piece))
    return " ".join(pieces)
