"""Pairs of large logs that cancel, as the log of their ratio.

Each rule takes the terms of a sum and gives an equal sum, or None where it finds no pair.
"""

from collections.abc import Callable, Iterator
from itertools import permutations

from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import Term, collected, is_log, terms, total
from symbolic_nll.models.export.cancellation import simplified
from symbolic_nll.models.export.signs import Signs, bare, is_extreme
from symbolic_nll.syntax.tree import ONE, Add, Call, Node, Symbol, call, number

Opener = Callable[[Node], list[Term]]
_LOG_OVER_ARGUMENT = {"expm1": "logexprel", "sin": "logsinc"}  # log |f(x)/x|


def log_of(node: Node) -> Term:
    return Term.of(call("log", node))


class Ratios:
    """`opened` gives the terms of a formula's log."""

    def __init__(self, sign: Signs, label: Symbol, opened: Opener) -> None:
        self.sign, self.label, self.opened = sign, label, opened

    def __call__(self, summands: list[Term]) -> list[Term]:
        """The same list if nothing pairs up."""
        for rule in (self._gammas, self._sums, self._zeros):
            while joined := rule(summands):
                summands = joined
        return summands

    def _gammas(self, summands: list[Term]) -> list[Term] | None:
        """log Γ(a + d) - log Γ(a) is d log a, and a rest that vanishes as a grows."""
        gammas = [
            (term, weight, inner.args[0])
            for term, weight, whole in _logs(summands)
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
        for (term, weight, whole), (_, _, a) in permutations(_logs(summands), 2):
            rest = [each for each in terms(whole) if each != Term.of(a)]
            is_part = isinstance(whole, Add) and len(rest) == len(terms(whole)) - 1
            if not is_part or not free_symbols(a) or mentions(a, self.label):
                continue
            if self.sign(a) == self.sign(total(rest)) == 1:
                ratio = Add((ONE, (Term.of(total(rest)) / Term.of(a)).node))
                if joined := _replaced(summands, term, weight, [log_of(a)], call("log", ratio)):
                    return joined
        return None

    def _zeros(self, summands: list[Term]) -> list[Term] | None:
        """log |f(x)| - log |x| has a limit where f has a simple zero at 0."""
        for term, weight, whole in _logs(summands):
            if isinstance(f := bare(whole), Call) and f.name in _LOG_OVER_ARGUMENT:
                x, rest = Term.of(f.args[0]), Call(_LOG_OVER_ARGUMENT[f.name], f.args)
                logs = self.opened(number(abs(x.coefficient)))
                for factor, power in x.powers:
                    size = factor if self.sign(factor) > 0 else call("abs", factor)
                    logs += [Term.of(number(power)) * each for each in self.opened(size)]
                if joined := _replaced(summands, term, weight, logs, rest):
                    return joined
        return None


def _logs(summands: list[Term]) -> Iterator[tuple[Term, Term, Node]]:
    """Each term that is a weight times one log, with that weight and the log's argument."""
    for term in summands:
        match term.part(is_log).powers:
            case ((Call(_, (inner,)), 1),):
                yield term, term / log_of(inner), inner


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
