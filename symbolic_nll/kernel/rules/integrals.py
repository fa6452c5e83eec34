"""Definite integrals: split at kinks, change variable, and match the table, term by term.

An integral that the table does not hold stays an atom, and is only known to be linear.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONZERO, POSITIVE
from symbolic_nll.kernel.algebra.normal import End, Mode, Normaliser, is_bound
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    constant,
    monomial,
    times,
    total,
)
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import antiderivatives, elementary, growth
from symbolic_nll.kernel.rules.binders import at, existing, is_unevaluated, opaque
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.primitives import own, table
from symbolic_nll.terms.term import (
    INFINITY,
    REAL,
    Bind,
    Call,
    Div,
    Member,
    Mul,
    Neg,
    Relation,
    Term,
    call,
    infinite_sign,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable, Undefined

MAX_CHANGES = 7

_FAR = 1000


def value(nf: Normaliser, term: Bind) -> Poly:
    """An integral, a limit, or a least or greatest value."""
    try:
        if term.kind == "lim":
            return _limit(nf, term)
        if term.kind == "int" and len(term.domain) == 2:
            return _definite(nf, term)
        if term.kind == "int" and not term.domain and (whole := _over_the_line(nf, term)):
            return whole
        domain = [*map(nf.value, term.domain)]
        with nf.ranging(None, None, term.variable.sort) as x:
            result = opaque(nf, term.kind, at(nf, term, x.poly), x, *domain)
    except (Contradiction, Undefined):
        raise Undecidable("an integrand or a limit is not defined on its range") from None
    return existing(nf, term, result)


def _over_the_line(nf: Normaliser, term: Bind) -> Poly | None:
    """An integral without limits is over the real line, if the table finds a value there."""
    if _has_function(term.body) or term.variable.sort is not REAL:
        return None
    listed, news = {**nf.conditions}, nf.news
    with suppress(Contradiction, Undefined), nf.scope(), nf.under(Mode.CHECK):
        whole = _integral(nf, term, None, None, 0)
        named = {name for c in nf.conditions if c not in listed for name in c.free}
        if not any(map(is_unevaluated, whole.atoms())) and term.variable not in named:
            return whole
    nf.conditions, nf.news = listed, news
    return None


def _has_function(term: Term) -> bool:
    return any(variable.sort.function for variable in term.free)


def _limit(nf: Normaliser, term: Bind) -> Poly:
    """A second member of the domain is the side to come from; without it both must agree."""
    side = infinite_sign(term.domain[0])
    point = None if side else nf.value(term.domain[0])
    sides = [side] if side else [nf.value(s).whole or 1 for s in term.domain[1:]] or [1, -1]

    def holds_on(each: int, condition: Term) -> bool:
        edge = constant(_FAR * each) if point is None else point - constant(_FAR) ** -1 * each
        low, high = (edge, point)[::each]
        with nf.ranging(low, high) as y, nf.under(Mode.IGNORE, nf.env | {term.variable: y.poly}):
            return nf.truth(condition) == ONE

    def holds_near(condition: Term) -> bool:
        if _holds_almost_everywhere(condition) or all(holds_on(s, condition) for s in sides):
            return True
        raise Undecidable("the body of a limit may be undefined near its point")

    with nf.ranging(None, None) as x:
        body = _body(nf, term, x, holds_near)
        first, *others = (growth.limit(nf, body, x, point, each) for each in sides)
    if first is None or any(other != first for other in others):
        raise Undecidable("no rule finds this limit")
    return first


def _definite(nf: Normaliser, term: Bind) -> Poly:
    sides = [infinite_sign(end) for end in term.domain]
    low, high = (
        None if side else nf.value(end) for side, end in zip(sides, term.domain, strict=True)
    )
    if sides[0] * sides[1] > 0:
        raise Undecidable("both limits of an integral are the same infinity")
    order = 1 if sides[0] < 0 or sides[1] > 0 else -1
    if low is not None and high is not None:
        if not high - low:
            return ZERO
        nf.wonder(high - low, POSITIVE)
        order = elementary.orientation(nf, high - low)
        if not order:
            with nf.ranging(None, None) as x:
                return existing(nf, term, opaque(nf, "int", at(nf, term, x.poly), x, low, high))
    low, high = (low, high) if order > 0 else (high, low)
    return existing(nf, term, _integral(nf, term, low, high, 0) * order)


def _integral(nf: Normaliser, term: Bind, low: End, high: End, changes: int) -> Poly:
    """Over low < x < high. The integrand need only be defined almost everywhere."""
    with nf.ranging(low, high) as x:
        listed = {**nf.conditions}
        body = _body(nf, term, x, _holds_almost_everywhere)
        gaps: list[Poly] = []
        kink = next(_kinks(nf, body, x, low, high, gaps), None)
        inner = next((gap for gap in gaps if is_bound(gap) and _is_open(nf, gap)), None)
        if kink is None and (inner is None or changes > MAX_CHANGES):
            terms = body.by(x.args[0]).items()
            return total(c * _term(nf, m, x, low, high, changes) for m, c in terms)
    nf.conditions = listed
    if kink is None:  # where it lies depends on an outer variable, so both cases are kept
        ends = (
            Neg(INFINITY) if low is None else written(low),
            INFINITY if high is None else written(high),
        )
        closed = substitute(
            Bind("int", term.variable, ends, term.body), {v: written(p) for v, p in nf.env.items()}
        )
        return nf.quietly(
            call("cases", closed, Relation(">", written(inner), written(ZERO)), closed)
        )
    return _integral(nf, term, low, kink, changes) + _integral(nf, term, kink, high, changes)


def _body(nf: Normaliser, term: Bind, x: Atom, excused: Callable[[Term], bool]) -> Poly:
    """What the body needs of its variable is never assumed, and is listed unless excused."""
    listed, name = {*nf.conditions}, term.variable
    with (
        nf.under(Mode.IGNORE if nf.mode is Mode.ASSUME else nf.mode),
        nf.scope() as needs,
    ):
        body = at(nf, term, x.poly)
    for poly, mask in needs:
        if not poly.free & x.free:
            nf.remember(poly, mask)
    for condition in [c for c in nf.conditions if c not in listed]:
        if name in condition.free and excused(condition):
            del nf.conditions[condition]
    return body


def _holds_almost_everywhere(condition: Term) -> bool:
    """u != 0, where u cannot be zero on a whole interval."""
    flat = ("floor", "max", "min", "abs", "sign", "cases", "indicator")
    rough = _has_function(condition) or any(
        isinstance(inner, Call) and inner.name in flat for inner in walk(condition)
    )
    return isinstance(condition, Relation) and condition.op == "!=" and not rough


def _is_open(nf: Normaliser, gap: Poly) -> bool:
    return nf.facts.signs(gap) & NONZERO == NONZERO


def _kinks(
    nf: Normaliser, body: Poly, x: Atom, low: End, high: End, unsettled: list[Poly]
) -> Iterator[Poly]:
    """Points inside the range where an absolute value, a case, a logarithm or a pole changes."""
    poles = (
        [x.poly] if any(atom == x and power < 0 for m in body.terms for atom, power in m) else []
    )
    for f in (
        *(
            a.args[0]
            for a in body.deep_atoms()
            if a.kind in ("abs", "holds", "log", "base", "turn")
        ),
        *poles,
    ):
        line = f.coefficients(x, deep=True)
        if (
            line
            and len(line) == 2
            and not nf.facts.has(f, NONZERO)
            and nf.facts.has(line[1], NONZERO)
        ):
            root = nf.divide(-line[0], line[1])
            gaps = [root - low] if low is not None else []
            gaps += [high - root] if high is not None else []
            if all(gaps) and all(nf.facts.has(gap, NONNEGATIVE) for gap in gaps):
                yield root
            for gap in gaps:
                nf.wonder(gap, POSITIVE)
            if any(a.kind in ("abs", "holds") and a.args[0] == f for a in body.deep_atoms()):
                unsettled += gaps


def _term(nf: Normaliser, m: Monomial, x: Atom, low: End, high: End, changes: int) -> Poly:
    try:
        closed = antiderivatives.look_up(nf, m, x, low, high)
        if closed is None and None not in (low, high) and (apart := _fractions(nf, m, x)):
            terms = apart.by(x.args[0]).items()
            return total(c * _term(nf, each, x, low, high, changes) for each, c in terms)
        for pieces in (
            _changes(nf, m, x, low, high) if closed is None and changes < MAX_CHANGES else ()
        ):
            values = [_changed(nf, m, x, *piece, changes) for piece in pieces]
            # Each piece must converge by itself: two infinite halves do not cancel.
            if not any(is_unevaluated(atom) for each in values for atom in each.deep_atoms()):
                return total(values)
            changes += 3  # a second attempt must finish soon
    except Undefined:
        closed = None
    if closed is None and low is None and high is None:
        closed = _under_a_bell(nf, m, x, changes)
    if closed is not None:
        return closed
    ends = (Neg(INFINITY) if low is None else low, INFINITY if high is None else high)
    return opaque(nf, "int", monomial(m), x, *ends)


def _under_a_bell(nf: Normaliser, m: Monomial, x: Atom, changes: int) -> Poly | None:
    """A function under a Gaussian: standardised, and rid of derivatives by Stein's lemma."""
    exponent = total(atom.args[0] * power for atom, power in m if atom.kind == "exp")
    row = exponent.coefficients(x, deep=True)
    functions = [pair for pair in m if pair[0].kind == "apply"]
    if (
        not (functions and row and len(row) == 3 and nf.facts.has(-row[2], POSITIVE))
        or changes > MAX_CHANGES
    ):
        return None
    if row[1] or row[2] * -2 != ONE:
        width = elementary.power(nf, row[2] * -2, constant(fmpq(-1, 2)))
        centre = nf.divide(row[1], row[2] * -2)
        return _changed(nf, m, x, "a + b*u", {"a": centre, "b": width}, None, None, changes)
    ((function, power), *others) = functions
    member, weight = term_of(function), monomial(times(m, ((function, -1),)))
    assert isinstance(member, Member)
    line = function.args[-1].coefficients(x, deep=True) if len(member.slots) == 1 else None
    is_plain = all(
        atom.kind == "exp" or (atom == x and k in range(MAX_CHANGES))
        for atom, k in next(iter(weight.terms))
    )
    if (
        others
        or power != 1
        or not (
            member.orders
            and is_plain
            and line
            and len(line) == 2
            and nf.facts.has(line[1], NONZERO)
        )
    ):
        return None
    lower = Member(member.variable, member.slots, member.orders[1:])
    body = Div(Mul((lower, derivative(written(weight), x.args[0]))), written(-line[1]))
    with nf.under(Mode.IGNORE, {}):
        return _integral(nf, Bind("int", x.args[0], (), body), None, None, changes + 1)


def _fractions(nf: Normaliser, m: Monomial, x: Atom) -> Poly | None:
    """One step towards partial fractions: 1/(f g) for two linear denominators."""
    below = [
        (a, a.args[0] if a.kind == "base" else a.poly) for a, k in m if isinstance(k, int) and k < 0
    ]
    lines = [
        (atom, row) for atom, f in below if len(row := f.coefficients(x, deep=True) or []) == 2
    ]
    if len(lines) < 2:
        return None
    (f, (a, b)), (g, (c, d)) = lines[:2]
    if not nf.facts.has(b * c - a * d, NONZERO):
        return None
    less_f, less_g = (monomial(times(m, ((atom, 1),))) for atom in (f, g))
    return (b * less_g - d * less_f) * nf.invert(b * c - a * d)


# x as a formula in u, the values of the formula's other letters, and the range of u
Piece = tuple[str, dict[str, Poly], "End", "End"]


def _changed(
    nf: Normaliser,
    m: Monomial,
    x: Atom,
    path: str,
    values: dict[str, Poly],
    low: End,
    high: End,
    changes: int,
) -> Poly:
    u = own(f"u_{changes}")
    names = {own(letter): written(value) for letter, value in values.items()} | {own("u"): u}
    inner = substitute(written(monomial(m)), {x.args[0]: substitute(table(path), names)})
    stretch = call("abs", derivative(table(path), own("u")))
    integrand = Mul((inner, substitute(stretch, names)))
    with nf.under(Mode.IGNORE, {}):
        return _integral(nf, Bind("int", u, (), integrand), low, high, changes + 1)


def _changes(nf: Normaliser, m: Monomial, x: Atom, low: End, high: End) -> Iterator[list[Piece]]:
    """Changes of variable that bring a term nearer to the table, the likeliest first."""
    name, shape = x.args[0], growth.shape_of(nf, m, x)
    atoms = [atom for atom in monomial(m).deep_atoms() if name in atom.free]
    if any(atom.kind in ("apply", "gamma", "int", "sum") for atom in atoms):
        return
    inside = [atom.args[0] for atom in atoms if atom.kind in ("base", "log")]
    insides = [
        *shape.powers,
        shape.exponent,
        *(a.args[-1] for a, _ in shape.others if a.kind != "holds"),
    ]
    power = shape.powers.get(x.poly, shape.powers.get(-x.poly, ZERO)).whole
    movable = power is not None and power >= 0 and x.poly not in inside

    def shifted(origin: Poly, side: int = 1) -> list[Piece]:
        ends = [None if end is None else (end - origin) * side for end in (low, high)]
        return [("a + b*u", {"a": origin, "b": ONE * side}, *ends[::side])]  # type: ignore[list-item]

    rows = [row for f in (*inside, shape.exponent) if (row := f.coefficients(x, deep=True))]
    roots = [
        nf.divide(-r[0], r[1]) for r in rows if len(r) == 2 and r[0] and nf.facts.has(r[1], NONZERO)
    ]
    for row in rows if movable else ():
        if len(row) > 2 and row[-2] and nf.facts.has(row[-1], NONZERO):
            yield shifted(nf.divide(-row[-2], row[-1] * (len(row) - 1)))  # complete the power
            return
    if movable and roots:
        root = next((root for root in roots if root in (low, high)), roots[0])
        yield shifted(root, elementary.orientation(nf, x.poly - root) or 1)
        return
    for inner in (
        a for f in insides if isinstance(f, Poly) for a in f.deep_atoms() if a.kind == "exp"
    ):
        line = inner.args[0].coefficients(x, deep=True)
        if movable and line and len(line) == 2 and (side := elementary.orientation(nf, line[1])):
            rate = line[1] * side
            if nf.facts.has(rate, POSITIVE):
                lower, upper = (
                    None if end is None else elementary.exp(nf, rate * end) for end in (low, high)
                )
                yield [("log(u)/a", {"a": rate}, lower or ZERO, upper)]
                return
    side = elementary.orientation(nf, x.poly)
    if side < 0:
        yield shifted(ZERO, -1)
    elif side == 0 and low is None and high is None:
        yield [("u", {}, ZERO, None), ("-u", {}, ZERO, None)]
    elif side > 0 and low is not None and (not low or nf.facts.has(low, POSITIVE)):
        yield from _on_half_line(nf, shape, x, low, high)


def _on_half_line(
    nf: Normaliser, shape: growth.Shape, x: Atom, low: Poly, high: End
) -> Iterator[list[Piece]]:
    """u = x**q where x stands only as that power, else u = log x."""
    inner = [f for f in (*shape.powers, shape.exponent) if f != x.poly]
    shapes = [growth.shape_of(nf, m, x) for f in inner for m in f.by(x.args[0]) if m]
    if any(each.logs or each.others for each in shapes):
        lower = elementary.log(nf, low) if low else None
        yield [("exp(u)", {}, lower, None if high is None else elementary.log(nf, high))]
        return
    powers = {each.powers.get(x.poly, ZERO) for each in shapes}
    if len(powers) == 1 and (q := powers.pop()) != ONE and nf.facts.has(q, NONZERO):
        side = elementary.orientation(nf, q)
        finite = [elementary.power(nf, end, q) if end else None for end in (low, high)]
        lower, upper = finite[::side] if side else (None, None)
        if side:
            yield [("u**(1/q)", {"q": q}, lower or ZERO, upper)]
