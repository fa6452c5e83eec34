"""Proof of a comparison: by normal form, by cases, term by term, or from a derivative's sign."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import mul

from symbolic_nll.kernel.algebra.masks import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    OF_RELATION,
    POSITIVE,
    RELATION_OF,
)
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser, is_bound
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Poly, monomial, times, total
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import averages, completion, gaussians, identities, matrices, slopes
from symbolic_nll.kernel.rules.calls import NeedsCases
from symbolic_nll.kernel.rules.normalising import Inconsistent, normaliser
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.term import INTEGER, Add, Relation, Term, Variable, substitute, subtract
from symbolic_nll.terms.work import Undefined

MAX_CASES = 300
MAX_NESTED_CASES = 16
MAX_DEPTH = 2
MAX_TURNS = 6


@dataclass(frozen=True, slots=True)
class Proof:
    method: str
    conditions: tuple[Term, ...] = ()
    empty: bool = False  # a side is never defined


def _has_words(poly: Poly) -> bool:
    return any(atom.kind == "array" for atom in poly.deep_atoms())


class Prover:
    def __init__(self, sequent: Sequent) -> None:
        self.sequent, self.cases, self.depth = sequent, 0, 0

    def prove(
        self, claim: Relation, case: tuple[Term, ...] = (), *, ours: bool = False
    ) -> Proof | None:
        """`ours` is for a claim built from normal forms, whose domain must not be leaned on."""
        self.cases += 1
        if self.cases > MAX_CASES:
            return None
        try:
            nf = normaliser(self.sequent, case)
        except Inconsistent:
            if not case:
                raise
            return Proof("the case cannot occur")
        difference = None
        try:
            difference = self._difference(nf, claim, ours=ours)
            if difference is None:
                method = (
                    "both sides have the same normal form"
                    if claim.op == "="
                    else "the sign of the difference is known"
                )
                return Proof(method, (*nf.conditions,))
        except NeedsCases:
            if not nf.open_signs:
                raise
        except (Contradiction, Undefined):
            # No point of this case has both sides defined. That some point does is checked apart.
            return (
                None if ours else Proof("a side is undefined in this case", (*nf.conditions,), True)
            )
        try:
            return self._by_other_means(nf, claim, case, difference, ours)
        except Contradiction:
            return None

    def _difference(self, nf: Normaliser, claim: Relation, *, ours: bool) -> Poly | None:
        """The left side less the right, or None if that settles the claim."""
        modes = (Mode.IGNORE, Mode.IGNORE) if ours else (Mode.ASSUME, Mode.CHECK)
        for turn in range(MAX_TURNS):
            news, sides = nf.news, []
            nf.open_signs = {}
            for side, mode in zip((claim.left, claim.right), modes, strict=True):
                with nf.under(mode):
                    sides.append(matrices.any_value(nf, side))
            if claim.left.is_array:
                difference = identities.of_matrices(nf, *sides)
            else:
                difference = sides[0] - sides[1]
            if self._settled(nf, difference, claim.op):
                return None
            # What was learned on the way may simplify what came before.
            if (turn or nf.news == news) and not (_has_words(difference) and completion.extend(nf)):
                break
        return difference

    def _settled(self, nf: Normaliser, difference: Poly, op: str) -> bool:
        if OF_RELATION[op] & NULL and identities.vanishes(nf, difference):
            return True
        return op != "=" and nf.facts.has(difference, OF_RELATION[op])

    def _by_other_means(
        self,
        nf: Normaliser,
        claim: Relation,
        case: tuple[Term, ...],
        difference: Poly | None,
        ours: bool,
    ) -> Proof | None:
        for options in self._splits(nf, difference, integers=claim.op != "=" and len(case) < 2):
            if len(case) > MAX_NESTED_CASES or any(option in case for option in options):
                continue  # this split has been made, and settled nothing
            conditions: dict[Term, None] = {}
            for option in options:
                if (proof := self.prove(claim, (*case, option), ours=ours)) is None:
                    return None
                conditions |= dict.fromkeys(proof.conditions)
            return Proof("it holds in each case", (*conditions,))
        if difference is None or claim.op == "!=":
            return None
        known = (
            *case,
            *(Relation(RELATION_OF[mask], written(p), typed.ZERO) for p, mask in nf.learned),
        )
        if self._termwise(nf, difference, claim.op, known):
            return Proof("it holds term by term", (*nf.conditions,))
        if claim.op == "=" and self._by_induction(nf, difference, known):
            return Proof("it holds by induction", (*nf.conditions,))
        side = {">": 1, ">=": 1, "<": -1, "<=": -1}.get(claim.op)
        if method := self._of_averages(nf, difference, claim.op, side, known):
            return Proof(method, (*nf.conditions,))
        if side and (least := gaussians.least(nf, difference * side)) is not None:
            rest = Relation(">=" if "=" in claim.op else ">", written(least), typed.ZERO)
            if self.lemma(rest, known, ours=True):
                return Proof("it holds once the square is completed", (*nf.conditions,))
        if side and slopes.is_positive(
            partial(self.lemma, case=known, ours=True),
            nf,
            difference * side,
            strict="=" not in claim.op,
        ):
            return Proof("it holds where the difference is least", (*nf.conditions,))
        return None

    def _of_averages(
        self, nf: Normaliser, difference: Poly, op: str, side: int | None, case: tuple[Term, ...]
    ) -> str:
        kinds = {atom.kind for atom in difference.deep_atoms()}
        if (
            side
            and "=" in op
            and "log" in kinds
            and averages.is_a_divergence(nf, difference * side)
        ):
            return "it follows from Gibbs' inequality"
        if self.depth >= MAX_DEPTH or kinds.isdisjoint(("E", "total")):
            return ""
        for body in averages.pointwise(nf, difference, self.depth):
            if self.lemma(Relation(op, written(body), typed.ZERO), case, ours=True):
                return "it holds at every point of what is averaged"
        whole = Relation(op, written(difference), typed.ZERO)
        for classic in averages.classics(self.sequent) if side and not self.depth else ():
            if self.lemma(whole, (*case, classic), ours=True):
                return "it follows from Markov's or the Cauchy-Schwarz inequality"
        return ""

    def _splits(
        self, nf: Normaliser, difference: Poly | None, *, integers: bool
    ) -> Iterator[list[Term]]:
        for atom in difference.deep_atoms() if difference and nf.finite else ():
            if atom in nf.finite and not is_bound(atom.poly):
                yield [Relation("=", term_of(atom), value) for value in nf.finite[atom]]
        for atom in difference.atoms() if difference and integers else ():
            if (
                atom.kind == "symbol"
                and nf.is_integer(atom.poly)
                and nf.facts.signs(atom.poly) == NONNEGATIVE
                and not nf.conditions
            ):
                yield [Relation(op, term_of(atom), typed.ZERO) for op in "=>"]
        for poly, mask in nf.open_signs.items():
            # What a listed condition has taught must not rule out a case, or it would be lost.
            possible = ANY if nf.conditions else nf.facts.signs(poly)
            pieces = [NEGATIVE, NULL, POSITIVE] if mask in (NULL, NONZERO) else [mask, ANY & ~mask]
            pieces = [piece & possible for piece in pieces if piece & possible]
            if len(pieces) > 1 and nf.facts.signs(poly) not in (NEGATIVE, NULL, POSITIVE):
                yield [Relation(RELATION_OF[piece], written(poly), typed.ZERO) for piece in pieces]

    def _by_induction(self, nf: Normaliser, difference: Poly, case: tuple[Term, ...]) -> bool:
        """On a count about which nothing else is assumed. Every step must be defined."""
        ends = (a.args[2] for a in difference.atoms() if a.kind == "sum")
        count = next((end.atom for end in ends if isinstance(end, Poly) and end.atom), None)
        if count is None or self.depth or not isinstance(n := term_of(count), Variable):
            return False
        about = {fact for fact in self.sequent.facts if n in fact.free}
        if n.sort is not INTEGER or about != {Fact(Relation(">=", n, typed.ONE))}:
            return False
        case = tuple(fact for fact in case if n not in fact.free)
        now = written(difference)
        first, later = (substitute(now, {n: at}) for at in (typed.ONE, Add((n, typed.ONE))))
        claims = (Relation("=", typed.ZERO, goal) for goal in (first, subtract(later, now)))
        return all(self.lemma(claim, case, ours=False) for claim in claims)

    def lemma(self, claim: Relation, case: tuple[Term, ...] = (), *, ours: bool) -> bool:
        """Whether it is proved with no condition."""
        self.depth += 1
        try:
            proof = self.prove(claim, case, ours=ours)
        except NeedsCases:
            return False
        finally:
            self.depth -= 1
        return bool(proof and not proof.conditions and not proof.empty)

    def _termwise(self, nf: Normaliser, difference: Poly, op: str, case: tuple[Term, ...]) -> bool:
        """Sums over one range are compared under the sum, the rest being spread over the terms."""
        sums = [
            a
            for a in difference.atoms()
            if a.kind == "sum" and all(isinstance(end, Poly) for end in a.args[1:3])
        ]
        if not sums or self.depth >= MAX_DEPTH:
            return False
        low, high = max(sums, key=lambda atom: atom.height).args[1:3]
        name = own(f"k_{self.depth}", INTEGER, "any")
        index = nf.value(name)
        terms, rest = [], ZERO
        for m, c in difference.terms.items():
            inside = [
                a
                for a, k in m
                if a in sums and a.args[1:3] == (low, high) and isinstance(k, int) and k > 0
            ]
            if inside:
                atom = max(inside, key=lambda each: (each.height, each))
                terms.append(
                    monomial(times(m, ((atom, -1),)))
                    * nf.put(atom.args[0], atom.args[3], index)
                    * c
                )
            else:
                rest += Poly({m: c})
        length = high - low + ONE
        if (rest or "=" not in op) and not nf.facts.has(length, POSITIVE):
            return False
        body = total(terms) + (rest and nf.divide(rest, length))
        within = (
            Relation(">=", name, written(low)),
            Relation("<=", name, written(high)),
        )
        # A term of an assumed sum, less its mean, adds nothing in all: so Gibbs' inequality.
        idle = [
            nf.put(atom.args[0], atom.args[3], index) - nf.divide(nf.quietly(value), length)
            for atom, value in nf.solved.items()
            if op != "="
            and atom.kind == "sum"
            and atom.args[1:3] == (low, high)
            and nf.facts.has(length, POSITIVE)
        ][:2]
        bodies = (
            body + total(map(mul, idle, signs)) for signs in product((0, 1, -1), repeat=len(idle))
        )
        claims = (Relation(op, written(each), typed.ZERO) for each in bodies)
        return any(self.lemma(claim, (*case, *within), ours=True) for claim in claims)
