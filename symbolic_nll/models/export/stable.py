"""Rewrites a formula so that floating point keeps its digits and does not overflow in the tails.

Whatever may overflow or underflow is worked out by its logarithm.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from symbolic_nll.models.algebra.symbols import free_symbols, unfolded
from symbolic_nll.models.algebra.terms import (
    Term,
    collected,
    common,
    expanded,
    is_log,
    negated,
    terms,
    total,
)
from symbolic_nll.models.export.arrays import entries
from symbolic_nll.models.export.cancellation import by_cdf, simplified, without_cancellation
from symbolic_nll.models.export.growth import log_of, weighted_logs
from symbolic_nll.models.export.mixtures import log_mixture, may_tie
from symbolic_nll.models.export.powers import SQUARE, Power, as_power, beside_a_power, root
from symbolic_nll.models.export.ratios import Ratios
from symbolic_nll.models.export.routines import ROUTINES
from symbolic_nll.models.export.saturation import saturated
from symbolic_nll.models.export.signs import Signs, bare, is_extreme
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    ONE,
    TWO,
    ZERO,
    Add,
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
    add,
    bindings,
    call,
    multiply,
    number,
    rebuild,
    substitute,
    subtract,
    walk,
)

_BY_LOG = ("gamma", "besseli", "besselk", "normmass")  # only their logs are routines
_UNFOLDED_IN_LOGS = ("cosh", "sinh", "sech", "csch", "sigmoid", "log1p", "sqrt")
_MAX_TERMS = 30  # of a sum that is written out
_GAMMA_SIGN = "1 - 2*indicator(x < 0)*(floor(x) - 2*floor(x/2))"


def stable(node: Node, known: Sequence[Node], label: Symbol, switches: Sequence[Node]) -> Node:
    """`switches` are the symbols with whole values, which may turn a term off."""
    sign = Signs(known)
    return saturated(_Rewriter(sign, label, switches).value(_in_routines(node)), sign)


def _in_routines(node: Node) -> Node:
    """Without the functions that only stand for others."""
    match node := rebuild(node, _in_routines):
        case Call("binomial", args):
            gammas = formula("gamma(x + 1)/(gamma(y + 1)*gamma(x - y + 1))")
            return substitute(gammas, bindings("xy", args))
        case Bind("sum" | "prod" as kind, index, (Number(low), Number(high)), body) if (
            high - low < _MAX_TERMS and not entries(body, index)
        ):
            values = map(number, range(int(low), int(high) + 1))
            return (add if kind == "sum" else multiply)(
                substitute(body, {index: k}) for k in values
            )
        case Call("gamma", (Add() as x,)) if len(fewer := simplified(terms(x))) < len(terms(x)):
            return call("gamma", total(fewer))
        case Call("root", (x, Number(odd) as degree)) if odd % 2 == 1:
            return Mul((call("sign", x), Pow(call("abs", x), Div(ONE, degree))))
        case Call("root", (x, degree)):
            return Pow(x, Div(ONE, degree))
        case Call(name) if name in FUNCTIONS and FUNCTIONS[name].means and name not in ROUTINES:
            return _in_routines(unfolded(node))
    return node


def _near_zero(log: Callable[[Node], Node], t: Node) -> Node:
    """The log of a function that tends to exp(t) as t falls, so that far down it is t itself."""
    far = call("logepsilon", t)
    return Add((log(call("max", t, far)), call("min", subtract(t, far), ZERO)))


def _log_softplus(t: Node) -> Node:
    return _near_zero(lambda t: call("log", call("logaddexp", t, ZERO)), t)


class _Rewriter:
    def __init__(self, sign: Signs, label: Symbol, switches: Sequence[Node]) -> None:
        self.sign, self.label, self.switches = sign, label, switches
        self.paired = Ratios(sign, label, self._opened)

    def value(self, node: Node) -> Node:
        match node:
            case Call("log", (inner,)):
                return self.log(inner)
            case Call("log1p"):
                return self.value(unfolded(node))
            case Call(name, (*_, x)) if name in _BY_LOG:
                return multiply([self._sign_of(node, x), call("exp", self._irreducible(node))])
            case Add() if joined := without_cancellation(node):
                return self.value(joined)
            case Add() if (paired := self.paired(logs := self._in_logs(node))) is not logs:
                return self._summed(paired)
            case Call("sqrt", (x,)) if split := beside_a_power(x, self.sign, self.label):
                return self._root_of_sum(x, *split)
            case Pow(x, k) if not _is_whole(k) and beside_a_power(x, self.sign, self.label):
                return call("exp", self.log(node))
            case Pow(x, k) if self._may_have_cusp(x, k):
                return call("cusp", self.value(x), self.value(k))
            case Mul() | Div() | Pow():
                term = Term.of(node)
                return self._divided(term) or self._gathered(term) or self._product(node)
        return rebuild(node, self.value)

    def _may_have_cusp(self, x: Node, k: Node) -> bool:
        """A positive label may still be 0, at the end of its support."""
        may_vanish = not self.sign(x) or (self.label, 1) in Term.of(x).powers
        is_root = self.sign(k) > 0 and self.sign.may_be_positive(subtract(ONE, k))
        return may_vanish and is_root and bool({*free_symbols(x)} - {self.label})

    def _in_logs(self, node: Add) -> list[Term]:
        """The terms of a sum, with each log opened."""
        pieces = (p for t in terms(node) for p in expanded(t, lambda x: any(map(is_log, walk(x)))))
        summands = []
        for piece in pieces:
            match piece.part(is_log).powers:
                case ((Call(_, (inner,)), 1),):
                    summands += [piece / log_of(inner) * each for each in self._opened(inner)]
                case _:
                    summands.append(piece)
        return collected(summands, lambda _: True)

    def _sign_of(self, function: Call, x: Node) -> Node:
        if self.sign(x) > 0 or function.name == "besselk":
            return ONE
        if function.name == "normmass":
            return call("sign", self.value(x))
        if function.name == "gamma":
            return substitute(formula(_GAMMA_SIGN), bindings("x", [self.value(x)]))
        return call("cases", ONE, Relation(">=", x, ZERO), Pow(Neg(ONE), function.args[0]))

    def _root_of_sum(self, node: Node, rest: Term, power: Power) -> Node:
        if not power.is_even:
            return call("exp", self.log(Pow(node, Div(ONE, TWO))))
        half = power.base ** int(power.exponent.coefficient / 2)
        sides = root(rest, SQUARE, self.sign), root(power.weight, SQUARE, self.sign) * half
        return call("hypot", *(self.value(side.node) for side in sides))

    def _divided(self, term: Term) -> Node | None:
        """(a + b)/b is a/b + 1, which has a value and a gradient however large b is."""
        for factor, power in term.powers:
            if isinstance(factor, Add) and power > 0 and not without_cancellation(factor):
                own = {f for summand in terms(factor) for f, p in summand.powers if p > 0}
                divisor = Term(
                    powers=tuple((f, -1) for f, p in term.powers if p <= -power and f in own)
                )
                if divisor.powers:
                    quotient = Term.of(total(each * divisor for each in terms(factor)))
                    return self.value((term * (quotient / divisor / Term.of(factor)) ** power).node)
        return None

    def _gathered(self, term: Term) -> Node | None:
        """a²/(b² c) is (a/(b √c))², where neither square can overflow by itself."""
        if not (power := as_power(term)) or is_extreme(power.weight.node):
            return None
        base, weight = power.base, power.weight
        if power.exponent == SQUARE:
            below = _below(weight.part(lambda f: bool(free_symbols(f)) and self.sign(f) > 0))
            base, weight = base / root(below, SQUARE, self.sign), weight * below
        if base == power.base and len((term / weight).powers) == 1:
            return None
        return _scaled(self.value(weight.node), self.value(Pow(base.node, power.exponent.node)))

    def _product(self, node: Node) -> Node:
        term = Term.of(node)
        logs = Term(powers=tuple((f, p) for f, p in term.powers if is_log(f) and p > 0))
        extreme = (term / logs).part(lambda f: is_extreme(f) and self.sign(f) > 0)
        match extreme.powers, term.part(is_log).powers:
            case ((Call("exp", (x,)), 1),), _ if (switch := term.part(self._may_be_off)).powers:
                # A weight of 0 times an overflow is still 0.
                exponent = call("cases", self.value(x), Relation("!=", switch.node, ZERO), ZERO)
                return Mul((self.value((term / extreme).node), call("exp", exponent)))
            case () | ((Call() | Add() | Bind(), 1),), ((Call(_, (inner,)), 1),):
                return self.log(inner, term / log_of(inner))
            case () | ((Call() | Add() | Bind(), 1),), _:
                return rebuild(node, self.value)
            case ((Pow(base), 1),), _ if not is_extreme(base):
                return rebuild(node, self.value)
        # Infinity over infinity, or in the gradient 0 times infinity.
        return multiply([self.value((term / extreme).node), call("exp", self.log(extreme.node))])

    def _may_be_off(self, factor: Node) -> bool:
        symbols = set(free_symbols(factor))
        return bool(symbols) and symbols <= set(self.switches) and not self.sign(factor)

    def log(self, node: Node, weight: Term = Term()) -> Node:  # noqa: B008
        """weight × log(node), for a node that is not negative."""
        return self._summed([weight * term for term in self._opened(node)])

    def _summed(self, opened: Sequence[Term]) -> Node:
        paired = self.paired(collected(opened, lambda _: True))
        return add(map(self._weighted, collected(paired, lambda _: True)))

    def _weighted(self, term: Term) -> Node:
        logs = [base for base, power in term.powers if is_log(base) and power == 1]
        if not logs:
            return self.value(term.node)
        *_, last = logs
        assert isinstance(last, Call)
        weight, log = term / Term.of(last), self._irreducible(last.args[0])
        if weight.coefficient < 0:
            return Neg(self._times(-weight, log))
        return self._times(weight, log)

    def _times(self, weight: Term, log: Node) -> Node:
        match log:
            case Call("log" | "log1p" as name, (inner,)) if free_symbols(inner) and not self.sign(
                weight.node
            ):
                # These routines take 0 log 0 to be 0.
                return call("xlogy" if name == "log" else "xlog1py", self.value(weight.node), inner)
        return multiply([self.value(weight.node), log])

    def _size(self, node: Node) -> Node:
        return {1: node, -1: negated(node), 0: call("abs", bare(node))}[self.sign(node)]

    def _opened(self, node: Node) -> list[Term]:
        """The terms of log(node), with no product or power of extreme factors left in a log."""
        inner = bare(node)
        barred = inner is not node
        match inner:
            case Call("exp", (exponent,)):
                return [Term.of(exponent)]
            case Pow(base, exponent):
                whole = barred or Term.of(exponent).powers or _is_whole(exponent)
                opened = self._opened(self._size(base) if whole else base)
                return [Term.of(exponent) * term for term in opened]
            case Call(name) if name in _UNFOLDED_IN_LOGS and is_extreme(inner):
                return self._opened(call("abs", unfolded(inner)) if barred else unfolded(inner))
            case Call("sigmoid"):
                return self._opened(unfolded(inner))
            case Call("erfc"):
                return self._opened(by_cdf(inner))
            case Add() if joined := without_cancellation(inner):
                return self._opened(call("abs", joined) if barred else joined)
            case Div(top, bottom) if top == ONE:
                return [-term for term in self._opened(self._size(bottom) if barred else bottom)]
        term = Term.of(inner)
        apart = Term(powers=tuple((f, p) for f, p in term.powers if abs(p) > 1 or _is_apart(f)))
        if not apart.powers or isinstance(inner, Add) or term == Term(powers=((inner, 1),)):
            return [] if node == ONE else [log_of(node)]
        logs = (
            Term(Fraction(power)) * each
            for factor, power in apart.powers
            for each in self._opened(self._size(factor))
            if factor != ONE
        )
        rest = term / apart
        return [*self._opened(self._size(rest.node)), *logs]

    def _irreducible(self, node: Node) -> Node:
        """The log of what does not fall into factors. Signs and bars make no difference to most."""
        match inner := bare(node):
            case Call("gamma", (x,)) if is_extreme(x) and self.sign(x) > 0:
                # An argument that underflows would land on the pole.
                return subtract(call("lgamma", Add((self.value(x), ONE))), self.log(x))
            case Call("gamma", (x,)):
                return call("lgamma", self.value(x))
            case Call("besseli", (Number(order), x)) if order in (0, 1):
                size = call("abs", self.value(x))
                return Add((size, call(f"logi{order}e", size)))
            case Call("besseli" | "besselk" | "normcdf" | "normmass" | "det" as name, args):
                return Call(f"log{name}", (*map(self.value, args),))
            case Call("cases", args) if inner is node:
                logs = (self.value(a) if i % 2 else self.log(a) for i, a in enumerate(args))
                return call("cases", *logs)
            case Bind("prod", index, domain, body):
                return Bind("sum", index, domain, self.log(self._size(body)))
            case Bind("sum", index, domain, body) if is_extreme(body) and self.sign(body) > 0:
                return Bind("logsumexp", index, domain, self.log(body))
            case Call("expm1", (x,)):
                return self._log_difference([Term.of(x)], [], ordered=False)
            case Call("log", (Add() as x,)) if near := self._log_of_log(x):
                return near
            case Add():
                return self._log_of_sum(terms(inner), barred=inner is not node)
        return call("log", self.value(node))

    def _log_of_log(self, node: Add) -> Node | None:
        """log |log(1 + u)| for a u that may underflow."""
        small = total(collected([*terms(node), -Term()], lambda _: True))
        if len(terms(small)) != 1 or not is_extreme(small) or not self.sign(small):
            return None
        if self.sign(small) > 0:
            return _log_softplus(self.log(small))
        return _near_zero(
            lambda t: call("log", Neg(call("log1mexp", Neg(t)))), self.log(negated(small))
        )

    def _log_of_sum(self, summands: list[Term], *, barred: bool) -> Node:
        def log(inner: Node) -> Node:
            return call("log", call("abs", inner) if barred else inner)

        def is_scale(factor: Node) -> bool:
            return is_extreme(factor) and self.sign(factor) > 0

        if any(term.part(is_scale).powers for term in summands):
            # Weights of either sign, as in n - y, cancel exactly before they are scaled.
            summands = collected(summands, is_scale)
        parts = [term.part(is_scale) for term in summands]
        plain = not any(part.powers for part in parts)
        if plain and (split := beside_a_power(total(summands), self.sign, self.label)):
            rest, power = split
            below = _below(power.base)
            scale = root(rest / power.weight, power.exponent, self.sign) * Term.of(
                self._size(below.node)
            )
            args = (self.value(x.node) for x in (power.base * below, scale, power.exponent))
            return add([self.log(rest.node), call("log1ppower", *args)])
        if (switched := [_switched(term, self.sign) for term in summands]) != summands:
            return self._log_of_sum(switched, barred=barred)
        if plain:
            if Term() in summands and not barred:
                summands.remove(Term())
                return call("log1p", self.value(total(summands)))
            return log(self.value(total(summands)))
        signs = [self.sign(term.node) for term in summands]
        if all(signs):
            plus, minus = (
                [
                    Term(Fraction(side)) * t
                    for t, s in zip(summands, signs, strict=True)
                    if s == side
                ]
                for side in (1, -1)
            )
            if plus and minus:
                opened = (self._opened(total(side)) for side in (plus, minus))
                return self._log_difference(*opened, ordered=not barred)
            logs = [self._opened(term.node) for term in plus or minus]
            if may_tie(logs):
                return log_mixture([ONE] * len(logs), logs, self.label, self._summed)
            return reduce(lambda a, b: call("logaddexp", a, b), map(self._summed, logs))
        # Some weight has no known sign, so the weights stay outside the logs.
        weights = [self.value((t / part).node) for t, part in zip(summands, parts, strict=True)]
        logs = [self._opened(part.node) for part in parts]
        return log_mixture(weights, logs, self.label, self._summed)

    def _log_difference(self, a: list[Term], b: list[Term], *, ordered: bool) -> Node:
        """log |exp(a) - exp(b)|. `ordered` says that a is the larger."""
        apart = self.paired(collected([*a, *(-term for term in b)], lambda _: True))
        # A log that every term holds may underflow, and is then needed as a factor.
        shared = common(apart).part(lambda f: is_log(f) and is_extreme(f))
        gap = total(collected(apart, is_log if shared.powers else lambda _: True))
        side = 1 if ordered else self.sign(gap)
        first, second = self._summed(a), self._summed(b)
        larger = {1: first, -1: second, 0: call("max", first, second)}[side]
        size = {1: gap, -1: negated(gap), 0: call("abs", gap)}[side]
        nested = len(terms(gap)) > 1 and any(map(is_log, walk(gap)))
        may_underflow = not nested and all(is_extreme(term.node) for term in terms(gap))
        if log := self.log(size) if may_underflow else self._log_of_gap(apart):
            return add([larger, _near_zero(lambda t: call("log1mexp", call("exp", t)), log)])
        return add([larger, call("log1mexp", self.value(size))])

    def _log_of_gap(self, apart: list[Term]) -> Node | None:
        """log |w log a - w log b| for sums that share a term, by log(1 + |a - b|/min(a, b))."""
        match [*weighted_logs(apart)]:
            case [(_, w, Add() as a), (_, v, Add() as b)] if w == -v and len(apart) == 2:
                if is_extreme(a) and {*terms(a)} & {*terms(b)}:
                    gap = collected([*terms(a), *(-term for term in terms(b))], lambda _: True)
                    least = call("min", self.log(a), self.log(b))
                    ratio = subtract(self.log(self._size(total(gap))), least)
                    return add([self.log(self._size(w.node)), _log_softplus(ratio)])
        return None


def _switched(term: Term, sign: Signs) -> Term:
    """A power of what may be 0 has no log, so it becomes 0 or 1 times a power that has one."""
    for factor, power in term.part(lambda f: is_extreme(f) and not sign(f)).powers:
        match factor:
            case Pow(base, k) if power > 0 and sign(k) > 0 and not sign.may_be_positive(Neg(base)):
                weak = Term.of(base).part(lambda f: not sign(f))
                safe = Term.of(base) / weak * Term.of(call("nonzero", weak.node))
                switch = call("indicator", Relation("!=", weak.node, ZERO))
                term *= Term.of(switch) * (Term.of(Pow(safe.node, k)) / Term.of(factor)) ** power
    return term


def _is_whole(exponent: Node) -> bool:
    return not Term.of(exponent).powers and not Term.of(exponent).coefficient % 1


def _below(term: Term) -> Term:
    """The factors of its denominator."""
    return Term(powers=tuple((f, -p) for f, p in term.powers if p < 0))


def _scaled(weight: Node, factor: Node) -> Node:
    """Without a factor 1 on top of a fraction."""
    match weight:
        case Neg(inner):
            return Neg(_scaled(inner, factor))
        case Div(top, bottom):
            return Div(_scaled(top, factor), bottom)
    return multiply([weight, factor])


def _is_apart(factor: Node) -> bool:
    """Whether it has a log of its own, beside the one that plain factors share."""
    return is_extreme(factor) or isinstance(factor, Bind)
