"""Rewrites a formula so that floating point keeps its digits and does not overflow in the tails."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from symbolic_nll.models.algebra.symbols import free_symbols, indexed, is_use, mentions, unfolded
from symbolic_nll.models.algebra.terms import Term, is_log, negated, sign, terms, total
from symbolic_nll.models.family import Family
from symbolic_nll.syntax.tree import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    add,
    call,
    number,
    rebuild,
    subtract,
    walk,
)

_OVERFLOWING = [
    "exp",
    "cosh",
    "gamma",
    "factorial",
    "beta",
    "binomial",
    "besseli",
    "besselk",
    "det",
]
# Each is 2 F(stretch x) - 1 for a distribution function F.
_CENTRED: dict[str, tuple[str, Node]] = {
    "erf": ("normcdf", call("sqrt", TWO)),
    "tanh": ("sigmoid", TWO),
}
_FAR = number(40)  # exp(-40) is lost beside 1 in a double, yet a single still holds it


def routine(name: str, *args: Node) -> Node:
    """A function of the array library."""
    return Apply(Symbol(rf"\mathrm{{{name}}}"), args)


def stable(node: Node, family: Family) -> Node:
    match node:
        case Call("log", (inner,)):
            return _log(inner, family)
        case Call("sigmoid", (inner,)):
            return routine("expit", stable(inner, family))
        case Call("softplus" | "loggamma" | "log1p"):
            return stable(unfolded(node), family)
        case Call("gamma" | "factorial" | "beta" | "binomial") if mentions(node, family.label):
            return call("exp", _log(node, family))
        case Symbol(_, (index,)) if is_use(node, family.prediction):
            return routine("pick", family.prediction, index)
        case Mul((*rest, Call("transpose", (left,)), Pow(matrix, power), right)) if power == Neg(
            ONE
        ):
            return Mul((*rest, routine("quadratic", left, matrix, right)))
        case Mul(factors) if is_log(factors[-1]) and mentions(Mul(factors[:-1]), family.label):
            # These routines take 0 log 0 to be 0.
            weight = stable(Term.of(Mul(factors[:-1])).node, family)
            match logarithm := stable(factors[-1], family):
                case Call("log", (inner,)):
                    return routine("xlogy", weight, inner)
                case Apply(_, (inner,)) if logarithm == routine("log1p", inner):
                    return routine("xlog1py", weight, inner)
            return Mul((weight, logarithm))
        case Mul((weight, Call("exp", (inner,)))) if _may_switch_off(weight, family):
            # A weight of 0 times an overflow is still 0.
            exponent = call("cases", stable(inner, family), Relation("!=", weight, ZERO), ZERO)
            return Mul((stable(weight, family), call("exp", exponent)))
    return rebuild(node, lambda child: stable(child, family))


def _may_switch_off(weight: Node, family: Family) -> bool:
    of_label = family.support.discrete and free_symbols(weight) == (family.label,)
    return of_label and not sign(weight, family.known)


def _log(node: Node, family: Family) -> Node:
    def again(part: Node) -> Node:
        return stable(part, family)

    def lgamma(*summands: Node) -> Node:
        return routine("lgamma", again(add(summands)))

    match node:
        case Call("exp", (inner,)):
            return again(inner)
        case Call("cosh", (inner,)):
            return subtract(routine("logaddexp", again(inner), Neg(again(inner))), call("log", TWO))
        case Call("gamma", (inner,)):
            return lgamma(inner)
        case Call("factorial", (inner,)):
            return lgamma(inner, ONE)
        case Call("beta", (a, b)):
            return Add((lgamma(a), lgamma(b), Neg(lgamma(a, b))))
        case Call("binomial", (m, k)):
            return Add((lgamma(m, ONE), Neg(lgamma(k, ONE)), Neg(lgamma(m, Neg(k), ONE))))
        case Call("besseli", (Number(order), inner)) if order in (0, 1):
            size = call("abs", again(inner))
            return Add((size, call("log", routine(f"i{order}e", again(inner)))))
        case Call("besseli" | "besselk" as name, (order, inner)):
            return routine(f"log{name}", again(order), again(inner))
        case Call("normcdf", (inner,)):
            return routine("logcdf", again(inner))
        case Call("erfc" | "sigmoid" | "softplus" | "log1p"):
            return _log(unfolded(node), family)
        case Call("log", (Add() as inner,)) if power := _exponent(subtract(inner, ONE), family):
            return _log_near_zero(lambda t: routine("logaddexp", t, ZERO), power)
        case Call("det", (matrix,)):
            return routine("logdet", matrix)
        case Bind("sum", index, _, Call("exp", (z,))) if z == indexed(family.prediction, (index,)):
            return routine("logsumexp", family.prediction)
        case Add():
            return _log_of_sum(terms(node), family)
    term = Term.of(node)
    risky = term.part(lambda base: _may_overflow(base) and sign(base, family.known) > 0)
    if risky.powers and term != Term(powers=((node, 1),)):
        logs = [Term(Fraction(power)) * Term.of(_log(base, family)) for base, power in risky.powers]
        return add([_log((term / risky).node, family), total(logs)])
    return ZERO if node == ONE else call("log", again(node))


def _may_overflow(node: Node) -> bool:
    return any(isinstance(part, Call) and part.name in _OVERFLOWING for part in walk(node))


def _exponent(node: Node, family: Family) -> Node | None:
    """The logarithm of a positive formula that may underflow."""
    summands = terms(node)
    unit = sum(term.coefficient for term in summands if not term.powers)
    rest = total([term for term in summands if term.powers])
    fits = unit == 0 and _may_overflow(rest) and sign(rest, family.known) > 0
    return _log(rest, family) if fits else None


def _log_near_zero(function: Callable[[Node], Node], t: Node) -> Node:
    """log f(t) for an f that tends to exp(t) as t falls, so that far down it is t itself."""
    beyond = routine("minimum", Add((t, _FAR)), ZERO)
    return Add((call("log", function(routine("maximum", t, Neg(_FAR)))), beyond))


def _gumbel_cdf(t: Node) -> Node:
    """1 - exp(-exp(t)), held where it is 1 so that its gradient is not 0 times infinity."""
    return Neg(routine("expm1", Neg(call("exp", routine("minimum", t, _FAR)))))


def _log_between(cdf: str, low: Node, high: Node, family: Family) -> Node:
    """log(F(high) - F(low)) for a symmetric F, mirrored into the tail where F keeps its digits."""
    lower, upper = (
        _log(call(cdf, routine("minimum", end, Neg(other))), family)
        for end, other in ((low, high), (high, low))
    )
    return Add((upper, call("log", Neg(routine("expm1", subtract(lower, upper))))))


def _log_of_sum(summands: Sequence[Term], family: Family) -> Node:
    others = [term for term in summands if term.powers or abs(term.coefficient) != 1]
    unit = sum(term.coefficient for term in summands if term not in others)
    rest = total(others)
    match unit, rest:
        case 1, Call(name, (inner,)) | Neg(Call(name, (inner,))) if name in _CENTRED:
            cdf, stretch = _CENTRED[name]
            standard = Mul((stretch, Neg(inner) if isinstance(rest, Neg) else inner))
            return Add((call("log", TWO), _log(call(cdf, standard), family)))
        case 1, Neg(Pow(Call("tanh", (inner,)), power)) if power == TWO:
            return Neg(Mul((TWO, _log(call("cosh", inner), family))))
        case 0, Add((Call(name, (a,)), Neg(Call(other, (b,))))) if name == other in _CENTRED:
            cdf, stretch = _CENTRED[name]
            between = _log_between(cdf, Mul((stretch, b)), Mul((stretch, a)), family)
            return Add((call("log", TWO), between))
        case 0, Add((Call("normcdf" | "sigmoid" as cdf, (a,)), Neg(Call(other, (b,))))) if (
            cdf == other
        ):
            return _log_between(cdf, b, a, family)
        case 1, Neg(Call("normcdf", (inner,))):
            return _log(call("normcdf", negated(inner)), family)
        case 1, Neg(Call("exp", (inner,))) if t := _exponent(negated(inner), family):
            return _log_near_zero(_gumbel_cdf, t)
        case 1, Neg(Call("exp", (inner,))):
            return call("log", Neg(routine("expm1", stable(inner, family))))
        case -1, Call("exp", (inner,)):
            return Add(
                (stable(inner, family), _log(subtract(ONE, call("exp", Neg(inner))), family))
            )
    whole = total(summands)
    if _may_overflow(whole) and all(sign(term.node, family.known) > 0 for term in summands):
        logs = (_log(term.node, family) for term in summands)
        return reduce(lambda a, b: routine("logaddexp", a, b), logs)
    if unit == 1:
        return routine("log1p", stable(rest, family))
    return call("log", stable(whole, family))
