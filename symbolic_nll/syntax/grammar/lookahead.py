"""Questions about the tokens ahead, which read nothing."""

from symbolic_nll.syntax.grammar.cursor import Cursor

BRACKETS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}"}
FENCES = {
    "|": ("abs", "|", "|)"),
    "(|": ("abs", "|)", "|"),
    "‖": ("norm", "‖", "‖)"),
    "(‖": ("norm", "‖)", "‖"),
    "⌊": ("floor", "⌋"),
    "⌈": ("ceil", "⌉"),
    "⟨": ("inner", "⟩"),
}
_STARTS = {"number", "name", "style", "frac", "binom", "sqrt", "begin", "differential"}
_STARTS |= {*BRACKETS, *FENCES, "function", "sum", "prod", "int", "lim", "arg", "argmin"}
_STARTS |= {"argmax", "underset", "nabla", "partial"}


def at_differential(c: Cursor) -> bool:
    return c.kind() == "differential" or (c.token.text == "d" and c.kind(1) in ("name", "style"))


def starts_factor(c: Cursor) -> bool:
    kind = c.kind()
    if kind not in _STARTS or kind in c.closers:
        return False
    if "dx" in c.closers and at_differential(c):
        return False
    return kind not in ("|", "‖") or (c.kind(1) != "_" and _bar_opens(c))


def _bar_opens(c: Cursor) -> bool:
    """Whether a bar after an operand has a partner; in `p(y|x)` it has none."""
    bar, depth = c.kind(), 0
    for ahead in range(1, len(c.tokens) - c.position):
        kind = c.kind(ahead)
        depth += (kind in BRACKETS) - (kind in BRACKETS.values())
        if depth < 0 or (depth == 0 and kind in ("=", ",", "&", "row", "mid", "sim")):
            break
        if depth == 0 and kind == bar and ahead > 1:
            return True
    return False


def skip_argument(c: Cursor) -> None:
    depth = int(c.advance().kind == "{")
    while depth:
        kind = c.advance().kind
        depth += (kind == "{") - (kind == "}")
