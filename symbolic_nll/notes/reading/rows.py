"""The rows of a display to chains: members with the relation signs between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic_nll.notes.reading.hidden import CLOSE, OPEN
from symbolic_nll.notes.reading.text import GROUP, Text, group_end

_LAYOUT = r"aligned(?:at)?|align(?:at)?|flalign|split|gather(?:ed)?|equation|multlined?|eqnarray"
_SIGN = r""":?=:?|\\(?:leq?|geq?|leqslant|geqslant|lt|gt|neq?|approx|simeq|propto|sim|in|equiv
    |coloneqq|triangleq|doteq|leftarrow|gets)(?![A-Za-z])|<=|>=|[<>≤≥≠≈∝∼∈≡≔]"""
_TOKEN = re.compile(
    rf"""(?P<block>(?:\\left\s*(?:\\\{{|\\lbrace|[(\[|])\s*\\begin
        |\\begin(?!\{{(?:{_LAYOUT}|array)))
        \{{\w+\*?\}})
    | (?P<layout>\\begin\{{(?:array|alignat|alignedat)\*?\}}\s*{GROUP}
        |\\begin\{{\w+\*?\}}(?:\[[tbc]\])?)
    | (?P<end>\\end\{{\w+\*?\}}(?:\s*\\right\s*(?:\\?[^A-Za-z]|\\rbrace))?)
    | (?P<row>\\\\\*?(?:\s*\[-?[\d.]+\s*[a-z]{{2}}\])?|\\cr\b)
    | (?P<iff>\\(?:(?:Long)?[Ll]eftrightarrow|iff)(?![A-Za-z])|<=>|[⇔⟺])
    | (?P<implies>\\(?:(?:Long)?[Rr]ightarrow|implies|therefore)(?![A-Za-z])|=>|[⇒⟹∴])
    | (?P<sign>\\(?:overset|stackrel|underset)\s*(?:{GROUP}|[^{{\\]|\\[A-Za-z]+)\s*
            (?:\{{\s*(?:{_SIGN})\s*\}}|{_SIGN})
        | \{{\s*(?:{_SIGN})\s*\}} | \\not\s*(?:{_SIGN}) | {_SIGN})
    | (?P<words>\\(?:text(?:rm|it|normal|sf)?|mbox|mathrm)\s*(?={{))
    | (?P<gap>&|\\q?quad(?![A-Za-z])|(?:\\[;:, ]\s*|~){{3,}}) | (?P<comma>[,;]) | XX
    | (?P<open>[(\[]|\\\{{|\\(?:lbrace|langle)(?![A-Za-z])|\\left\s*<)
    | (?P<close>[)\]]|\\\}}|\\(?:rbrace|rangle)(?![A-Za-z])|\\right\s*>)
    | (?P<brace>[{{}}]) | \\[A-Za-z]+ | \\. | ->""",
    re.VERBOSE | re.DOTALL,
)
_REMARKS = re.compile(
    r"\\(?:tag|label|(?:short)?intertext|[hv]?phantom|[hv]space|footnote|color|eqref|ref)\*?\s*(?={)"
)
_NEW_MEMBER = re.compile(rf"[\s&]*(?:{_SIGN})|[^&\n]*&\s*=", re.VERBOSE)
_COLOURED = re.compile(rf"(?=\{{\s*\\color\b)(?=({GROUP}))")
_BLANK = re.compile(
    r"(?<!\\)%.*|\\(?:nonumber|notag|displaystyle|qed|square|blacksquare|checkmark)(?![A-Za-z])|\{\}(?![_^])"
)
_SPACE = r"(?:\s|\\[,;:! ]|~|\\q?quad|\\(?:left|right)\.)"
_EDGES = re.compile(rf"\A{_SPACE}+|(?<![\s\\])(?:{_SPACE}|(?<!\\right)[.,;])++\Z|\A[.,;]\Z")
_OPERATOR = r"(?:[-+*/]|\\cdot|\\times)(?![a-z])"
_SUBSCRIPT = re.compile(rf"_(?:{GROUP}|\\?[A-Za-z]+)")
_GOES_ON = re.compile(rf"[\s{{}}]*(?:{_OPERATOR}|{_SIGN}|\\iff|\\implies)", re.VERBOSE)
_JOINS = {
    "implies": r"so|hence|thus|therefore|then|i\.e\.|giv(?:es|ing)|implies",
    "iff": r"or equivalently|iff|if and only if",
    "where": r"where|with|since|because|as|using|by",
    "if": r"(?:if|for|when|s\.t\.|subject to|such that|given|provided)\b.*",
    "beside": r"and|or|while|whereas|but",
}


@dataclass
class Chain:
    """`members[0] signs[0] members[1] ...`. The first member is empty if a sign begins the display.

    `join` says how it stands to the chain before: row, beside, implies, iff, where or if.
    """

    join: str
    members: list[Text] = field(default_factory=lambda: [Text("", ())])
    signs: list[Text] = field(default_factory=list)

    @property
    def is_drawn(self) -> bool:
        return self.join in ("implies", "iff")

    def extend(self, other: "Chain", glue: str) -> None:
        last, first = self.members.pop(), other.members[0]
        if not last and self.signs and not first and other.signs:
            self.signs.pop()  # the sign was repeated after the break
            last = self.members.pop()
        elif last.string[-1:] == "-" == first.string[:1]:
            last = last[:-1]
        between = Text.at(glue, first.origins[0]) if last and first else Text("", ())
        self.members += [Text.join([last, between, first]), *other.members[1:]]
        self.signs += other.signs


def chains(formula: Text) -> list[Chain]:
    found: list[Chain] = []
    main: Chain | None = None  # the last to begin a row
    pieces = list(_pieces(_bare(formula)))
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        if main and piece.join in ("row", "indent") and not piece.members[0]:
            main.extend(piece, " ")  # past any aside at the end of the row above
        elif found and _continues(found[-1], piece, following):
            found[-1].extend(piece, ", " if piece.join == "comma" else " ")
        else:
            found.append(piece)
            main = piece if piece.join in ("row", "indent", "implies", "iff") or not main else main
    for chain in found:
        chain.join = {"gap": "beside", "comma": "beside", "indent": "row"}.get(
            chain.join, chain.join
        )
    return found


def _on_one_line(formula: Text) -> Text | None:
    """Without its layout and the words after a gap. None if a row or a gap parts two statements."""
    pieces, position, last = [], 0, ""
    for kind, start, end in _marks(formula.string):
        if last == "remark" and kind not in ("row", ""):
            continue
        is_aside = kind == "remark" and last == "gap" and not formula[position:start].strip()
        if kind in ("gap", "row", "") or is_aside:
            pieces.append(formula[position : position if last == "remark" else start].strip())
            position, last = end, kind
    pieces = [piece for piece in pieces if piece]
    if not all(_GOES_ON.match(piece.string) for piece in pieces[1:]):
        return None
    spaced = (each for piece in pieces for each in (piece, Text.at(" ", piece.origins[-1])))
    return Text.join(spaced).sub(_EDGES, "")


def one_chain(formula: Text) -> Chain | None:
    """A display that is meant as one chain, cut at its arrows, or else at its signs.

    Words or a comma make it a single statement.
    """
    if not (text := _on_one_line(_bare(formula))):
        return None
    marks = [*_marks(text.string)][:-1]
    cuts = [mark for mark in marks if mark[0] in ("iff", "implies")]
    if not cuts and all(kind == "sign" for kind, _, _ in marks):
        cuts = marks
    chain, position = Chain("row", []), 0
    for _, start, end in cuts:
        variable = _SUBSCRIPT.match(text.string, end)
        chain.members.append(text[position:start].sub(_EDGES, ""))
        position = variable.end() if variable else end
        chain.signs.append(text[start:position])
    chain.members.append(text[position:].sub(_EDGES, ""))
    return chain


def _continues(chain: Chain, piece: Chain, following: Chain | None) -> bool:
    """Whether a piece belongs to the chain before it."""
    last, first = chain.members[-1].string, piece.members[0].string
    if piece.join not in ("row", "indent", "gap", "comma"):
        return False
    if not first or not last or re.search(rf"{_OPERATOR}\Z", last[-8:]):
        return True
    if piece.join == "comma":
        return not (chain.signs and piece.signs)
    leads = bool(piece.signs or (following and not following.members[0]))
    if re.match(_OPERATOR, first):
        return first[0] != "-" or piece.join in ("indent", "gap") or not leads
    if piece.join == "gap":
        return not (chain.signs and (leads or first[0] == "("))
    return not leads and bool(chain.signs or piece.join == "indent")


def _bare(formula: Text) -> Text:
    """The formula without labels, tags and the like."""
    text = formula.sub(f"{OPEN}[^{CLOSE}]*{CLOSE}", " ").sub(_BLANK, " ")
    text = _uncoloured(text)
    pieces, position = [], 0
    while found := _REMARKS.search(text.string, position):
        pieces.append(text[position : found.start()])
        position = group_end(text.string, found.end())
    return Text.join([*pieces, text[position:]]).sub(r"\{\s*\}(?![_^])", " ")


def _uncoloured(text: Text) -> Text:
    r"""The braces of `{\color{red} ...}` go wherever they hold less or more than a value."""
    braces = set()
    for found in _COLOURED.finditer(text.string):
        start, end = found.span(1)
        inside = re.sub(r"\\color\s*\{\w*\}", "", found[1][1:-1])
        unbalanced = len(re.findall(r"[(\[]", inside)) != len(re.findall(r"[)\]]", inside))
        argument = re.search(r"(?:[_^}]|frac\s*)\Z", text.string[max(0, start - 8) : start])
        continues = re.match(rf"[\s{{}}]*{_OPERATOR}", inside) and not argument
        # A sum or a product goes on past a colour that ends with its row.
        is_cut = re.match(r"[\s}]*\\\\", text.string[end : end + 16])
        is_open = is_cut and re.search(r"\\(?:sum|prod)", inside) and not argument
        if unbalanced or continues or is_open or "=" in re.sub(GROUP, "", inside):
            braces |= {start, end - 1}
    return text.sub("[{}]", lambda brace: " " if brace.start() in braces else None)


def _pieces(text: Text) -> Iterator[Chain]:
    """The text cut at every mark that may part two statements."""
    piece, start, remark = Chain("row", []), 0, False
    for kind, begin, end in _marks(text.string):
        member, start = text[start:begin].sub(_EDGES, ""), end
        if remark and kind != "row" and kind:
            continue
        piece.members.append(Text("", ()) if remark else member)
        if kind == "sign":
            piece.signs.append(text[begin:end])
            continue
        if piece.signs or piece.members[0]:
            yield piece
        elif (piece.join, kind) == ("comma", "gap"):
            piece = Chain("comma", [])
            continue
        elif kind in ("gap", "comma", "row", "remark") and piece.join not in ("gap", "comma"):
            indents = kind == "gap" and piece.join == "row"
            kind, remark = ("indent" if indents else piece.join), kind == "remark"
            piece = Chain(kind, [])
            continue
        remark = kind == "remark"
        piece = Chain("gap" if remark else kind, [])


def _marks(string: str) -> Iterator[tuple[str, int, int]]:
    """Signs and separators outside all brackets, each with its span; then an empty kind."""
    braces, brackets, position = 0, 0, 0
    blocks: list[str] = []  # how each open environment began, if it is a value such as a matrix
    while token := _TOKEN.search(string, position):
        kind, start, position = token.lastgroup, token.start(), token.end()
        inside = any(blocks)
        if kind in ("block", "layout"):
            blocks.append(token[0] * (kind == "block"))
        elif kind == "end" and blocks:
            if blocks.pop().startswith(r"\begin") and token[0][-1] in ")]":
                position -= 1  # this bracket was opened before the environment
        elif kind == "brace":
            braces = max(0, braces + (1 if token[0] == "{" else -1))
        elif kind == "words":
            position = group_end(string, position)
            kind = _words_kind(
                string[max(0, start - 20) : start],
                string[token.end() : position],
                string[position : position + 8],
            )
        if inside or braces or kind in (None, "block", "brace"):
            continue
        if kind in ("open", "close"):
            brackets = max(0, brackets + (1 if kind == "open" else -1))
            continue
        if kind == "row" and _NEW_MEMBER.match(string, position):
            brackets = 0  # a bracket left open costs one member only
        if not brackets:
            names = {"colon": "beside", "layout": "gap", "end": "gap"}
            yield names.get(kind, kind), start, position
    yield "", len(string), len(string)


def _words_kind(before: str, braced: str, after: str) -> str | None:
    """A join, a remark that runs to the end of its row, or None for a name."""
    words = re.sub(r"\\[,;: ]|[~,]", " ", braced[1:-1]).strip().lower()
    if re.search(r"[_^]\s*\Z", before):
        return None
    for join, pattern in _JOINS.items():
        if re.fullmatch(pattern, words):
            return join
    apart = re.search(r"(quad|&|\\[;: ]|~)\s*\Z", before) and not re.match(
        r"\s*(?:[(\[_^=]|&\s*=|\\left)", after
    )
    operand = re.search(rf"(?:{_OPERATOR}|=|\\\\|\A)(?:[\s&]|\\[;:, ]|\\q?quad)*\Z", before)
    worded = not words or " " in words or not words[0].isalnum()
    return "remark" if (apart or worded) and words and not operand else None
