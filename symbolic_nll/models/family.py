"""A density as it is written: its formula, its conditions and its support."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from symbolic_nll.errors import AssumptionError, Error
from symbolic_nll.models.algebra.conditions import plainest
from symbolic_nll.models.algebra.shapes import UNSTATED, Shapes, is_identity, shapes_of
from symbolic_nll.models.algebra.symbols import free_symbols, is_use, mentions, named, renamed
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.customs import closed, read, spelled_out
from symbolic_nll.models.support import SUPPORTS, Support
from symbolic_nll.proof.claims import Formula
from symbolic_nll.syntax.names import without_bold
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    ZERO,
    Apply,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    children,
    free_names,
    parts,
    rebuild,
    substitute,
    subtract,
    walk,
)

Conditions = Iterable[Formula] | str


@dataclass(frozen=True, slots=True)
class Family:
    """`conditions` concern the prediction and the parameters; the support has the label's."""

    formula: Node
    conditions: tuple[Node, ...]
    support: Support
    prediction: Symbol

    @property
    def label(self) -> Symbol:
        return self.support.label

    @property
    def known(self) -> tuple[Node, ...]:
        return self.conditions + self.support.conditions

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        symbols = free_symbols(self.formula, *self.support.conditions)
        others = (s for s in symbols if not (is_use(s, self.label) or is_use(s, self.prediction)))
        return tuple(s for s in others if not (is_identity(s) and s in self.shapes))

    @property
    def shapes(self) -> Shapes:
        return shapes_of(self.formula, self.known)

    @property
    def over_vectors(self) -> bool:
        return self.label in shapes_of(self.label, self.support.conditions)

    @property
    def names(self) -> set[str]:
        return {s.name for s in walk(self.formula, *self.known) if isinstance(s, Symbol)}

    @property
    def has_entries(self) -> bool:
        """Whether the prediction is a list, such as one probability for each class."""
        return any(is_use(s, self.prediction) and s != self.prediction for s in walk(self.formula))

    @property
    def scalar(self) -> bool:
        return not self.has_entries and not self.shapes

    @property
    def is_additive(self) -> bool:
        """Whether the label is the prediction plus noise: only the residual occurs."""
        rest = self.at_residual(self.formula, ZERO)
        return self.scalar and not mentions(rest, self.label, self.prediction)

    def at_residual(self, node: Node, value: Node) -> Node:
        """The formula with a value in place of each y - mu."""
        if node == subtract(self.label, self.prediction):
            return value
        if node == subtract(self.prediction, self.label):
            return Neg(value)
        match node:
            case Relation(op, left, right) if (left, right) == (self.label, self.prediction):
                return Relation(op, value, ZERO)
        return rebuild(node, lambda child: self.at_residual(child, value))

    def to_sympy(self, node: Node) -> Any:
        """Vectors and matrices become SymPy's matrix symbols, and entries indexed symbols."""
        import sympy

        from symbolic_nll.syntax.bridge import sympy_name, to_sympy

        symbols: dict[Symbol, Any] = {}
        shapes = self.shapes
        usual = next((n for sizes in shapes.values() for n in sizes if n != UNSTATED), Symbol("d"))
        for name, sizes in shapes.items():
            rows, columns, *_ = (*(to_sympy(usual if n == UNSTATED else n) for n in sizes), 1)
            word = sympy_name(replace(name, name=without_bold(name.name)))
            array = sympy.MatrixSymbol(word, rows, columns)
            symbols[name] = sympy.Identity(rows) if is_identity(name) else array
        for entry in walk(node):
            if is_use(entry, self.prediction) and entry != self.prediction:
                base = sympy.IndexedBase(sympy_name(self.prediction), real=True)
                symbols[entry] = base[tuple(map(to_sympy, entry.sub))]
        return to_sympy(node, symbols)

    def with_values(self, values: Mapping[Symbol, Node]) -> "Family":
        """The family with some symbols renamed or fixed."""
        label, prediction = (values.get(s, s) for s in (self.label, self.prediction))
        assert isinstance(label, Symbol)
        return assembled(
            renamed(self.formula, values),
            [renamed(condition, values) for condition in self.known],
            self.support.name,
            label,
            prediction if isinstance(prediction, Symbol) else self.prediction,
        )


def assembled(
    density: Node, conditions: Iterable[Node], support: str, label: Symbol, prediction: Symbol
) -> Family:
    stated = list(dict.fromkeys(part for each in conditions for part in plainest(each)))
    general = tuple(c for c in stated if free_names(c) and not mentions(c, label))
    on_label = [condition for condition in stated if mentions(condition, label)]
    return Family(density, general, Support.of(support, label, on_label, general), prediction)


def read_family(
    density: Formula,
    assume: Conditions = (),
    support: Formula | None = None,
    *,
    residual: str | None = None,
    label: str | None = None,
    prediction: str | None = None,
) -> Family:
    """Read a typed formula. A condition of the form `name = formula` is put into it."""
    y, mu = named(label or "y"), named(prediction or "mu")
    variable = named(residual) if residual else y
    given = listed(assume)
    usual = SUPPORTS.get(support) if isinstance(support, str) else None
    if isinstance(support, str) and not usual and support.replace("-", "").isalpha():
        raise unknown("support", support, SUPPORTS)
    tree, stated = read(density, given if usual or support is None else [*given, support])
    if not usual and support is not None and not any(mentions(c, variable, y) for c in stated):
        raise Error(f"the support `{support}` is no condition on {plain(variable)}")
    if usual:
        stated.append(substitute(formula(usual), {Symbol("y"): variable}))

    tree, stated = spelled_out(
        _right_side(tree), [p for each in stated for p in parts(each, "and")]
    )
    output = None if mentions(tree, mu) else mu
    tree, *stated = (closed(node, output, stated) for node in (tree, *stated))
    conditions = [part for each in stated for part in plainest(each)]
    while definition := next((c for c in conditions if _defines(c, y, mu, variable)), None):
        assert isinstance(definition, Relation)
        conditions.remove(definition)
        value = {definition.left: definition.right}
        tree, *conditions = (substitute(node, value) for node in (tree, *conditions))
    if residual:
        if variable in (y, mu) or mentions(tree, y, mu):
            raise Error(f"a density of the residual cannot also hold {plain(y)} or {plain(mu)}")
        tree, *conditions = (
            substitute(node, {variable: subtract(y, mu)}) for node in (tree, *conditions)
        )
    _check_roles(tree, conditions, y, mu)
    family = assembled(tree, conditions, str(support) if usual else "", y, mu)
    if isinstance(density, str):
        return family
    # SymPy has lost the author's order, and writes mu - y.
    return replace(family, formula=_signs_outside(family.at_residual(tree, subtract(y, mu))))


def _signs_outside(node: Node) -> Node:
    match node := rebuild(node, _signs_outside):
        case Pow(Neg(base), Number(power) as exponent) if power % 2 == 0:
            return Pow(base, exponent)
        case Call("abs" | "cos" | "cosh" as even, (Neg(inner),)):
            return Call(even, (inner,))
        case Mul() | Div() | Neg() if any(isinstance(part, Neg) for part in children(node)):
            return Term.of(node).node
    return node


def listed(items: Iterable[Formula] | str) -> list[Formula]:
    """One text may stand for a list of one."""
    return [items] if isinstance(items, str) else list(items)


def _right_side(tree: Node) -> Node:
    """People write `p(y | mu) = ...` as often as the formula alone."""
    match tree:
        case Relation("=", Apply() | Symbol(), right):
            return right
        case Relation() | Call("and" | "or"):
            raise Error(f"`{plain(tree)}` is a statement, where a formula is needed")
    return tree


def _defines(condition: Node, *reserved: Symbol) -> bool:
    match condition:
        case Relation("=", Symbol() as name, value):
            return name not in reserved and not mentions(value, name)
    return False


def _check_roles(tree: Node, conditions: list[Node], label: Symbol, prediction: Symbol) -> None:
    for condition in conditions:
        if not isinstance(condition, Relation) and parts(condition, "or") == (condition,):
            raise Error(f"`{plain(condition)}` is not a condition")
    if label == prediction:
        raise Error(f"{plain(label)} cannot be both the label and the prediction")
    entry = next((s for s in walk(tree) if is_use(s, label) and s != label), None)
    if entry and label not in shapes_of(label, conditions):
        raise AssumptionError(
            f"{plain(entry)} is an entry of the label, which is not said to be a vector; "
            rf'add --assume "{latex(label)} \in \mathbb R^d" with its length for d, '
            "or for one-hot labels use the model `categorical` with class numbers"
        )
    whole = Call("tuple", (tree, *(c for c in conditions if mentions(c, label))))
    for role, symbol in (("label", label), ("prediction", prediction)):
        if not mentions(whole, symbol):
            raise Error(
                f"the {role} {plain(symbol)} does not occur in `{plain(tree)}`; name the {role} "
                f"with --{role}, or use --residual for a formula in the residual"
            )


def unknown(kind: str, name: str, choices: Iterable[str]) -> Error:
    """The error for a name that is not among the choices, with the nearest that is."""
    nearest = get_close_matches(name.lower(), list(choices), n=1, cutoff=0.5)
    advice = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(choices)}"
    return Error(f"there is no {kind} named `{name}`; {advice}")
