"""Terms to normal forms: which rule takes which term."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONZERO, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import (
    Exponent,
    Poly,
    constant,
    monomial,
    product,
    total,
)
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.rules import (
    calls,
    elementary,
    gaussians,
    hypotheses,
    integrals,
    lemmas,
    matrices,
    moments,
    sums,
    totals,
)
from symbolic_nll.terms.marginals import marginal_of
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import (
    ARRAY,
    Add,
    Bind,
    Call,
    Div,
    Member,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Term,
    Variable,
)
from symbolic_nll.terms.work import Undecidable, Undefined, spend


class Inconsistent(Exception):
    """The hypotheses contradict one another."""


def normaliser(sequent: Sequent, case: Sequence[Term] = ()) -> Normaliser:
    nf = _WithRules(sequent, case)
    try:
        hypotheses.take_in(nf)
    except (Contradiction, Undefined):
        raise Inconsistent from None
    nf.outermost = nf.facts
    return nf


class _WithRules(Normaliser):
    introduce, refine, comparisons = lemmas.introduce, lemmas.refine, lemmas.comparisons
    numerically, truth = staticmethod(lemmas.numerically), calls.truth

    def atom(self, kind: str, *args: Hashable, power: Exponent = 1, **options: Any) -> Poly:
        atom = self.intern(kind, *args, **options)
        if atom in self.solved:
            return elementary.power(self, self.quietly(self.solved[atom]), constant(power))
        return atom.poly if power == 1 else monomial(((atom, power),))

    def value(self, term: Term) -> Poly:
        spend()
        return _RULES[type(term)](self, term)

    def _variable(self, term: Variable) -> Poly:
        if term in self.env:
            return self.env[term]
        atom = self.symbol(term)
        return self.quietly(self.solved[atom]) if atom in self.solved else atom.poly

    def _member(self, term: Member) -> Poly:
        if (density := marginal_of(term)) and (parts := totals.factored(self.sequent, density)):
            return self.value(parts)
        slots = (
            matrices.value(self, slot) if slot.is_array else self.cancel(self.value(slot))
            for slot in term.slots
        )
        kind = "apply" if term.variable.sort.function else "symbol"
        atom = self.intern(kind, term.variable, term.orders, *slots, name=term.variable)
        if atom not in self.memo:
            self.memo[atom] = None
            hypotheses.on_first_sight(self, atom)
        return self.quietly(self.solved[atom]) if atom in self.solved else atom.poly

    def _reciprocal(self, term: Term) -> Poly:
        match term:
            case Mul(factors):
                return product(map(self._reciprocal, factors))
            case Pow(base, Number(power)) if power.q == 1 and power > 0:
                return self._reciprocal(base) ** int(power)
        value = self.value(term)
        self.require(value, NONZERO, term)
        return self.invert(value)

    def _power(self, term: Pow) -> Poly:
        base, exponent = self.value(term.left), self.cancel_groups(self.value(term.right))
        if self.mode is not Mode.IGNORE and (exponent.whole or 0) <= 0 and exponent:
            zero_allowed = self.facts.has(exponent, NONNEGATIVE)
            whole = self.is_integer(exponent)
            mask = (NULL if zero_allowed else 0) | (NONZERO if whole else POSITIVE)
            if exponent.number is not None or (whole and self.facts.has(-exponent, POSITIVE)):
                self.require(base, mask, term.left)
            else:
                # x**a is also defined at a negative x when a happens to be whole.
                self.require_unless_seen((base, exponent), base, mask, term.left)
        return elementary.power(self, base, exponent)

    def _bound(self, term: Bind) -> Poly:
        if term.kind == "E":
            return moments.expectation(self, term)
        if term.kind == "total":
            return totals.value(self, term)
        if term.kind == "normal" or (term.kind == "int" and term.variable.sort is ARRAY):
            return gaussians.value(self, term)
        if term.kind in ("sum", "prod"):
            return sums.value(self, term)
        return integrals.value(self, term)

    def _relation(self, term: Relation) -> Poly:
        raise Undecidable("a relation stands where a value is needed")


_RULES: dict[type, Callable[[_WithRules, Any], Poly]] = {
    Number: lambda nf, term: constant(term.value),
    Variable: _WithRules._variable,
    Member: _WithRules._member,
    Add: lambda nf, term: total([*map(nf.value, term.children)]),
    Neg: lambda nf, term: -nf.value(term.operand),
    Mul: lambda nf, term: product(map(nf.value, term.children)),
    Div: lambda nf, term: nf.value(term.left) * nf._reciprocal(term.right),
    Pow: _WithRules._power,
    Call: calls.value,
    Bind: _WithRules._bound,
    Relation: _WithRules._relation,
}
