"""What a loss means: its gradient, its convexity, an outlier's influence, the best constant."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.conditions import is_endless
from symbolic_nll.models.algebra.symbols import mentions, unused
from symbolic_nll.models.algebra.terms import Term, sign
from symbolic_nll.models.checks.scan import (
    approaches,
    at_point,
    negative_point,
    parameter_points,
    written,
)
from symbolic_nll.models.meaning.findings import Finding, established, slope
from symbolic_nll.models.meaning.optimum import best_constant
from symbolic_nll.models.naming import fixed_parts, has_kinks
from symbolic_nll.models.problem import Problem
from symbolic_nll.models.wording import chained, inline
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.verdict import observed
from symbolic_nll.syntax.tree import (
    ONE,
    TWO,
    ZERO,
    Add,
    Derivative,
    Div,
    Node,
    Relation,
    call,
    substitute,
    subtract,
)


class Meaning:
    """Each answer is a Finding with its verdict, or None where none could be checked."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.family, self.loss = problem, problem.family, problem.split.loss
        self.known = (*problem.family.known, *problem.split.premises)

    @cached_property
    def _slope(self) -> Node | None:
        if self.family.scalar and not self.problem.split.walls:
            with suppress(Error):
                return slope(self.loss, self.family.prediction, self.family)
        return None

    @cached_property
    def gradient(self) -> Finding | None:
        """By the prediction, wherever the loss has no kink. The answer is a SymPy expression."""
        if self._slope is None:
            return None
        mu = self.family.prediction
        words = f"{'Away from any kink, the' if has_kinks(self.loss) else 'The'} gradient is"
        claim = Relation("=", Derivative(self.loss, mu), self._slope)
        return established(self.family.to_sympy(self._slope), words, [claim], self.known)

    @cached_property
    def convex(self) -> Finding | None:
        """In the prediction, for every label and every value of the parameters."""
        if self._slope is None or not self.gradient:
            return None
        family, mu = self.family, self.family.prediction
        curvature = slope(self._slope, mu, family)
        bend = Relation("=", Derivative(self._slope, mu), curvature)
        if point := negative_point(curvature, family, self.problem.split.premises):
            words = (
                f"The loss is not always convex in {inline(mu)}: its second derivative is negative "
                f"at {written(point)}."
            )
            below = Relation("<", at_point(curvature, point), ZERO)
            return established(False, words, [bend, below], self.known)
        if not has_kinks(self.loss):
            words = f"The loss is convex in {inline(mu)}: its second derivative is never negative."
            return established(True, words, [bend, Relation(">=", curvature, ZERO)], self.known)
        ends = [unused(family.names, *letters) for letters in ("uAB", "vCD")]
        values = [substitute(self.loss, {mu: end}) for end in ends]
        middle = substitute(self.loss, {mu: Div(Add((*ends,)), TWO)})
        given = [substitute(c, {mu: end}) for c in self.known if mentions(c, mu) for end in ends]
        words = f"The loss is convex in {inline(mu)}: it never lies above the middle of a chord."
        chord = Relation("<=", middle, Div(Add((*values,)), TWO))
        return established(True, words, [chord], self.known, given)

    @cached_property
    def bounded(self) -> Finding | None:
        """Whether the gradient stays bounded as one label goes to infinity."""
        family, gradient = self.family, self._slope
        if gradient is None or not self.gradient or not family.support.is_unbounded:
            return None
        rate = slope(gradient, family.label, family)
        if not has_kinks(gradient) and not mentions(rate, family.label) and sign(rate, self.known):
            words = "An outlier's influence is unbounded, as the gradient is linear in the label:"
            claim = Relation("=", Derivative(gradient, family.label), rate)
            return established(False, words, [claim], self.known)
        growth = set(self._growth(gradient))
        if growth == {False}:
            sizes = [ONE, *fixed_parts(self.loss, family.label), *family.parameters]
            terms = (Term.of(size) for size in dict.fromkeys(sizes) if sign(size, self.known) > 0)
            for bound in (each.node for term in terms for each in (term, term**-1)):
                claim = Relation("<=", call("abs", gradient), bound)
                if self._may_hold(claim) and (verdict := decide(claim, self.known)):
                    return Finding(True, verdict, "An outlier's influence is bounded:", (claim,))
        if len(growth) != 1:
            return None
        bounded = not growth.pop()
        seen = f"the gradient {'levels off or falls' if bounded else 'keeps growing'} out to 1e64"
        words = f"An outlier's influence seems {'' if bounded else 'un'}bounded: {seen}."
        return Finding(bounded, observed(seen), words)

    def _may_hold(self, bound: Relation) -> bool:
        """A few values rule most bounds out, far sooner than a failed proof would."""
        return not negative_point(subtract(bound.right, bound.left), self.family)

    def _growth(self, gradient: Node) -> Iterator[bool]:
        """At each of some values of the parameters, whether it grows in either tail."""
        family = self.family
        tails = [value_at for end, value_at in approaches(gradient, family) if is_endless(end)]
        for parameters in parameter_points(family):
            far = [{family.label: Fraction(10**digits)} | parameters for digits in (32, 64)]
            yield any(abs(tail(far[1])) > 1.5 * abs(tail(far[0])) for tail in tails)

    @cached_property
    def best_constant(self) -> Finding | None:
        """The one prediction that is best for all the examples. The answer is in words."""
        if self._slope is None or self.problem.varying or self.problem.learned:
            return None
        return best_constant(self.loss, self._slope, self.family)

    @property
    def findings(self) -> dict[str, Finding]:
        names = ("gradient", "convex", "bounded", "best_constant")
        return {name: finding for name in names if (finding := getattr(self, name))}

    @cached_property
    def derivation(self) -> Derivation:
        name = self.problem.customary.name if self.problem.customary else "this loss"
        page = Derivation(f"What {name} means", chained(self.known), strict=False)
        if not self.findings:
            page.say("Nothing about this loss could be checked.")
        for finding in self.findings.values():
            page.say(finding.words).assume(*chained(finding.given))
            for claim in finding.claims:
                page.claim(claim, "differentiate" if claim.op == "=" else "compare the two sides")
        return page

    def __str__(self) -> str:
        return str(self.derivation)

    def _repr_markdown_(self) -> str:
        return self.derivation._repr_markdown_()
