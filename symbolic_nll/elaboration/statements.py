"""A claim and its assumptions as statements, each with what it is said for."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from symbolic_nll.elaboration.spelling import operands
from symbolic_nll.errors import AssumptionError
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Call,
    Node,
    Number,
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    parts,
    slot_names,
    subjects,
    walk,
)


class Statement(NamedTuple):
    """For all values of the variables that meet the guard, the body."""

    body: Node
    variables: tuple[Symbol, ...] = ()
    guard: tuple[Node, ...] = ()

    def changed(self, change: Callable[[Node], Node]) -> "Statement":
        return Statement(change(self.body), self.variables, (*map(change, self.guard),))

    def written(self) -> Node:
        guarded = [name for condition in self.guard for name in subjects(condition)]
        riders = (*(name for name in self.variables if name not in guarded), *self.guard)
        return call("for", self.body, *riders) if riders else self.body


class Draft(NamedTuple):
    """A goal and its hypotheses, between two passes."""

    goal: Node
    facts: list[Statement]

    def changed(self, change: Callable[[Node], Node] | None) -> "Draft":
        return Draft(change(self.goal), [f.changed(change) for f in self.facts]) if change else self

    def nodes(self) -> list[Node]:
        return list(walk(self.goal, *(node for f in self.facts for node in (f.body, *f.guard))))


def split(claim: Node, given: Iterable[Node]) -> tuple[Node, list[Statement]]:
    """The goal, and the hypotheses. The guard of a claim is one more of them."""
    assumed = list(given)
    while isinstance(claim, Call) and claim.name in ("for", "where"):
        claim, *riders = claim.args
        assumed += [rider for rider in riders if not isinstance(rider, Symbol)]
    return claim, [each for node in assumed for each in _statements(node, claim)]


def _statements(node: Node, claim: Node) -> Iterator[Statement]:
    for part in parts(node, "and"):
        match part:
            case Call("for", (body, *riders)):
                guard = tuple(
                    p for r in riders if not isinstance(r, Symbol) for p in parts(r, "and")
                )
                named = (rider for rider in riders if isinstance(rider, Symbol))
                variables = (*named, *_guarded(body, riders, free_names(claim)))
                for inner in _statements(body, claim):
                    every = (*dict.fromkeys((*variables, *inner.variables)),)
                    yield Statement(inner.body, every, (*guard, *inner.guard))
            case Call("where", each):
                yield from _statements(Call("and", each), claim)
            case Relation() | Call("or"):
                yield Statement(part)
            case _:
                raise AssumptionError(
                    f"`{plain(part)}` is not a condition: it needs a relation like >"
                )


def _guarded(body: Node, riders: list[Node], taken: frozenset[str]) -> Iterator[Symbol]:
    """The indices and arguments that the riders range over. In `i != k` the claim may fix k."""
    places = slot_names(body)
    for rider in riders:
        links = (link for link in walk(rider) if isinstance(link, Relation))
        sides = (
            side for link in links for side in (link.left, link.right)[: 1 + (link.op[0] in "<>!")]
        )
        names = [s for side in sides for s in operands(side) if is_plain(s) and s.name in places]
        yield from [name for name in names if name.name not in taken] or names[:1]


def as_definition(equation: Node) -> Node:
    """What is given as a definition of f(x) holds for every x, whatever its formula."""
    match equation:
        case Relation("=", Apply(_, args), _) if all(map(is_plain, args)):
            return call("for", equation, *args)
    return equation


def as_directive(condition: Node, *context: Node) -> Node:
    """In an `nll:` comment, `q(r) > 0` is said of q, if r stands for nothing in the context."""
    match condition:
        case Relation(">" | ">=" | "<" | "<=", Apply(_, (Symbol() as letter,)), Number()):
            if is_plain(letter) and not any(letter.name in free_names(each) for each in context):
                return call("for", condition, letter)
    return condition


def is_a_shape(kind: Node) -> bool:
    """Whether `x in kind` or `x is kind` makes x a vector or a matrix."""
    sized = isinstance(kind, Call) and kind.name == "reals" and kind.args
    return bool(sized) or kind in (Symbol("vector"), Symbol("matrix"))


def equations_in(statements: Iterable[Statement]) -> list[Relation]:
    bodies = (statement.body for statement in statements)
    return [body for body in bodies if isinstance(body, Relation) and body.op == "="]


def declared(statements: Iterable[Statement], *words: str) -> list[Node]:
    """The subjects that are said, with no guard, to be one of these things."""
    return [
        subject
        for body, _, guard in statements
        if isinstance(body, Relation) and body.op == "is" and not guard
        if isinstance(body.right, Symbol) and body.right.name in words
        for subject in parts(body.left, "tuple")
    ]
