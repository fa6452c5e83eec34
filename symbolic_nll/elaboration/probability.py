"""The notation of probability, brought to densities and expectations before names are settled."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic_nll.elaboration import distributions, held
from symbolic_nll.elaboration.densities import (
    drawn_by,
    is_covered,
    is_density,
    is_probability,
    sides_of,
)
from symbolic_nll.elaboration.events import Events, is_chance
from symbolic_nll.elaboration.information import Information
from symbolic_nll.elaboration.shorthands import written_out
from symbolic_nll.elaboration.spans import Spans
from symbolic_nll.elaboration.spelling import is_capital, operands, varied_by
from symbolic_nll.elaboration.statements import Draft, Statement, declared, equations_in
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.names import GREEK, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Apply,
    Bind,
    Div,
    Neg,
    Node,
    Relation,
    Symbol,
    is_plain,
    multiply,
    rebuild,
)

_DISTRIBUTION = Symbol("distribution")


def spelled_out(draft: Draft, margin: Margin) -> Draft:
    draft = draft.changed(written_out(draft))
    draft = draft.changed(distributions.with_rates(draft, margin))
    draft = draft.changed(Spans(draft.nodes()).split)
    held.under_operators(draft.nodes(), draft.facts, margin)
    draft = _with_named_variables(draft)
    _note_labels(draft, margin)
    events = Events(draft.nodes(), draft.facts, margin)
    draft = draft.changed(events.rewritten)
    kept = (fact for fact in draft.facts if not events.takes(fact))
    draft = _of_one_model(Draft(draft.goal, [*kept, *events.hypotheses()]), margin)
    draft = draft.changed(_by_the_chain_rule(draft.facts))
    information = Information(draft.nodes(), draft.facts, margin)
    draft = draft.changed(information.rewritten)
    masses = {fact: head for fact in draft.facts if (head := _normalised(fact, draft.facts))}
    chances = (n.function for n in draft.nodes() if isinstance(n, Apply) and _is_surely_a_chance(n))
    heads = (*information.heads, *masses.values(), *chances)
    letters = dict.fromkeys(Symbol(latex(head)) for head in heads)
    facts = [f for f in draft.facts if f not in masses and not declared([f], "distribution")]
    return Draft(
        draft.goal, [*facts, *(Statement(Relation("is", h, _DISTRIBUTION)) for h in letters)]
    )


def _note_labels(draft: Draft, margin: Margin) -> None:
    """f_X, F_X and M_X belong to X, whatever is or is not said of them."""
    laws = distributions.stated(draft.facts)
    for node in draft.nodes():
        labels = node.function.sub if isinstance(node, Apply) else ()
        is_own = isinstance(node, Apply) and distributions.as_density(node, laws) is node
        if is_own and any(
            is_plain(s) and is_capital(s.name) and s in _values(draft) for s in labels
        ):
            margin.unknown(f"{plain(node)} may be tied to the law of its label")


def _values(draft: Draft) -> list[Node]:
    roots = (draft.goal, *(fact.body for fact in draft.facts))
    return [name for root in roots for name in operands(root)]


def _is_surely_a_chance(node: Apply) -> bool:
    has_events = any(isinstance(arg, Relation) for arg in node.args)
    return is_chance(node) and (has_events or node.function != Symbol("P"))


def _normalised(fact: Statement, facts: Sequence[Statement]) -> Symbol | None:
    """The p of ∫ p(x) dx = 1, if it is said to be positive too."""
    match fact.body:
        case Relation("=", Bind("int" | "sum", x, domain, Apply(head) as density), mass):
            is_whole = domain in ((), (Neg(INFINITY), INFINITY)) and drawn_by(density) == (x,)
            signs = (Relation(">", density, ZERO), Relation("<", ZERO, density))
            is_positive = any(each.body in signs and not each.guard for each in facts)
            is_said = is_covered(head, declared(facts, "distribution"))
            if mass == ONE and is_whole and is_density(density) and (is_positive or is_said):
                return head
    return None


def _with_named_variables(draft: Draft) -> Draft:
    """f_{X|Y}(x | y) as P(X = x | Y = y), unless something says what it is."""
    told = {each.left for each in equations_in(draft.facts)}
    laws, heads = distributions.stated(draft.facts), dict[Symbol, None]()

    told.update(arg for node in draft.nodes() if is_density(node) for arg in node.args)

    def named(node: Node) -> Node:
        node = rebuild(node, named)
        if not isinstance(node, Apply) or node.function.name not in ("f", "p") or node.derivatives:
            return node
        names = [name for name in node.function.sub if name != Symbol("|")]
        fits = len(names) == len(node.args) and (len(names) < len(node.function.sub)) == (
            "|" in node.separators
        )
        if not fits or not all(
            is_plain(n) and is_capital(n.name) and n not in (*laws, *told) for n in names
        ):
            return node
        heads[head := Symbol(rf"\mathsf{{{node.function.name}}}")] = None
        values = (Relation("=", *pair) for pair in zip(names, node.args, strict=True))
        return Apply(head, (*values,), node.separators)

    if any(named(each) is not each for each in told):
        return draft
    goal, facts = draft.changed(named)
    return Draft(goal, [*facts, *(Statement(Relation("is", h, _DISTRIBUTION)) for h in heads)])


def _of_one_model(draft: Draft, margin: Margin) -> Draft:
    """Beside p_θ(x | z), p(z) is a part of the same model that happens to be free of θ."""
    nodes = draft.nodes()
    uses = [n for n in nodes if isinstance(n, Apply) and is_probability(n.function)]
    renamed: dict[Node, Node] = {}
    for bare in dict.fromkeys(use for use in uses if is_plain(use.function)):
        others = [
            use for use in uses if use.function.name == bare.function.name and _has_parameter(use)
        ]
        if not others:
            continue
        head, moved = others[0].function, (name for node in nodes for name in varied_by(node))
        is_clear = all(use.function == head and use.args != bare.args for use in others)
        if is_clear and not {*head.sub} & {*bare.args}:
            renamed[bare] = replace(bare, function=head)
            if Statement(same := Relation("=", bare, renamed[bare])) not in draft.facts:
                margin.guess(same)
        if bare not in renamed or not {*head.sub}.isdisjoint(moved):
            margin.unknown("a density may belong to the model of one that names a parameter")

    def change(node: Node) -> Node:
        return renamed.get(node) or rebuild(node, change)

    return draft.changed(change if renamed else None)


def _by_the_chain_rule(facts: Sequence[Statement]) -> Callable[[Node], Node] | None:
    """A change that writes p(θ | x) as p(θ) p(x | θ)/p(x), where those two factors are defined."""
    heads = declared(facts, "distribution")
    sides = (each.left for each in equations_in(facts))
    defined = [side for side in sides if is_density(side) and side.function in heads]

    def joint(head: Symbol, variables: set[Node]) -> list[Node] | None:
        for factor in defined if variables else ():
            drawn, given = sides_of(factor)
            is_last = factor.function == head and {*drawn, *given} == variables
            if (
                is_last
                and ";" not in factor.separators
                and (rest := joint(head, {*given})) is not None
            ):
                return [*rest, factor]
        return None if variables else []

    def change(node: Node) -> Node:
        if not is_density(node) or node in defined or ";" in node.separators:
            return rebuild(node, change)
        given = sides_of(node)[1]
        if not (factors := joint(node.function, {*node.args})):
            return node
        evidence = joint(node.function, {*given}) or [
            Apply(node.function, given, "," * len(given[1:]))
        ]
        return Div(multiply(factors), multiply(evidence)) if given else multiply(factors)

    return change if defined[1:] else None


def _has_parameter(density: Apply) -> bool:
    return any(isinstance(s, Symbol) and letter_of(s.name) in GREEK for s in density.function.sub)
