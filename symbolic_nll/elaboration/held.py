"""What stands still while an expectation runs over the variables in its subscript."""

from collections.abc import Collection, Sequence

from symbolic_nll.elaboration.spelling import family, head_of, is_estimate, operands
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.elaboration.uses import may_overlap
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Apply, Node, Relation, Symbol, is_moment, walk
from symbolic_nll.terms.work import Undecidable

_OUTCOMES = ("G", "R", "Y")  # returns and responses
_COLLECTIONS = ("tau", "D", "S")  # a trajectory or a data set, whose parts have other letters


def check(
    bodies: Sequence[Node],
    drawn: Sequence[Node],
    fixed: Collection[Node],
    facts: Sequence[Statement],
    margin: Margin,
) -> None:
    """`fixed` are the names that are given, or bound further out."""
    constant = {*map(family, declared(facts, "constant"))}
    arguments = {arg for node in walk(*bodies) if isinstance(node, Apply) for arg in node.args}
    links = [{*operands(fact.body)} for fact in facts if _is_a_link(fact.body)]
    for name in dict.fromkeys(name for body in bodies for name in operands(body)):
        is_open = not (name in drawn or name in fixed or family(name) in constant)
        for x in drawn if is_open else ():
            is_tied = any({name, x} <= each for each in links)
            is_labelled = head_of(name).name.partition("_")[2].strip("{}") == latex(x).strip("{}")
            if is_tied or is_labelled or (isinstance(name, Symbol) and _is_a_part(name, x)):
                raise Undecidable(f"cannot tell how {plain(name)} depends on {plain(x)}")
            may_be_drawn = isinstance(name, Symbol) and (is_estimate(name.name) or name.children)
            is_an_outcome = family(name).rstrip("_") in _OUTCOMES and name not in arguments
            if is_an_outcome or (may_be_drawn and letter_of(family(x)) in _COLLECTIONS):
                margin.guess(saying(name, "constant"))


def _is_a_link(fact: Node) -> bool:
    """Whether it ties values to each other. What is said of f(x) or of a mean does not."""
    match fact:
        case Relation("=", left, _):
            return not (isinstance(left, Apply) or any(map(is_moment, walk(fact))))
    return isinstance(fact, Relation) and fact.op in ("sim", "depends")


def _is_a_part(name: Node, variable: Node) -> bool:
    """Or the whole, or the random variable of which it is a value."""
    a, b = (
        text if text[0] == "\\" else text[0].lower() + text[1:]
        for text in map(latex, (name, variable))
    )
    return may_overlap(a, b, is_joint=True)
