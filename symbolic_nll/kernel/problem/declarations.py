"""What each assumption says: comparisons, or a set, a shape, a property or a distribution."""

from collections.abc import Iterable, Iterator, Sequence

from symbolic_nll.kernel.problem import distributions, quantifiers
from symbolic_nll.kernel.problem.census import Census
from symbolic_nll.kernel.problem.primitives import family, membership
from symbolic_nll.kernel.problem.shapes import Shape, unknown_shape
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    ONE,
    Apply,
    Call,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    bindings,
    call,
    free_names,
    is_moment,
    is_plain,
    substitute,
    walk,
)

_MEANINGS = {
    "positive": "x > 0", "negative": "x < 0", "nonnegative": "x >= 0", "nonzero": "x != 0",
    "integer": "x in Z", "natural": "x in N", "nonnegative integer": "x in N",
    "positive integer": "x in {1, ...}", "binary": "x in {0, 1}", "real": "x in R",
    "scalar": "x in R",
}  # fmt: skip
MATRIX_WORDS = {  # each with what it implies
    "positive definite": {"positive semidefinite", "symmetric", "invertible"},
    "positive semidefinite": {"symmetric"},
    "orthogonal": {"invertible"},
    "symmetric": set(), "invertible": set(), "idempotent": set(), "matrix": set(),
}  # fmt: skip


def declare_counts(problem: Problem, symbols: Iterable[Symbol]) -> None:
    """The limit of a sum and the size of an array are positive integers."""
    for symbol in symbols:
        if family(symbol) not in problem.counts:
            problem.counts.add(family(symbol))
            problem.integers.add(family(symbol))
            indices = [index.name for index in symbol.sub + symbol.sup if is_plain(index)]
            quantifiers.file_fact(problem, Relation(">=", symbol, ONE), indices)


class Declarations:
    def __init__(self, problem: Problem, census: Census) -> None:
        self.problem = problem
        self.averages = any(map(is_moment, census.nodes))
        self.shapes: dict[str, Shape] = {}
        self.scalars: set[str] = set()
        self.constants: set[str] = set()

    def facts(self, assumption: Node) -> Iterator[Node]:
        """The comparisons in an assumption. Whatever else it says is noted."""
        match assumption:
            case Relation("is", subject, Symbol(word)) if word in _MEANINGS:
                yield from self.facts(
                    substitute(formula(_MEANINGS[word]), bindings("x", [subject]))
                )
            case Relation("is", Call("tuple", subjects), Symbol(word)):
                self._independent(word, subjects)
            case Relation("perp", left, right):
                self._independent("independent", (left, right))
            case Relation("is", Symbol() | Apply() as subject, Symbol(word)):
                self._describe(family(subject), word)
            case Relation("in", subject, Call() as where):
                yield from self._member(subject, where)
            case Relation("in", _, Symbol(name)) if not name.startswith((r"\mathbb", r"\Delta")):
                pass  # a set with no standard meaning may hold anything
            case Relation("sim", subject, written):
                yield from self._distributed(subject, written)
            case Relation("=", a, b) if _is_transpose(a, b) or _is_transpose(b, a):
                self._describe(family(a) or family(b), "symmetric")
            case Relation(op, left, right) if op in COMPARISONS:
                if op not in ("=", "!="):
                    self.scalars.update(map(family, (left, right)))
                yield assumption
            case Call("or" | "and") | Relation("notin"):
                yield assumption
            case _:
                self.problem.doubts.append(f"the assumption {plain(assumption)} could not be used")

    def _member(self, subject: Node, where: Call) -> Iterator[Node]:
        problem, name, members = self.problem, family(subject), where.args
        if where.name == "reals" and members and name:
            self.shapes[name] = members[0], (*members, ONE)[1]
            return
        self.scalars.add(name)
        special = problem.counts | (free_names(where) if where.name == "set" else set())
        indices = subject.sub + subject.sup if isinstance(subject, Symbol) else ()
        general = {i.name for i in indices if is_plain(i)} - special
        whole_family = isinstance(subject, Symbol) and len(general) == len(indices)
        if whole_family and where.name == "integers":
            problem.integers.add(name)
            where = Call("[]", members)
        elif whole_family and where.name == "set":
            problem.finite[name] = members
            sizes = (each.operand if isinstance(each, Neg) else each for each in members)
            if all(isinstance(size, Number) and size.value.denominator == 1 for size in sizes):
                problem.integers.add(name)
            where = call("[]", *(call(end, *members, members[0]) for end in ("min", "max")))
        yield membership(subject, where)

    def _distributed(self, subject: Node, written: Node) -> Iterator[Node]:
        doubts = self.problem.doubts if self.averages else []
        self.problem.random.add(family(subject))
        law = distributions.law(written, doubts)
        if law is None or not isinstance(subject, Symbol):
            doubts.append(f"the distribution of {plain(subject)} is not a known one")
            return
        self.problem.laws[family(subject)] = subject, law
        self.constants.update(family(n) for n in walk(*law.parameters) if isinstance(n, Symbol))
        for fact in law.facts(subject):
            yield from self.facts(fact)

    def _independent(self, sense: str, subjects: Sequence[Node]) -> None:
        if all(isinstance(subject, Symbol) for subject in subjects):
            self.problem.random.update(map(family, subjects))
            self.problem.independent.append((sense, {*map(family, subjects)}))
        else:
            self.problem.doubts.append("an assumption of independence could not be used")

    def _describe(self, name: str, word: str) -> None:
        if word == "constant":
            self.constants.add(name)
        elif word.startswith("random"):
            self.problem.random.add(name)
        if word.endswith("vector"):
            self.shapes.setdefault(name, unknown_shape(name, "vector"))
        elif word in MATRIX_WORDS:
            self.problem.properties.setdefault(name, set()).update({word}, MATRIX_WORDS[word])
            self.shapes.setdefault(
                name, unknown_shape(name, word if word == "matrix" else "square")
            )


def _is_transpose(node: Node, of: Node) -> bool:
    return isinstance(of, Symbol) and node in (call("transpose", of), Pow(of, Symbol("T")))
