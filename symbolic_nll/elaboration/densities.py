"""Densities are named by their arguments: p(x | z) and p(z | x) are different functions."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.spelling import family, head_of, operands, scripts_of
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import letter_of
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
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    rebuild,
    walk,
)

_OWN_NAME = "{}"  # added to the letter once for each further density; it does not print
Signature = tuple[str, tuple[str, ...]]


def is_probability(head: Symbol) -> bool:
    return letter_of(head.name) in ("p", "P", "Pr", "q", "pi")


def letter(head: Symbol) -> Symbol:
    return replace(head, name=head.name.replace(_OWN_NAME, ""))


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
        if name not in functions and (
            is_probability(node.function) or not name.startswith((r"\math", r"\Phi"))
        ):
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
            first = name + _OWN_NAME * is_a_value
            names |= {node: first + _OWN_NAME * distinct.index(s) for node, s in resolved.items()}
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
                margin.custom(saying(Symbol(head.name), "distribution"))
    for total in (node for node in nodes if isinstance(node, Bind) and node.kind in ("sum", "int")):
        for node in (n for n in walk(total.body) if isinstance(n, Apply) and _is_weight(n, total)):
            if total.kind == "sum" and node.function == letter(node.function):
                margin.custom(Relation("=", replace(total, body=node), ONE))
                margin.custom(call("for", Relation(">", node, ZERO), total.variable))
            else:
                margin.unknown(f"{plain(node)} may be a density")


def _is_weight(node: Apply, total: Bind) -> bool:
    return is_probability(node.function) and node.args == (total.variable,) and not node.derivatives


class Joint:
    """The densities of one distribution, as ratios of its marginals."""

    def __init__(self, heads: Iterable[Node]) -> None:
        self.heads = {head.name for head in heads if isinstance(head, Symbol)}
        self._names: dict[tuple[str, ...], int] = {}
        self._marginals: dict[Apply, None] = {}
        self._totals: dict[Bind, None] = {}

    def rewritten(self, node: Node) -> Node:
        node = rebuild(node, self.rewritten)
        if isinstance(node, Bind) and _covers_every_value(node):
            self._totals[replace(node, body=ONE)] = None
        if not isinstance(node, Apply) or letter(node.function).name not in self.heads:
            return node
        variables = [*map(_variable, node.args)]
        if (
            node.derivatives
            or not all(variables)
            or len({*variables}) < len(variables)
            or node.separators.replace(",", "") not in ("", "|")
        ):
            return node
        joint, bar = self._marginal(node.function, node.args), node.separators.find("|")
        return joint if bar < 0 else Div(joint, self._marginal(node.function, node.args[bar + 1 :]))

    def _marginal(self, head: Symbol, args: Sequence[Node]) -> Node:
        if not args:
            return ONE
        ordered = sorted(args, key=_variable)
        serial = self._names.setdefault((*map(_variable, ordered),), len(self._names))
        name = replace(head, name=letter(head).name + _OWN_NAME * (serial + 20))
        self._marginals[marginal := Apply(name, (*ordered,), "," * len(args[1:]))] = None
        return marginal

    def sum_rules(self) -> Iterator[Statement]:
        """Each marginal, summed over a variable that the claim sums over, is a smaller one."""
        done: set[Apply] = set()
        while waiting := [marginal for marginal in self._marginals if marginal not in done]:
            done.update(waiting)
            for marginal, total in product(waiting, self._totals):
                values = [arg.right if isinstance(arg, Relation) else arg for arg in marginal.args]
                rest = [
                    arg
                    for arg, value in zip(marginal.args, values, strict=True)
                    if value != total.variable
                ]
                if total.variable in values and not any(
                    free_names(total.variable) & free_names(a) for a in rest
                ):
                    others = (
                        value for value in values if is_plain(value) and value != total.variable
                    )
                    smaller = self._marginal(marginal.function, rest)
                    yield Statement(
                        Relation("=", replace(total, body=marginal), smaller), (*others,)
                    )


def _variable(argument: Node) -> str:
    """Empty in p(x' | x) and p(j | i), where an argument's place says what it is a value of."""
    name = argument.left if isinstance(argument, Relation) and argument.op == "=" else argument
    named = isinstance(name, Symbol) and "'" not in name.name and name.name not in ("i", "j", "k")
    return latex(name) if named else ""


def _covers_every_value(total: Bind) -> bool:
    match total:
        case Bind("sum" | "int", Symbol(name), (Symbol(space),)):
            return letter_of(space).lower() == letter_of(name).lower()
        case Bind("sum" | "int", Symbol(), domain):
            return domain in ((), (Neg(INFINITY), INFINITY))
    return False
