"""The state of one case of a proof: what is known, what is bound, and what must be defined.

The rules are written against this class. `rules.normalising` joins them to it.
"""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import Any

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, OF_RELATION, POSITIVE, RELATION_OF
from symbolic_nll.kernel.algebra.polynomial import Atom, Exponent, Poly, monomial, total
from symbolic_nll.kernel.algebra.signs import Facts, Theory
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.primitives import OURS, own, table
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import (
    INTEGER,
    REAL,
    Bind,
    Call,
    Relation,
    Sort,
    Term,
    Variable,
    call,
    conjuncts,
)

End = Poly | None  # of a range; None is infinite
CANONICAL = "#"  # the mark of the variable inside the atom of a sum, integral or expectation


class Mode(Enum):
    """What to do with a condition that an expression needs in order to be defined."""

    ASSUME = "the left side: the claim is only about where it is defined"
    CHECK = "the right side: prove it, or list it among the conditions"
    IGNORE = "a formula of our own, already known to be defined"


class Normaliser(Theory):
    def __init__(self, sequent: Sequent, case: Sequence[Term]) -> None:
        super().__init__()
        self.sequent, self.case, self.facts, self.mode = sequent, case, Facts(self), Mode.IGNORE
        self.env: dict[Variable, Poly] = {}  # the values of bound variables
        self.ranges: tuple[Hashable, ...] = ()
        self.gaps: dict[Variable, list[tuple[Poly, int]]] = {}  # from a bound variable to its ends
        self.conditions: dict[Term, None] = {}
        self.open_signs: dict[Poly, int] = {}  # signs worth splitting into cases
        self.learned: list[tuple[Poly, int]] = []  # from being defined, in the innermost scope
        self.defined: dict[Hashable, list[tuple[Poly, int]]] = {}  # met on the left, by range
        self.news = 0
        self.memo: dict[Hashable, Any] = {}
        self.outermost: Facts | None = None
        # What hypotheses say of single atoms, in every scope.
        self.solved: dict[Atom, Term] = {}
        self.finite: dict[Atom, tuple[Term, ...]] = {}
        self.whole: set[Atom] = set()
        self.properties: dict[Atom, set[str]] = {}
        self.word_rules: dict[Any, Any] = {}  # a word of matrices, and what it equals
        self.word_lengths: list[int] = []
        self.matrices: dict[Hashable, set[str]] = {}  # properties of those that have no name
        self._variables: dict[Hashable, Variable] = {}

    @abstractmethod
    def value(self, term: Term) -> Poly:
        """The normal form of a number."""

    @abstractmethod
    def atom(self, kind: str, *args: Hashable, power: Exponent = 1, **options: Any) -> Poly:
        """A power of an atom, or of what an assumed equation says that it equals."""

    @abstractmethod
    def truth(self, condition: Term) -> Poly:
        """1 where the condition holds, else 0."""

    def symbol(self, variable: Variable) -> Atom:
        return self.intern("symbol", variable, (), name=variable)

    def require(self, poly: Poly, mask: int, shown: Term | None = None) -> None:
        """What has just been met is defined only where the sign of `poly` is in `mask`."""
        if self.mode is Mode.IGNORE or self.facts.has(poly, mask):
            return
        if self.mode is Mode.CHECK:
            self.conditions[Relation(RELATION_OF[mask], shown or written(poly), typed.ZERO)] = None
        self.remember(poly, mask)

    def relying(self) -> "Under":
        """Where the rules need more than the function does, that is a condition on either side."""
        return self.under(Mode.CHECK if self.mode is Mode.ASSUME else self.mode)

    def require_unless_seen(self, key: Hashable, poly: Poly, mask: int, shown: Term) -> None:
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
        if is_bound(poly) or not self.facts.signs(poly) & mask:
            return False
        with self.under(Mode.CHECK):
            self.require(poly, mask)
        return True

    def wonder(self, poly: Poly, mask: int) -> None:
        if not is_bound(poly):
            self.open_signs.setdefault(poly, mask)

    def is_integer(self, poly: Poly) -> bool:
        return all(
            c.q == 1 and all(isinstance(k, int) and k > 0 and self._is_whole(a) for a, k in m)
            for m, c in poly.terms.items()
        )

    def _is_whole(self, atom: Atom) -> bool:
        if atom.kind in ("sum", "abs"):
            return self.is_integer(atom.args[0])
        if atom.kind in ("symbol", "apply"):
            return atom.args[0].sort.kind == "integer" or atom in self.whole
        return atom.kind in ("holds", "parity", "floor")

    def under(self, mode: Mode, env: dict[Variable, Poly] | None = None) -> "Under":
        return Under(self, mode, self.env if env is None else env)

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
    def ranging(
        self, low: End, high: End, sort: Sort = REAL, law: Hashable = None
    ) -> Iterator[Atom]:
        """A scope with a variable between two ends, which are excluded unless it is an integer.

        Each range has a variable of its own, so what is known of its atoms holds everywhere.
        """
        outer, discrete = self.ranges, sort is INTEGER
        ranges = (*outer, (low, high, sort, law))
        name = self._variables.setdefault(ranges, own(f"t_{len(self._variables)}", sort))
        variable, inside = self.symbol(name), NONNEGATIVE if discrete else POSITIVE
        if name not in self.gaps:
            self.gaps[name] = [(variable.poly - low, inside)] if low is not None else []
            self.gaps[name] += [(high - variable.poly, inside)] if high is not None else []
        # What a sum or a mean needs in order to be defined holds again in any other over its range.
        kept = self.defined.setdefault(ranges, []) if discrete or law is not None else []
        self.ranges = ranges
        try:
            with self.scope() as learned:
                for poly, mask in self.gaps[name]:
                    self.facts.learn(poly, mask, is_news=True)
                for poly, mask in kept:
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
        """Keep a variable from being used again while its range is no longer assumed."""
        outer, self.ranges = self.ranges, (*self.ranges, variable)
        try:
            yield
        finally:
            self.ranges = outer

    def quietly(self, term: Term, values: dict[Variable, Poly] | None = None) -> Poly:
        with Under(self, Mode.IGNORE, values or {}):
            return self.value(term)

    def formula(self, text: str, /, **values: Poly) -> Poly:
        return self.quietly(table(text), lettered(values))

    def assume_formula(self, text: str, /, **values: Poly) -> None:
        with self.under(Mode.IGNORE, lettered(values)):
            self.assume(table(text))

    def assume(self, condition: Term) -> None:
        """Learn the comparisons in a condition, in this scope. All else is passed over."""
        for part in conjuncts(condition):
            match part:
                case Relation(op, left, right) if not left.is_array:
                    self.facts.learn(self.value(left) - self.value(right), OF_RELATION[op])
                case Call("among", (x, *values)):
                    for op, end in ((">=", "min"), ("<=", "max")):
                        self.assume(Relation(op, x, call(end, *values)))

    def put(self, poly: Poly, name: Variable, value: Poly) -> Poly:
        """Substitute for a bound variable."""
        parts = poly.by(name).items()
        return total(c * self.quietly(written(monomial(m)), {name: value}) for m, c in parts)

    def sum_of(self, body: Poly, index: Variable, low: Poly, high: Poly) -> Poly:
        return self.quietly(Bind("sum", index, (written(low), written(high)), written(body)))


class Under:
    """A block in another mode, or with other values for the bound variables."""

    __slots__ = ("nf", "state")

    def __init__(self, nf: Normaliser, mode: Mode, env: dict[Variable, Poly]) -> None:
        self.nf, self.state = nf, (mode, env)

    def __enter__(self) -> None:
        nf = self.nf
        (nf.mode, nf.env), self.state = self.state, (nf.mode, nf.env)

    def __exit__(self, *_: object) -> None:
        self.nf.mode, self.nf.env = self.state


def lettered(values: dict[str, Poly]) -> dict[Variable, Poly]:
    return {own(letter): value for letter, value in values.items()}


def is_bound(poly: Poly) -> bool:
    """Whether it speaks of the variable of a sum, an integral or an expectation around it."""
    return any(variable.mark.startswith((OURS, CANONICAL)) for variable in poly.free)
