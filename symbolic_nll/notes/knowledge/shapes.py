"""Which plain letters are vectors or matrices, judged from how they are used."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from symbolic_nll.notes.names import identity, is_name
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.tree import (
    ONE,
    Add,
    Apply,
    Bind,
    Call,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    walk,
)

T = Symbol("T")
_COUNTS = ("N", "n", "m", "T")
_ROUNDS = 3


def is_capital(symbol: Symbol) -> bool:
    return letter_of(symbol.name)[:1].isupper() and not symbol.name.startswith(r"\mathrm")


class Shapes:
    """The symbols of one section that are not scalars. Capitals are matrices, the rest vectors."""

    def __init__(self, trees: Sequence[Node], declared: Iterable[Symbol] = ()) -> None:
        self.known = {identity(symbol) for symbol in declared}
        nodes = list(walk(*trees))
        self._horizon = any(isinstance(n, Bind) and T in n.domain for n in nodes)
        for _ in range(_ROUNDS):
            for node in nodes:
                self._learn(node)

    def _learn(self, node: Node) -> None:
        match node:
            case _ if (operand := self._transposed(node)) is not None:
                self._mark(operand)
            case Call("trace" | "det" | "norm" | "inner", (operand, *_)):
                self._mark(operand)
            case Mul(factors):
                for before, after in pairwise(factors):
                    if self._transposed(before) is not None or self._is_matrix(before):
                        # The λ of u'λu is a scalar.
                        self._mark(after if self._leads_a_product(after) else factors[-1])
                    elif self.is_array(after) and self._leads_a_product(before):
                        self._mark(before)
            case Add(members) if any(map(self.is_array, members)):
                for member in members:
                    self._mark(member)
            case Relation("=", left, right) if self.is_array(left) or self.is_array(right):
                self._mark(left)
                self._mark(right)
            case Apply(Symbol(name), (*_, mean, spread)) if letter_of(
                name
            ) == "N" and self._is_matrix(spread):
                self._mark(mean)

    def _transposed(self, node: Node) -> Node | None:
        match node:
            case Call("transpose", (operand,)):
                return operand
            case Pow(base, exponent) if exponent == T and (
                not self._horizon or self.is_array(base)
            ):
                return base if any(is_name(n) for n in walk(base)) else None
        return None

    def _mark(self, node: Node) -> None:
        """Note what it takes for this to be a vector or a matrix."""
        match node:
            case Symbol(name) if is_name(node) and name not in _COUNTS and len(node.sub) < 2:
                self.known.add(identity(node))
            case Add(terms):
                for term in terms:
                    self._mark(term)
            case Neg(operand) | Bind("sum", _, _, operand):
                self._mark(operand)
            case Pow(base, Neg()) if self._leads_a_product(base):
                self._mark(base)
            case Mul(factors):
                for factor in filter(self._leads_a_product, factors):
                    self._mark(factor)
                if not any(self.is_array(f) or self._transposed(f) is not None for f in factors):
                    self._mark(factors[-1])

    def _leads_a_product(self, node: Node) -> bool:
        """Only a capital is taken for a matrix because of what it multiplies."""
        match node:
            case Symbol():
                return is_capital(node)
            case Pow(base, Neg()) | Neg(base):
                return self._leads_a_product(base)
            case Add(members) | Mul(members):
                return any(map(self._leads_a_product, members))
        return False

    def is_array(self, node: Node) -> bool:
        """Whether this is surely not a scalar."""
        match node:
            case Symbol(name):
                return identity(node) in self.known or is_bold(name)
            case (
                Neg(inner)
                | Pow(inner, Neg())
                | Call("transpose", (inner,))
                | Bind("sum", _, _, inner)
            ):
                return self.is_array(inner)
            case Add(terms):
                return any(map(self.is_array, terms))
            case Mul(factors):
                turned = [t for f in factors if (t := self._transposed(f)) is not None]
                arrays = [f for f in factors if self.is_array(f)]
                return bool(arrays) and all(isinstance(t, Symbol) and is_capital(t) for t in turned)
        return False

    def _is_matrix(self, node: Node) -> bool:
        match node:
            case Mul(factors):
                arrays = [f for f in factors if self.is_array(f)]
                return bool(arrays) and self._is_matrix(arrays[-1])
            case Add(terms):
                return any(map(self._is_matrix, terms))
            case Pow(inner, Neg()) | Neg(inner):
                return self._is_matrix(inner)
        return isinstance(node, Symbol) and is_capital(node) and self.is_array(node)

    def facts(self, trees: Sequence[Node], stated: Sequence[Relation]) -> Iterator[Relation]:
        """What the kernel must be told, since it sees one claim and not the whole section."""
        shaped = {
            identity(f.left) for f in stated if isinstance(f.left, Symbol) and declares_shape(f)
        }
        used = (identity(node) for node in walk(*trees) if isinstance(node, Symbol))
        for symbol in dict.fromkeys(used if self.known else ()):
            if symbol in self.known - shaped and not is_bold(symbol.name) and symbol.name != "I":
                yield Relation("is", symbol, Symbol("matrix" if is_capital(symbol) else "vector"))


def declares_shape(fact: Relation) -> bool:
    match fact:
        case Relation("in", _, Call("reals", dimensions)):
            return dimensions not in ((), (ONE,))
        case Relation("is", _, Symbol(word)):
            return word in ("matrix", "vector")
    return False
