"""Logs that grow as fast as their arguments, split into that growth and a modest rest.

As a density narrows, such terms cancel at its peak. Here they do so before they are scaled up.
"""

from collections.abc import Callable

from symbolic_nll.models.algebra.terms import Term, collected, expanded, is_log, terms, total
from symbolic_nll.models.export.cancellation import simplified
from symbolic_nll.models.export.signs import Signs, bare, is_extreme
from symbolic_nll.syntax.tree import Call, Node, Number, add, call, walk

Opener = Callable[[Node], list[Term]]


def by_growth(summands: list[Term], sign: Signs, opened: Opener) -> list[Term] | None:
    """An equal sum with one term for each factor that may be huge, or None if nothing is gained."""

    def is_scale(factor: Node) -> bool:
        return is_extreme(factor) and sign(factor) > 0 and not any(map(is_log, walk(factor)))

    pieces: list[Term] = []
    scales: dict[Term, None] = {}
    for term in summands:
        growth, rest = _split(term, sign, opened) or ([], term)
        scales |= dict.fromkeys(each.part(is_scale) for each in simplified(growth))
        pieces += [piece for each in (*growth, rest) for piece in expanded(each, is_extreme)]
    gained = False
    for scale in (scale for scale in scales if scale.powers):
        weights = simplified([term / scale for term in pieces if term.part(is_scale) == scale])
        pieces = [term for term in pieces if term.part(is_scale) != scale]
        pieces.append(scale * Term.of(_like_with_like(weights)))
        # A weight that grows with its scale cannot stay near 0.
        gained |= not any(term.part(_is_exponent_of(scale)).powers for term in weights)
    return pieces if gained else None


def _is_exponent_of(scale: Term) -> Callable[[Node], bool]:
    return lambda factor: factor in walk(scale.node) or (is_log(factor) and is_extreme(factor))


def _split(term: Term, sign: Signs, opened: Opener) -> tuple[list[Term], Term] | None:
    """The growth and the rest of a weight times a log."""
    match term.part(is_log).powers:
        case ((Call(_, (inner,)) as log, 1),):
            weight = term / Term.of(log)
        case _:
            return None
    match bare(inner):
        case Call("gamma", (x,)) if is_extreme(x) and sign(x) > 0:
            growth = [weight * Term.of(x) * each for each in (*opened(x), -Term())]
            return growth, weight * Term.of(call("stirlingrest", total(opened(x))))
        case Call("besseli", (Number(order), x)) if order in (0, 1) and sign(x) > 0:
            rest = call(f"logi{order}e", x)
            return [weight * each for each in terms(x)], weight * Term.of(rest)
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
