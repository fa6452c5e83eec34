"""What texts on probability and estimation leave unsaid, so that no witness may go against it."""

from collections.abc import Iterator, Sequence

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import drawn_by, is_density
from symbolic_nll.elaboration.spelling import family, operands, scripts_of, varied_by
from symbolic_nll.elaboration.statements import Draft, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.plain import plain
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
    Derivative,
    Div,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    is_moment,
    is_plain,
    subtract,
    walk,
)

_COUNTS = {*map(Symbol, "nNm")}
_CONSTANTS = {*map(Symbol, "cC")}
_DATA = {*map(Symbol, "XYZ")}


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
    for custom in customs:
        if isinstance(custom, Relation) and (custom.left not in told or custom.op == "in"):
            letters = [s for n in operands(custom) for s in scripts_of(n) if _runs(s, nodes)]
            margin.custom(call("for", custom, *dict.fromkeys(letters)) if letters else custom)
    averaged = [name for node in nodes if is_moment(node) for name in operands(node)]
    for member in (name for name in averaged if isinstance(name, Symbol) and name.children):
        if Symbol(member.name) in averaged:
            margin.unknown(
                f"{plain(member)} may be a copy or a part of {plain(Symbol(member.name))}"
            )
    if any(isinstance(node, Apply) for node in nodes):
        _note_densities(draft, nodes, margin)
        _note_normalisers(draft, nodes, relations, margin)
        _note_constants(draft, nodes, margin)
    elif not averaged and any(fact.op == "perp" for fact in relations):
        margin.unknown("⊥ may mean orthogonal; write the product as 0")


def _runs(index: Node, nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, Bind) and node.variable == index for node in nodes)


def _of_a_law(node: Node, draft: Draft) -> Iterator[Node]:
    """The σ of a variance σ² is positive, and a density is evaluated on its support."""
    variance = None
    match node:
        case Relation("=", Call("Var"), value):
            variance = value
        case Apply(_, (Relation(op, variable, Symbol() as value),)) if op in MIRRORED:
            law = distributions.law(distributions.stated(draft.facts).get(variable, ZERO))
            if law and law.row.support == "(0, oo)" and value in operands(draft.goal):
                yield Relation(">", value, ZERO)
        case Apply(_, (x, *_)) if law := distributions.law(node) or distributions.of_density(node):
            if law.is_normal:
                variance = law.parameters[1]
            elif is_density(node) and isinstance(x, Symbol) and x in operands(draft.goal):
                yield law.facts(x)[0]
    match variance:
        case Pow(Symbol() as scale, exponent) if exponent == TWO:
            yield Relation(">", scale, ZERO)


def _of_a_likelihood(optimum: Bind) -> Iterator[Node]:
    """Its counts are positive, as is a rate. The p of p^k (1 - p)^m lies between 0 and 1."""
    x, bases = optimum.variable, set[Node]()
    for node in walk(optimum.body):
        match node:
            case Pow(base, weight) if x in walk(base) and free_names(weight):
                bases.add(base)
                yield from _positive(weight, x)
            case Mul((weight, Call("log", (base,)))) if x in walk(base):
                yield from _positive(weight, x)
            case Mul((Symbol("\\lambda") as weight, Pow(Call("norm"), _) | Call("norm"))):
                yield from _positive(weight, x)
            case Div(_, count) if count in _COUNTS - {x}:
                yield Relation(">", count, ZERO)
        if isinstance(node, Mul) and any(map(_is_a_decay, node.factors)):
            bases.update(node.factors)
    if not optimum.domain and x in bases:
        is_a_chance = any(subtract(ONE, x) == node for node in walk(optimum.body))
        yield Relation("in", x, call("()", ZERO, ONE)) if is_a_chance else Relation(">", x, ZERO)


def _is_a_decay(factor: Node) -> bool:
    """Whether it makes a product a density, as in λ e^{-λx} and p (1 - p)^k."""
    base = factor.base if isinstance(factor, Pow) else factor
    is_a_complement = isinstance(base, Add) and base.terms[0] == ONE
    return is_a_complement or (factor is not base and base == Symbol("e"))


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


def _note_densities(draft: Draft, nodes: Sequence[Node], margin: Margin) -> None:
    """Beside a random X, f(x) may be its density, and h(X + c) is a differential entropy."""
    averaged = {node for moment in filter(is_moment, nodes) for node in walk(moment)}
    random = {*distributions.stated(draft.facts), *declared(draft.facts, "random")}
    letters = {letter_of(family(name)).lower() for name in random | (averaged & _DATA)}
    sides = [f.body.left for f in draft.facts if isinstance(f.body, Relation) and f.body.op == "="]
    own = {node.function for node in (*sides, *averaged) if isinstance(node, Apply)}
    own.update(name for name in declared(draft.facts, "function") if isinstance(name, Symbol))
    laws = distributions.stated(draft.facts)
    for node in nodes if averaged else ():
        is_a_model = is_density(node) and node.function == Symbol("f") and node.args[0] in _DATA
        if is_a_model and not any(family(node) == family(side) for side in sides):
            margin.unknown(f"{plain(node)} may be the density of its argument")
    for node in walk(draft.goal):
        if isinstance(node, Apply) and node.function not in own and not node.args[1:]:
            letter, (x,) = letter_of(node.function.name), node.args
            is_known = distributions.as_density(node, laws) is not node
            is_known |= letter == "F" and not random.isdisjoint(node.function.sub)
            if letter in "fpF" and letter_of(family(x)).lower() in letters and not is_known:
                margin.unknown(f"{plain(node)} may be tied to the law of its variable")
            elif letter == "h" and not (x in random or _DATA.isdisjoint(walk(x))):
                margin.unknown(f"{plain(node)} may be a differential entropy")


def _note_constants(draft: Draft, nodes: Sequence[Node], margin: Margin) -> None:
    """Beside a log-density, a lone + C is whatever is left over."""
    terms = (term for node in walk(draft.goal) if isinstance(node, Add) for term in node.terms)
    logs = (node.args[0] for node in nodes if isinstance(node, Call) and node.name == "log")
    for name in (term for term in terms if term in _CONSTANTS and nodes.count(term) == 1):
        if any(map(is_density, logs)):
            margin.unknown(f"{plain(name)} may be any constant; write const")


def _note_normalisers(
    draft: Draft, nodes: Sequence[Node], facts: Sequence[Relation], margin: Margin
) -> None:
    """The Z of p(x) = exp(f(x, θ))/Z moves with θ."""
    moved = {name for node in nodes if isinstance(node, Derivative) for name in varied_by(node)}
    told = {*declared(draft.facts, "constant"), *(f.left for f in facts if f.op == "=")}
    for fact in facts if moved else ():
        if fact.op == "=" and is_density(fact.left) and moved - {*drawn_by(fact.left)}:
            for name in operands(fact.right):
                if isinstance(name, Symbol) and letter_of(name.name) == "Z" and name not in told:
                    margin.guess(saying(name, "constant"))
                    margin.unknown(f"{plain(name)} may be a normaliser; define it")
