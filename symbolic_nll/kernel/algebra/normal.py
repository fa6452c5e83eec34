"""Written trees to normal forms, under the facts of one case, minding what must be defined."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import TYPE_CHECKING, Any

from flint import fmpq

from symbolic_nll.kernel.algebra import calls, elementary, equations, integrals, matrices, sums
from symbolic_nll.kernel.algebra.masks import (
    NONNEGATIVE,
    NONZERO,
    NULL,
    OF_RELATION,
    POSITIVE,
    RELATION_OF,
)
from symbolic_nll.kernel.algebra.polynomial import (
    Atom,
    Exponent,
    Poly,
    constant,
    monomial,
    product,
    total,
)
from symbolic_nll.kernel.algebra.ring import Ring
from symbolic_nll.kernel.algebra.signs import Facts
from symbolic_nll.kernel.algebra.written import atom_tree, written
from symbolic_nll.kernel.problem.primitives import family, is_matrix, table
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax import tree
from symbolic_nll.syntax.tree import (
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
)

if TYPE_CHECKING:
    from symbolic_nll.kernel.problem.statement import Problem

End = Poly | None  # of a range; None is infinite


class Mode(Enum):
    """What to do with a condition that an expression needs in order to be defined."""

    ASSUME = "the left side: the claim is only about where it is defined"
    CHECK = "the right side: prove it, or list it among the conditions"
    IGNORE = "a formula of our own, already known to be defined"


class Normaliser(Ring):
    def __init__(self, problem: Problem, case: Sequence[Node] = ()) -> None:
        """Raises Contradiction if the problem's facts and those of the case cannot all hold."""
        super().__init__()
        self.problem, self.facts, self.mode = problem, Facts(self), Mode.IGNORE
        self.env: dict[str, Any] = {}  # the values of bound variables
        self.ranges: tuple[tuple[Atom, End, End], ...] = ()
        self.conditions: dict[Node, None] = {}
        self.open_signs: dict[Poly, int] = {}  # signs worth splitting into cases
        self.learned: list[tuple[Poly, int]] = []  # from being defined, in the innermost scope
        self.defined: dict[Hashable, list[tuple[Poly, int]]] = {}  # met on the left, by range
        self.news = 0
        self.solved: dict[Atom, Node] = {}
        self.memo: dict[Hashable, Any] = {}
        self.outermost: Facts | None = None
        equations.take_in(self, problem.facts, case)
        self.outermost = self.facts

    def atom(self, kind: str, *args: Hashable, power: Exponent = 1, **options: Any) -> Poly:
        """A power of an atom, or of what an assumed equation says that it equals."""
        atom = self.intern(kind, *args, **options)
        if atom in self.solved:
            return elementary.power(self, self.quietly(self.solved[atom]), constant(power))
        return atom.poly if power == 1 else monomial(((atom, power),))

    def value(self, node: Node) -> Poly:
        spend()
        match node:
            case Symbol():
                return self._symbol(node)
            case Number(value):
                return constant(fmpq(value.numerator, value.denominator))
            case Mul(factors):
                return product(map(self.value, factors))
            case Add(terms):
                return total([*map(self.value, terms)])
            case Neg(operand):
                return -self.value(operand)
            case Div(top, bottom):
                return self.value(top) * self._reciprocal(bottom)
            case Pow(base, exponent):
                return self._power(base, exponent)
            case Call():
                return calls.value(self, node)
            case Apply(head, args, separators, derivatives):
                shape = Apply(_blank(head), (tree.ZERO,) * len(args), separators, derivatives)
                values = map(self._argument, (*head.sub, *head.sup, *args))
                return self._member(self.intern("apply", shape, *values, name=head.name))
            case Bind("sum" | "prod"):
                return sums.value(self, node)
            case Bind():
                return integrals.value(self, node)
        raise Undecidable("a relation stands where a value is needed")

    def _symbol(self, node: Symbol) -> Poly:
        if node.sub or node.sup:
            indices = map(self._argument, node.sub + node.sup)
            return self._member(
                self.intern("symbol", node.name, len(node.sub), *indices, name=family(node))
            )
        if node.name in self.env:
            bound: Poly = self.env[node.name]
            return bound
        if node == tree.PI:
            return self.atom("pi")
        if node == tree.INFINITY:
            raise Undecidable("infinity can only be the end of a range")
        return self._member(self.intern("symbol", node.name, 0, name=node.name))

    def _member(self, atom: Atom) -> Poly:
        if atom not in self.memo:
            self.memo[atom] = None
            equations.on_first_sight(self, atom)
        return self.quietly(self.solved[atom]) if atom in self.solved else atom.poly

    def _argument(self, node: Node) -> Hashable:
        return matrices.value(self, node) if is_matrix(node) else self.cancel(self.value(node))

    def _reciprocal(self, node: Node) -> Poly:
        match node:
            case Mul(factors):
                return product(map(self._reciprocal, factors))
            case Pow(base, Number(power)) if power.denominator == 1 and power > 0:
                return self._reciprocal(base) ** int(power)
        value = self.value(node)
        self.require(value, NONZERO, node)
        return self.invert(value)

    def _power(self, base_tree: Node, exponent_tree: Node) -> Poly:
        base, exponent = self.value(base_tree), self.cancel_groups(self.value(exponent_tree))
        if self.mode is not Mode.IGNORE and (exponent.whole or 0) <= 0 and exponent:
            zero_allowed = self.facts.has(exponent, NONNEGATIVE)
            whole = self.is_integer(exponent)
            mask = (NULL if zero_allowed else 0) | (NONZERO if whole else POSITIVE)
            if exponent.number is not None or (whole and self.facts.has(-exponent, POSITIVE)):
                self.require(base, mask, base_tree)
            else:
                # x**a is also defined at a negative x when a happens to be whole.
                self.require_unless_seen((base, exponent), base, mask, base_tree)
        return elementary.power(self, base, exponent)

    def require(self, poly: Poly, mask: int, shown: Node | None = None) -> None:
        """What has just been met is defined only where the sign of `poly` is in `mask`."""
        if self.mode is Mode.IGNORE or self.facts.has(poly, mask):
            return
        if self.mode is Mode.CHECK:
            self.conditions[Relation(RELATION_OF[mask], shown or written(poly), tree.ZERO)] = None
        self.remember(poly, mask)

    def rely_on(self, poly: Poly, mask: int, shown: Node | None = None) -> None:
        """The rules need more than the function does, so this is a condition on either side."""
        with self.under(Mode.CHECK if self.mode is Mode.ASSUME else self.mode):
            self.require(poly, mask, shown)

    def require_unless_seen(self, key: Hashable, poly: Poly, mask: int, shown: Node) -> None:
        """A condition that is enough but not necessary, so nothing follows from it on the left."""
        if self.mode is Mode.ASSUME:
            self.defined[key, self.ranges] = []
        elif not any((key, ranges) in self.defined for ranges in (self.ranges, ())):
            self.require(poly, mask, shown)

    def remember(self, poly: Poly, mask: int) -> None:
        self.facts.learn(poly, mask)
        self.learned.append((poly, mask))
        self.news += 1

    def granted(self, poly: Poly, mask: int) -> bool:
        """Whether a rule may rest on this sign: it is known, or can be listed as a condition."""
        if self.facts.has(poly, mask):
            return True
        scoped = any(variable.free & poly.free for variable, _, _ in self.ranges)
        if scoped or not self.problem.may_add_conditions or not self.facts.signs(poly) & mask:
            return False
        with self.under(Mode.CHECK):
            self.require(poly, mask)
        return True

    def wonder(self, poly: Poly, mask: int) -> None:
        if not any(name[0] in "@#" for name in poly.free):
            self.open_signs.setdefault(poly, mask)

    def is_integer(self, poly: Poly) -> bool:
        return all(
            c.q == 1 and all(isinstance(k, int) and k > 0 and self._is_whole(a) for a, k in m)
            for m, c in poly.terms.items()
        )

    def _is_whole(self, atom: Atom) -> bool:
        if atom.kind in ("sum", "abs"):
            return self.is_integer(atom.args[0])
        if atom.kind == "symbol":
            key = family(atom_tree(atom))
            return key in self.problem.integers or key[:2] in ("@i", "#i")
        return atom.kind in ("holds", "parity", "floor")

    @contextmanager
    def under(self, mode: Mode, env: dict[str, Any] | None = None) -> Iterator[None]:
        outer = self.mode, self.env
        self.mode, self.env = mode, self.env if env is None else env
        try:
            yield
        finally:
            self.mode, self.env = outer

    @contextmanager
    def scope(self) -> Iterator[list[tuple[Poly, int]]]:
        """Facts learned inside are forgotten after. Yields those that came from being defined."""
        outer = self.facts, self.learned
        self.facts, self.learned = self.facts.copy(), []
        try:
            yield self.learned
        finally:
            self.facts, self.learned = outer

    @contextmanager
    def ranging(self, low: End, high: End, *, discrete: bool) -> Iterator[Atom]:
        """A scope with a new variable between two ends, excluded unless it is discrete."""
        name = f"@{'i' if discrete else 'x'}{len(self.ranges)}"
        variable, outer = self.intern("symbol", name, 0, name=name), self.ranges
        self.ranges = (*outer, (variable, low, high))
        # What a sum needs in order to be defined holds again in any sum over the same range.
        kept = self.defined.setdefault(self.ranges, []) if discrete else []
        try:
            with self.scope() as learned:
                inside = NONNEGATIVE if discrete else POSITIVE
                gaps = [variable.poly - low] if low is not None else []
                gaps += [high - variable.poly] if high is not None else []
                for poly, mask in (*((gap, inside) for gap in gaps), *kept):
                    self.facts.learn(poly, mask)
                yield variable
        finally:
            self.ranges = outer
        kept += learned
        if learned and (low is None or high is None or self.facts.has(high - low, inside)):
            for poly, mask in learned:
                if name not in poly.free:
                    self.remember(poly, mask)

    @contextmanager
    def reserving(self, variable: Atom) -> Iterator[None]:
        """Keep a variable's name from being used again while its range is no longer assumed."""
        outer, self.ranges = self.ranges, (*self.ranges, (variable, None, None))
        try:
            yield
        finally:
            self.ranges = outer

    def quietly(self, node: Node, **values: Any) -> Poly:
        with self.under(Mode.IGNORE, values):
            return self.value(node)

    def formula(self, text: str, /, **values: Poly) -> Poly:
        return self.quietly(table(text), **values)

    def assume_formula(self, text: str, /, **values: Poly) -> None:
        with self.under(Mode.IGNORE, values):
            self.assume(table(text))

    def assume(self, condition: Node) -> None:
        """Learn the comparisons in a condition. What is not a comparison is passed over."""
        for part in tree.parts(condition, "and"):
            if isinstance(part, Relation) and part.op in OF_RELATION and not is_matrix(part.left):
                self.facts.learn(
                    self.value(part.left) - self.value(part.right), OF_RELATION[part.op]
                )

    def instantiate(self, atom: Atom) -> None:
        equations.instantiate(self, atom)

    def put(self, poly: Poly, name: str, value: Poly) -> Poly:
        """Substitute for a bound variable."""
        parts = poly.by(name).items()
        return total(c * self.quietly(written(monomial(m)), **{name: value}) for m, c in parts)

    def sum_of(self, body: Poly, index: str, low: Poly, high: Poly) -> Poly:
        return self.quietly(
            Bind("sum", Symbol(index), (written(low), written(high)), written(body))
        )


def _blank(head: Symbol) -> Symbol:
    return Symbol(head.name, (tree.ZERO,) * len(head.sub), (tree.ZERO,) * len(head.sup))
