"""The product and sum rules, which the kernel cannot know since it takes p for any function."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from symbolic_nll.notes.names import factors, is_index, is_probability
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    Apply,
    Bind,
    Div,
    Neg,
    Node,
    Relation,
    Symbol,
    children,
    free_names,
    multiply,
    rebuild,
    walk,
)


def in_joint_terms(claim: Relation) -> Relation:
    """p(x|y) becomes p(x,y)/p(y), and a variable that is summed or integrated out is dropped."""
    sides = children(claim)
    joint = Relation(claim.op, *map(_rewritten, sides))
    if len({any(map(_is_law, walk(side))) for side in children(joint)}) > 1:
        return claim  # these rules cannot give a probability its value
    # With no bar and no sum, p(x, y) may be any function, and the order of x and y matters.
    telling = (isinstance(n, Bind) or (_is_law(n) and "|" in n.separators) for n in walk(claim))
    return joint if any(telling) else claim


def _is_law(node: Node) -> TypeGuard[Apply]:
    """Not so p(x'|x) or p(j|i), where the place of an argument says what it is a value of."""
    if not isinstance(node, Apply) or node.derivatives:
        return False
    match node:
        case Apply(Symbol("f", (Symbol(variable),)), (Symbol(value),)):
            return variable == value.upper() != value
    if not is_probability(node):
        return False
    subjects = [arg.left if isinstance(arg, Relation) else arg for arg in node.args]
    variables = {
        (letter_of(s.name), children(s))
        for s in subjects
        if isinstance(s, Symbol) and not is_index(s) and "'" not in s.name
    }
    return len(variables) == len(subjects) and node.separators.replace(",", "") in ("", "|")


def _joint(head: Symbol, args: Sequence[Node]) -> Node:
    return Apply(head, tuple(sorted(args, key=repr)), "," * (len(args) - 1)) if args else ONE


def _rewritten(node: Node) -> Node:
    if _is_law(node):
        joint = _joint(node.function, node.args)
        bar = node.separators.find("|")
        return joint if bar < 0 else Div(joint, _joint(node.function, node.args[bar + 1 :]))
    node = rebuild(node, _rewritten)
    return _summed_out(node) or node if isinstance(node, Bind) else node


def _summed_out(total: Bind) -> Node | None:
    if not _covers_every_value(total):
        return None
    if isinstance(inner := total.body, Bind) and _covers_every_value(inner):
        swapped = _summed_out(replace(total, body=inner.body))
        return swapped and replace(inner, body=swapped)
    above, below = _cancelled(total.body)
    match [f for f in (*above, *below) if free_names(total.variable) & free_names(f)]:
        case [law] if _is_law(law) and law in above:
            rest = [arg for arg in law.args if not _takes(arg, total.variable)]
            if any(free_names(total.variable) & free_names(arg) for arg in rest):
                return None
            above[above.index(law)] = _joint(law.function, rest)
            above, below = _cancelled(Div(multiply(above), multiply(below)))
            return Div(multiply(above), multiply(below)) if below else multiply(above)
    return None


def _takes(argument: Node, value: Node) -> bool:
    """As `x` and `X = x` do."""
    match argument:
        case Relation("=", _, taken):
            return taken == value
    return argument == value


def _covers_every_value(total: Bind) -> bool:
    match total:
        case Bind("sum" | "int", Symbol(name), (Symbol(space),)):
            return letter_of(space).lower() == letter_of(name).lower()
        case Bind("sum" | "int", Symbol(), domain):
            return domain in ((), (Neg(INFINITY), INFINITY))
    return False


def _cancelled(product: Node) -> tuple[list[Node], list[Node]]:
    """The factors above and below the line, without those that stand in both places."""
    above, below = Counter[Node](), Counter[Node]()
    for factor in factors(product):
        if isinstance(factor, Div):
            (top, under), (bottom, over) = map(_cancelled, children(factor))
            above.update(top + over)
            below.update(bottom + under)
        elif factor != ONE:
            above[factor] += 1
    return [*(above - below).elements()], [*(below - above).elements()]
