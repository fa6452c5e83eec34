"""Derivatives of terms, by the rules of calculus. Nothing is simplified but 0 and 1.

A rule may fail where the derivative exists, as that for x|x| does at 0. So a written derivative is
`slope(formula, body)`, which is only known to be the formula where the formula is defined.
"""

from collections.abc import Callable

from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.terms.primitives import at, own
from symbolic_nll.terms.showing import words
from symbolic_nll.terms.term import (
    ARRAY,
    INFINITY,
    INTEGER,
    ONE,
    TWO,
    ZERO,
    Add,
    Bind,
    Call,
    Div,
    Member,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Term,
    Variable,
    add,
    call,
    infinite_sign,
    multiply,
    shape_of,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable, spend

_FLAT = ("max", "min", "cases", "indicator", "abs")


def _irregular(operator: Bind) -> None:
    raise Undecidable("a derivative cannot be moved under this integral, series or optimum")


def of(body: Term, variable: Term, passing: Callable[[Bind], None] = _irregular) -> Term:
    """What a written derivative means. By an array it is a gradient, of that array's shape.

    `passing` is told of each integral or expectation that the derivative is moved under.
    """
    match variable:
        case Call("array", (_, rows, columns)):
            h = own("h", ARRAY).twin(body.free)
            change = along(body, variable, call("array", h, rows, columns), passing)
            return Bind("gradient", h, (), call("slope", change, body))
        case Variable() | Member() | Call("entry"):
            return call("slope", along(body, variable, ONE, passing), body)
    names = [term for term in walk(variable) if isinstance(term, Variable | Member)]
    outermost = [name for name in names if not any(name in other.children for other in names)]
    if len(outermost) != 1:
        raise Undecidable(f"cannot differentiate with respect to {words(variable)}")
    (name,) = outermost  # d/du = (d/ds)/(du/ds), as for u = s**2
    return call("slope", Div(along(body, name, ONE, passing), derivative(variable, name)), body)


def jacobian(body: Term, variable: Term, passing: Callable[[Bind], None] = _irregular) -> Term:
    """Of a vector by a vector: a row for each output, and a column for each input."""
    size, k = shape_of(variable)[0], own("k", INTEGER).twin(body.free | variable.free)
    unit = call("unit", k, size)
    column = call("slope", along(body, variable, unit, passing), body)
    columns = Bind("sum", k, (ONE, size), call("matmul", column, call("transpose", unit)))
    return call("operator", columns, shape_of(body)[0], size)


def along(
    body: Term, variable: Term, direction: Term, passing: Callable[[Bind], None] = _irregular
) -> Term:
    change = _Change(variable, direction, passing)(body)
    return call("scaled", ZERO, body) if change is ZERO and body.is_array else change


def derivative(body: Term, variable: Term) -> Term:
    return along(body, variable, ONE)


def _product(*factors: Term) -> Term:
    return ZERO if ZERO in factors else multiply(factors)


class _Change:
    """The change of a term as `variable` moves in `direction`. ZERO stands for any zero."""

    def __init__(self, variable: Term, direction: Term, passing: Callable[[Bind], None]) -> None:
        self.variable, self.direction, self.passing = variable, direction, passing
        name = next(term for term in walk(variable) if isinstance(term, Variable | Member))
        self.moved = name.variable if isinstance(name, Member) else name
        self._done: dict[Term, Term] = {variable: direction}

    def __call__(self, term: Term) -> Term:
        if self.moved not in term.free:
            return ZERO
        if term not in self._done:
            spend(3)
            self._done[term] = self._anew(term)
        return self._done[term]

    def _anew(self, term: Term) -> Term:
        match term:
            case Add(terms):
                return add(map(self, terms))
            case Neg(operand):
                return ZERO if (inner := self(operand)) is ZERO else Neg(inner)
            case Mul(factors):
                return add(
                    _product(*factors[:i], self(f), *factors[i + 1 :])
                    for i, f in enumerate(factors)
                )
            case Div(top, bottom):
                upper, lower = self(top), _product(top, self(bottom))
                first = ZERO if upper is ZERO else Div(upper, bottom)
                return first if lower is ZERO else add((first, Neg(Div(lower, Pow(bottom, TWO)))))
            case Pow():
                return self._power(term)
            case Member():
                return self._member(term)
            case Bind():
                return self._bound(term)
            case Call():
                return self._call(term)
        raise self._stuck(term)

    def _stuck(self, term: Term) -> Undecidable:
        return Undecidable(f"cannot tell how {words(term)} depends on {words(self.variable)}")

    def _member(self, term: Member) -> Term:
        """x_j by x_k is Kronecker's delta, and a function follows the chain rule."""
        sort = term.variable.sort
        if term.variable is self.moved:
            if not isinstance(self.variable, Member) or sort.function:
                raise self._stuck(term)
            return _delta(term.slots, self.variable.slots)
        changes = [(i, c) for i, slot in enumerate(term.slots) if (c := self(slot)) is not ZERO]
        if changes and (not sort.function or any(change.is_array for _, change in changes)):
            raise self._stuck(term)
        return add(
            _product(Member(term.variable, term.slots, (*sorted((*term.orders, i)),)), change)
            for i, change in changes
        )

    def _power(self, term: Pow) -> Term:
        base, exponent = term.left, term.right
        inner, outer = self(base), self(exponent)
        if isinstance(exponent, Number) and exponent.value.q == 1:
            lowered = ONE if exponent is ONE else Pow(base, Number(exponent.value - 1))
            return _product(exponent, lowered, inner)
        by_base = _product(exponent, Pow(base, subtract(exponent, ONE)), inner)
        if by_base is not ZERO and any(isinstance(t, Call) and t.name in _FLAT for t in walk(base)):
            by_base = Mul((call("smooth", base), by_base))
        return add((by_base, _product(term, call("log", base), outer)))

    def _bound(self, term: Bind) -> Term:
        kind, index, domain, body = term.kind, term.variable, term.domain, term.body
        if index in (taken := self.variable.free | self.direction.free):
            new = index.twin(body.free | taken)
            return self._bound(Bind(kind, new, domain, substitute(body, {index: new})))
        inner, ends = self(body), [ZERO if infinite_sign(end) else self(end) for end in domain]
        if kind == "int" and len(ends) == 2 and (inner is ZERO or ends != [ZERO, ZERO]):
            moving = [(end, c) for end, c in zip(domain, ends, strict=True) if c is not ZERO]
            low, high = (
                _product(substitute(body, {index: end}), c)
                for end, c in zip(domain, ends, strict=True)
            )
            jumps = (substitute(u, {index: end}) for u in _jumps(body) for end, _ in moving)
            edges = multiply((*(call("smooth", u) for u in jumps), subtract(high, low)))
            if inner is ZERO:
                return edges
            self.passing(term) if not _jumps(body) else _irregular(term)  # Leibniz's rule
            return Add((edges, Bind(kind, index, domain, inner)))
        finite = kind in ("sum", "prod", "gradient") and INFINITY not in domain
        if any(end is not ZERO for end in ends):
            _irregular(term)
        if not (finite or (kind in ("E", "normal") and _is_polynomial(body, self.moved))):
            may_jump = any(self.moved in u.free and index in u.free for u in _jumps(body))
            is_linear = kind in ("int", "total", "E", "normal")
            self.passing(term) if is_linear and not may_jump else _irregular(term)
        if inner is ZERO:
            return ZERO
        if kind == "prod":
            return Mul((term, Bind("sum", index, domain, Div(inner, body))))
        return Bind(kind, index, domain, inner)

    def _call(self, term: Call) -> Term:
        name, args = term.name, term.args
        match name, args:
            case (("provided" | "slope"), (inner, *needed)):
                change = self(inner)
                return ZERO if change is ZERO and inner.is_array else call(name, change, *needed)
            case (("smooth" | "granted"), _):
                return Mul((ZERO, term))
            case "entry", (array, *indices) if self._is_entry_of(array):
                return _delta((*indices,), self.variable.children[1:])
            case "array", (_, rows, columns) if self._is_entry_of(term):
                i, j = self.variable.children[1:]
                across = call("transpose", call("unit", j, columns))
                return (
                    call("unit", i, rows)
                    if columns is ONE
                    else call("matmul", call("unit", i, rows), across)
                )
            case "array", (Member(family, slots), _, _) if (
                family is self.moved and self.variable.is_array
            ):
                if family.sort.function:
                    raise self._stuck(term)
                return call(
                    "scaled", _delta(slots, self.variable.children[0].children), self.direction
                )
            case "matrix", rows:
                cells = (
                    (along(c, self.variable, self.direction, self.passing) for c in r.children)
                    for r in rows
                )
                return Call(name, tuple(call("row", *line) for line in cells))
            case (("trace" | "transpose" | "entry" | "operator"), (inner, *rest)) if not any(
                self.moved in each.free for each in rest
            ):
                return ZERO if (change := self(inner)) is ZERO else call(name, change, *rest)
            case (("matmul" | "scaled"), _):
                changes = [(i, c) for i, arg in enumerate(args) if (c := self(arg)) is not ZERO]
                return add(call(name, *args[:i], change, *args[i + 1 :]) for i, change in changes)
            case (("inverse" | "det"), (inner,)):
                if (change := self(inner)) is ZERO:
                    return ZERO
                if name == "inverse":
                    return Neg(call("matmul", term, change, term))
                return Mul((term, call("trace", call("matmul", call("inverse", inner), change))))
            case (("max" | "min"), (first, *rest)):
                other = rest[0] if len(rest) == 1 else Call(name, (*rest,))
                wins = Relation(">" if name == "max" else "<", first, other)
                return self(call("cases", first, wins, other))
            case "indicator", (condition,):
                return self(call("cases", ONE, condition, ZERO))
            case "cases", _:
                values = (self(arg) if i % 2 == 0 else arg for i, arg in enumerate(args))
                edges = (edge for test in args[1::2] for edge in self._edges(test))
                return multiply((*(call("smooth", e) for e in edges), Call(name, (*values,))))
            case "root", (x, degree):
                return _product(Div(term, Mul((degree, x))), self(x))
            case "binomial", _:
                return self(at("gamma(x + 1)/(gamma(y + 1)*gamma(x - y + 1))", *args))
        row = FUNCTIONS.get(name)
        if not (row and row.derivative) or any(self(arg) is not ZERO for arg in args[:-1]):
            raise self._stuck(term)
        kink = [call("smooth", args[0])] * (name in ("abs", "sign"))
        return _product(*kink, at(row.derivative, *args), self(args[-1]))

    def _is_entry_of(self, array: Term) -> bool:
        variable = self.variable
        return isinstance(variable, Call) and variable.name == "entry" and variable.args[0] is array

    def _edges(self, condition: Term) -> list[Term]:
        """Terms that are zero wherever the condition may change."""
        match condition:
            case _ if self.moved not in condition.free:
                return []
            case Relation(_, left, right):
                return [edge for edge in [subtract(left, right)] if self(edge) is not ZERO]
            case Call("and" | "or", members):
                return [edge for member in members for edge in self._edges(member)]
        raise self._stuck(condition)


def _delta(these: tuple[Term, ...], those: tuple[Term, ...]) -> Term:
    pairs = zip(these, those, strict=True)
    return multiply(call("indicator", Relation("=", a, b)) for a, b in pairs if a is not b)


def _jumps(body: Term) -> list[Term]:
    """Terms that are zero wherever the body may jump."""
    terms = list(walk(body))
    if any(isinstance(t, Call) and t.name in ("floor", "whole", "among") for t in terms):
        raise Undecidable("cannot tell where the integrand jumps")
    signs = [t.args[0] for t in terms if isinstance(t, Call) and t.name == "sign"]
    return signs + [subtract(t.left, t.right) for t in terms if isinstance(t, Relation)]


def _is_polynomial(term: Term, variable: Variable) -> bool:
    match term:
        case _ if variable not in term.free:
            return True
        case Pow(base, Number(power)) if power.q == 1 and power >= 0:
            return _is_polynomial(base, variable)
        case Div(top, bottom) if variable not in bottom.free:
            return _is_polynomial(top, variable)
        case Member(head, slots) if head is not variable:
            return not any(variable in slot.free for slot in slots)
        case Add() | Mul() | Neg() | Variable() | Member() | Bind("sum" | "E"):
            return all(_is_polynomial(child, variable) for child in term.children)
        case Call("trace" | "matmul" | "scaled" | "transpose" | "array" | "entry" | "operator"):
            return all(_is_polynomial(child, variable) for child in term.children)
    return False
