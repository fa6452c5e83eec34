"""Logs of sums whose terms may be equally tiny far out, where their weights decide.

The log of a weight is lost beside a huge exponent. So the gap between two logs is worked out by
itself, with like terms set against each other first.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import Term, collected, common, expanded, is_log, total
from symbolic_nll.models.export.signs import is_extreme
from symbolic_nll.syntax.tree import Call, Node, Symbol, add, call, walk

Log = list[Term]  # the terms of one component's log


def may_tie(logs: Sequence[Log]) -> bool:
    """Whether two may be huge and still close. Different multiples of one thing cannot."""
    large = [[t for t in log if free_symbols(t.node) and t.powers != _logs(t)] for log in logs]
    return any(a and b and not _are_multiples(a, b) for a, b in combinations(large, 2))


def _logs(term: Term) -> tuple[tuple[Node, int], ...]:
    return term.part(is_log).powers


def _are_multiples(a: Log, b: Log) -> bool:
    return len(a) == len(b) == 1 and a != b and a[0].powers == b[0].powers


def log_mixture(
    weights: Sequence[Node], logs: Sequence[Log], label: Symbol, summed: Callable[[Log], Node]
) -> Node:
    """log |Σ weight × exp(log)|. `summed` gives the stable sum of some terms."""

    def factored(alike: Log) -> Node:
        """A compiler may fuse a product with a difference, and then a c - b c is not 0 at a = b."""
        shared = common(alike).part(lambda factor: not is_log(factor))
        if len(alike) == 1 or any(map(_logs, alike)):
            return summed(alike)
        return summed([shared * Term.of(total(term / shared for term in alike))])

    def gap(a: Log, b: Log) -> Node:
        # A bracket may hide a large term that the other component has too.
        pieces = (p for t in (*a, *(-t for t in b)) for p in expanded(t, is_extreme))
        kinds: dict[object, Log] = {}
        for term in collected(pieces, lambda _: True):
            functions = frozenset(n.name for n in walk(term.node) if isinstance(n, Call))
            kinds.setdefault((functions, mentions(term.node, label)), []).append(term)
        return add(map(factored, kinds.values()))

    gaps = (call("list", *(gap(a, b) for b in logs[:i])) for i, a in enumerate(logs))
    sizes = map(summed, logs)
    return call("logmixture", call("list", *weights), call("list", *sizes), call("list", *gaps))
