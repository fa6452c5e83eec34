"""Written trees to SymPy and back. No text is ever handed to SymPy to evaluate."""

import operator
import re
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from symbolic_nll.errors import Error
from symbolic_nll.syntax.functions import CUSTOMARY, FUNCTIONS
from symbolic_nll.syntax.names import GREEK, name_of
from symbolic_nll.syntax.parser import formula, parse
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    EULER,
    INFINITY,
    ONE,
    PI,
    ZERO,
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
    add,
    bindings,
    call,
    multiply,
    number,
    substitute,
)

MAX_POWER_BITS = 100_000
_CONSTANTS: dict[Node, Any] = {
    PI: sympy.pi,
    EULER: sympy.E,
    INFINITY: sympy.oo,
    call("polygamma", ZERO, ONE): -sympy.EulerGamma,
}
_BINDERS = {"sum": sympy.Sum, "prod": sympy.Product, "int": sympy.Integral}
_FORMS = {
    "and": sympy.And,
    "or": sympy.Or,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "transpose": sympy.Transpose,
}
_NAMES = {row.sympy: row.name for row in FUNCTIONS.values() if row.sympy}
_NAMES |= {form.__name__: name for name, form in _FORMS.items()}


def sympy_name(symbol: Symbol) -> str:
    r"""`\mu` is `mu` and `\sigma_0` is `sigma_0`; a name with a font or accent keeps its LaTeX."""
    text = re.sub(r"\\mathrm\{(\w+)\}", r"\1", latex(symbol))
    short = re.sub(
        r"\\([A-Za-z]+)", lambda found: found[1] if found[1] in GREEK else found[0], text
    )
    short = re.sub(r"_\{(\w+)\}$", r"_\1", short)
    return short if re.fullmatch(r"\w+", short) else latex(symbol)


def symbol_named(name: str) -> Symbol:
    """The inverse of `sympy_name`."""
    if found := re.fullmatch(r"([A-Za-z][A-Za-z0-9]*)(?:_([A-Za-z0-9]+))?", name):
        index = found[2] and (
            number(int(found[2])) if found[2].isdigit() else Symbol(name_of(found[2]))
        )
        return Symbol(name_of(found[1]), (index,) if index else ())
    symbol = parse(name)
    if not isinstance(symbol, Symbol):
        raise Error(f"the SymPy symbol {name!r} does not read as one name")
    return symbol


def to_sympy(node: Node, symbols: Mapping[Symbol, Any] | None = None) -> Any:
    """`symbols` gives the SymPy symbol for a name; any other becomes a real symbol."""
    known = symbols or {}
    matrices = any(symbol.is_Matrix for symbol in known.values())

    def convert(node: Node) -> Any:
        match node:
            case Symbol() if node in known:
                return known[node]
            case Symbol() | Call() if node in _CONSTANTS:
                return _CONSTANTS[node]
            case Number(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Symbol():
                return sympy.Symbol(sympy_name(node), real=True)
            case Apply(Symbol(name, (), ()), args, _, ()) if (name, len(args)) in CUSTOMARY:
                return convert(Call(CUSTOMARY[name, len(args)], args))
            case Apply(function, args, _, ()):
                return sympy.Function(sympy_name(function), real=True)(*map(convert, args))
            case Add(terms):
                return (
                    reduce(operator.add, map(convert, terms))
                    if matrices
                    else sympy.Add(*map(convert, terms))
                )
            case Neg(operand):
                return -convert(operand)
            case Call("dot" | "inner", (left, right)) if matrices and convert(left).is_Matrix:
                return convert(Mul((call("transpose", left), right)))
            case Call("norm", (inner,) | (inner, Number(2))) if matrices:
                return sympy.sqrt(convert(call("inner", inner, inner)))
            case Call("norm", (inner, Number(1))) if matrices:
                vector, k = convert(inner), sympy.Dummy("k")
                return sympy.Sum(abs(vector[k, 0]), (k, 0, vector.rows - 1))
            case Mul(factors) | Call("dot", factors):
                return (
                    _number_if_single(reduce(operator.mul, map(convert, factors)))
                    if matrices
                    else sympy.Mul(*map(convert, factors))
                )
            case Div(top, bottom):
                return convert(top) / convert(bottom)
            case Pow(base, exponent):
                return _power(convert(base), convert(exponent))
            case Relation(op, left, right) if op in COMPARISONS:
                return sympy.Rel(convert(left), convert(right), "==" if op == "=" else op)
            case Bind(kind, variable, (low, high), body) if kind in _BINDERS:
                return _BINDERS[kind](
                    convert(body), (convert(variable), convert(low), convert(high))
                )
            case Derivative(body, Symbol() as variable):
                return sympy.Derivative(convert(body), convert(variable))
            case Call("cases", args):
                tests = [*map(convert, args[1::2]), True]
                return sympy.Piecewise(*zip(map(convert, args[::2]), tests, strict=False))
            case Call("indicator", (test,)):
                return sympy.Piecewise((1, convert(test)), (0, True))
            case Relation("in", left, Call("set", members)):
                return sympy.Or(*(sympy.Eq(convert(left), convert(each)) for each in members))
            case Relation("in", left, Call("integers", (low, high))):
                x = convert(left)
                return sympy.And(x >= convert(low), x <= convert(high), sympy.Eq(sympy.floor(x), x))
            case Call("hurwitz", args):
                return sympy.zeta(*map(convert, args))
            case Call("root", (inner, Number(odd) as degree)) if odd % 2 == 1:
                x = convert(inner)  # SymPy's own root of a negative number is not real
                return sympy.sign(x) * _power(abs(x), 1 / convert(degree))
            case Call("root", (inner, degree)):
                return _power(convert(inner), 1 / convert(degree))
            case Call(name, args) if name in _FORMS:
                return _FORMS[name](*map(convert, args))
            case Call(name, args) if name in FUNCTIONS and FUNCTIONS[name].sympy:
                values = [*map(convert, args)]
                if any(value.is_Rational and abs(value) > MAX_POWER_BITS for value in values):
                    return getattr(sympy, FUNCTIONS[name].sympy)(*values, evaluate=False)
                return getattr(sympy, FUNCTIONS[name].sympy)(*values)
            case Call(name, args) if name in FUNCTIONS and FUNCTIONS[name].means:
                return convert(substitute(formula(FUNCTIONS[name].means), bindings("xy", args)))
        raise Error(f"{latex(node)} has no counterpart in SymPy")

    return convert(node)


def _number_if_single(product: Any) -> Any:
    """To SymPy a row times a column is a matrix, which cannot be added to a number."""
    return sympy.Trace(product) if product.is_Matrix and product.shape == (1, 1) else product


def _power(base: Any, exponent: Any) -> Any:
    size = sympy.S.One if base.is_Matrix else base.as_coeff_Mul(rational=True)[0]
    if (
        exponent.is_Rational
        and abs(exponent) * (abs(size.p) * size.q).bit_length() > MAX_POWER_BITS
    ):
        raise Error(f"the exponent {exponent.evalf(3)} is too large")
    return base**exponent


def from_sympy(expression: Any) -> Node:
    """A tree with the same value, in SymPy's order of terms with the positive ones first."""
    e = expression
    for node, constant in _CONSTANTS.items():
        if constant in (e, -e if isinstance(e, sympy.Expr) else e):
            return node if constant == e else Neg(node)
    if e.is_Rational or e.is_Float:
        return number(Fraction(str(e)))
    if isinstance(e, sympy.Symbol | sympy.MatrixSymbol):
        return symbol_named(e.name)
    if isinstance(e, sympy.Indexed):
        return Symbol(symbol_named(e.base.name).name, (*map(from_sympy, e.indices),))
    if isinstance(e, sympy.MatMul):
        return Mul((*map(from_sympy, e.args),))
    if e.is_Add:
        terms = map(from_sympy, e.args if e.is_Matrix else e.as_ordered_terms())
        return add(sorted(terms, key=lambda term: isinstance(term, Neg)))
    if e.is_Mul or isinstance(e, sympy.Pow):
        return _quotient(e)
    if isinstance(e, sympy.MatPow):
        return Pow(*map(from_sympy, e.args))
    if isinstance(e, sympy.Rel):
        return Relation(e.rel_op.replace("==", "="), from_sympy(e.lhs), from_sympy(e.rhs))
    if isinstance(e, sympy.Piecewise):
        return Call(
            "cases", (*(from_sympy(p) for piece in e.args for p in piece if p is not sympy.true),)
        )
    if isinstance(e, sympy.core.function.AppliedUndef):
        return Apply(symbol_named(e.name), (*map(from_sympy, e.args),), "," * (len(e.args) - 1))
    if isinstance(e, sympy.zeta) and len(e.args) == 2:
        return Call("hurwitz", (*map(from_sympy, e.args),))
    if type(e).__name__ in _NAMES:
        return Call(_NAMES[type(e).__name__], (*map(from_sympy, e.args),))
    return _bound(e)


def _quotient(e: Any) -> Node:
    coefficient, rest = e.as_coeff_Mul(rational=True)
    top, bottom = [number(abs(coefficient.p))], [number(coefficient.q)]
    for factor in rest.as_ordered_factors():
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        below = exponent.is_Rational and exponent < 0
        exponent, node = -exponent if below else exponent, from_sympy(base)
        if exponent != 1:
            node = (
                call("sqrt", node) if exponent == sympy.S.Half else Pow(node, from_sympy(exponent))
            )
        (bottom if below else top).append(node)
    node = multiply(top) if multiply(bottom) == ONE else Div(multiply(top), multiply(bottom))
    return Neg(node) if coefficient < 0 else node


def _bound(e: Any) -> Node:
    if isinstance(e, sympy.Derivative):
        node = from_sympy(e.expr)
        for variable in e.variables:
            node = Derivative(node, from_sympy(variable))
        return node
    for kind, binder in _BINDERS.items():
        if isinstance(e, binder):
            node = from_sympy(e.function)
            for variable, *ends in e.limits:
                node = Bind(kind, from_sympy(variable), (*map(from_sympy, ends),), node)
            return node
    raise Error(f"SymPy's {type(e).__name__} is not supported")


def trees(expression: Any) -> list[Node]:
    """The tree of a SymPy object, then what its symbols declare."""
    if isinstance(expression, bool | sympy.logic.boolalg.BooleanAtom):
        raise Error(f"this is already {expression}; write sympy.Eq(a, b, evaluate=False)")
    if not isinstance(expression, sympy.Basic):
        raise Error(f"a formula is text or a SymPy object, not {type(expression).__name__}")
    return [from_sympy(expression), *declared(expression)]


def declared(expression: Any) -> list[Node]:
    """What the symbols of a SymPy expression declare about themselves, as assumptions."""
    facts: list[Node] = []
    signs = {
        "positive": ">",
        "negative": "<",
        "nonnegative": ">=",
        "nonpositive": "<=",
        "nonzero": "!=",
    }
    for symbol in sorted(expression.atoms(sympy.Symbol, sympy.MatrixSymbol), key=str):
        node = from_sympy(symbol)
        if symbol.is_Matrix:
            facts.append(Relation("in", node, Call("reals", (*map(from_sympy, symbol.shape),))))
            continue
        if symbol.is_integer:
            facts.append(Relation("is", node, Symbol("integer")))
        facts += [
            Relation(op, node, ZERO) for w, op in signs.items() if getattr(symbol, f"is_{w}")
        ][:1]
    return facts
