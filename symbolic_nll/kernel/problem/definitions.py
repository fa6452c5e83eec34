"""Which assumed equations define a name, and putting the definitions in."""

from dataclasses import dataclass, replace

from symbolic_nll.kernel.problem import distributions
from symbolic_nll.kernel.problem.census import Census
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.kernel.work import charged, spend
from symbolic_nll.syntax.functions import CUSTOMARY
from symbolic_nll.syntax.names import letter_of, readable, styled, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    TWO,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    fresh,
    is_plain,
    number,
    parts,
    rebuild,
    substitute,
    walk,
)

EVENT = "event"


@dataclass(frozen=True, slots=True)
class Definition:
    slots: tuple[Node, ...]  # the indices and arguments as written on the left
    parameters: frozenset[Node]  # those of them that stand for anything
    body: Node


def _as_value(argument: Node) -> Node:
    """The event in `P(X = 1)`, as an arbitrary function of its two sides."""
    if not isinstance(argument, Relation) or isinstance(argument.right, Call):
        return argument
    head = Symbol(rf"\mathrm{{{EVENT}}}", (number(sum(map(ord, argument.op))),))
    return Apply(head, (argument.left, argument.right), ",")


def _slots(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Apply):
        return *_slots(node.function), *(
            a.right if isinstance(a, Relation) else a for a in node.args
        )
    return node.sub + node.sup if isinstance(node, Symbol) else ()


class Definitions:
    def __init__(self, census: Census, claim: Node, remarks: list[str], doubts: list[str]) -> None:
        self.census, self.free, self.remarks, self.doubts = (
            census,
            free_names(claim),
            remarks,
            doubts,
        )
        self.table: dict[str, list[Definition]] = {}
        self._needs: dict[Node, set[Node]] = {}
        self.laws: dict[Node, Node] = {}
        self._indices: tuple[str, ...] = ()  # of the enclosing sums
        self._hidden: frozenset[Node] = frozenset()

    def accept(self, equation: Relation) -> bool:
        """Take the equation as a definition if it is one: a new name, not in terms of itself."""
        left, body = equation.left, equation.right
        if not isinstance(left, Symbol | Apply) or (isinstance(left, Apply) and left.derivatives):
            return False
        slots, used = _slots(left), free_names(body)
        scripts = len(_slots(left.function if isinstance(left, Apply) else left))
        parameters = frozenset(
            slot
            for i, slot in enumerate(slots)
            if self._is_parameter(slot, used, index=i < scripts, applied=isinstance(left, Apply))
        )
        fixed_member = (
            isinstance(left, Symbol)
            and left.name in self.census.families
            and not parameters
            and any(isinstance(s, Number) or free_names(s) & self.census.indices for s in slots)
        )
        if fixed_member or any(slot not in parameters for slot in slots[scripts:]):
            return False
        if isinstance(left, Symbol) and any(not isinstance(s, Symbol | Number) for s in slots):
            return False
        key = self._key(left, parameters)
        if self._find(left) or key in self._reach(body, parameters):
            return False
        self.table.setdefault(family(left), []).append(Definition(slots, parameters, body))
        self._needs[key] = self._mentions(body, parameters)
        return True

    def _is_parameter(self, slot: Node, used: set[str], *, index: bool, applied: bool) -> bool:
        slot = slot.base if not index and isinstance(slot, Pow) and slot.exponent == TWO else slot
        if not isinstance(slot, Symbol):
            return False
        if not index:
            return slot.name in used or slot.name not in self.free or bool(used - {"e", r"\pi"})
        if applied:
            return slot.name in used
        universal = slot.name in self.census.indices - self.census.counts - self.census.varied
        return universal and (slot.name in used or slot.name not in self.free)

    def _key(self, node: Node, parameters: frozenset[Node]) -> Node:
        return Symbol(family(node)) if parameters else node

    def _mentions(self, body: Node, parameters: frozenset[Node]) -> set[Node]:
        names = (n for n in walk(body) if isinstance(n, Symbol | Apply) and n not in parameters)
        return {key for node in names for key in (node, Symbol(family(node)))}

    def _reach(self, body: Node, parameters: frozenset[Node]) -> set[Node]:
        reached, waiting = set(), list(self._mentions(body, parameters))
        while waiting:
            spend()
            if (key := waiting.pop()) not in reached:
                reached.add(key)
                waiting += self._needs.get(key, ())
        return reached

    def _find(self, node: Node) -> Definition | None:
        for definition in self.table.get(
            family(replace(node, derivatives=()) if isinstance(node, Apply) else node), ()
        ):
            pairs = zip(definition.slots, _slots(node), strict=True)
            if all(slot in definition.parameters or slot == value for slot, value in pairs):
                return definition
        return None

    def inline(self, node: Node) -> Node:
        spend()
        match node:
            case Symbol() | Apply() if node not in self._hidden and (found := self._find(node)):
                return charged(self._applied(node, found))
            case Symbol(r"\delta", (i, j), ()) if node.name not in self.census.assumed:
                self.remarks.append("δ with two indices is read as Kronecker's delta")
                return call("indicator", Relation("=", self.inline(i), self.inline(j)))
            case Apply(head, (x,), _, (*fewer, _)) if (
                is_plain(head) and (head.name, 1) in CUSTOMARY
            ):
                t = fresh("t", free_names(x))
                slope = Derivative(self.inline(Apply(head, (t,), "", (*fewer,))), t)
                return Bind("at", t, (self.inline(x),), slope)
            case Apply(_, _, _, ()):
                return self._undefined(node)
            case Bind(kind, variable, domain, body):
                return self._bound(kind, variable, domain, body)
            case Derivative(body, variable):
                return self._derivative(body, variable)
            case Relation("is" | "sim" as op, left, right):
                return Relation(
                    op, self.inline(left), right if op == "is" else rebuild(right, self.inline)
                )
        return rebuild(node, self.inline)

    def _undefined(self, node: Apply) -> Node:
        """A customary function, a named density, or else an arbitrary function."""
        match node:
            case Apply(Symbol(name, (), ()), (Relation("=", variable, x),)) if letter_of(name) in (
                "P",
                "Pr",
            ):
                law = (
                    self.laws.get(variable)
                    if distributions.is_discrete(self.laws.get(variable))
                    else None
                )
            case Apply(Symbol("f" | "p", (variable,), ()), (x,)):
                law = self.laws.get(variable)
            case _:
                law = None
        if isinstance(law, Apply):  # P(X = x) or f_X(x), where the distribution of X is given
            return self._undefined(Apply(law.function, (x, *law.args), ";" + law.separators))
        head, args = node.function, tuple(self.inline(_as_value(arg)) for arg in node.args)
        name = CUSTOMARY.get((head.name, len(args))) if is_plain(head) else None
        if name and "|" not in node.separators:
            if head.name == r"\sigma":
                self.remarks.append(f"{readable(head.name)}(…) is read as the {name}")
            return Call(name, args)
        head = Symbol(head.name, (*map(self.inline, head.sub),), (*map(self.inline, head.sup),))
        node = Apply(head, args, node.separators)
        return distributions.density(node, self.doubts) or node

    def _hiding(self, names: tuple[Node, ...], node: Node) -> Node:
        outer, self._hidden = self._hidden, self._hidden | {*names}
        try:
            return self.inline(node)
        finally:
            self._hidden = outer

    def _bound(self, kind: str, variable: Node, domain: tuple[Node, ...], body: Node) -> Node:
        """A definition may speak of the bound variable: theta hides inside y-hat."""
        names = parts(variable, "tuple")
        inside = names if kind in ("argmin", "argmax", "min", "max") else ()
        ends = tuple(self._hiding(inside, end) for end in domain)
        outer = self._indices
        self._indices += (*free_names(variable),) * (kind in ("sum", "prod") and len(domain) == 2)
        body = self._hiding(names, body)
        self._indices = outer
        return Bind(kind, variable, ends, body)

    def _applied(self, node: Node, definition: Definition, by: Node | None = None) -> Node:
        """The body at the node's indices and arguments; with `by`, its derivative in that slot."""
        values: dict[Node, Node] = {}
        for slot, written in zip(definition.slots, _slots(node), strict=True):
            if slot not in definition.parameters:
                continue
            value = self.inline(written)
            if isinstance(slot, Pow):
                squared = isinstance(value, Pow) and value.exponent == TWO
                slot, value = (
                    slot.base,
                    value.base if isinstance(value, Pow) and squared else call("sqrt", value),
                )
            values[slot] = value
            if (
                isinstance(slot, Symbol)
                and isinstance(value, Symbol)
                and family(slot) == family(value)
            ):
                values |= {
                    a: b for a, b in zip(_slots(slot), _slots(value), strict=True) if is_plain(a)
                }
        loose = free_names(definition.body) - {name for slot in values for name in free_names(slot)}
        if captured := loose & {*self._indices}:
            raise Undecidable(
                f"give {plain(node)} the index {min(captured)} that its definition has"
            )
        outer, self._indices = self._indices, ()
        body = self._hiding((*values,), definition.body)
        self._indices = outer
        for slot, value in values.items():
            members = (n for n in walk(body) if isinstance(n, Symbol) and (n.sub or n.sup))
            if is_plain(slot) and value != slot and any(n.name == slot.name for n in members):
                raise Undecidable(
                    f"cannot put {plain(value)} for {plain(slot)}, whose entries are used"
                )
        orders = (
            [definition.slots[len(definition.slots) - len(node.args) + i] for i in node.derivatives]
            if isinstance(node, Apply)
            else []
        )
        for slot in [*orders, *filter(None, [by])]:
            body = Derivative(body, slot)
        if not orders and by is None:
            return substitute(body, values) if values else body
        held = orders[0] if orders else by
        held = held.base if isinstance(held, Pow) else held
        assert isinstance(held, Symbol)
        new = fresh(
            held.name, free_names(body) | {n for v in values.values() for n in free_names(v)}
        )
        return Bind("at", new, (values[held],), substitute(body, values | {held: new}))

    def _derivative(self, body: Node, variable: Node) -> Node:
        """By a defined name, the derivative is taken first. L'(a) may be written dL(a)/dx."""
        symbol = variable.base if isinstance(variable, Pow) else variable
        if not isinstance(symbol, Symbol):
            return Derivative(self.inline(body), self.inline(variable))
        depth, inner = 0, body
        while isinstance(inner, Derivative) and inner.variable == variable:
            depth, inner = depth + 1, inner.body
        if (
            isinstance(inner, Apply)
            and symbol.name not in free_names(inner)
            and (found := self._find(inner))
        ):
            for slot in found.parameters & {
                variable,
                *(s for s in found.slots if _hatted(s) == variable),
            }:
                position = found.slots.index(slot) - (len(found.slots) - len(inner.args))
                return self._applied(
                    replace(inner, derivatives=(*inner.derivatives, *[position] * depth)),
                    found,
                    slot,
                )
        unknown = isinstance(inner, Symbol | Apply) and not self._find(inner)
        if unknown and symbol.name not in free_names(inner):
            raise Undecidable(f"define {plain(inner)} to say how it depends on {plain(variable)}")
        inlined, value = self._hiding((symbol,), body), self.inline(symbol)
        names = free_names(inlined)
        estimates = {name for name in names - {symbol.name} if name.startswith(r"\hat")}
        if (
            names
            and not {symbol.name, without_bold(symbol.name)} & {*map(without_bold, names), *names}
            or (estimates and self.free - names - free_names(body))
        ):
            self.doubts.append(f"some name may depend on {plain(variable)} without saying so")
        if value == symbol:
            return Derivative(inlined, variable)
        if symbol.name not in free_names(inlined):
            raise Undecidable(f"what is differentiated is not written in terms of {plain(symbol)}")
        return Bind("at", symbol, (value,), Derivative(inlined, variable))


def _hatted(slot: Node) -> Node:
    if isinstance(slot, Pow):
        return replace(slot, base=_hatted(slot.base))
    return replace(slot, name=styled("hat", slot.name)) if isinstance(slot, Symbol) else slot
