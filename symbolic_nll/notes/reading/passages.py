"""A document as a run of passages: prose, formulas, and comments to us."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from symbolic_nll.notes.reading.documents import LATEX, Document, DocumentError, read_text
from symbolic_nll.notes.reading.hidden import CLOSE, OPEN, shown
from symbolic_nll.notes.reading.macros import Macros
from symbolic_nll.notes.reading.text import GROUP, Text

MAX_FORMULA = 200_000  # characters in one display

_DISPLAYS = "align|alignat|flalign|equation|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray"
_OPENER = re.compile(
    rf"""(?P<display>\$\$ | \\\[ | \\begin\{{(?P<environment>(?:{_DISPLAYS}|aligned|split)\*?)\}}
        (?:(?<=at\}})\{{\d+\}}|(?<=at\*\}})\{{\d+\}})?)
    | (?P<inline>\\\( | \$) | (?P<comment>{OPEN}) | \\.""",
    re.VERBOSE,
)
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", OPEN: CLOSE}
_TEXT = rf"\\(?:[a-z]*text[a-z]*|mbox|tag\*?|mathrm)\s*{GROUP}"
_WITHIN_DOLLARS = re.compile(
    rf"(?:{_TEXT}|\\.|\n(?![ \t]*\n)|[^$\\\n]){{1,2000}}+(?=\$)", re.DOTALL
)
_WORD = r"[^\W\d_]{2,}+"
_SENTENCE = re.compile(
    rf"{_TEXT}|{OPEN}[^{CLOSE}]*|%.*|\\[A-Za-z]+|\\.|"
    rf"(?P<prose>\$|\b(?!(?:log|ln|exp|sin|cos|d[a-z])\b){_WORD}(?:,? {_WORD}){{3}}|^#+ )",
    re.MULTILINE,
)
_BARE_LINE = re.compile(rf"^(?!.*\b{_WORD},? {_WORD},? {_WORD})[^=\n]*=.*$", re.MULTILINE)
_SYMBOL_IN_DOUBLE_DOLLARS = re.compile(r"[a-z] \$\$(?:(?!\\(?:sim|le|ge))[^$=<>\n]){1,20}\$\$")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", r"\_": "_", r"\*": "*", r"\'": "'"}
_ESCAPED = re.compile("|".join(map(re.escape, _ESCAPES)) + r"|\\\\")


@dataclass(frozen=True, slots=True)
class Passage:
    """A `broken` passage is a display that is never closed."""

    kind: Literal["prose", "inline", "display", "broken", "comment"]
    text: Text


def passages(document: Document, macro_files: Sequence[Path] = ()) -> list[Passage]:
    latex = document.suffix in LATEX or document.source.lstrip().startswith(r"\documentclass")
    macros = Macros(document.path.parent)
    for path in (*_main_files(document), *macro_files):
        macros.include(path)
    found: list[Passage] = []
    for cell in document.texts():
        text = shown(cell, latex=latex)
        if not latex:
            text = _without_markdown(text)
        try:
            text = macros.expand(text)
        except DocumentError as error:
            raise DocumentError(f"{document.path}: {error}") from None
        if document.suffix == ".txt" and not re.search(r"\$\$|\\[(\[]|\\begin", text.string):
            found += _bare_lines(text)
        else:
            found += _scan(text, latex)
    return found


def _main_files(document: Document) -> Iterator[Path]:
    """A chapter takes its macros from the file, beside or above it, that inputs it."""
    if document.suffix in LATEX and r"\documentclass" not in document.source:
        folder = document.path.absolute().parent
        inputs = re.compile(rf"\\(?:input|include)\{{(?:.*/)?{re.escape(document.path.stem)}[.}}]")
        for path in sorted({*folder.glob("*.tex"), *folder.parent.glob("*.tex")}):
            try:
                source = read_text(path)
            except DocumentError:
                continue  # a neighbour's fault is not this file's
            if r"\documentclass" in source and inputs.search(source):
                yield path
                return


def _without_markdown(text: Text) -> Text:
    """Undo what is written only to get a formula past a Markdown renderer."""
    if re.search(r"\\\\\(.{1,200}\\\\\)|^\\\\\[", text.string, re.MULTILINE):
        text = text.sub(
            r"\\\\\\\\|\\\\(?=[(){}\],;!]|\[(?![\d.]+[a-z]{2}\]))", lambda f: f[0][len(f[0]) // 2 :]
        )
    if re.search(r"^ *> *(\$\$|\\\[|\\begin)", text.string, re.MULTILINE):
        text = text.sub(r"(?m)^(?: {0,3}>)+", "")
    return text.sub(_ESCAPED, lambda found: _ESCAPES.get(found[0]))


def _bare_lines(text: Text) -> Iterator[Passage]:
    """In plain text with no delimiters, a line with `=` and no run of words is a display."""
    position = 0
    for found in _BARE_LINE.finditer(text.string):
        if not re.search(rf"[${OPEN}]|==", found[0]):
            yield from _scan(text[position : found.start()], latex=False)
            yield Passage("display", text[found.start() : found.end()])
            position = found.end()
    yield from _scan(text[position:], latex=False)


def _scan(text: Text, latex: bool) -> Iterator[Passage]:
    string, prose, position = text.string, 0, 0
    kramdown = not latex and bool(_SYMBOL_IN_DOUBLE_DOLLARS.search(string))
    while found := _OPENER.search(string, position):
        position = found.end()
        formula = _formula(text, found, latex, kramdown) if found.lastgroup else None
        if formula:
            yield Passage("prose", text[prose : found.start()])
            passage, position = formula
            yield passage
            prose = position
    yield Passage("prose", text[prose:])


def _formula(
    text: Text, opener: re.Match[str], latex: bool, kramdown: bool
) -> tuple[Passage, int] | None:
    """The passage that begins here and where it ends; None if the opener opens nothing."""
    string, start = text.string, opener.end()
    if opener[0] == "$":
        found = _WITHIN_DOLLARS.match(string, start)
        if not found or not (
            latex or _is_maths(found[0], string[found.end() + 1 : found.end() + 2])
        ):
            return None
        return Passage("inline", text[start : found.end()]), found.end() + 1
    closer = _CLOSERS.get(opener[0]) or rf"\end{{{opener['environment']}}}"
    end, closed = _extent(string, start, opener[0], closer)
    if opener.lastgroup == "comment":
        return (Passage("comment", text[start:end]), end + 1) if closed else None
    prose = next((w.start() for w in _SENTENCE.finditer(string, start, end) if w.lastgroup), -1)
    if closed and (prose < 0 or "\n" not in string[start:end]):
        inline = opener.lastgroup == "inline" or (
            opener[0] == "$$" and kramdown and _in_a_sentence(string, opener.start(), end + 2)
        )
        return Passage("inline" if inline else "display", text[start:end]), end + len(closer)
    if opener.lastgroup == "inline":
        return None
    cut = string.rfind("\n", start, prose) if prose >= 0 else string.find("\n\n", start, end)
    end = max(cut, prose if cut < 0 else start, start)
    return Passage("broken", text[opener.start() : end]), end


def _extent(string: str, start: int, opener: str, closer: str) -> tuple[int, bool]:
    """Where a formula is closed, or else where the next one opens; and which of these it is."""
    marks = re.compile(rf"{re.escape(closer)}|{re.escape(opener)}|(\\.)")
    for found in marks.finditer(string, start, start + MAX_FORMULA):
        if not found[1]:
            return found.start(), found[0] == closer
    return min(len(string), start + MAX_FORMULA), False


def _is_maths(content: str, following: str) -> bool:
    """Dollars also mark prices, as in `from $5 to $10`."""
    if content[0].isspace() or content[-1].isspace():
        return bool(re.search(r"[\\^_=]", content)) and not re.match(r"[\d.,]+ [a-z]{2}", content)
    return not following.isdigit()


def _in_a_sentence(string: str, start: int, end: int) -> bool:
    """kramdown writes inline maths between double dollars too."""
    before = string[max(0, start - 80) : start].rpartition("\n")[2]
    after = string[end : end + 80].partition("\n")[0]
    return "\n" not in string[start:end] and bool(
        re.search(_WORD, after.partition("{#")[0]) or re.search(rf"{_WORD}[^:]*$", before)
    )
