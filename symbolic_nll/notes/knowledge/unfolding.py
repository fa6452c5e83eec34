"""A formula with the document's names replaced by what they stand for."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from symbolic_nll.notes.names import is_name, without_hats
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    Apply,
    Bind,
    Derivative,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    parts,
    rebuild,
    substitute,
    walk,
)

if TYPE_CHECKING:
    from symbolic_nll.notes.knowledge.definitions import Definition, Definitions

MAX_DEPTH = 12
MAX_UNFOLDINGS = 200  # in one formula
_DUMMY = Symbol(r"\xi'")


@dataclass(frozen=True, slots=True)
class _Scope:
    held: frozenset[Node]  # not to be unfolded here
    varying: frozenset[str] = frozenset()
    path: tuple["Definition", ...] = ()  # being unfolded

    def binding(self, *variables: Node) -> "_Scope":
        varying = self.varying.union(*map(free_names, variables))
        return _Scope(self.held | set(variables), varying, self.path)


@dataclass
class Unfolding:
    """Replaces names by their latest forms, or by their `first`, down to a `depth`.

    Below that depth a name is still unfolded if it hides the variable of a sum, an integral or a
    derivative around it, since it could not be treated as a constant there.
    """

    definitions: "Definitions"
    depth: int = MAX_DEPTH
    first: bool = False
    held: set[Node] = field(default_factory=set)
    used: dict["Definition", None] = field(default_factory=dict)
    _count: int = 0

    def __call__(self, node: Node) -> Node:
        return self._unfold(node, _Scope(frozenset(self.held)))

    def _unfold(self, node: Node, scope: _Scope) -> Node:
        if is_name(node):
            if node in scope.held:
                return node
            if value := self._value(node, scope):
                return value
        match node:
            case Bind("at", variable, (point,), body):
                inner = self._unfold(body, scope.binding(variable))
                return _at(variable, self._unfold(point, scope), inner)
            case Bind(variable=variable):
                scope = scope.binding(*parts(variable, "tuple"))
            case Derivative(body, variable):
                return self._derivative(self.definitions.applied(body), variable, scope)
            case Apply(head, (argument,), _, (_, *lower)) if self.definitions.knows(node):
                derivative = Derivative(Apply(head, (_DUMMY,), "", tuple(lower)), _DUMMY)
                if len(scope.path) < self.depth:
                    return self._unfold(Bind("at", _DUMMY, (argument,), derivative), scope)
            case Symbol():
                return node
            case Relation("=", Symbol() as subject, value):  # an event, as in P(Y = y)
                return Relation("=", subject, self._unfold(value, scope))
        return rebuild(node, lambda child: self._unfold(child, scope))

    def _derivative(self, body: Node, variable: Node, scope: _Scope) -> Node:
        """A variable that has a definition is held while it varies, and is put in afterwards."""
        if at := _at_an_estimate(body, variable):
            return self._unfold(at, scope)
        derivative = Derivative(self._unfold(body, scope.binding(variable)), variable)
        point = self._unfold(variable, scope)
        moved = point != variable and isinstance(variable, Symbol)
        return Bind("at", variable, (point,), derivative) if moved else derivative

    def _value(self, name: Node, scope: _Scope) -> Node | None:
        definition = self.definitions.find(name)
        shallow = len(scope.path) < self.depth
        if not definition or definition in scope.path or not (shallow or scope.varying):
            return None
        self._count += 1
        if len(scope.path) == MAX_DEPTH or self._count > MAX_UNFOLDINGS:
            return _depending_on(name, scope.varying)
        form = definition.forms[0] if self.first else definition.latest
        arguments = _parameters(form.name, name)
        inner = replace(scope.binding(*arguments), path=(*scope.path, definition))
        value = self._unfold(form.value, inner)
        hidden = scope.varying - free_names(name)
        if not shallow and hidden.isdisjoint(free_names(substitute(value, arguments))):
            return None
        self.used[definition] = None
        passed = {old: self._unfold(new, scope) for old, new in arguments.items()}
        return substitute(value, passed) if passed else value


def _depending_on(name: Node, varying: frozenset[str]) -> Node | None:
    """What lies past the limits may hide any variable."""
    if not varying:
        return None
    arguments = tuple(map(Symbol, sorted(varying | free_names(name))))
    return Apply(Symbol(f"{{{latex(name)}}}"), arguments, "," * (len(arguments) - 1))


def _at(variable: Node, point: Node, body: Node) -> Node:
    if any(isinstance(node, Derivative) for node in walk(body)):
        return Bind("at", variable, (point,), body)
    return substitute(body, {variable: point})


def _at_an_estimate(body: Node, variable: Node) -> Node | None:
    """dL(θ̂)/dθ is the derivative of L, taken at θ̂."""
    if (
        is_name(body)
        and variable not in walk(body)
        and (bare := without_hats(variable)) != variable
    ):
        return (
            Bind("at", bare, (variable,), Derivative(body, bare))
            if is_plain(bare) and bare in walk(body)
            else None
        )
    function = next(node for node in walk(body) if not isinstance(node, Derivative))
    for symbol in (s for s in walk(variable) if is_name(function) and s not in walk(function)):
        for estimate in (
            n
            for n in walk(body)
            if is_plain(n) and is_plain(symbol) and without_hats(n) == symbol != n
        ):
            derivative = Derivative(substitute(body, {estimate: symbol}), variable)
            return Bind("at", symbol, (estimate,), derivative)
    return None


def _parameters(name: Node, instance: Node) -> dict[Node, Node]:
    """What an instance of a name puts for each of its indices and arguments."""
    match name, instance:
        case Symbol(_, sub, sup), Symbol(_, new_sub, new_sup):
            scripts = zip(sub + sup, new_sub + new_sup, strict=True)
            return {old: new for old, new in scripts if old != new}
        case Apply(head, args), Apply(new_head, new_args):
            pairs = map(_unsquared, args, new_args)
            return _parameters(head, new_head) | {old: new for old, new in pairs if old != new}
    return {}


def _unsquared(old: Node, new: Node) -> tuple[Node, Node]:
    """A parameter written σ² is σ."""
    if not isinstance(old, Pow):
        return old, new
    return old.base, new.base if isinstance(new, Pow) and is_name(new) else call("sqrt", new)
