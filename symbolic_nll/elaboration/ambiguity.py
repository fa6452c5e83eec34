"""Notation that may mean more than a variable or a product."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from symbolic_nll.elaboration.spelling import (
    head_of,
    is_capital,
    operands,
    stem,
    varied_by,
)
from symbolic_nll.elaboration.statements import Statement
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import letter_of, readable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Bind,
    Call,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_plain,
    multiply,
    rebuild,
    subjects,
    walk,
)
from symbolic_nll.terms.work import Undecidable

_INCREMENTS = (Symbol(r"\Delta"), Symbol(r"\delta"), Symbol("d"))
_ARBITRARY = {*"fghpqruvwFGJL", "ell"}


def increments(nodes: Sequence[Node], margin: Margin) -> Callable[[Node], Node] | None:
    """A change that reads Δx as an unknown function of x, if Δ only ever stands before a factor."""
    found = []
    for sign in filter(nodes.__contains__, _INCREMENTS):
        products = (pairwise(node.factors) for node in nodes if isinstance(node, Mul))
        pairs = [pair for each in products for pair in each if pair[0] == sign]
        before_names = (
            any(isinstance(after, Symbol) for _, after in pairs) or sign == _INCREMENTS[0]
        )
        if pairs and len(pairs) == nodes.count(sign) and before_names:
            found.append(sign)
            if sign != _INCREMENTS[0]:
                margin.guess(saying(sign, "scalar"))
            margin.unknown(
                f"{plain(sign)} may mark an increment; if it is a factor, say that it is a scalar"
            )

    def applied(node: Node) -> Node:
        node = rebuild(node, applied)
        if not isinstance(node, Mul) or _INCREMENTS[0] not in node.factors:
            return node
        factors: list[Node] = []
        for factor in reversed(node.factors):
            if factor != _INCREMENTS[0]:
                factors.append(factor)
            elif isinstance(last := factors.pop(), Pow) and isinstance(last.base, Symbol):
                factors.append(Pow(Apply(_INCREMENTS[0], (last.base,)), last.exponent))
            else:
                factors.append(Apply(_INCREMENTS[0], (last,)))
        return multiply(reversed(factors))

    return applied if _INCREMENTS[0] in found else None


def note_quantifier(claim: Node, given: Sequence[Node], margin: Margin) -> None:
    """A claim "for all x" is about every x, unless an assumption on x is meant as its range."""
    riders = children(claim)[1:] if isinstance(claim, Call) and claim.name == "for" else ()
    everywhere = (r.left for r in riders if isinstance(r, Relation) and r.right == call("reals"))
    for name in (*filter(is_plain, riders), *everywhere):
        for fact in given:
            if isinstance(fact, Relation) and name in (*subjects(fact), fact.left):
                margin.guess(fact)


def arbitrary_letters(facts: Sequence[Statement]) -> set[str]:
    """Functions of numbers that a definition is built from, as the T and h of a family are."""
    applied = (node for fact in facts for node in walk(fact.body) if isinstance(node, Apply))
    small = (
        n for n in applied if not any(is_capital(name) for a in n.args for name in free_names(a))
    )
    return {n.function.name for n in small if n.function.name in tuple("AabcSTtZ")}


def note_undefined(
    goal: Node, nodes: Sequence[Node], facts: Sequence[Statement], told: set[str], margin: Margin
) -> None:
    """Names that are left without a definition, but may have a meaning that everybody knows."""
    names = dict.fromkeys(node.name for node in nodes if isinstance(node, Symbol))
    for name in names:
        marked = re.match(r"\\(?:bar|dot)\{(.*)\}", name)
        if marked and stem(marked[1]) in map(stem, names):
            margin.unknown(f"{readable(name)} may be a mean, a conjugate or a slope; define it")
    for law in (n for n in walk(goal) if isinstance(n, Apply) and n.separators == ","):
        if letter_of(law.function.name) == "N":
            raise Undecidable(f"{plain(law)} may be a distribution, and not a number")
    written = [side for link in children(goal) for side in children(link)]
    told = told | {head_of(name).name for fact in facts for name in operands(fact.body)}
    sides = [{head_of(name).name for name in operands(side)} for side in written]
    node: Node
    for node in (node for node in nodes if isinstance(node, Apply)):
        name = node.function.name
        usual = letter_of(name) in _ARBITRARY and not name.startswith(r"\mathrm")
        lone_capital = is_capital(name) and any(name not in side for side in sides)
        if "^" in name or (name not in told and (lone_capital or not usual)):
            margin.unknown(
                f"{plain(node.function)} may have a meaning that is not known here; define it"
            )
        elif (
            node.function in operands(goal)
            and "|" not in node.separators
            and not any(isinstance(n, Bind) and node.function in varied_by(n) for n in nodes)
        ):
            margin.unknown(f"{plain(node.function)} stands both alone and as a function")
    for side in written:
        for node in walk(side):
            if isinstance(node, Bind) and node.kind in ("int", "lim") and node.domain:
                outside = free_names(side).difference(*map(free_names, node.domain))
                if free_names(node.variable) & outside:
                    margin.unknown(f"brackets must show how far {plain(node.variable)} is bound")
