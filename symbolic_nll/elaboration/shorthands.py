"""Names that everybody reads as a formula, unless the author gives them another meaning."""

from collections.abc import Callable

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.spelling import family, is_capital, operands
from symbolic_nll.elaboration.statements import Draft, declared, equations_in
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Call,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    bindings,
    call,
    is_moment,
    is_plain,
    rebuild,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable

_TOTAL = r"\mathbf{1}^\top"
_FORMULAS = {
    (word, marks): text
    for words, marks, text in (
        ("Corr corr Cor cor", ",", "Cov(x, y)/sqrt(Var(x)*Var(y))"),
        ("SD sd Std std", "", "sqrt(Var(x))"),
        ("logsumexp LogSumExp lse LSE", "", rf"\log({_TOTAL} \exp(x))"),
        (
            "Dir Dirichlet",
            "|",
            rf"\Gamma({_TOTAL} y) \exp((y - 1)^\top \log(x) - {_TOTAL} \operatorname{{lgamma}}(y))",
        ),
    )
    for word in words.split()
}


def written_out(draft: Draft) -> Callable[[Node], Node]:
    equations = equations_in(draft.facts)
    defined = (each.left for each in equations)
    own = {
        name.function for name in defined if isinstance(name, Apply) and _is_defined(name, draft)
    }
    own.update(name for name in declared(draft.facts, "function") if isinstance(name, Symbol))
    random = {*declared(draft.facts, "random", "continuous"), *distributions.stated(draft.facts)}
    random |= {each.left for each in equations if not random.isdisjoint(walk(each.right))}
    averaged = {*map(family, random.union(*map(operands, filter(is_moment, draft.nodes()))))}
    averaged |= {family(e.left) for e in equations if averaged & {*map(family, operands(e.right))}}
    averaged.discard("")

    def change(node: Node) -> Node:
        match node := rebuild(node, change):
            case Mul((Symbol("E", (), ()), *after)) if averaged & {*map(family, walk(*after))}:
                if after[1:] or not isinstance(after[0], Symbol | Pow | Call):
                    raise Undecidable(f"write E[…] to show how far the mean in {plain(node)} goes")
                return call("E", *after)
        if not isinstance(node, Apply) or node.function in own or node.derivatives:
            return node
        key = letter_of(node.function.name), node.separators.replace(";", "|")
        if is_plain(node.function) and key in _FORMULAS:
            return substitute(formula(_FORMULAS[key]), bindings("xy", node.args))
        match node:
            case Apply(Symbol("F", (Symbol(name) as x,)), (value,)) if (
                is_capital(name) and x in random
            ):
                return Apply(Symbol("P"), (Relation("<=", x, value),))
        return node

    return change


def _is_defined(name: Apply, draft: Draft) -> bool:
    """As Corr(X, Y) is by a formula in X and Y, and is not by a number."""
    values = (
        f.body.right for f in draft.facts if isinstance(f.body, Relation) and f.body.left == name
    )
    return any(arg in walk(value) for value in values for arg in name.args)
