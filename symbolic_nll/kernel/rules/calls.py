"""Normal forms of the primitive functions, each with the condition under which it is defined."""

from functools import reduce

from flint import fmpq

from symbolic_nll.kernel.algebra.masks import ANY, NEGATIVE, NONZERO, OF_RELATION, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Poly, product
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.rules import elementary, matrices
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.tree import MIRRORED
from symbolic_nll.terms import primitives
from symbolic_nll.terms.term import Call, Number, Relation, Term, call, conjuncts
from symbolic_nll.terms.work import Undecidable, Undefined


class NeedsCases(Undecidable):
    """The open signs must be split before this has a normal form."""


def value(nf: Normaliser, term: Call) -> Poly:
    match term.name, term.args:
        case "exp", (x,):
            return elementary.exp(nf, nf.value(x))
        case "log", (x,):
            nf.require(inner := nf.value(x), POSITIVE, x)
            return elementary.log(nf, inner)
        case "abs", (x,):
            return elementary.magnitude(nf, nf.value(x), 1)
        case "sign", (x,):
            return _sign(nf, nf.value(x))
        case "root", (x, degree):
            inner = nf.value(x)  # an odd root, defined for every x
            size = elementary.magnitude(nf, inner, 1 / (nf.value(degree).number or fmpq(1)))
            return size * (elementary.orientation(nf, inner) or _sign(nf, inner))
        case (("max" | "min") as name, args):
            side = 1 if name == "max" else -1
            return reduce(
                lambda a, b: (a + b + elementary.magnitude(nf, a - b, 1) * side) * fmpq(1, 2),
                map(nf.value, args),
            )
        case "indicator", (condition,):
            return truth(nf, condition)
        case "cases", args:
            return _cases(nf, args)
        case "provided" | "slope", (inner, *_):
            with matrices.provided(nf, term):
                return nf.value(inner)
        case "granted", (Call() as condition,):
            matrices.require(nf, condition)
            return ONE
        case "smooth", (x,):
            return _smooth(nf, x)
        case (("pi" | "any" | "given") as name, args):
            return nf.atom(name, *map(nf.value, args))
        case "infinity", ():
            raise Undecidable("infinity can only be the end of a range")
        case "gamma", (x,):
            return _gamma(nf, x)
        case "binomial", (n, k):
            top, bottom = nf.value(n), nf.value(k)
            if bottom.whole is not None and 0 <= bottom.whole <= 20:
                return product((top - j) * fmpq(1, j + 1) for j in range(bottom.whole))
            below = (elementary.reciprocal_gamma(nf, x + 1) for x in (bottom, top - bottom))
            with nf.relying():
                nf.require(top + 1, POSITIVE)
            return elementary.gamma(nf, top + 1) * product(below)
        case "polygamma", (order, x):
            inner = nf.value(x)
            with nf.relying():
                nf.require(inner, POSITIVE, x)
            return elementary.polygamma(nf, nf.value(order), inner)
        case (("trace" | "det" | "entry"), _):
            return matrices.scalar(nf, term)
        case name, args if name in FUNCTIONS:
            if FUNCTIONS[name].domain:
                for need in conjuncts(primitives.at(FUNCTIONS[name].domain, *args)):
                    assert isinstance(need, Relation)
                    nf.require(nf.value(need.left) - nf.value(need.right), OF_RELATION[need.op])
            values = [*map(nf.value, args)]
            if name == "besselk":
                return elementary.besselk(nf, *values)
            return elementary.function(nf, name, values)
    raise Undecidable(f"there is no rule for {term.name} here")


def _sign(nf: Normaliser, x: Poly) -> Poly:
    return elementary.indicator(nf, x, POSITIVE) - elementary.indicator(nf, x, NEGATIVE)


def _gamma(nf: Normaliser, x: Term) -> Poly:
    """Gamma is also defined between its poles, so only a whole argument must be positive."""
    inner = nf.value(x)
    between_poles = inner.number is not None and inner.whole is None
    if nf.is_integer(inner):
        nf.require(inner, POSITIVE, x)
    elif not between_poles:
        nf.require_unless_seen(("gamma", inner), inner, POSITIVE, x)
        nf.require(inner, NONZERO, x)
    return elementary.gamma(nf, inner)


def _smooth(nf: Normaliser, x: Term) -> Poly:
    """A derivative is taken away from the kink x = 0, which must not be a whole interval."""
    inner = nf.value(x)
    if not nf.facts.has(inner, NONZERO):
        if not inner or any(atom.kind in ("abs", "holds") for atom in inner.deep_atoms()):
            raise NeedsCases("a derivative is taken where a kink may be flat")
        nf.require(inner, NONZERO, x)
    return ONE


def truth(nf: Normaliser, condition: Term) -> Poly:
    match condition:
        case Relation("=", Call("indicator", (inner,)), Number(0)):
            return ONE - truth(nf, inner)
        case Relation(op, Call("max" | "min" as name, members), right) if op in MIRRORED:
            word = "and" if (name == "max") == (op[0] == "<") else "or"
            return truth(nf, Call(word, tuple(Relation(op, each, right) for each in members)))
        case Relation(op, left, right) if not left.is_array:
            return elementary.indicator(nf, nf.value(left) - nf.value(right), OF_RELATION[op])
        case Call("and", members):
            return product(truth(nf, member) for member in members)
        case Call("whole", (x,)):
            return truth(nf, Relation("=", call("floor", x), x))
        case Call("among", (x, *values)):
            return truth(nf, Call("or", tuple(Relation("=", x, each) for each in values)))
        case Call("or", members):
            return ONE - product(ONE - truth(nf, member) for member in members)
    raise Undecidable("a condition is not a comparison")


def _cases(nf: Normaliser, args: tuple[Term, ...]) -> Poly:
    """Each value times the indicator that it is the first to apply."""
    result, remaining, possible = ZERO, ONE, 0
    failed: list[Term] = []
    for i in range(0, len(args), 2):
        condition = args[i + 1] if i + 1 < len(args) else None
        share = remaining * truth(nf, condition) if condition else remaining
        if share == ONE:
            return nf.value(args[i])
        if share:
            branch, mask = _guarded(nf, args[i], [*failed, *filter(None, [condition])])
            result, possible = result + share * branch, possible | mask
        remaining -= share
        if not remaining:
            nf.facts.learn(result, possible, is_news=True)
            return result
        if isinstance(condition, Relation):
            opposite = ANY & ~OF_RELATION[condition.op]
            failed += [
                Relation(op, condition.left, condition.right)
                for op, mask in OF_RELATION.items()
                if mask == opposite
            ]
    if remaining == ONE:
        raise Undefined
    if nf.mode is Mode.CHECK:
        nf.conditions[Call("or", args[1::2])] = None
    return result


def _guarded(nf: Normaliser, term: Term, guards: list[Term]) -> tuple[Poly, int]:
    """The value where the guards hold, and its signs. What it needs is only known there."""
    defined, rules = nf.defined, {**nf.word_rules}
    nf.defined = {key: [*needs] for key, needs in defined.items()}
    try:
        with nf.scope():
            try:
                for guard in guards:
                    nf.assume(guard)
            except Contradiction:
                return ZERO, 0
            return (branch := nf.value(term)), nf.facts.signs(branch)
    except (Contradiction, Undefined):
        raise NeedsCases("one of the cases is not defined") from None
    finally:
        nf.defined, nf.word_rules = defined, rules
