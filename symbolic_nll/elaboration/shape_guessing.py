"""Guessing which undeclared names are vectors and matrices, from their fonts and their use."""

from collections.abc import Mapping, Sequence

from symbolic_nll.elaboration.census import ON_ARRAYS
from symbolic_nll.elaboration.shapes import Mismatch, Shapes
from symbolic_nll.elaboration.sizes import Shape, unknown_shape
from symbolic_nll.elaboration.spelling import family, head_of, is_capital, operands
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.tree import (
    ONE,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    children,
    rebuild,
    walk,
)

_T = Symbol("T")


class Guesser:
    def __init__(
        self, declared: dict[str, Shape], scalars: set[str], layouts: Mapping[Node, str]
    ) -> None:
        self.layouts = layouts
        self.shapes, self.scalars = {**declared}, scalars | {"e", r"\pi", "n", "N", r"\infty"}
        self.vectors: list[Symbol] = []
        self.matrices: list[Symbol] = []  # these are no guess, as a matrix may be 1 by 1

    def convert(self, nodes: Sequence[Node]) -> tuple[Shapes | None, list[Node]]:
        """The nodes with their matrix operations explicit; no Shapes if there are none."""
        nodes = self.survey(nodes)
        while self.shapes or any(map(needs_arrays, walk(*nodes))):
            shapes = Shapes({**self.shapes}, self.layouts)
            try:
                return shapes, shapes.convert(nodes)
            except Mismatch as mismatch:
                if not self._promote(mismatch.scalar, vector=mismatch.vector):
                    raise
        return None, list(nodes)

    def survey(self, nodes: Sequence[Node]) -> Sequence[Node]:
        """Mark the names that are used as arrays. Gives the nodes with ^T read as a transpose."""
        everything = list(walk(*nodes))
        exponents = sum(isinstance(node, Pow) and node.exponent == _T for node in everything)
        if exponents == everything.count(_T) and "T" not in self.scalars:
            nodes = [*map(self._with_transposes, nodes)]
            everything = list(walk(*nodes))
        for node in everything:
            if isinstance(node, Symbol | Apply) and is_bold(head_of(node).name):
                self._mark(node, vector=not _has_capital(node), quietly=True)
        known = -1
        while known < len(self.shapes):
            known = len(self.shapes)
            for node in everything:
                self._from_use(node)
        return nodes

    def _with_transposes(self, node: Node) -> Node:
        if isinstance(node, Pow) and node.exponent == _T:
            names = (n for n in walk(node.base) if isinstance(n, Symbol))
            if any(family(name) not in self.scalars for name in names):
                return Call("transpose", (self._with_transposes(node.base),))
        return rebuild(node, self._with_transposes)

    def _mark(self, node: Node, *, vector: bool, quietly: bool = False) -> bool:
        if not isinstance(node, Symbol | Apply):
            return False
        key, name = family(node), head_of(node).name
        if key in self.shapes or key in self.scalars or letter_of(name) in ("I", "0", "1"):
            return False
        if name.endswith("'") and key.replace("'", "", 1) in self.shapes:
            return False
        self.shapes[key] = unknown_shape(key, "vector" if vector else "matrix")
        if not quietly:
            (self.vectors if vector else self.matrices).append(head_of(node))
        return True

    def _holds_array(self, node: Node) -> bool:
        match node:
            case Symbol() | Apply():
                return family(node) in self.shapes
            case Call("matrix" | "diag" | "odot" | "softmax"):
                return True
            case Call(name, (inner,)) if name not in ("trace", "det", "norm", "abs", "indicator"):
                return self._holds_array(inner)
            case Bind("each", _, (inner,)) | Derivative(_, inner) | Call("given", (inner, *_)):
                return self._holds_array(inner)
            case Add() | Mul() | Neg() | Call("dot" | "E"):
                return any(map(self._holds_array, children(node)))
            case Pow(inner, _) | Div(inner, _) | Bind("sum", _, _, inner):
                return self._holds_array(inner)
        return False

    def _promote(self, node: Node, *, vector: bool, every_term: bool = False) -> bool:
        """Make an array of a term: its capitals are matrices, and its last letter a vector."""
        match node:
            case Add(terms):
                done = [self._promote(t, vector=vector, every_term=every_term) for t in terms]
                return any(done)
            case (
                Neg(inner)
                | Div(inner, _)
                | Bind("sum", _, _, inner)
                | Call("E" | "transpose", (inner,))
                | Derivative(inner, _)
            ):
                return self._promote(inner, vector=vector, every_term=every_term)
            case Pow(inner, Neg() | Number()):
                return _has_capital(inner) and self._promote(inner, vector=False)
            case Mul((*before, last)) | Call("dot", (*before, last)):
                marked = [self._mark(f, vector=False) for f in before if _has_capital(f)]
                if self._holds_array(node) and not any(map(_has_capital, before)):
                    return False
                return self._promote(last, vector=vector, every_term=every_term) or any(marked)
        capital = _has_capital(node)
        if every_term and not vector and not capital:
            return False
        return self._mark(node, vector=vector and not (every_term and capital))

    def _from_use(self, node: Node) -> None:
        match node:
            case Call(name, (inner, *others)) if name in ON_ARRAYS - {"matrix"}:
                for operand in (inner, *others) if name in ("inner", "odot") else (inner,):
                    if not self._holds_array(operand):
                        is_vector = name not in ("trace", "det", "inverse")
                        self._promote(operand, vector=is_vector, every_term=True)
            case _ if spreads := _spreads(node):
                for spread in spreads:
                    self._mark(spread, vector=False)
            case Mul(factors) if any(map(self._holds_array, factors)):
                for before, factor, after in zip(
                    (ONE, *factors), factors, (*factors[1:], None), strict=False
                ):
                    base = (
                        factor.base
                        if isinstance(factor, Pow) and isinstance(factor.exponent, Neg)
                        else factor
                    )
                    if _has_capital(base) and not (
                        after and self._is_row(after) and not self._holds_array(before)
                    ):
                        self._mark(base, vector=False)
                    elif (
                        self._is_row(before) or (self._holds_array(before) and _has_capital(before))
                    ) and not self._holds_array(factor):
                        self._promote(factor, vector=True)

    def _is_row(self, node: Node) -> bool:
        return (
            isinstance(node, Call) and node.name == "transpose" and not _has_capital(node.args[0])
        )


def needs_arrays(node: Node) -> bool:
    return (isinstance(node, Call) and node.name in ON_ARRAYS) or bool(_spreads(node))


def _spreads(node: Node) -> list[Node]:
    """The letters that make the variance of a Gaussian a matrix."""
    match node:
        case (
            Call("gaussian", (*_, variance))
            | Bind("normal", _, (_, variance))
            | Relation("is", variance, Symbol("variance"))
        ):
            names = operands(variance)
            return [name for name in names if letter_of(family(name)) in ("Sigma", "Lambda", "I")]
    return []


def _has_capital(node: Node) -> bool:
    """Whether it is a capital letter, or its inverse or transpose."""
    match node:
        case Pow(inner, Neg()) | Call("transpose", (inner,)):
            return _has_capital(inner)
        case Symbol(name) | Apply(Symbol(name)) if isinstance(node, Symbol) or is_bold(name):
            return is_capital(name)
    return False
