"""Putting in what names stand for: the author's definitions, and the customary functions."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic_nll.kernel.problem import distributions
from symbolic_nll.kernel.problem.definitions import Definition, Definitions, places
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.kernel.work import charged, spend
from symbolic_nll.syntax.functions import CUSTOMARY
from symbolic_nll.syntax.names import letter_of, styled, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    OPTIMA,
    TWO,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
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
_DELTA = r"\delta"


def may_change(node: Node) -> bool:
    return isinstance(node, Apply | Derivative) or (
        isinstance(node, Symbol) and node.name == _DELTA
    )


class Inliner:
    def __init__(self, problem: Problem, definitions: Definitions, given: Sequence[Node]) -> None:
        self.problem, self.definitions, self.given = problem, definitions, given
        self.laws = {a.left: a.right for a in given if isinstance(a, Relation) and a.op == "sim"}
        self._hidden: frozenset[Node] = frozenset()  # bound here, so not defined here
        self._indices: frozenset[str] = frozenset()  # of the enclosing sums

    def inline(self, node: Node) -> Node:
        spend()
        match node:
            case Symbol() | Apply() if node not in self._hidden and (
                d := self.definitions.find(node)
            ):
                return charged(self._applied(node, d))
            case Symbol(name, (i, j), ()) if name == _DELTA and not self._is_assumed(name):
                self.problem.remarks.append("δ with two indices is read as Kronecker's delta")
                return call("indicator", Relation("=", self.inline(i), self.inline(j)))
            case Apply(_, _, _, ()):
                return self._undefined(node)
            case Apply(Symbol(name, (), ()) as head, (x,), _, orders) if (name, 1) in CUSTOMARY:
                t = fresh("t", free_names(x))
                slope = Derivative(self.inline(Apply(head, (t,), "", orders[1:])), t)
                return Bind("at", t, (self.inline(x),), slope)
            case Bind():
                return self._bound(node)
            case Derivative(body, variable):
                return self._derivative(body, variable)
            case Relation("is", left, word):
                return Relation("is", self.inline(left), word)
            case Relation("sim", left, law):
                return Relation("sim", self.inline(left), rebuild(law, self.inline))
        return rebuild(node, self.inline)

    def _is_assumed(self, name: str) -> bool:
        return any(name in free_names(assumption) for assumption in self.given)

    def _within(self, node: Node, hidden: Sequence[Node], indices: frozenset[str]) -> Node:
        outer = self._hidden, self._indices
        self._hidden, self._indices = self._hidden | {*hidden}, indices
        try:
            return self.inline(node)
        finally:
            self._hidden, self._indices = outer

    def _bound(self, node: Bind) -> Node:
        """A definition may speak of the bound variable: theta hides inside y-hat."""
        names, indices = parts(node.variable, "tuple"), self._indices
        ends = [self._within(end, names * (node.kind in OPTIMA), indices) for end in node.domain]
        if node.kind in ("sum", "prod") and len(ends) == 2:
            indices |= free_names(node.variable)
        return Bind(node.kind, node.variable, (*ends,), self._within(node.body, names, indices))

    def _undefined(self, node: Apply) -> Node:
        """A customary function, a named density, or else an arbitrary function."""
        node = self._as_density(node)
        head, args = node.function, tuple(self.inline(_as_value(arg)) for arg in node.args)
        name = CUSTOMARY.get((head.name, len(args))) if is_plain(head) else None
        if name and "|" not in node.separators:
            if head.name == r"\sigma":
                self.problem.remarks.append(f"σ(…) is read as the {name}")
            return Call(name, args)
        head = Symbol(head.name, (*map(self.inline, head.sub),), (*map(self.inline, head.sup),))
        node = Apply(head, args, node.separators)
        return distributions.density(node, self.problem.doubts) or node

    def _as_density(self, node: Apply) -> Apply:
        """f_X(x), or P(X = x) for a discrete X, where the distribution of X is given."""
        match node:
            case Apply(Symbol("f" | "p", (variable,), ()), (x,)):
                law = self.laws.get(variable)
            case Apply(head, (Relation("=", variable, x),)) if letter_of(head.name) in ("P", "Pr"):
                law = self.laws.get(variable)
                law = law if law and distributions.is_discrete(law) else None
            case _:
                return node
        if not isinstance(law, Apply):
            return node
        return Apply(law.function, (x, *law.args), ";" + law.separators)

    def _arguments(self, node: Node, definition: Definition) -> dict[Node, Node]:
        values: dict[Node, Node] = {}
        for slot, written in zip(definition.slots, places(node), strict=True):
            if slot in definition.parameters:
                value = self.inline(written)
                if isinstance(slot, Pow):  # L(mu, sigma^2) at some variance
                    squared = isinstance(value, Pow) and value.exponent == TWO
                    root = call("abs", _base(value)) if squared else call("sqrt", value)
                    values[slot.base] = slot.base if value == slot else root
                else:
                    values[slot] = value
                if family(slot) and family(slot) == family(value):  # L(y_i) at y_j
                    pairs = zip(places(slot), places(value), strict=True)
                    values |= {a: b for a, b in pairs if is_plain(a)}
        return values

    def _applied(self, node: Node, definition: Definition, by: Sequence[Node] = ()) -> Node:
        """The body at the node's indices and arguments, differentiated by its primes and `by`."""
        values = self._arguments(node, definition)
        loose = free_names(definition.body).difference(*map(free_names, values))
        if captured := loose & self._indices:
            raise Undecidable(f"give {plain(node)} the index {min(captured)} of its definition")
        body = self._within(definition.body, [*values], frozenset())
        renamed = {
            slot.name: slot for slot, new in values.items() if is_plain(slot) and new != slot
        }
        for entry in walk(body) if renamed else ():
            if isinstance(entry, Symbol) and not is_plain(entry) and entry.name in renamed:
                raise Undecidable(f"cannot tell what {plain(entry)} becomes in {plain(node)}")
        if isinstance(node, Apply):
            by = [*(definition.slots[i - len(node.args)] for i in node.derivatives), *by]
        if not by:
            return substitute(body, values) if values else body
        for slot in by:
            body = Derivative(body, slot)
        held = _base(by[0])
        new = fresh(family(held), free_names(body).union(*map(free_names, values.values())))
        return Bind("at", new, (values[held],), substitute(body, values | {held: new}))

    def _derivative(self, body: Node, variable: Node) -> Node:
        """By a defined name, the derivative is taken first. L'(a) may be written dL(a)/dx."""
        symbol, order, inner = _base(variable), 1, body
        if not isinstance(symbol, Symbol):
            return Derivative(self.inline(body), self.inline(variable))
        while isinstance(inner, Derivative) and inner.variable == variable:
            order, inner = order + 1, inner.body
        if isinstance(inner, Symbol | Apply) and symbol.name not in free_names(inner):
            if (found := self.definitions.find(inner)) is None:
                raise Undecidable(f"define {plain(inner)} to say how it depends on {plain(symbol)}")
            for slot in found.slots if isinstance(inner, Apply) else ():
                if slot in found.parameters and variable in (slot, _hatted(slot)):
                    return self._applied(inner, found, [slot] * order)
        inlined, value = self._within(body, [symbol], self._indices), self.inline(symbol)
        names = free_names(inlined)
        absent = names and without_bold(symbol.name) not in map(without_bold, names)
        estimated = any(name.startswith(r"\hat") for name in names - {symbol.name})
        labelled = any(isinstance(n, Apply) and n.function.sub for n in walk(inlined))
        if (absent and estimated) or (labelled and (absent or _is_inside_label(symbol, inlined))):
            raise Undecidable(f"define the names that depend on {plain(variable)}")
        if absent or (estimated and self.definitions.free - names - free_names(body)):
            self.problem.doubts.append(f"some name may depend on {plain(symbol)} without saying so")
        if value == symbol:
            return Derivative(inlined, variable)
        if symbol.name not in names:
            raise Undecidable(f"what is differentiated is not written in terms of {plain(symbol)}")
        return Bind("at", symbol, (value,), Derivative(inlined, variable))


def _is_inside_label(entry: Symbol, body: Node) -> bool:
    """theta_1 is hidden in the theta of p_theta(x)."""
    labels = (label for n in walk(body) if isinstance(n, Apply) for label in n.function.sub)
    return not is_plain(entry) and Symbol(entry.name) in labels


def _base(node: Node) -> Node:
    return node.base if isinstance(node, Pow) else node


def _hatted(slot: Node) -> Node:
    if isinstance(slot, Pow):
        return replace(slot, base=_hatted(slot.base))
    return replace(slot, name=styled("hat", slot.name)) if isinstance(slot, Symbol) else slot


def _as_value(argument: Node) -> Node:
    """The event in `P(X = 1)`, as an arbitrary function of its two sides."""
    if not isinstance(argument, Relation) or isinstance(argument.right, Call):
        return argument
    head = Symbol(rf"\mathrm{{{EVENT}}}", (number(sum(map(ord, argument.op))),))
    return Apply(head, (argument.left, argument.right), ",")
