"""Pairs of large logs that cancel, as the log of their ratio.

Each rule takes the terms of a sum and gives an equal sum, or None where it finds no pair.
"""

from itertools import permutations, product

from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import Term, collected, is_log, terms, total
from symbolic_nll.models.export.cancellation import simplified
from symbolic_nll.models.export.growth import Opener, by_growth, log_of, weighted_logs
from symbolic_nll.models.export.signs import Signs, bare, is_extreme
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Call,
    Node,
    Relation,
    Symbol,
    bindings,
    call,
    number,
    substitute,
)

_BESSEL_LIMIT = "log(gamma(x)) + (x - 1)*log(2)"  # of log(t**x K_x(t)) as t falls to 0


class Ratios:
    """`opened` gives the terms of a formula's log."""

    def __init__(self, sign: Signs, label: Symbol, opened: Opener) -> None:
        self.sign, self.label, self.opened = sign, label, opened

    def __call__(self, summands: list[Term]) -> list[Term]:
        """The same list if nothing pairs up."""
        for rule in (self._gammas, self._sums, self._exponentials, self._growth, self._zeros):
            while joined := rule(summands):
                summands = joined
        return summands

    def _factored(self, node: Node) -> list[Term]:
        """The log of a positive product, with a log for each factor so that any one may cancel."""
        term = Term.of(node)
        apart = term.part(lambda factor: self.sign(factor) > 0)
        logs = (Term.of(number(k)) * log for f, k in apart.powers for log in self.opened(f))
        return [*self.opened((term / apart).node), *logs]

    def _gammas(self, summands: list[Term]) -> list[Term] | None:
        """log Γ(a + d) - log Γ(a) is d log a, and a rest that vanishes as a grows."""
        gammas = [
            (term, weight, inner.args[0])
            for term, weight, whole in weighted_logs(summands)
            if isinstance(inner := bare(whole), Call) and inner.name == "gamma"
        ]
        pairs = [
            (upper, lower, weight, top, a, d)
            for (upper, weight, top), (lower, other, a) in permutations(gammas, 2)
            if weight == -other and (d := self._step(a, top))
        ]
        if not pairs:
            return None
        upper, lower, weight, top, a, d = min(pairs, key=lambda pair: self._bulk(pair[-1]))
        logs = []
        if is_extreme(a):
            # An argument that underflows would land on the pole, and Γ(x) is Γ(x + 1)/x.
            logs = [*self.opened(a), *(-term for term in self.opened(top))]
            a = total(collected([*terms(a), Term()], lambda _: True))
        logs += [Term.of(d) * term for term in self.opened(a)]
        logs.append(Term.of(call("gammarest", a, d)))
        others = [term for term in summands if term is not upper and term is not lower]
        return others + [weight * term for term in logs]

    def _step(self, a: Node, top: Node) -> Node | None:
        """top - a, where these are positive and share a term that may be large."""
        below = simplified(terms(a))
        step = simplified([*terms(top), *(-term for term in below)])
        left = {frozenset(term.powers) for term in step}
        shared = any(term.powers and frozenset(term.powers) not in left for term in below)
        d = total(step)
        if not shared or is_extreme(d) or not self.sign.may_be_positive(d):
            return None
        return d if self.sign(a) == self.sign(top) == 1 else None

    def _bulk(self, step: Node) -> tuple[int, int]:
        """What is learned can grow without bound, so the best step holds the label at most."""
        return len({*free_symbols(step)} - {self.label}), len(free_symbols(step))

    def _sums(self, summands: list[Term]) -> list[Term] | None:
        """w log(a + b) - w log a is w log(1 + b/a)."""
        for (term, weight, whole), (_, _, a) in permutations(weighted_logs(summands), 2):
            rest = [each for each in terms(whole) if each != Term.of(a)]
            is_part = isinstance(whole, Add) and len(rest) == len(terms(whole)) - 1
            if not is_part or not free_symbols(a) or mentions(a, self.label):
                continue
            if self.sign(a) == self.sign(total(rest)) == 1:
                ratio = Add((ONE, (Term.of(total(rest)) / Term.of(a)).node))
                if joined := _replaced(summands, term, weight, [log_of(a)], call("log", ratio)):
                    return joined
        return None

    def _exponentials(self, summands: list[Term]) -> list[Term] | None:
        """The same for an a that may be huge, where w grows as fast as a."""
        for term, weight, whole in weighted_logs(summands):
            for a, w in product(terms(whole), simplified([weight])):
                if not (isinstance(whole, Add) and is_extreme(w.node) and is_extreme(a.node)):
                    continue
                rest = total(each for each in terms(whole) if each != a)
                if not self.sign(a.node) == self.sign(rest) == 1:
                    continue
                others = collected((each for each in summands if each is not term), lambda _: True)
                logs = [w * log for log in self._factored(a.node)]
                kept = collected([*others, *logs], lambda _: True)
                if len(kept) < len(others) + len(logs) - 1:
                    ratio = Add((ONE, (Term.of(rest) / a).node))
                    left = (each * log_of(whole) for each in simplified([weight, -w]))
                    return [*kept, *left, w * log_of(ratio)]
        return None

    def _growth(self, summands: list[Term]) -> list[Term] | None:
        return by_growth(summands, self.sign, self._factored)

    def _zeros(self, summands: list[Term]) -> list[Term] | None:
        """log |f(x)| - k log |x| has a limit at 0 where f goes like the kth power."""
        for term, weight, whole in weighted_logs(summands):
            if found := self._over_a_power(bare(whole)):
                x, k, rest = found
                logs = self.opened(number(abs(x.coefficient)))
                for factor, power in x.powers:
                    size = factor if self.sign(factor) > 0 else call("abs", bare(factor))
                    logs += [Term.of(number(power)) * each for each in self.opened(size)]
                if joined := _replaced(summands, term, weight, [k * log for log in logs], rest):
                    return joined
        return None

    def _over_a_power(self, node: Node) -> tuple[Term, Term, Node] | None:
        """x, k and log |f(x)/x**k|."""
        match node:
            case Call("expm1", (x,)):
                return Term.of(x), Term(), call("logexprel", x)
            case Call("sin", (x,)):
                return Term.of(x), Term(), call("logsinc", x)
            case Call("besselk", (order, x)) if not self.sign(x):
                beside = Add((call("xlogy", order, x), call("logbesselk", order, x)))
                limit = substitute(formula(_BESSEL_LIMIT), bindings("x", [order]))
                limit = call("cases", limit, Relation(">", order, ZERO), INFINITY)
                rest = call("cases", limit, Relation("=", x, ZERO), beside)
                return Term.of(x), -Term.of(order), rest
        return None


def _replaced(
    summands: list[Term], old: Term, weight: Term, logs: list[Term], rest: Node
) -> list[Term] | None:
    """With weight × (logs + rest) for the old term, if one of those logs then cancels."""
    joined, cancels = [term for term in summands if term is not old], False
    for new in (weight * log for log in logs):
        key = new.part(is_log)
        alike = [term for term in joined if key.powers and term.part(is_log) == key]
        if not alike:
            joined.append(new)
            continue
        before = simplified([term / key for term in alike])
        after = simplified([*before, new / key])
        cancels |= len(after) < len(before) and bool(free_symbols(key.node))
        joined = [term for term in joined if term not in alike]
        joined += [Term.of(total(after)) * key] if after else []
    return [*joined, weight * Term.of(rest)] if cancels else None
