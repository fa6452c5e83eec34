"""Runs of tokens that mean something else together than apart."""

from collections.abc import Iterator

from symbolic_nll.syntax.names import name_of
from symbolic_nll.syntax.tokens import OPERATORS, Token


def regrouped(tokens: list[Token]) -> list[Token]:
    return _with_slashed_derivatives(_regrouped(list(_without_idle_quads(tokens))))


_JOINING = {"+", "-", "cdot", "times", "=", "<", "<=", ">", ">=", ",", ".", ";", "&", "row", "quad"}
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
