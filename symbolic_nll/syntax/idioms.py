"""Runs of tokens that mean something else together than apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from symbolic_nll.syntax.names import name_of
from symbolic_nll.syntax.tokens import OPERATORS, Token


def regrouped(tokens: list[Token]) -> list[Token]:
    kinds = {*(order := [token.kind for token in tokens])}
    pairs = {*pairwise(order)}
    if kinds & {"colour", "decoration", "brace"} or pairs & {("{", "+"), ("{", "-")}:
        tokens = _undecorated(tokens)
    tokens = _regrouped([*_without_idle_quads(tokens)] if "quad" in kinds else tokens)
    return _with_slashed_derivatives(tokens) if "/" in kinds else tokens


_ARGUMENTS = dict.fromkeys(("^", "_", "sqrt", "style", "function", "sum", "prod", "int"), 1)
_ARGUMENTS |= dict.fromkeys(("frac", "binom", "overset", "underset"), 2)
_BRACKETS = dict.fromkeys(("(", "[", "\\{"), 1) | dict.fromkeys((")", "]", "\\}"), -1)
_PARTING = {"+", "-", "=", "<", "<=", ">", ">="}


@dataclass(slots=True)
class _Group:
    start: int  # among the tokens that are kept
    role: str  # argument, brace, decoration, label, or plain
    awaited: int  # how many more arguments the command before it takes
    depth: int = 0
    is_parted: bool = False


def _undecorated(tokens: list[Token]) -> list[Token]:
    """Colours, boxes and labelled braces go, and so do their braces where they hold several terms.

    On the page such braces group nothing. Nor do any that open with the sign of a further term.
    """
    kept: list[Token] = []
    groups, awaited, role = [_Group(0, "plain", 0)], 0, ""
    for i, token in enumerate(tokens):
        kind, group = token.kind, groups[-1]
        if kind == "{":
            coloured = "decoration" if tokens[i + 1].kind == "colour" else "plain"
            role = "argument" if awaited and role != "label" else role or coloured
            groups.append(_Group(len(kept), role, max(awaited - 1, 0)))
            awaited, role = 0, ""
        elif kind == "}" and groups[1:]:
            awaited, role = groups.pop().awaited, "braced" if group.role == "brace" else ""
            if group.role == "label":
                del kept[group.start :]
                continue
            if _groups_nothing(group, kept):
                del kept[group.start]
                groups[-1].depth += group.depth
                groups[-1].is_parted |= group.is_parted
                continue
        elif kind in ("colour", "decoration", "brace"):
            role = role if kind == "colour" else kind
            continue
        elif role in ("braced", "label") and (kind in ("_", "^") or role == "label"):
            role = "label" if role == "braced" or kind == "style" else ""
            continue
        else:
            group.depth += _BRACKETS.get(kind, 0)
            group.is_parted |= kind in _PARTING and not group.depth
            follows_root = kind == "]" and any(t.kind == "sqrt" for t in kept[-4:])
            awaited, role = _ARGUMENTS.get(kind, max(awaited - 1, int(follows_root))), ""
        kept.append(token)
    return kept


def _groups_nothing(group: _Group, kept: list[Token]) -> bool:
    if group.role in ("brace", "decoration"):
        return group.is_parted or bool(group.depth)
    before, inside = kept[group.start - 1 : group.start], kept[group.start + 1 :]
    continues = before and before[0].kind in ("name", "number", ")") and inside
    divides = any(token.kind in ("over", "choose") for token in inside) if continues else False
    return group.role == "plain" and bool(continues) and inside[0].kind in "+-" and not divides


_JOINING = {"+", "-", "cdot", "times", "=", "<", "<=", ">", ">=", ",", ".", ";", "&", "row", "quad"}
_JOINING |= {"iff", "implies"}
_JOINING |= {"if", "for", "and", "or", "otherwise", "propto", "approx", "end", "eof"}


def _without_idle_quads(tokens: list[Token]) -> Iterator[Token]:
    r"""A \quad between two operands parts two statements. Anywhere else it is only space."""
    previous = ","
    for i, token in enumerate(tokens, 1):
        if token.kind == "quad":
            if previous in _JOINING or tokens[i].kind in _JOINING:
                continue
            token = token._replace(kind=",")
        previous = token.kind
        yield token


_BEFORE_OPERAND = {"{", "(", "=", "+", "-", "cdot", "times", "/", ",", "_"}


def _regrouped(tokens: list[Token]) -> list[Token]:
    r"""Drop the braces of `{\arg\min}`, and see a sum in `\Sigma_{i=1}`.

    Words that stand where an operand must, as in `\frac{\text{total cost}}{n}`, are one name.
    """
    kept: list[Token] = []
    for token in tokens:
        start = len(kept)
        if (
            token.kind == "}"
            and kept
            and (kept[-1].kind in OPERATORS or kept[-1].kind == "function")
        ):
            start -= 1 + (start > 1 and kept[-2].kind == "arg")
            scripted = start > 1 and kept[start - 2].kind in ("_", "^", "style")
            if start and kept[start - 1].kind == "{" and not scripted:
                del kept[start - 1]
                continue
        elif token.kind == "=" and [t.text for t in kept[-4:-1]] == [r"\Sigma", "_", "{"]:
            kept[-4] = kept[-4]._replace(kind="sum")
        elif token.kind != "word" and kept and kept[-1].kind == "word":
            while start and kept[start - 1].kind == "word":
                start -= 1
            before = kept[start - 1].kind if start else "="
            if before in _BEFORE_OPERAND and token.kind in (
                "}",
                ")",
                "=",
                "+",
                "-",
                "cdot",
                "times",
                "/",
            ):
                words = "".join(
                    word.text.capitalize() for word in kept[start:] if word.text.isalnum()
                )
                kept[start:] = [
                    kept[start]._replace(
                        kind="name", text=name_of(words or "word"), end=kept[-1].end
                    )
                ]
        kept.append(token)
    return kept


def _with_slashed_derivatives(tokens: list[Token]) -> list[Token]:
    """`d/dx` and `∂y/∂x` as the fractions that they stand for."""

    def is_d(token: Token) -> bool:
        return token.kind == "partial" or token.text == "d"

    for i in reversed([i for i, token in enumerate(tokens) if token.kind == "/"]):
        start = i - 1 if is_d(tokens[i - 1]) else i - 2
        raised = (k for k in range(max(i - 6, 0), i - 2) if tokens[k + 1].kind == "^")
        start = next((k for k in raised if is_d(tokens[k]) and not is_d(tokens[start])), start)
        if (
            start >= 0
            and is_d(tokens[start])
            and is_d(tokens[i + 1])
            and tokens[i + 2].kind == "name"
        ):
            frac, left, right = (
                tokens[i]._replace(kind=kind, text=kind) for kind in ("frac", "{", "}")
            )
            end = i + 3 + 2 * (tokens[i + 3].kind in ("_", "^") and tokens[i + 4].kind != "{")
            tokens[start:end] = [
                frac,
                left,
                *tokens[start:i],
                right,
                left,
                *tokens[i + 1 : end],
                right,
            ]
    return tokens
