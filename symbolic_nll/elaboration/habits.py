"""The ranges that texts on probability and estimation leave unsaid, supposed as customs."""

from collections.abc import Iterator, Sequence

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import is_density
from symbolic_nll.elaboration.spelling import operands, scripts_of
from symbolic_nll.elaboration.statements import Draft
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ONE,
    OPTIMA,
    TWO,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    subtract,
    walk,
)

_COUNTS = {*map(Symbol, "nNm")}
_PENALTIES = {Symbol(r"\lambda"), Symbol(r"\alpha")}


def note(draft: Draft, margin: Margin) -> None:
    relations = [fact.body for fact in draft.facts if isinstance(fact.body, Relation)]
    nodes, customs = draft.nodes(), list[Node]()
    for node in nodes:
        if isinstance(node, Apply | Relation):
            customs += _of_a_law(node, draft)
        if isinstance(node, Bind) and node.kind in OPTIMA and len(node.domain) != 2:
            customs += _of_a_likelihood(node)
        elif isinstance(node, Relation) and node.op == "implies":
            customs += _of_a_solution(node, relations)
    told = {side for r in relations if r.op in (*MIRRORED, "in", "=") for side in r.children}
    bound = {node.variable for node in nodes if isinstance(node, Bind)}
    for custom in customs:
        if isinstance(custom, Relation) and custom.left not in told:
            letters = [s for n in operands(custom) for s in scripts_of(n) if s in bound]
            margin.custom(call("for", custom, *dict.fromkeys(letters)) if letters else custom)


def _of_a_law(node: Node, draft: Draft) -> Iterator[Node]:
    """The σ of a variance σ² is positive, and a law is asked about on its support."""
    variance = None
    match node:
        case Relation("=", Call("Var"), value):
            variance = value
        case Apply(_, (Relation(op, variable, bound), *_)) if op in MIRRORED:
            yield from _of_a_tail(variable, bound, draft)
        case Apply(_, (x, *_)) if law := distributions.law(node) or distributions.of_density(node):
            if law.is_normal:
                variance = law.parameters[1]
            elif is_density(node) and isinstance(x, Symbol) and x in operands(draft.goal):
                yield law.facts(x)[0]
    match variance:
        case Pow(Symbol() as scale, exponent) if exponent == TWO:
            yield Relation(">", scale, ZERO)


def _of_a_tail(variable: Node, bound: Node, draft: Draft) -> Iterator[Node]:
    stated, free = distributions.stated(draft.facts), operands(draft.goal)
    for law in filter(None, (distributions.law(stated.get(x, x)) for x in walk(variable))):
        names = (name for name in operands(bound) if is_plain(name) and name in free)
        values = [name for name in names if name not in (*stated, *law.parameters)]
        if law.row.support == "(0, oo)":
            yield from (Relation(">", value, ZERO) for value in values)
        elif values == [bound] and variable in stated and not (law.is_normal or law.is_discrete):
            yield law.facts(bound)[0]


def _of_a_likelihood(optimum: Bind) -> Iterator[Node]:
    """Its counts are positive, as is a rate. The p of p^k (1 - p)^m lies between 0 and 1."""
    x, bases = optimum.variable, set[Node]()
    for node in walk(optimum.body):
        match node:
            case Pow(Symbol("e"), Neg(Mul(rates)) | Mul((Neg(), *rates))) | Call(
                "exp", (Neg(Mul(rates)) | Mul((Neg(), *rates)),)
            ):
                yield from (each for rate in rates for each in _positive(rate, x))
            case Pow(base, weight) if x in walk(base) and free_names(weight):
                bases.add(base)
                yield from _positive(weight, x)
            case Symbol() if node in _PENALTIES and isinstance(optimum.body, Add | Bind):
                yield from _positive(node, x)
            case Mul((weight, Call("log", (base,)))) if x in walk(base):
                yield from _positive(weight, x)
            case Div(_, count) if count in _COUNTS - {x}:
                yield Relation(">", count, ZERO)
        if isinstance(node, Mul) and any(map(_is_a_decay, node.factors)):
            bases.update(f.base if isinstance(f, Pow) else f for f in node.factors)
    if not optimum.domain and x in bases:
        is_a_chance = any(subtract(ONE, x) == node for node in walk(optimum.body))
        yield Relation("in", x, call("()", ZERO, ONE)) if is_a_chance else Relation(">", x, ZERO)


def _is_a_decay(factor: Node) -> bool:
    """Whether it makes a product a density, as in λ e^{-λx} and p (1 - p)^k."""
    base = factor.base if isinstance(factor, Pow) else factor
    is_a_complement = isinstance(base, Add) and base.terms[0] == ONE
    return (
        is_a_complement
        or (factor is not base and base == Symbol("e"))
        or getattr(factor, "name", "") == "exp"
    )


def _positive(weight: Node, variable: Node) -> Iterator[Node]:
    is_simple = all(not isinstance(node, Apply | Call | Bind) for node in walk(weight))
    if is_simple and free_names(weight) and variable not in walk(weight):
        yield Relation(">", weight, ZERO)


def _of_a_solution(implication: Relation, facts: Sequence[Relation]) -> Iterator[Node]:
    """Whoever solves an equation for p may call the solution p̂, p* or p_ML."""
    known = {*operands(implication.left), *(name for fact in facts for name in walk(fact.left))}
    for name in operands(implication.right):
        if isinstance(name, Symbol) and name not in known:
            kin = [n for n in known if is_plain(n) and letter_of(n.name) == letter_of(name.name)]
            yield from (Relation("=", name, each) for each in kin if not kin[1:])
