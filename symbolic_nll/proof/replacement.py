"""Other symbols for those of a lemma. What could change the sense of a binder is refused."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from symbolic_nll.elaboration.densities import is_probability
from symbolic_nll.elaboration.distributions import law
from symbolic_nll.elaboration.spelling import (
    CONSTANTS,
    family,
    head_of,
    operands,
    scripts_of,
    varied_by,
)
from symbolic_nll.errors import Error
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MOMENTS,
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    free_names,
    fresh,
    is_moment,
    is_plain,
    rebuild,
    substitute,
    walk,
)


@dataclass(frozen=True, slots=True)
class Replacement:
    """A key is a name such as `x` or `x_1`, or a pattern such as `x_i` or `f(t)`."""

    values: Mapping[Node, Node]

    def __call__(self, node: Node) -> Node:
        match node:
            case Relation("is", subject, word):
                return Relation("is", self(subject), word)
            case Call("for", (_, *riders)):
                return self._general(node, [*filter(is_plain, riders)])
            case Bind(kind, variable, domain, body):
                return Bind(kind, self(variable), (*map(self, domain),), self(body))
            case Symbol() | Apply():
                return self._name(node)
        return rebuild(node, self)

    def _general(self, statement: Node, letters: list[Symbol]) -> Node:
        """The letters after `for all` are the statement's own."""
        incoming = {name for key in self.values for name in self._brought_by(key)}
        clashing = incoming | {key.name for key in self.values if is_plain(key)}
        for letter in (each for each in letters if each.name in clashing):
            other = fresh(letter.name, clashing | names_in(statement))
            statement = substitute(statement, {letter: other})
        return rebuild(statement, self)

    def _name(self, node: Symbol | Apply) -> Node:
        for key, value in self.values.items():
            if family(key) == family(node) and (letters := _letters(key)):
                if isinstance(node, Apply) and node.derivatives:
                    raise Error(f"`{plain(node)}` is a derivative, so it can only be renamed")
                return substitute(value, dict(zip(letters, map(self, _slots(node)), strict=True)))
        if node in self.values:
            return self.values[node]
        head = head_of(node)
        name = self.values.get(bare := Symbol(head.name), bare)
        if not is_plain(name):
            raise Error(f"`{plain(bare)}` has an index or an argument: replace `{plain(node)}`")
        head = Symbol(name.name, (*map(self, head.sub),), (*map(self, head.sup),))
        if isinstance(node, Symbol):
            return head
        return Apply(head, (*map(self, node.args),), node.separators, node.derivatives)

    def _brought_by(self, key: Node) -> frozenset[str]:
        return free_names(self.values[key]) - {letter.name for letter in _letters(key)}

    def check_keys(self, trees: Iterable[Node]) -> None:
        """Each key must stand for all of one name of the lemma."""
        nodes = [node for node in walk(*trees) if isinstance(node, Symbol | Apply)]
        for key in self.values:
            kin = [node for node in nodes if family(node) == family(key)]
            if is_plain(key):
                is_known = key.name not in CONSTANTS and key.name in names_in(*nodes)
            elif _letters(key):
                is_known = bool(kin)
            else:
                is_known = key in kin and not any(free_names(s) for n in kin for s in _slots(n))
            if not is_known:
                raise Error(f"`{plain(key)}` is not one of its names")

    def check_binders(self, trees: Iterable[Node], *, densities: bool) -> None:
        """A bound letter stays a letter, and apart from every other name.

        With `densities`, so does an argument of one, since `p(x)` is named by it.
        """
        trees = [*trees]
        names = names_in(*trees)
        bound = {head_of(name).name for tree in trees for name in _bound(tree, densities)}
        for key, value in self.values.items():
            is_bound = isinstance(key, Symbol | Apply) and head_of(key).name in bound
            if is_bound and not (is_plain(key) and is_plain(value)):
                raise Error(f"`{plain(key)}` is a bound variable, so it can only be renamed")
        for name in sorted(bound):
            letter = self(own := Symbol(name))
            others = (key for key in self.values if key != own)
            taken = {brought for key in others for brought in self._brought_by(key)}
            taken |= {each for each in names - {name} if Symbol(each) not in self.values}
            if free_names(letter) & taken:
                raise Error(
                    f"`{plain(letter)}` would be both a bound variable and another name; "
                    f"give `{plain(own)}` a new letter"
                )


def names_in(*trees: Node) -> set[str]:
    """Free or bound."""
    return {node.name for node in walk(*trees) if isinstance(node, Symbol)}


def _slots(node: Node) -> tuple[Node, ...]:
    return *scripts_of(node), *(node.args if isinstance(node, Apply) else ())


def _letters(key: Node) -> list[Symbol]:
    """Those of a pattern; none for any other key."""
    letters = [*dict.fromkeys(filter(is_plain, _slots(key)))]
    return letters if len(letters) == len(_slots(key)) else []


def _drawn(measure: Node) -> Node:
    """The parameters of a standard law are free."""
    match measure:
        case Relation("sim", variable, distribution) if law(distribution):
            return variable
    return measure


def _bound(tree: Node, densities: bool) -> Iterator[Symbol | Apply]:
    """With what an expectation averages over."""
    for node in walk(tree):
        found = [*varied_by(node)]
        if is_moment(node):
            measures = node.args[MOMENTS[node.name] :]
            found += measures if densities else map(_drawn, measures)
        elif densities and isinstance(node, Apply) and is_probability(node.function):
            found += node.args
        yield from (name for each in found for name in operands(each))
