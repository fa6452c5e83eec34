"""From written trees to a Problem: definitions, names, ranges, shapes, then the primitives."""

from collections.abc import Iterator, Sequence

from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel.problem import arrays, distributions, quantifiers, randomness
from symbolic_nll.kernel.problem.census import Census
from symbolic_nll.kernel.problem.definitions import EVENT, Definitions
from symbolic_nll.kernel.problem.primitives import family, lower, membership, shown
from symbolic_nll.kernel.problem.ranges import Ranges
from symbolic_nll.kernel.problem.shapes import Shape
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import TooLarge, Undecidable
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    ONE,
    Apply,
    Bind,
    Call,
    Derivative,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_plain,
    parts,
    substitute,
    walk,
)

_MEANINGS = {
    "positive": "x > 0", "negative": "x < 0", "nonnegative": "x >= 0", "nonzero": "x != 0",
    "integer": "x in Z", "natural": "x in N", "nonnegative integer": "x in N",
    "positive integer": "x in {1, ...}", "binary": "x in {0, 1}", "real": "x in R",
    "scalar": "x in R",
}  # fmt: skip
_MATRIX_WORDS = {
    "positive definite": {"positive semidefinite", "symmetric", "invertible"},
    "positive semidefinite": {"symmetric"},
    "orthogonal": {"invertible"},
    "symmetric": set(), "invertible": set(), "idempotent": set(), "matrix": set(),
}  # fmt: skip


def pose(claim: Node, assumptions: Sequence[Node], *, lenient: bool = False) -> Problem:
    problem = Problem(lenient=lenient)
    given = [part for assumption in assumptions for part in parts(assumption, "and")]
    for part in given:
        if not isinstance(part, Relation) and not (isinstance(part, Call) and part.name == "or"):
            raise AssumptionError(
                f"`{plain(part)}` is not a condition: it has no relation such as >"
            )
    census = Census(claim, given)
    definitions = Definitions(census, claim, problem.remarks, problem.doubts)
    definitions.laws = {a.left: a.right for a in given if isinstance(a, Relation) and a.op == "sim"}
    kept = [
        a for a in given if not (isinstance(a, Relation) and a.op == "=" and definitions.accept(a))
    ]
    nodes, everything = [claim, *kept], census.nodes
    if definitions.table or any(
        isinstance(node, Apply | Derivative) or getattr(node, "name", "") == r"\delta"
        for node in everything
    ):
        nodes = [*map(definitions.inline, nodes)]
        everything = list(walk(*nodes))
    if any(
        (
            isinstance(n, Bind)
            and (len(n.domain) != 2 or n.kind == "int" or not is_plain(n.variable))
        )
        or (isinstance(n, Call) and n.name in ("between", "softmax"))
        for n in everything
    ):
        nodes = [
            *map(Ranges(nodes[0], everything, problem.remarks, problem.doubts).complete, nodes)
        ]
        census = _recount(census, nodes)
    elif definitions.table:
        census = _recount(census, nodes)
    if census.taken or census.has_labels:
        nodes = [*map(census.folded, nodes)]
    if _are_probabilities(everything):
        problem.doubts.append("its functions may be probabilities, whose laws are not known here")
    if not lenient and (named := _unknown_function(nodes[0])):
        problem.doubts.append(
            f"{plain(named)} may have a meaning that is not known here; define it"
        )
    problem.originals = census.originals
    _Poser(problem, census).pose(nodes[0], nodes[1:])
    return problem


def _unknown_function(claim: Node) -> Node | None:
    """An undefined function called by a word, or by a capital and on one side only, as H(p) is."""
    sides = [
        {n.function: None for n in walk(side) if isinstance(n, Apply)} for side in children(claim)
    ]
    for head in (head for side in sides for head in side):
        word, everywhere = letter_of(head.name), all(head in side for side in sides)
        if head.name.startswith(r"\mathrm") or (word[:1].isupper() and not everywhere):
            return head
    return None


def _are_probabilities(nodes: list[Node]) -> bool:
    """p(x, y) and p(x | y), or P(X = 1), are not just any functions."""
    applied = [node for node in nodes if isinstance(node, Apply)]
    names = [*{family(node): node.function.name for node in applied}.values()]
    events = any(letter_of(n.function.name) in ("P", "Pr", EVENT) for n in applied)
    return events or (
        len(names) > len({*names})
        and any("|" in n.separators or n.function.name in "pq" for n in applied)
    )


def _recount(census: Census, nodes: list[Node]) -> Census:
    again = Census(nodes[0], nodes[1:])
    again.taken |= census.taken
    return again


class _Poser:
    def __init__(self, problem: Problem, census: Census) -> None:
        self.problem, self.census = problem, census
        self.averages = any(map(randomness.is_moment, census.nodes))
        self.shapes: dict[str, Shape] = {}
        self.scalars: set[str] = set()
        self.constants: set[str] = set()

    def pose(self, claim: Node, assumptions: list[Node]) -> None:
        problem, everything = self.problem, self.census.nodes
        self._count(claim, *assumptions)
        nodes = [claim, *(fact for assumption in assumptions for fact in self._facts(assumption))]
        if self.averages:
            fixed = self.constants | problem.counts
            problem.random = randomness.random_names(
                claim, nodes[1:], problem.random, fixed, problem.doubts
            )
            nodes = [*map(randomness.without_measures, nodes)]
        if self.shapes or arrays.are_used(nodes, everything):
            nodes = self._with_arrays(nodes)
        problem.claim = lower(nodes[0])
        facts: list[Node] = []
        for node in nodes[1:]:
            try:
                facts += parts(lower(node), "and")
            except TooLarge:
                raise
            except Undecidable:
                problem.doubts.append(f"the assumption {plain(shown(node))} could not be used")
        quantifiers.file_facts(problem, self.census, facts)

    def _count(self, *nodes: Node) -> None:
        """A free symbol in the limits of a sum is a positive integer."""
        if not self.census.counts:
            return
        binders = [
            n
            for n in walk(*nodes)
            if isinstance(n, Bind) and n.kind in ("sum", "prod", "max", "min")
        ]
        for symbol in dict.fromkeys(
            walk(*(end for b in binders if len(b.domain) == 2 for end in b.domain))
        ):
            if isinstance(symbol, Symbol) and (
                symbol.name in self.census.counts or symbol in self.census.originals
            ):
                self._declare_count(symbol)

    def _declare_count(self, symbol: Symbol) -> None:
        if family(symbol) not in self.problem.counts:
            self.problem.counts.add(family(symbol))
            self.problem.integers.add(family(symbol))
            indices = [index.name for index in symbol.sub + symbol.sup if is_plain(index)]
            quantifiers.file_fact(self.problem, Relation(">=", symbol, ONE), indices)

    def _facts(self, assumption: Node) -> Iterator[Node]:
        """The comparisons in an assumption. Whatever else it says is noted in the problem."""
        problem = self.problem
        match assumption:
            case Relation("is", subject, Symbol(word)) if word in _MEANINGS:
                yield from self._facts(substitute(formula(_MEANINGS[word]), {Symbol("x"): subject}))
            case Relation("is", Call("tuple", subjects), Symbol(word)):
                self._independent(word, subjects)
            case Relation("perp", left, right):
                self._independent("independent", (left, right))
            case Relation("is", Symbol() | Apply() as subject, Symbol(word)):
                self._describe(family(subject), word)
            case Relation("in", Symbol() | Apply() as subject, Call("reals", sizes)):
                if sizes:
                    self.shapes[family(subject)] = sizes[0], (*sizes, ONE)[1]
                else:
                    self.scalars.add(family(subject))
            case Relation("in", Symbol() as subject, Call("integers", ends)) if (
                self._is_whole_family(subject)
            ):
                problem.integers.add(family(subject))
                self.scalars.add(family(subject))
                yield membership(subject, Call("[]", ends))
            case Relation("in", subject, Call(name, members) as where):
                if name == "set" and isinstance(subject, Symbol) and self._is_whole_family(subject):
                    problem.finite[family(subject)] = members
                    signless = (m.operand if isinstance(m, Neg) else m for m in members)
                    if all(isinstance(m, Number) and m.value.denominator == 1 for m in signless):
                        problem.integers.add(family(subject))
                    yield Relation(">=", subject, call("min", *members, *members[:1]))
                    yield Relation("<=", subject, call("max", *members, *members[:1]))
                else:
                    yield membership(subject, where)
                self.scalars.add(family(subject))
            case Relation("sim", Symbol() as subject, Apply(head, args)) if (
                law := distributions.law(head, args, problem.doubts if self.averages else [])
            ):
                problem.random.add(family(subject))
                problem.laws[family(subject)] = subject, law
                self.constants.update(family(n) for n in walk(*args) if isinstance(n, Symbol))
                for fact in law.facts(subject):
                    yield from self._facts(fact)
            case Relation("sim", subject, _):
                problem.random.add(family(subject))
                if self.averages:
                    problem.doubts.append(
                        f"the distribution of {plain(subject)} is not a known one"
                    )
            case Relation(
                "=", Symbol() as subject, Call("transpose", (same,)) | Pow(same, Symbol("T"))
            ) | Relation(
                "=", Call("transpose", (same,)) | Pow(same, Symbol("T")), Symbol() as subject
            ) if same == subject:
                self._describe(family(subject), "symmetric")
            case Relation(op, left, right) if op in COMPARISONS:
                if op not in ("=", "!="):
                    self.scalars.update(map(family, (left, right)))
                yield assumption
            case Call("or" | "and") | Relation("notin"):
                yield assumption
            case Relation("in", _, Symbol()):
                pass  # a set with no other meaning may hold anything
            case _:
                problem.doubts.append(f"the assumption {plain(assumption)} could not be used")

    def _is_whole_family(self, symbol: Symbol) -> bool:
        return all(
            is_plain(i) and i.name not in self.problem.counts for i in symbol.sub + symbol.sup
        )

    def _independent(self, sense: str, subjects: Sequence[Node]) -> None:
        if not all(isinstance(subject, Symbol) for subject in subjects):
            self.problem.doubts.append("an assumption of independence could not be used")
            return
        self.problem.random.update(map(family, subjects))
        self.problem.independent.append((sense, {*map(family, subjects)}))

    def _describe(self, name: str, word: str) -> None:
        if word == "constant":
            self.constants.add(name)
        elif word.startswith("random"):
            self.problem.random.add(name)
        if word.endswith("vector"):
            self.shapes.setdefault(name, (Symbol(f"#d{name}"), ONE))
        elif word in _MATRIX_WORDS:
            self.problem.properties.setdefault(name, set()).update({word}, _MATRIX_WORDS[word])
            self.shapes.setdefault(
                name, (Symbol(f"#d{name}"), Symbol(f"#d{name}{'.' * (word == 'matrix')}"))
            )

    def _with_arrays(self, nodes: list[Node]) -> list[Node]:
        problem = self.problem
        guesser = arrays.Guesser(self.shapes, self.scalars | problem.counts | self.census.bound)
        shapes, nodes = guesser.convert(nodes, problem.originals)
        if shapes is None:
            return nodes
        problem.shapes = {
            name: (shapes.size(r), shapes.size(c)) for name, (r, c) in shapes.shapes.items()
        }
        problem.by_entries, problem.conditions = shapes.by_entries, [*shapes.forced]
        problem.facts += shapes.forced
        problem.remarks += filter(None, [guesser.remark()])
        sizes = [
            a
            for n in walk(*nodes)
            if isinstance(n, Call) and n.name in ("array", "identity", "ones")
            for a in n.args[n.name == "array" :]
        ]
        for symbol in dict.fromkeys(walk(*sizes, *shapes.forced)):
            if isinstance(symbol, Symbol):
                self._declare_count(symbol)
        for index, size in dict.fromkeys(shapes.entries):
            if is_plain(index) and index.name in free_names(nodes[0]):
                quantifiers.place(problem, index, ONE, shapes.size(size))
        whole = {letter_of(name).lower() for name in problem.shapes if name[-1] not in "_^"}
        for node in walk(*nodes):
            if (
                isinstance(node, Symbol)
                and (node.sub or node.sup)
                and letter_of(node.name).lower() in whole
            ):
                problem.doubts.append(
                    f"{plain(node)} may be a part of an array with the same letter"
                )
        return [node for node in nodes if node is nodes[0] or not self._is_property(node)]

    def _is_property(self, fact: Node) -> bool:
        """Q'Q = I and P P = P are drawn as such when sampling, so they are kept as words."""
        match fact:
            case Relation(
                "=",
                Call("matmul", (Call("transpose", (a,)), Call("array", (name, *_)) as b)),
                Call("identity"),
            ) if a == b:
                word = "orthogonal"
            case Relation("=", Call("matmul", (a, b)), Call("array", (name, *_)) as c) if (
                a == b == c
            ):
                word = "idempotent"
            case _:
                return False
        self.problem.properties.setdefault(family(name), set()).add(word)
        return True
