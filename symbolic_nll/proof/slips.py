"""The likely slip behind a refuted claim: one small edit or assumption that gets it proved."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from symbolic_nll.proof.mix_ups import independences, mix_ups
from symbolic_nll.proof.questions import Question
from symbolic_nll.proof.verdict import Hint
from symbolic_nll.syntax.grammar.arithmetic import Parser
from symbolic_nll.syntax.grammar.cursor import Consulted
from symbolic_nll.syntax.names import is_bold, letter_of, readable
from symbolic_nll.syntax.parser import Reading, formula, reread
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tokens import Token
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    ONE,
    PI,
    TWO,
    Apply,
    Bind,
    Div,
    Mul,
    Neg,
    Node,
    Relation,
    Symbol,
    free_names,
    substitute,
    walk,
)
from symbolic_nll.terms.work import rationed

MAX_ASSUMPTIONS = 30
MAX_EDITS = 160
MAX_EDITS_WITH_INTEGRALS = 40
MAX_MIX_UPS = 30
MAX_TOKENS = 600
WORK_FOR_A_HINT = 600_000
_SIGNS = ("x is symmetric", "x >= 0", "x > 0", "x <= 0")
_KINDS = ("x in {0, 1}",)
_LABELS = {*"bcdktxyzXYZ"}
_TERM_OPENERS = ("=", "<", "<=", ">", ">=", "+", "-")

Edit = tuple[
    str, str, int, int, str
]  # its kind, its words, the span that it replaces, and the text


def find_hint(reading: Reading, question: Question) -> Hint | None:
    with rationed(WORK_FOR_A_HINT):
        return _hint(reading, question)


def _hint(reading: Reading, question: Question) -> Hint | None:
    def missing(assumptions: Iterator[Node]) -> Hint | None:
        for each in islice(assumptions, MAX_ASSUMPTIONS):
            attempt = question.usual.supposing((*question.usual.supposed, each))
            if attempt.theorems and not any(theorem.conditions for theorem in attempt.theorems):
                return Hint(f"it holds if {plain(each)}")
        return None

    for other in islice(reading.alternatives(settled_too=True), 4):
        if question.about(other).is_provable():
            return Hint(f"it is proved if read as {plain(other)}", edit="brackets")
    slow = any(isinstance(n, Bind) and n.kind not in ("sum", "prod") for n in walk(reading.tree))
    local = islice(edits(reading), MAX_EDITS_WITH_INTEGRALS if slow else MAX_EDITS)
    candidates = chain(islice(mix_ups(reading.tree), MAX_MIX_UPS), local)
    mending = (
        hint
        for hint, claim in candidates
        if len({*claim.children}) > 1 and question.about(claim).is_provable()
    )
    signs, kinds = (_assumptions(reading.tree, forms) for forms in (_SIGNS, _KINDS))
    labels = (each for each in kinds if _LABELS.issuperset(map(letter_of, free_names(each))))
    return (
        missing(signs) or next(mending, None) or missing(chain(independences(reading.tree), labels))
    )


def _assumptions(claim: Node, forms: Sequence[str]) -> Iterator[Node]:
    nodes, free = list(walk(claim)), free_names(claim)
    taken = {PI, EULER, INFINITY, Symbol("T"), *_counts(claim)}
    taken |= {node.function for node in nodes if isinstance(node, Apply)}
    for form in forms:
        for symbol in dict.fromkeys(nodes):
            if isinstance(symbol, Symbol) and symbol.name in free and symbol not in taken:
                capital = letter_of(symbol.name)[:1].isupper()
                if capital if "symmetric" in form else not is_bold(symbol.name):
                    yield substitute(formula(form), {Symbol("x"): symbol})


def _counts(claim: Node) -> list[Node]:
    sums = (node for node in walk(claim) if isinstance(node, Bind) and node.kind in ("sum", "prod"))
    ends = dict.fromkeys(end for node in sums for end in node.domain[1:])
    return [end for end in ends if isinstance(end, Symbol) and end != INFINITY]


def edits(reading: Reading) -> Iterator[tuple[Hint, Node]]:
    """Each small edit with the tree that it gives, the likeliest first. None is decided yet."""
    text, seen = reading.text, {reading.tree}
    tokens = (
        Parser(text, Consulted(reading.notation), frozenset()).tokens if "$" not in text else []
    )
    if len(tokens) > MAX_TOKENS:
        return
    counts = _counts(reading.tree)
    tokens.reverse()  # the slip is more often in the newer side

    def applied(changes: Iterator[Edit]) -> Iterator[tuple[Hint, Node]]:
        for kind, words, start, end, new in changes:
            tree = reread(reading, text[:start] + new + text[end:])
            if tree is not None and tree not in seen:
                seen.add(tree)
                yield Hint(f"with {words} here the step is proved", (start, end), kind), tree

    yield from applied(_signs(tokens))
    yield from _whole_side(reading.tree, counts)
    yield from applied(_powers_and_operators(tokens))
    yield from applied(_factors(tokens, counts))
    yield from applied(_swaps(text, tokens))


def _signs(tokens: list[Token]) -> Iterator[Edit]:
    for token, before in zip(tokens, [*tokens[1:], None], strict=True):
        if token.kind in ("+", "-"):
            leading = before is None or before.kind in (*_TERM_OPENERS, "(", "[", "{", "^")
            new = "-" if token.kind == "+" else "" if leading else "+"
            yield "sign", new or "no minus sign", token.start, token.end, new
        elif before and before.kind in ("=", "(", "[") and token.kind != "eof":
            yield "sign", "a minus sign", token.start, token.start, "-"


def _whole_side(claim: Node, counts: Sequence[Node]) -> Iterator[tuple[Hint, Node]]:
    if isinstance(claim, Relation) and claim.op == "=":
        for factor in (Neg(ONE), *(f for n in (TWO, *counts) for f in (n, Div(ONE, n)))):
            words = f"with the right side multiplied by {plain(factor)} the step is proved"
            edit = "sign" if factor == Neg(ONE) else "factor"
            yield Hint(words, edit=edit), Relation("=", claim.left, Mul((factor, claim.right)))


def _powers_and_operators(tokens: list[Token]) -> Iterator[Edit]:
    for i, token in enumerate(tokens):
        after = tokens[i - 1 :: -1][:4] if i else []
        script = [each.text for each in after]
        if token.kind in ("sum", "prod"):
            new = "∏" if token.kind == "sum" else "∑"
            yield "operator", new, token.start, token.end, new
        elif script[:2] in (["^", "2"], ["**", "2"]) or script == ["^", "{", "2", "}"]:
            end = after[1 if script[1] == "2" else 3].end
            name = readable(token.text) if token.kind == "name" else "no square"
            yield (
                "power",
                f"{name} for {name}²" if token.kind == "name" else name,
                token.end,
                end,
                " ",
            )
        elif token.kind in ("name", ")") and script[:1] not in (["^"], ["**"], ["("], ["_"]):
            name = readable(token.text)
            words = f"{name}² for {name}" if token.kind == "name" else "a square"
            yield "power", words, token.end, token.end, "²"


def _factors(tokens: list[Token], counts: Sequence[Node]) -> Iterator[Edit]:
    for size in (*map(plain, counts), "2"):
        for token, before in pairwise(tokens):
            if before.kind in _TERM_OPENERS and token.kind not in ("+", "-", "eof"):
                for factor in (size, f"1/{size}"):
                    yield "factor", f"a factor {factor}", token.start, token.start, f"({factor})·"


def _swaps(text: str, tokens: list[Token]) -> Iterator[Edit]:
    for token in tokens:
        if token.kind == "number" and token.text.isdigit() and len(token.text) == 1:
            for new in (int(token.text) + 1, int(token.text) - 1, int(token.text) * 2):
                yield "number", f"{new} for {token.text}", token.start, token.end, f"{{{new}}}"
    names = {token.text: text[token.start : token.end] for token in tokens if token.kind == "name"}
    for token in tokens:
        for name, source in names.items() if token.kind == "name" else ():
            words = f"{readable(name)} for {readable(token.text)}"
            yield "symbol", words, token.start, token.end, f" {source} "
