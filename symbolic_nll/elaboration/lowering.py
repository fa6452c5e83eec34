"""Written trees to terms, once every name has its sort."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from symbolic_nll.elaboration.randomness import as_means
from symbolic_nll.elaboration.ranges import UNWRITTEN
from symbolic_nll.elaboration.spelling import CONSTANTS, family, head_of, operands, scripts_of
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.interning import remembered
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    EULER,
    EVENTS,
    INFINITY,
    INTERVALS,
    OPTIMA,
    PI,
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
    bindings,
    children,
    is_plain,
    substitute,
)
from symbolic_nll.terms import derivatives, gaussians, primitives
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.marginals import Marginal, marginal_of
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES
from symbolic_nll.terms.showing import SLOT
from symbolic_nll.terms.work import Undecidable, spend

_OUTCOME = Symbol(r"\omega")
_BARE = (
    "diag",
    "odot",
    "otimes",
    "member",
    "span",
    "neg",
    *EVENTS,
    "prime",
    "tuple",
    "set",
    "softmax",
    "given",
    "integers",
    "reals",
    *INTERVALS,
)


@dataclass(frozen=True)
class Sorts:
    """Sets of families."""

    integers: Collection[str] = ()
    arrays: Collection[str] = ()
    random: Collection[str] = ()
    lawful: Collection[str] = ()
    regular: Collection[str] = ()  # derivatives by these pass under integrals
    marginals: Mapping[str, Marginal] = field(default_factory=dict)
    spaces: Mapping[str, typed.Space] = field(default_factory=dict)


class Lowering:
    def __init__(self, sorts: Sorts, margin: Margin) -> None:
        self.sorts, self.margin = sorts, margin
        self._free: dict[str, typed.Variable] = {}
        self._bound: dict[str, typed.Variable] = {}
        self._outcomes: dict[str, typed.Variable] = {}  # by family, where an expectation binds one
        self._bells: set[typed.Term] = set()  # means under a Gaussian, which are smooth
        self._measures: list[list[Node]] = []  # of the expectations around

    @cached_property
    def outcome(self) -> typed.Variable:
        return typed.Variable(_OUTCOME, typed.OUTCOME)

    def __call__(self, node: Node) -> typed.Term:
        spend()
        return _RULES[type(node)](self, node)

    def number(self, node: Node) -> typed.Term:
        if is_condition(node):
            raise Undecidable(f"{plain(node)} stands where a value is needed")
        return self(node)

    @contextmanager
    def binding(self, variables: dict[str, typed.Variable]) -> Iterator[None]:
        outer, self._bound = self._bound, self._bound | variables
        try:
            yield
        finally:
            self._bound = outer

    def bound(self, name: Node, sort: typed.Sort, mark: str) -> typed.Variable:
        if not is_plain(name):
            raise Undecidable(f"{plain(name)} cannot be the variable here: it must be a plain name")
        return typed.Variable(
            _spelling(name), typed.ARRAY if name.name in self.sorts.arrays else sort, mark
        )

    def variable(self, node: Symbol | Apply) -> typed.Variable:
        if (key := family(node)) not in self._free:
            sorts, name = self.sorts, head_of(node).name
            kind = (
                "array" if key in sorts.arrays else "integer" if key in sorts.integers else "real"
            )
            random, function = key in sorts.random, isinstance(node, Apply)
            sort = typed.Sort(kind, len(_slots(node)) + random, function, random)  # type: ignore[arg-type]
            mark = "range" if name.startswith(UNWRITTEN) else ""
            mark += name if "#" in name or "{}" in name else ""
            self._free[key] = typed.Variable(_spelling(node), _SORTS.get(sort, sort), mark)
        return self._free[key]

    def _name(self, node: Symbol | Apply) -> typed.Term:
        if isinstance(node, Symbol) and not (node.sub or node.sup):
            if found := self._bound.get(node.name):
                return found
            if node.name in self.sorts.spaces:
                return self.sorts.spaces[node.name]
            if node.name in CONSTANTS:
                return _CONSTANTS[node.name]
            if not (variable := self.variable(node)).sort.slots:
                return variable
        if isinstance(node, Apply) and (blank := self.sorts.marginals.get(node.function.name)):
            args, count = [*map(self, node.args)], len(blank.parameters)
            values = dict(zip(blank.values, args[count:], strict=True))
            return blank._replace(parameters=(*args[:count],), values=values).term()
        variable, slots = self.variable(node), [*map(self, _slots(node))]
        if variable.sort.random:
            slots.append(self._outcomes.get(family(node)) or self.outcome)
        orders = node.derivatives if isinstance(node, Apply) else ()
        return typed.Member(variable, (*slots,), tuple(len(scripts_of(node)) + i for i in orders))

    def _power(self, node: Pow) -> typed.Term:
        if node.base == EULER and "e" not in self._bound:
            return typed.call("exp", self(node.exponent))
        return typed.Pow(self(node.base), self(node.exponent))

    def _call(self, node: Call) -> typed.Term:
        match name := node.name, args := node.args:
            case "dot", _:
                return typed.Mul((*map(self, args),))
            case "matrix", _:
                return typed.Call(
                    name, tuple(typed.Call("row", (*map(self, children(row)),)) for row in args)
                )
            case "E", (Call("given", (body, *given)),):
                known = [*map(self._given, given)]
                if len({each.children[0] for each in known}) < len(known):
                    raise Undecidable(f"a variable is given twice in {plain(node)}")
                return self._mean(body, [], known)
            case "E", (body, *measure):
                return self._mean(body, measure, [])
            case (("Var" | "Cov"), _):
                return self(as_means(node))
            case "gaussian", _:
                x, mean, variance = map(self, args)
                return _provided(gaussians.density(x, mean, variance), variance)
            case "paired", _:
                return typed.Mul((*map(self, args),))
            case (("max" | "min"), (Call("tuple" | "set", members),)):
                return self(Call(name, members))
            case "jacobian", (body, variable):
                passing = partial(self._passing, variable)
                return derivatives.jacobian(self(body), self(variable), passing)
            case _ if name in _BARE or (name in ("max", "min") and len(args) == 1):
                raise Undecidable(f"cannot tell what {plain(node)} means here")
        return primitives.function(name, [*map(self, args)])

    def _given(self, node: Node) -> typed.Term:
        is_value = isinstance(node, Relation) and node.op == "="
        subject, value = map(self, children(node) if is_value else (node, node))
        subject, value = (t.children[0] if is_named_array(t) else t for t in (subject, value))
        if not (isinstance(subject, typed.Member) and subject.variable.sort.random):
            raise Undecidable(f"only a random variable can be given, and not {plain(node)}")
        if is_value and not value.free.isdisjoint((self.outcome, *self._outcomes.values())):
            raise Undecidable(f"cannot tell whether the value in {plain(node)} is random")
        return typed.call("given", subject.over((*subject.slots[:-1], typed.ANY)), value)

    def _mean(self, body: Node, measure: list[Node], given: list[typed.Term]) -> typed.Term:
        """The law is a function of whatever in its name is bound or varied."""
        outcome = typed.Variable(_OUTCOME, typed.OUTCOME, f"E{len(self._measures)}")
        drawn, law = self.sorts.random, given
        for text, variables, *names in map(children, measure):
            assert isinstance(text, Symbol)
            drawn = [*map(family, children(variables))] or drawn
            slots = tuple(self(name) for name in names if family(name) not in self.sorts.arrays)
            is_given = not children(variables) or r"\mid" in text.name or "|" in text.name
            if is_given and self._measures[-1:] not in ([], [measure]):
                slots += (*self._outcomes.values(),)[-1:]  # E_t[X] may be conditional, so random
            variable = typed.Variable(text, typed.Sort(slots=len(slots)), "law")
            law.append(typed.Member(variable, slots) if slots else variable)
        outer, self._outcomes = self._outcomes, self._outcomes | dict.fromkeys(drawn, outcome)
        self._measures.append(measure)
        try:
            return typed.Bind("E", outcome, (*law,), self(body))
        finally:
            self._outcomes = outer
            self._measures.pop()

    def _binder(self, node: Bind) -> typed.Term:
        kind, finite = node.kind, len(node.domain) == 2
        if kind.startswith("arg") or (kind in OPTIMA and any(map(is_condition, node.domain))):
            raise Undecidable(f"there is no rule for this {kind} inside a formula")
        whole = kind in ("sum", "prod", "all") or (kind in OPTIMA and finite)
        kind = "at" if kind == "each" else kind
        if kind == "at" and not is_plain(node.variable):
            raise Undecidable(f"cannot put a value for {plain(node.variable)}")
        domain = (*map(self, node.domain),)
        is_vector = kind == "normal" and domain[0].is_array
        sort = typed.INTEGER if whole else typed.ARRAY if is_vector else typed.REAL
        variable = self.bound(node.variable, sort, "bound")
        variable = (
            variable.twin(frozenset(self._bound.values()))
            if variable in self._bound.values()
            else variable
        )
        with self.binding({family(node.variable): variable}):
            body = self(node.body)
        if kind == "at":
            return typed.substitute(body, {variable: domain[0]})
        if kind == "normal":
            return self._normal(variable, domain, body)
        if kind == "int" and not finite and not (variable.sort is typed.ARRAY and not domain):
            self.margin.unknown("the range of an integral is not written")
        return typed.Bind(kind, variable, domain, body)

    def _derivative(self, node: Derivative) -> typed.Term:
        passing = partial(self._passing, node.variable)
        slope = derivatives.of(self(node.body), self(node.variable), passing)
        for density in filter(None, map(marginal_of, typed.walk(slope) if self._bound else ())):
            if density.orders and not {*density.values.values()}.isdisjoint(self._bound.values()):
                self._note_regular(node.variable)  # the slope of a density adds up to 0
        return slope

    def _note_regular(self, variable: Node) -> None:
        names = operands(variable)[:1]
        name = (
            replace(names[0], name=names[0].name.rstrip("'"))
            if isinstance(names[0], Symbol)
            else names[0]
        )
        if family(name) not in self.sorts.regular:
            self.margin.guess(saying(name, "regular parameter"))

    def _passing(self, variable: Node, operator: typed.Bind) -> None:
        """Sums of two terms stand for a total in a witness, and those need no condition."""
        is_proper = len(operator.domain) == 2 and not any(map(typed.infinite_sign, operator.domain))
        is_smooth = is_proper and not any(
            isinstance(t, typed.Div | typed.Pow | typed.Call) for t in typed.walk(operator.body)
        )
        if not is_smooth or any(isinstance(t, typed.Member) for t in typed.walk(operator.body)):
            self._note_regular(variable)
        if operator.kind == "int" and not (is_smooth or operator in self._bells):
            self.margin.unknown("a derivative may not pass under the integral")

    def _normal(
        self, x: typed.Variable, law: tuple[typed.Term, ...], body: typed.Term
    ) -> typed.Term:
        if law[0].is_array:
            return _provided(typed.Bind("normal", x, law, body), law[1])
        weighted = typed.multiply((body, gaussians.density(x, *law)))
        self._bells.add(
            mean := typed.Bind("int", x, (typed.Neg(typed.INFINITY), typed.INFINITY), weighted)
        )
        return _provided(mean, law[1])

    def _relation(self, node: Relation) -> typed.Term:
        match node:
            case Relation(op, left, right) if op in COMPARISONS:
                return typed.Relation(op, self(left), self(right))
            case Relation("in", x, where):
                return self.membership(self(x), where)
            case Relation("notin", x, where):
                inside = typed.call("indicator", self.membership(self(x), where))
                if isinstance(where, Call) and where.name == "set":
                    return typed.Call("and", tuple(self(Relation("!=", x, m)) for m in where.args))
                return typed.Relation("=", inside, typed.ZERO)
            case Relation("is", x, Symbol(word)) if word in (*MATRIX_PROPERTIES, "variance"):
                if not (matrix := self(x)).is_array and word != "variance":
                    raise Undecidable(f"{plain(x)} is no matrix; declare its shape")
                return _is_variance(matrix) if word == "variance" else typed.call(word, matrix)
            case Relation("is", x, Symbol("stochastic")) if (vector := self(x)).is_array:
                k = typed.Variable(Symbol("k"), typed.INTEGER, "bound").twin(vector.free)
                entry, ends = (
                    typed.call("entry", vector, k, typed.ONE),
                    (typed.ONE, typed.shape_of(vector)[0]),
                )
                positive = typed.Bind("all", k, ends, typed.Relation(">", entry, typed.ZERO))
                return typed.call(
                    "and",
                    positive,
                    typed.Relation("=", typed.Bind("sum", k, ends, entry), typed.ONE),
                )
            case Relation("is", x, Symbol("defined")):
                return typed.Relation("=", typed.ZERO, typed.call("provided", typed.ZERO, self(x)))
            case Relation("is", x, Symbol(word)) if word in MEANINGS:
                return self(substitute(formula(MEANINGS[word]), bindings("x", [x])))
        raise Undecidable(f"cannot use {plain(node)} as a condition")

    def membership(self, x: typed.Term, where: Node) -> typed.Term:
        """A set with no standard meaning is wherever an arbitrary function is positive."""
        match where:
            case Call("set", members):
                return typed.call("among", x, *map(self, members))
            case Call("reals", _):
                return typed.TRUE
            case Call(name, (low, high)) if name in (*INTERVALS, "integers") and not x.is_array:
                ops = (">" if name[0] == "(" else ">=", "<" if name[-1] == ")" else "<=")
                ends = zip(ops, map(self, (low, high)), strict=True)
                links = [
                    typed.Relation(op, x, end) for op, end in ends if not typed.infinite_sign(end)
                ]
                is_known = isinstance(x, typed.Variable) and x.sort.kind == "integer"
                return typed.call(
                    "and", *[typed.call("whole", x)] * (name == "integers" and not is_known), *links
                )
            case Symbol(name) if not name.startswith((r"\mathbb", r"\Delta")):
                slots = (x, *map(self, scripts_of(where)))
                spelling = Apply(
                    Symbol(r"\mathbf{1}", (Symbol(name),)),
                    (SLOT,) * len(slots),
                    "," * len(slots[1:]),
                )
                inside = typed.Variable(spelling, typed.Sort(slots=len(slots), function=True))
                return typed.Relation(">", typed.Member(inside, slots), typed.ZERO)
        raise Undecidable(f"cannot tell what belongs to {plain(where)}")


MEANINGS = {
    "positive": "x > 0", "negative": "x < 0", "nonnegative": "x >= 0", "nonzero": "x != 0",
    "integer": "x in Z", "natural": "x in N", "nonnegative integer": "x in N",
    "positive integer": "x in {1, ...}", "binary": "x in {0, 1}", "real": "x in R",
    "scalar": "x in R",
}  # fmt: skip
_SORTS = {sort: sort for sort in (typed.REAL, typed.INTEGER, typed.ARRAY)}
_CONSTANTS = {PI.name: typed.PI, INFINITY.name: typed.INFINITY, "e": typed.call("exp", typed.ONE)}
_RULES: dict[type, Callable[[Lowering, Any], typed.Term]] = {
    Number: lambda _, node: primitives.number(node),
    Symbol: Lowering._name,
    Apply: Lowering._name,
    Call: Lowering._call,
    Add: lambda lower, node: typed.Add((*map(lower, node.terms),)),
    Neg: lambda lower, node: typed.Neg(lower(node.operand)),
    Mul: lambda lower, node: typed.Mul((*map(lower.number, node.factors),)),
    Div: lambda lower, node: typed.Div(lower(node.numerator), lower(node.denominator)),
    Pow: Lowering._power,
    Bind: Lowering._binder,
    Derivative: Lowering._derivative,
    Relation: Lowering._relation,
}


def is_named_array(term: typed.Term) -> bool:
    return isinstance(term, typed.Call) and term.name == "array"


def _is_variance(term: typed.Term) -> typed.Term:
    return (
        typed.call("positive semidefinite", term)
        if term.is_array
        else typed.Relation(">", term, typed.ZERO)
    )


def _provided(value: typed.Term, variance: typed.Term) -> typed.Term:
    """The square root in the density of a number already needs its variance to be positive."""
    if variance.is_array:
        return typed.call(
            "provided", value, typed.call("granted", typed.call("positive definite", variance))
        )
    need = typed.call("log", variance)
    return typed.call("provided", value, need) if isinstance(value, typed.Bind) else value


def is_condition(node: Node) -> bool:
    return isinstance(node, Relation) or (isinstance(node, Call) and node.name in ("and", "or"))


@remembered
def _slots(node: Symbol | Apply) -> tuple[Node, ...]:
    """The subject of an event, as in P(X = x), is part of the function's name."""
    slots = [*scripts_of(node)]
    for arg in node.args if isinstance(node, Apply) else ():
        if not isinstance(arg, Relation):
            slots.append(arg)
        else:
            slots += [arg.right] if is_plain(arg.left) else [arg.left, arg.right]
    return (*slots,)


@remembered
def _spelling(node: Symbol | Apply) -> Symbol | Apply:
    if isinstance(node, Symbol):
        name = node.name.replace("{}", "")
        if name[0] == "#":
            name = name[2:] if name.startswith("#e") and "#" not in name[2:] else _UNNAMED[name[1]]
        name = name[1:-1] if name in ("{e}", r"{\pi}") else name
        return Symbol(name, (SLOT,) * len(node.sub), (SLOT,) * len(node.sup))
    args = (
        replace(arg, left=arg.left if is_plain(arg.left) else SLOT, right=SLOT)
        if isinstance(arg, Relation)
        else SLOT
        for arg in node.args
    )
    return Apply(head_of(_spelling(node.function)), (*args,), node.separators)


_UNNAMED = {"n": r"\mathrm{terms}", "d": r"\mathrm{size}", "e": r"\mathrm{element}"}
