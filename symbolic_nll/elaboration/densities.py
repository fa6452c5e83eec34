"""Densities are named by their arguments: p(x | z) and p(z | x) are different functions."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeGuard

from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.distributions import of_density
from symbolic_nll.elaboration.spelling import family, head_of, operands, scripts_of, stem
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import GREEK, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Apply,
    Bind,
    Call,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    rebuild,
    walk,
)

OWN_NAME = "{}"  # added to the letter once for each further density; it does not print
Signature = tuple[str, tuple[str, ...]]


def is_probability(head: Symbol) -> bool:
    return letter_of(head.name) in ("p", "P", "Pr", "q", "pi")


def is_density(node: Node) -> TypeGuard[Apply]:
    """Whether it is written as one, with its variables: p(x), or N(x | μ, σ²)."""
    return isinstance(node, Apply) and (
        is_probability(node.function) or bool(node.separators.strip(",") in ("|", ";"))
    )


def sides_of(density: Apply) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What it is a density of, and all that follows the bar or semicolon."""
    count = len(density.separators.replace(";", "|").partition("|")[0]) + 1
    return density.args[:count], density.args[count:]


def drawn_by(density: Node) -> tuple[Node, ...]:
    return sides_of(density)[0] if isinstance(density, Apply) else ()


def is_covered(head: Symbol, distributions: Iterable[Node]) -> bool:
    """What is said of p is said of every p with a script, and of p_θ for every parameter."""
    own = plain(letter(head))
    for each in distributions:
        name, is_kin = plain(each), stem(family(each)) == stem(letter(head).name)
        is_kin &= ("*" in name) == ("*" in own)
        if is_kin and ("_" not in name or name == own or all(map(_has_a_parameter, (name, own)))):
            return True
    return False


def _has_a_parameter(name: str) -> bool:
    return any(letter in name.partition("_")[2] for letter in GREEK.values())


def letter(head: Symbol) -> Symbol:
    return replace(head, name=head.name.replace(OWN_NAME, ""))


def role_of(argument: Node) -> str:
    """Of which variable the argument is a value; empty if it does not say."""
    match argument:
        case (
            Pow(Symbol() as name, Number()) | Relation(_, Symbol() as name, _) | (Symbol() as name)
        ):
            return letter_of(name.name)
    return ""


def _signature(node: Apply, members: Collection[str] = ()) -> Signature:
    """`members` are the letters whose p(y_i) is told apart from the p(y) of all the data."""
    roles = [role_of(a) + "_" * bool(role_of(a) in members and scripts_of(a)) for a in node.args]
    spelled = (
        latex(a) if role and roles.count(role) > 1 else role
        for a, role in zip(node.args, roles, strict=True)
    )
    return node.separators, (*spelled,)


def naming(
    census: Census, statements: Sequence[Statement], margin: Margin
) -> Callable[[Node], Node] | None:
    """A change that gives each density a name of its own; None if there are none."""
    uses: dict[str, dict[Apply, Signature]] = {}
    functions = {
        head_of(name).name for name in declared(statements, "function") if isinstance(name, Symbol)
    }
    members = {role for each in statements for role in _members(each.body)}
    for node in census.applied:
        name = node.function.name
        is_listed = name.startswith((r"\math", r"\Phi")) or of_density(node)
        if name not in functions and (is_probability(node.function) or not is_listed):
            uses.setdefault(name, {})[node] = _signature(node, members)
    names: dict[Apply, str] = {}
    for name, signatures in uses.items():
        shapes = {separators for separators, _ in signatures.values()}
        if (
            any("|" in each for each in shapes)
            or letter_of(name) in ("p", "P", "Pr")
            or (len(shapes) > 1 and is_probability(Symbol(name)))
        ):
            resolved = {
                n: _resolved(n, own, {*signatures.values()}) for n, own in signatures.items()
            }
            distinct = [*dict.fromkeys(resolved.values())]
            is_a_value = any(Symbol(name) in node.args for node in signatures)  # as in p(y | p)
            first = name + OWN_NAME * is_a_value
            names |= {node: first + OWN_NAME * distinct.index(s) for node, s in resolved.items()}
            if (
                distinct[1:]
                and len(shapes) == 1
                and len({frozenset(roles) for _, roles in distinct}) == len(distinct)
            ):
                margin.custom(saying(Symbol(name), "function"))
    if all(node.function.name == name for node, name in names.items()):
        return None

    def named(node: Node) -> Node:
        new = rebuild(node, named)
        if isinstance(new, Apply) and node in names:
            return replace(new, function=replace(new.function, name=names[node]))
        return new

    return named


def _members(body: Node) -> Iterator[str]:
    """The y of `p(y_i) = ...` and of `p(y) = ∏ p(y_i)`."""
    match body:
        case Relation("=", Apply(head, _, separators)) if is_probability(head) or "|" in separators:
            own = (n for n in walk(body) if isinstance(n, Apply) and n.function == head)
            yield from (role_of(arg) for node in own for arg in node.args if scripts_of(arg))


def _resolved(node: Apply, own: Signature, known: set[Signature]) -> Signature:
    """p(0 | x) and p(y - c | x) are the p(y | x) of the same claim, if that is the only one."""
    separators, roles = own

    def fits(others: tuple[str, ...]) -> bool:
        for role, other, arg in zip(roles, others, node.args, strict=True):
            letters = {
                letter_of(head_of(name).name)
                for name in islice(operands(arg), 1 if isinstance(arg, Apply) else None)
            }
            if role != other and (role or (other not in letters and letters & {*others})):
                return False
        return True

    named = [s for s in known if s[0] == separators and all(s[1]) and fits(s[1])]
    if all(roles) or len(named) == 1:
        return named[0] if named and not all(roles) else own
    return (separators, (*map(latex, node.args),)) if named else own


def note_laws(nodes: Sequence[Node], margin: Margin) -> None:
    """What may tie the densities that are left undefined."""
    applied = [node for node in nodes if isinstance(node, Apply)]
    for node in applied:
        head = letter(node.function)
        kinds = {family(n) for n in applied if letter(n.function).name == head.name}
        event = any(isinstance(arg, Relation) for arg in node.args) or letter_of(head.name) in (
            "P",
            "Pr",
        )
        density = is_probability(head) or "|" in node.separators
        if (
            event
            or node.function != head
            or (density and (len(kinds) > 1 or "|" in node.separators))
        ):
            margin.unknown("its functions may be probabilities, whose laws are not known here")
            if is_probability(head) and (len(kinds) > 1 or "|" in node.separators):
                margin.custom(saying(Symbol(stem(head.name)), "distribution"))
    for total in (node for node in nodes if isinstance(node, Bind) and node.kind in ("sum", "int")):
        for node in (n for n in applied if n in walk(total.body) and _is_weight(n, total)):
            if total.kind == "sum" and node.function == letter(node.function) and not node.args[1:]:
                margin.custom(Relation("=", replace(total, body=node), ONE))
                margin.custom(call("for", Relation(">", node, ZERO), total.variable))
            else:
                margin.unknown(f"{plain(node)} may be a density")
                if len(total.domain) < 2 or INFINITY in total.domain:
                    margin.custom(saying(Symbol(stem(node.function.name)), "distribution"))
    for total in (node for node in nodes if isinstance(node, Bind) and node.kind == "total"):
        logs = (node for node in walk(total.body) if isinstance(node, Call) and node.name == "log")
        for node in (n for n in walk(*logs) if n in applied and _is_weight(n, total)):
            if Relation(">", node, ZERO) not in nodes:
                margin.unknown(f"{plain(node)} may be a density")


def note_ties(densities: Sequence[Apply], lawless: Collection[str], margin: Margin) -> None:
    """p(x) may be the density of an X whose law is not stated."""
    letters = {letter_of(name).lower() for each in densities for name in free_names(each)}
    has_events = any(isinstance(arg, Relation) for each in densities for arg in each.args)
    if lawless and (has_events or any(letter_of(name).lower() in letters for name in lawless)):
        margin.unknown("an expectation may be tied to a density")


def _is_weight(node: Node, total: Bind) -> bool:
    return (
        isinstance(node, Apply)
        and is_probability(node.function)
        and total.variable in node.args
        and not node.derivatives
    )
