"""What stands still while an operator moves its variables. In doubt, a name does not."""

from collections.abc import Collection, Sequence

from symbolic_nll.elaboration.densities import is_density
from symbolic_nll.elaboration.spans import ends_of
from symbolic_nll.elaboration.spelling import (
    family,
    head_of,
    is_estimate,
    operands,
    scripts_of,
    varied_by,
)
from symbolic_nll.elaboration.statements import Statement, declared, equations_in, is_a_shape
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.elaboration.uses import may_overlap
from symbolic_nll.syntax.names import GREEK, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    ZERO,
    Apply,
    Bind,
    Node,
    Relation,
    Symbol,
    is_moment,
    is_plain,
    walk,
)
from symbolic_nll.terms.work import Undecidable

_COEFFICIENTS = {*"abcdkmnstvABCIKNTW", *GREEK} - {"epsilon"}
_COLLECTIONS = ("tau", "D", "S")  # a trajectory or a data set, whose parts have other letters


def under_a_mean(
    bodies: Sequence[Node],
    drawn: Sequence[Node],
    fixed: Collection[Node],
    facts: Sequence[Statement],
    margin: Margin,
) -> None:
    """`fixed` are the names that are given, or bound further out."""
    constant = {*map(family, declared(facts, "constant"))}
    arguments = {arg for node in walk(*bodies) if isinstance(node, Apply) for arg in node.args}
    arguments.update(
        f.body.left for f in facts if isinstance(f.body, Relation) and is_a_shape(f.body.right)
    )
    for x in (x for x in drawn if not family(x).startswith(r"\mathsf")):  # ours, so tied to nothing
        tied = _tied_to(x, facts, constant)
        for name in dict.fromkeys(name for body in bodies for name in operands(body)):
            if name in drawn or name in fixed or family(name) in constant:
                continue
            is_labelled = head_of(name).name.partition("_")[2].strip("{}") == latex(x).strip("{}")
            if name in tied or is_labelled or _is_a_part(name, x):
                raise Undecidable(f"cannot tell how {plain(name)} depends on {plain(x)}")
            is_usual = name in arguments or letter_of(family(name)) in _COEFFICIENTS
            if isinstance(name, Symbol) and (_may_be_computed(name, x) or not is_usual):
                margin.guess(saying(name, "constant"))


def under_operators(nodes: Sequence[Node], facts: Sequence[Statement], margin: Margin) -> None:
    """Of runs such as x_{1:T}, and of the variable of a density that is summed or integrated."""
    constant = declared(facts, "constant")
    defined = {each.left for each in equations_in(facts)}
    for node in nodes:
        for x in (variables := varied_by(node)):
            is_summed = isinstance(node, Bind) and node.kind in ("sum", "int")
            is_drawn = is_summed and any(is_density(n) and x in n.args for n in walk(node))
            for name in operands(node) if isinstance(x, Symbol) else ():
                if name in (*variables, *constant) or not isinstance(name, Symbol):
                    continue
                is_apart = scripts_of(name) == (ZERO,) or latex(name).lower() == latex(x)
                if (
                    (ends_of(x) or ends_of(name) or is_drawn)
                    and _is_a_part(name, x)
                    and not is_apart
                ):
                    raise Undecidable(f"cannot tell how {plain(name)} depends on {plain(x)}")
                if is_drawn and _may_be_computed(name, x) and name not in defined:
                    margin.guess(saying(name, "constant"))


def _may_be_computed(name: Symbol, variable: Node) -> bool:
    """As an estimate or a mean is from data, and a state from a trajectory."""
    own = letter_of(family(variable))
    is_an_estimate = is_estimate(name.name) and not (own in GREEK and own == letter_of(name.name))
    is_a_mean = name.name.startswith(r"\bar") and own == letter_of(name.name)
    return is_an_estimate or is_a_mean or (own in _COLLECTIONS and not is_plain(name))


def _tied_to(variable: Node, facts: Sequence[Statement], constant: Collection[str]) -> set[Node]:
    links = [
        {name for name in operands(fact.body) if family(name) not in constant}
        for fact in facts
        if _is_a_link(fact.body)
    ]
    tied = {variable}
    for _ in links:
        tied.update(*(each for each in links if each & tied))
    return tied


def _is_a_link(fact: Node) -> bool:
    """Whether it ties values to each other. What is said of f(x) or of a mean does not."""
    match fact:
        case Relation("=", left, _):
            return not (isinstance(left, Apply) or any(map(is_moment, walk(fact))))
    return isinstance(fact, Relation) and fact.op in ("sim", "depends")


def _is_a_part(name: Node, variable: Node) -> bool:
    """Or the whole, or the random variable of which it is a value."""
    texts = map(latex, (name, variable))
    a, b = (text if text[0] == "\\" else text[0].lower() + text[1:] for text in texts)
    return isinstance(name, Symbol) and may_overlap(a, b, is_joint=True)
