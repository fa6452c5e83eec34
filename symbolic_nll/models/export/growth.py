"""Logs that grow as fast as their arguments, split into that growth and a modest rest.

As a density narrows, such terms cancel at its peak. Here they do so before they are scaled up.
"""

from collections.abc import Callable, Iterator

from symbolic_nll.models.algebra.terms import Term, collected, expanded, is_log, terms, total
from symbolic_nll.models.export.cancellation import simplified
from symbolic_nll.models.export.signs import Signs, bare, is_extreme
from symbolic_nll.syntax.tree import ONE, ZERO, Call, Div, Node, Number, add, call, children, walk

Opener = Callable[[Node], list[Term]]


def log_of(node: Node) -> Term:
    return Term.of(call("log", node))


def weighted_logs(summands: list[Term]) -> Iterator[tuple[Term, Term, Node]]:
    """Each term that is a weight times one log, with that weight and the log's argument."""
    for term in summands:
        match term.part(is_log).powers:
            case ((Call(_, (inner,)), 1),):
                yield term, term / log_of(inner), inner


def by_growth(summands: list[Term], sign: Signs, opened: Opener) -> list[Term] | None:
    """An equal sum with one term for each factor that may be huge, or None if nothing is gained."""

    def is_scale(factor: Node) -> bool:
        return isinstance(factor, Call) and factor.name == "exp"

    def apart(term: Term) -> list[Term]:
        logs = [w * log for _, w, inner in weighted_logs([term]) for log in opened(inner)]
        return logs or [term]

    pieces: list[Term] = []
    scales: dict[Term, None] = {}
    for term in summands:
        growth, rest = _split(term, sign, opened) or ([], term)
        scales |= dict.fromkeys(each.part(is_scale) for each in simplified(growth))
        pieces += [piece for each in (*growth, rest) for piece in expanded(each, is_extreme)]
    gained = False
    for scale in (scale for scale in scales if scale.powers):
        large = [term for term in pieces if _grows_with(term, scale)]
        weights = simplified([each / scale for term in large for each in apart(term)])
        pieces = [term for term in pieces if not _grows_with(term, scale)]
        pieces.append(scale * Term.of(_like_with_like(weights)))
        # A weight that holds the log of its scale cannot stay near 0.
        logs = {factor for log in opened(scale.node) for factor, _ in log.powers}
        gained |= not any(term.part(logs.__contains__).powers for term in weights)
    return pieces if gained else None


def _grows_with(term: Term, scale: Term) -> bool:
    """s log(1 + c/s) does not."""
    logs = walk(term.part(is_log).node)
    levels_off = any(isinstance(n, Div) and _holds(Term.of(children(n)[1]), scale) for n in logs)
    return _holds(term, scale) and not levels_off


def _holds(term: Term, scale: Term) -> bool:
    return set(scale.powers) <= set(term.powers)


def _split(term: Term, sign: Signs, opened: Opener) -> tuple[list[Term], Term] | None:
    """The growth and the rest of a weight times a log."""
    if not (found := next(weighted_logs([term]), None)):
        return None
    _, weight, inner = found
    match bare(inner):
        case Call("gamma", (x,)) if is_extreme(x) and sign(x) > 0:
            # Γ(x) grows like x (log x - 1), and log x is log a + log(1 + c/a) at x = a + c.
            a = total(each for each in terms(x) if is_extreme(each.node))
            c = total(each for each in terms(x) if not is_extreme(each.node))
            a, c = (a, c) if sign(a) == sign(c) == 1 else (x, ZERO)
            shift = opened(add([ONE, (Term.of(c) / Term.of(a)).node]))
            growth = [weight * Term.of(x) * each for each in (*opened(a), *shift, -Term())]
            return growth, weight * Term.of(call("stirlingrest", total(opened(x))))
        case Call("besseli", (Number(order), x)) if order in (0, 1) and sign(x) > 0:
            rest = weight * Term.of(call(f"logi{order}e", x))
            return [weight * each for each in terms(x)], rest
    return None


def _like_with_like(summands: list[Term]) -> Node:
    """The sum, in brackets such as w (log a - log b) and 1 - a/b, which are exactly 0 at a = b."""
    groups: dict[Node, list[Term]] = {}
    for term in collected((term for term in summands if term.part(is_log).powers), is_log):
        log = term.part(is_log)
        weight = simplified([term / log])
        side = Term(min(weight, key=lambda each: str(each.powers)).coefficient)
        size = total(sorted((each / side for each in weight), key=lambda each: str(each.powers)))
        groups.setdefault(size, []).append(side * log)
    plain = total(term for term in summands if not term.part(is_log).powers)
    return add([plain, *((Term.of(w) * Term.of(total(logs))).node for w, logs in groups.items())])
