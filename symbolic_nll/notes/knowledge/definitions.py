"""What the document's names stand for.

Definitions bind late: a name within one is looked up when it is used.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.notes.knowledge.unfolding import Unfolding
from symbolic_nll.notes.names import identity, is_index, is_name, is_probability, symbols
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Symbol,
    is_plain,
    walk,
)

_FORMS_KEPT = 8
SURE, UNSURE = Verdict(Status.PROVED, ""), Verdict(Status.UNDECIDED, "")


@dataclass(frozen=True, slots=True)
class Form:
    """One thing that a name was said to equal, while the definitions in `basis` stood."""

    name: Node
    value: Node
    origin: int
    derived: bool = False  # reached from the definition by a step, and not merely stated
    footing: Verdict = SURE  # as good as the weakest step that led to it
    basis: tuple["Definition", ...] = ()

    @property
    def is_current(self) -> bool:
        return not any(definition.replaced for definition in self.basis)


@dataclass(eq=False, slots=True)
class Definition:
    """A name's first form is its definition. A `fixed` one is never replaced by the page."""

    forms: list[Form]
    fixed: bool = False
    replaced: bool = False
    beneath: tuple["Definition", ...] = ()  # what it rested on when it was last stated

    @property
    def latest(self) -> Form:
        return next(f for f in reversed(self.forms) if f.is_current)

    @property
    def is_shaken(self) -> bool:
        """Whether something beneath it has been redefined since it was last stated."""
        return any(definition.replaced for definition in self.beneath)


class Definitions:
    def __init__(self) -> None:
        self._table: dict[Hashable, Definition] = {}
        self._headed: dict[Node, Apply] = {}
        self.functions: set[str] = set()  # names that stand for functions, also where they are bare

    def define(self, form: Form, *, fixed: bool = False) -> None:
        key = self._key(form)
        if old := self._table.pop(key, None):
            old.replaced = True
        if form.derived:  # as ∂L/∂w is from L, so it lapses with L
            form = replace(form, basis=self._beneath(form.name))
        if isinstance(form.name, Apply) and not form.name.derivatives:
            self._headed[form.name.function] = form.name
        self._table[key] = Definition([form], fixed, beneath=self._beneath(form.value))

    def forget(self, definition: Definition) -> None:
        definition.replaced = True
        self._table.pop(self._key(definition.forms[0]), None)

    def extend(self, definition: Definition, form: Form) -> None:
        """Add a later form, unless it holds for one instance only or leads back to the name."""
        first = definition.forms[0]
        if form.name == first.name and not self.is_circular(form.name, form.value):
            definition.beneath = self._beneath(first.value)
            definition.forms.append(replace(form, basis=definition.beneath))
            del definition.forms[1:-_FORMS_KEPT]

    def _beneath(self, formula: Node) -> tuple[Definition, ...]:
        unfolding = Unfolding(self, first=True)
        unfolding(formula)
        return tuple(unfolding.used)

    def is_circular(self, name: Node, value: Node) -> bool:
        return any(
            name in walk(Unfolding(self, first=first, held={name})(value))
            for first in (True, False)
        )

    def find(self, node: Node) -> Definition | None:
        found = self._look_up(node) if is_name(node) else None
        return found if found and found.forms[0].is_current else None

    def _look_up(self, node: Node) -> Definition | None:
        if found := self._table.get(node):
            return found
        match node:
            case Symbol(name, sub, sup) if sub or sup:
                return (
                    self._table.get((name, len(sub), len(sup)))
                    if all(map(_runs, sub + sup))
                    else None
                )
            case Apply(head, (Add() | Div() | Mul() | Neg(),), "", ()) if is_probability(node):
                last = self._headed.get(head)  # q(y - m) does not say which q it is
                return (
                    self._look_up(last) if last and len(last.args) == 1 and last != node else None
                )
            case Apply(args=args):
                plain = tuple(
                    Symbol(a.name) if isinstance(a, Symbol) and _is_datum(a) else a for a in args
                )
                return self._table.get(self._signature(node)) or self._table.get(
                    self._signature(replace(node, args=plain))
                )
        return None

    def knows(self, name: Node) -> bool:
        """Whether a name is defined, or is the derivative or logarithm of one that is."""
        match name:
            case _ if self.find(name):
                return True
            case Derivative(inner) | Neg(inner) | Call("log", (inner,)):
                return self.knows(self.applied(inner))
            case Apply(derivatives=(_, *_)):
                return self.knows(replace(name, derivatives=()))
        return False

    def applied(self, node: Node) -> Node:
        """The L of ∂L/∂w is the L(w) that was defined."""
        bare = isinstance(node, Symbol) and not self.find(node)
        return self._headed[node] if bare and node in self._headed else node

    def _key(self, form: Form) -> Hashable:
        """A name with parameters has a key that its other instances share; any other is its own."""
        match name := form.name:
            case Symbol(letter, sub, sup) if (
                (sub or sup) and all(map(is_index, sub + sup)) and letter not in symbols(form.value)
            ):
                return letter, len(sub), len(sup)
            case Apply(args=args) if _are_parameters(args, form.value):
                return self._signature(name)
        return name

    def _signature(self, node: Apply) -> Hashable:
        head = node.function
        kinds = tuple(
            _role(arg)
            if is_probability(node)
            else isinstance(arg, Symbol) and arg.name in self.functions
            for arg in node.args
        )
        return identity(head), node.separators, node.derivatives, kinds


def _runs(script: Node) -> bool:
    return is_index(script) or any(map(is_index, walk(script)))


def _is_datum(node: Node) -> bool:
    return isinstance(node, Symbol) and any(map(is_index, node.sub + node.sup))


def _role(argument: Node) -> Hashable:
    if isinstance(argument, Pow):
        return _role(argument.base)
    if isinstance(argument, Symbol):
        return letter_of(argument.name), identity(argument).sub, identity(argument).sup
    return argument


def _are_parameters(args: tuple[Node, ...], value: Node) -> bool:
    """Not so in `p(y) = \\prod_i p(y_i)`, where y is no number that another could replace."""
    names = {arg.name for arg in args if is_plain(arg)}
    entries = (
        n for n in walk(value) if isinstance(n, Symbol) and n.name in names and n not in args
    )
    return all(isinstance(arg, Symbol | Pow) and is_name(arg) for arg in args) and not any(
        n.sub or n.sup for n in entries
    )
