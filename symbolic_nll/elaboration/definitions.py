"""Which hypotheses define a name: a new one, and not in terms of itself."""

from typing import NamedTuple

from symbolic_nll.elaboration.spelling import family, operands, scripts_of, stem
from symbolic_nll.elaboration.statements import Draft, Statement
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Div,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    is_moment,
    is_plain,
    number,
    rebuild,
    walk,
)
from symbolic_nll.terms.work import spend

_NOISES = (r"\epsilon", r"\eta", r"\xi", "{e}", "u")


class Definition(NamedTuple):
    name: Symbol | Apply  # as it is written on the left
    parameters: frozenset[Node]
    guard: tuple[Node, ...]
    value: Node

    def arguments(self, node: Node) -> dict[Node, Node] | None:
        """What an instance of the name puts for each parameter; None if it is no instance."""
        values: dict[Node, Node] = {}

        def fits(own: Node, given: Node) -> bool:
            if own in self.parameters:
                if scripts_of(own) and family(own) == family(given):  # L(y_i) at y_j
                    pairs = zip(scripts_of(own), scripts_of(given), strict=True)
                    values.update((a, b) for a, b in pairs if is_plain(a))
                return values.setdefault(own, given) == given
            match own, given:
                case Pow(base, power), _ if base in self.parameters and power == TWO:  # L(μ, σ²)
                    squared = isinstance(given, Pow) and given.exponent == TWO
                    root = call("abs", children(given)[0]) if squared else call("sqrt", given)
                    return fits(base, base if given == own else root)
                case Symbol() | Apply(), Symbol() | Apply() if family(own) == family(given):
                    return all(map(fits, children(own), children(given)))
                case Relation(op, left, right), Relation(other, subject, value):
                    return (op, left) == (other, subject) and fits(right, value)
            return own == given

        return values if all(map(fits, children(self.name), children(node))) else None


class Definitions:
    def __init__(self) -> None:
        self.table: dict[str, list[Definition]] = {}
        self._needs: dict[str, set[str]] = {}

    def accept(self, statement: Statement) -> bool:
        """Take the hypothesis as a definition, if it is one."""
        match statement:
            case Statement(
                Relation("=", Symbol() | Apply(derivatives=()) as name, value), variables
            ):
                key, parameters = family(name), frozenset[Node](variables)
            case _:
                return False
        shown = [node for node in walk(name) if node in parameters]
        slots = (*scripts_of(name), *(name.args if isinstance(name, Apply) else ()))
        fits = all(_is_pattern(slot) for slot in slots) and (shown or not slots)
        covered = {*shown, *walk(*shown)} >= parameters and all(
            shown.count(p) == 1 for p in shown if p in slots
        )
        known = self.table.get(key, [])
        earlier = [
            d for d in known if statement.guard or (d.name, d.value) != (name, value) or not d.guard
        ]
        if not (fits and covered) or any(
            not each.guard and each.arguments(name) is not None for each in earlier
        ):
            return False  # A_ii = 1 and f(0) = 1 leave the other values open
        names = (n for n in walk(value, *statement.guard) if isinstance(n, Symbol | Apply))
        needs = {family(node) for node in names if node not in parameters}
        needs -= {family(n.function) for n in walk(value) if isinstance(n, Apply)} - {
            *map(family, operands(value))
        }
        if key in self._reached(needs):
            return False
        self.table[key] = [*earlier, Definition(name, parameters, statement.guard, value)]
        self._needs.setdefault(key, set()).update(needs)
        return True

    def _reached(self, needs: set[str]) -> set[str]:
        reached, waiting = set(), list(needs)
        while waiting:
            spend()
            if (key := waiting.pop()) not in reached:
                reached.add(key)
                waiting += self._needs.get(key, ())
        return reached

    def of_function(self, name: Symbol) -> Definition | None:
        """The one function that this bare name could stand for."""
        every = (each for group in self.table.values() for each in group[:1])
        found = [d for d in every if isinstance(d.name, Apply) and d.name.function == name]
        alone = len(found) == 1 and name not in (
            *operands(found[0].value),
            *operands(found[0].name),
        )
        return found[0] if alone else None


def solved_for_names(draft: Draft, moved: set[str]) -> Draft:
    """With 1/a = b as a = 1/b, and s² = b as a definition of s², if s only ever stands squared."""
    facts, nodes, squares = [*draft.facts], draft.nodes(), dict[Node, Node]()
    for i, fact in enumerate(facts):
        match fact.body:
            case Relation("=", Pow(left, Neg(Number(one))) | Div(Number(one), left), value) if (
                one == 1
            ):
                value = Pow(value, Neg(ONE))
            case Relation("=", Pow() as left, value):
                pass
            case _:
                continue
        name = left.base if isinstance(left, Pow) and left.exponent == TWO else left
        if not isinstance(name, Symbol) or name.name in moved or name in walk(value):
            continue
        if name is not left:
            even = (n for n in nodes if isinstance(n, Pow) and n.base == name and _half(n.exponent))
            kin = (n for n in nodes if family(n) == family(name))
            if len([*even]) < len([*kin]):
                continue
            squares[name] = left = Symbol(f"{{{latex(left)}}}")
            if not any(map(is_moment, nodes)):
                facts.append(fact._replace(body=Relation(">=", value, ZERO)))
        facts[i] = fact._replace(body=Relation("=", left, value))

    def change(node: Node) -> Node:
        if isinstance(node, Pow) and node.base in squares:
            half = _half(node.exponent)
            return squares[node.base] if half == ONE else Pow(squares[node.base], half or ONE)
        return rebuild(node, change)

    return Draft(draft.goal, facts).changed(change if squares else None)


def _half(exponent: Node) -> Node | None:
    if isinstance(exponent, Neg):
        return (half := _half(exponent.operand)) and Neg(half)
    return (
        number(exponent.value / 2)
        if isinstance(exponent, Number) and exponent.value % 2 == 0
        else None
    )


def _is_pattern(slot: Node) -> bool:
    return isinstance(slot, Symbol | Number | Relation) or (
        isinstance(slot, Pow) and isinstance(slot.base, Symbol) and slot.exponent == TWO
    )


def noise_of(body: Node, lawful: set[str]) -> Symbol | None:
    """The ε of a model equation, y = μ + ε."""
    match body:
        case Relation("=", Symbol(), Add((*_, Symbol(name) as last))):
            return (
                last if stem(name) in _NOISES or name in _NOISES or family(last) in lawful else None
            )
    return None
