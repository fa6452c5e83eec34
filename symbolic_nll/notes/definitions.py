"""What the document's names stand for, and formulas with those names unfolded.

Definitions bind late: a name within one is looked up when it is used.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.notes.names import identity, is_index, is_name, is_probability, without_hats
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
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

MAX_DEPTH = 12
MAX_UNFOLDINGS = 200  # in one formula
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

    def define(self, form: Form, *, fixed: bool = False) -> Definition:
        key = self._key(form)
        if old := self._table.pop(key, None):
            old.replaced = True
        if form.derived:  # as ∂L/∂w is from L, so it lapses with L
            form = replace(form, basis=self._beneath(form.name))
        if isinstance(form.name, Apply) and not form.name.derivatives:
            self._headed[form.name.function] = form.name
        self._table[key] = Definition([form], fixed, beneath=self._beneath(form.value))
        return self._table[key]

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
            case Symbol(letter, sub, sup) if (sub or sup) and all(map(is_index, sub + sup)):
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


@dataclass
class Unfolding:
    """Replaces names by their latest forms, or by their `first`, down to a `depth`.

    Below that depth a name is still unfolded if it hides the variable of a sum, an integral or a
    derivative around it, since it could not be treated as a constant there.
    """

    definitions: Definitions
    depth: int = MAX_DEPTH
    first: bool = False
    held: set[Node] = field(default_factory=set)
    used: dict[Definition, None] = field(default_factory=dict)
    _count: int = 0

    @property
    def is_cut_short(self) -> bool:
        return self._count > MAX_UNFOLDINGS

    def __call__(self, node: Node) -> Node:
        return self._unfold(node, frozenset(self.held), frozenset(), ())

    def _unfold(
        self,
        node: Node,
        held: frozenset[Node],
        varying: frozenset[str],
        path: tuple[Definition, ...],
    ) -> Node:
        if is_name(node):
            if node in held:
                return node
            if value := self._value(node, held, varying, path):
                return value
        match node:
            case Bind("at", variable, (point,), body):
                inner = self._unfold(body, held | {variable}, varying | free_names(variable), path)
                return _at(variable, self._unfold(point, held, varying, path), inner)
            case Bind(variable=variable):
                held |= set(parts(variable, "tuple"))
                varying |= free_names(variable)
            case Derivative(body, variable):
                body = self.definitions.applied(body)
                if at := _at_an_estimate(body, variable):
                    return self._unfold(at, held, varying, path)
                inner = self._unfold(body, held | {variable}, varying | free_names(variable), path)
                point = self._unfold(variable, held, varying, path)
                derivative = Derivative(inner, variable)
                moved = point != variable and isinstance(variable, Symbol)
                return Bind("at", variable, (point,), derivative) if moved else derivative
            case Apply(head, (argument,), _, (_, *lower)) if self.definitions.find(
                replace(node, derivatives=())
            ):
                dummy = Symbol(r"\xi'")
                derivative = Derivative(Apply(head, (dummy,), "", tuple(lower)), dummy)
                if len(path) < self.depth:
                    return self._unfold(
                        Bind("at", dummy, (argument,), derivative), held, varying, path
                    )
            case Symbol():
                return node
            case Relation("=", Symbol() as subject, value):  # an event, as in P(Y = y)
                return Relation("=", subject, self._unfold(value, held, varying, path))
        return rebuild(node, lambda child: self._unfold(child, held, varying, path))

    def _value(
        self,
        node: Node,
        held: frozenset[Node],
        varying: frozenset[str],
        path: tuple[Definition, ...],
    ) -> Node | None:
        definition = self.definitions.find(node)
        shallow = len(path) < self.depth
        if not definition or definition in path or not (shallow or varying):
            return None
        self._count += 1 if len(path) < MAX_DEPTH else MAX_UNFOLDINGS
        if self.is_cut_short:
            return None
        form = definition.forms[0] if self.first else definition.latest
        arguments = parameters(form.name, node)
        changing = varying.union(*map(free_names, arguments))
        value = self._unfold(form.value, held | set(arguments), changing, (*path, definition))
        if shallow or (varying - free_names(node)) & free_names(substitute(value, arguments)):
            self.used[definition] = None
            passed = {old: self._unfold(new, held, varying, path) for old, new in arguments.items()}
            return substitute(value, passed) if passed else value
        return None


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


def parameters(name: Node, instance: Node) -> dict[Node, Node]:
    """What an instance of a name puts for each of its indices and arguments."""
    match name, instance:
        case Symbol(_, sub, sup), Symbol(_, new_sub, new_sup):
            scripts = zip(sub + sup, new_sub + new_sup, strict=True)
            return {old: new for old, new in scripts if old != new}
        case Apply(head, args), Apply(new_head, new_args):
            pairs = map(_unsquared, args, new_args)
            return parameters(head, new_head) | {old: new for old, new in pairs if old != new}
    return {}


def _unsquared(old: Node, new: Node) -> tuple[Node, Node]:
    """A parameter written σ² is σ."""
    if not isinstance(old, Pow):
        return old, new
    return old.base, new.base if isinstance(new, Pow) and is_name(new) else call("sqrt", new)
