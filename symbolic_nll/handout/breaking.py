"""A long formula as rows that fit, cut between its terms or, failing that, its factors."""

import re
from dataclasses import replace
from itertools import pairwise

from symbolic_nll.handout.mathml import width
from symbolic_nll.syntax.printer import decorated, latex
from symbolic_nll.syntax.tree import Add, Bind, Call, Mul, Neg, Node, Pow, Relation, Symbol, rebuild

# Colour is marked with these until the rows are cut, since a group cannot span two rows.
COLOUR, BLACK, END = "\x0e", "\x0f", "\x10"
HANGING = 2.0  # em by which a row that continues another is indented
_CUT = re.compile("\x01([0-9]+)\x02")  # a place to cut, with its depth in the formula
_ON_THE_LINE = ("and", "log", "exp", "max", "min", "abs", "norm", "dot", "E", "given")
_GROUPS = str.maketrans({COLOUR: r"{\color{purple} ", BLACK: r"{\color{black} ", END: "}"})
_FENCE = re.compile(r"\\(left|right)(?![A-Za-z])")
_NESTING = re.compile(
    r"""(?P<opens>\{ | \\(?:left|begin)(?![A-Za-z])) | (?P<closes>\} | \\(?:right|end)(?![A-Za-z]))
    | (?<=[\w)}\ ])(?P<sign>[-+=,])(?=\ ?[A-Za-z0-9(\\]) | \\not\ ?. | [_^]\ ?[-+=,] | \\.""",
    re.VERBOSE,
)
# These act on the rest of their group, or hold an argument that is in no braces.
_SPANNING = re.compile(r"\\(?:over|choose|color|rm|bf|it|[a-z]+style)\b|\\(?:sqrt|x[a-z]+) ?\[")


def rows(node: Node, room: float) -> list[str]:
    """The formula in LaTeX, in rows of at most `room` em wherever it can be cut at all."""
    whole = _closed(latex(node))
    if width(whole) <= room:
        return [whole]
    texts = _CUT.split(latex(_with_cuts(node, 0)))
    pieces, depths = texts[::2], [int(depth) for depth in texts[1::2]]
    bare = (re.sub(f"[{COLOUR}{BLACK}{END}]", "", piece) for piece in pieces)
    widths = [width(_closed("{}" + piece)) for piece in bare]
    found: list[str] = []
    start, colour = 0, ""
    while start < len(pieces):
        end = _row_end(start, widths, depths, room - (HANGING + 1) * bool(found))
        text = "".join(pieces[start:end]).strip().removeprefix(r"\,")
        if found:
            sign = "" if re.match(r"[-+]|\\(times|cdot)\b", text) else r"\times "
            text = f"{colour}{{}}{sign}{text}"
        colour = _open_colours(text)
        found.append(_closed(text))
        start = end
    return found


def runs(typed: str, room: float) -> list[str]:
    """LaTeX that is too wide, cut after each sign or comma that no group encloses."""
    if width(typed) <= room or _SPANNING.search(typed):
        return [typed]
    cuts, depth = [0], 0
    for token in _NESTING.finditer(typed):
        depth += bool(token["opens"]) - bool(token["closes"])
        if token["sign"] and not depth:
            cuts.append(token.end())
    return [typed[start:end] + "{}" for start, end in pairwise([*cuts, len(typed)])]


def _with_cuts(node: Node, depth: int) -> Node:
    def inside(child: Node) -> Node:
        return _with_cuts(child, depth + 1)

    def followed_by_cut(member: Node) -> Node:
        return decorated(inside(member), "", f"\x01{depth}\x02")

    def term_and_cut(term: Node) -> Node:
        if isinstance(term, Neg):  # the sign must stay outside, where it joins the terms
            return Neg(followed_by_cut(term.operand))
        return followed_by_cut(term)

    match node:
        case Add((*terms, last)):
            return Add((*map(term_and_cut, terms), inside(last)))
        case Mul((*factors, last)):
            return Mul((*map(followed_by_cut, factors), inside(last)))
        case Call("decorated", (inner, Symbol(before), Symbol(after))) if after == END:
            return decorated(_with_cuts(inner, depth), before, after)
        case Call(name) if name in _ON_THE_LINE:
            return rebuild(node, inside)
        case Neg() | Relation():
            return rebuild(node, inside)
        case Bind():
            return replace(node, body=inside(node.body))
        case Pow():
            return replace(node, base=inside(node.base))
    return node


def _row_end(start: int, widths: list[float], depths: list[int], room: float) -> int:
    """The shallowest cut that fits, and of those the last. A stub of a row counts as deep."""
    used, best = 0.0, (float("inf"), start + 1)
    for end in range(start + 1, len(widths) + 1):
        used += widths[end - 1]
        if used > room:
            return best[1]
        if end < len(widths):
            cost = depths[end - 1] + 10 * (used < room / 5)
            best = (cost, end) if cost <= best[0] else best
    return len(widths)


def _closed(text: str) -> str:
    r"""A row that stands by itself: a `\left` or `\right` without its partner gets a fixed size."""
    opened: list[int] = []
    parts = _FENCE.split(text)
    for i in range(1, len(parts), 2):
        if parts[i] == "left":
            opened.append(i)
            parts[i] = r"\Biggl"
        elif opened:
            parts[opened.pop()], parts[i] = r"\left", r"\right"
        else:
            parts[i] = r"\Biggr"
    text = "".join(parts)
    return (text + END * len(_open_colours(text))).translate(_GROUPS)


def _open_colours(text: str) -> str:
    opened = ""
    for mark in re.findall(f"[{COLOUR}{BLACK}{END}]", text):
        opened = opened[:-1] if mark == END else opened + mark
    return opened
