"""A step that uses lemmas.

No substitution is trusted for a proved lemma: its chain is proved again at the new symbols, in the
present scope. The step must then follow from the result, with every name read as the step reads it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symbolic_nll.elaboration.spelling import CONSTANTS
from symbolic_nll.errors import Error
from symbolic_nll.proof.hypotheses import unmet
from symbolic_nll.proof.judgement import by_lemmas
from symbolic_nll.proof.lemmas import Lemma, is_up_to_a_constant
from symbolic_nll.proof.scope import Scope
from symbolic_nll.proof.sorts import difference
from symbolic_nll.proof.verdict import Status, Verdict, undecided
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Mul,
    Node,
    Relation,
    Symbol,
    free_names,
    is_moment,
    multiply,
    rebuild,
    subtract,
    unspelled,
    walk,
)
from symbolic_nll.terms.showing import words

_ORDER = ("=", *MIRRORED)
# These need the value of each argument, and nothing else about it.
_STRICT = ("log", "exp", "sqrt", "abs", "trace", "det", "transpose", "inverse", "norm")


class _Unusable(Exception):
    """Says why a lemma does not give the step."""


def verdict_using(claim: Relation, lemmas: Sequence[Lemma], scope: Scope) -> Verdict:
    alone = scope.verdict(claim)
    if alone.status is Status.REFUTED:
        return alone
    names = [*dict.fromkeys(lemma.name for lemma in lemmas)]
    claim, scope = unspelled(claim), scope.unspelled()
    try:
        use = _Use(claim, scope.assuming())
        for lemma in lemmas:
            use.check_hypotheses(lemma)
        if not alone:
            use.derive(claim, lemmas)
    except _Unusable as obstacle:
        if alone or alone.status is not Status.CONDITIONAL:
            return replace(undecided(str(obstacle)), written=alone.written)
        return replace(alone, reason=f"{alone.reason}; {obstacle}")
    return by_lemmas(alone, names, [*dict.fromkeys(n for each in lemmas for n in each.cited)])


def broken_chain(lemma: Lemma, scope: Scope) -> str:
    """Why its proved steps would not give its statement; empty if they do."""
    if len(lemma.proof) < 2:
        return ""
    verdict = scope.verdict(lemma.statement)
    if verdict.status is Status.REFUTED:
        return f"{plain(lemma.statement)} is refuted"
    if not verdict and is_up_to_a_constant([claim for claim, _ in lemma.proof], scope):
        return f"its steps hold up to a constant, and {plain(lemma.statement)} is {verdict.status}"
    return ""


@dataclass(frozen=True, slots=True)
class _Use:
    step: Relation
    scope: Scope

    def check_hypotheses(self, lemma: Lemma) -> None:
        if lemma.flaw:
            raise _Unusable(f"{lemma.name} cannot be used: {lemma.flaw}")
        for need in unmet(lemma, self.step, self.scope):
            raise _Unusable(f"{lemma.name} needs {need}")

    def derive(self, claim: Relation, lemmas: Sequence[Lemma]) -> None:
        facts = [self._instance(lemma) for lemma in lemmas]
        if claim in facts:
            return
        names = " and ".join(dict.fromkeys(lemma.name for lemma in lemmas))
        are_values = all(each.op in _ORDER for each in (claim, *facts))
        if are_values and not is_up_to_a_constant(facts, self.scope):
            for lemma, fact in zip(lemmas, facts, strict=True):
                is_number = not lemma.proof and free_names(fact.left) <= CONSTANTS
                if not (is_number or self._is_defined(fact.left, claim)):
                    raise _Unusable(f"{lemma.name} needs {plain(fact.left)} to be defined here")
            if any(map(self._proves, _enough(claim, facts))) or self._follows(claim, facts):
                return
        said = " and ".join(map(plain, facts))
        raise _Unusable(f"no rule proves {plain(claim)} from {names}, which gives {said}")

    def _instance(self, lemma: Lemma) -> Relation:
        """Its statement, once that is known to hold here wherever its left side is defined."""
        statement = self._reread(lemma.statement, lemma)
        for written, used in lemma.proof:
            claim = self._reread(written, lemma)
            self._check_reading(claim, lemma)
            if verdict := self.scope.verdict(claim):
                continue
            if not used or verdict.status is Status.REFUTED:
                raise _Unusable(
                    f"{lemma.name} is not proved at these symbols: "
                    f"{plain(claim)} is {verdict.status}: {verdict.reason}"
                )
            for each in used:
                self.check_hypotheses(each)
            self.derive(claim, used)
        if flaw := broken_chain(lemma, self.scope):
            raise _Unusable(f"{lemma.name} does not hold at these symbols: {flaw}")
        if not lemma.proof:
            self._check_reading(statement, lemma)
            if self.scope.verdict(statement).status is Status.REFUTED:
                raise _Unusable(f"{lemma.name} is false at these symbols: {plain(statement)}")
        return statement

    def _reread(self, claim: Relation, lemma: Lemma) -> Relation:
        with suppress(Error):
            if isinstance(tree := self.scope.reread(claim), Relation):
                return tree
        raise _Unusable(f"{lemma.name} cannot be read at these symbols: {plain(claim)}")

    def _check_reading(self, claim: Relation, lemma: Lemma) -> None:
        if extra := self._extra(claim):
            raise _Unusable(f"{lemma.name} supposes that {extra}, and this step does not")

    def _extra(self, claim: Relation) -> str:
        """What a claim takes for granted beyond the step."""
        if claim == self.step:
            return ""
        own, reading = self.scope.sequent(claim), self.scope.sequent(self.step)
        return difference(own, reading) if own and reading else f"{plain(claim)} can be stated"

    def _proves(self, claim: Relation) -> bool:
        with suppress(Error):
            return bool(self.scope.verdict(claim)) and not self._extra(claim)
        return False

    def _is_defined(self, value: Node, claim: Relation) -> bool:
        """Wherever the left side of the claim is, or everywhere if that looks beyond one point."""
        is_local = not any(isinstance(n, Derivative) or is_moment(n) for n in walk(claim))
        if is_local and _rewritten(claim.left, value, Symbol("")) != claim.left:
            return True
        nothing = Mul((ZERO, value))
        return self._proves(Relation("=", ZERO, nothing)) or (
            is_local and self._proves(Relation("=", claim.left, Add((claim.left, nothing))))
        )

    def _follows(self, claim: Relation, facts: Sequence[Relation]) -> bool:
        """With the facts as assumptions, each about these very values and defining no name."""
        gaps = [Relation(fact.op, subtract(fact.left, fact.right), ZERO) for fact in facts]
        wider = self.scope.assuming(*gaps)
        with suppress(Error):
            if self._extra(claim) or not wider.verdict(claim):
                return False
            before, after = self.scope.sequent(claim), wider.sequent(claim)
            if before and after and words(before.goal) == words(after.goal):
                said = [words(each.goal) for each in map(self.scope.sequent, gaps) if each]
                return not difference(after, before, granted=said)
        return False


def _enough(claim: Relation, facts: Sequence[Relation]) -> Iterator[Relation]:
    """Claims that each give this one, if the facts hold and their sides are defined."""
    equations = [(fact.left, fact.right) for fact in facts if fact.op == "="]
    for pairs in (equations, [pair[::-1] for pair in equations]):
        left, right = claim.left, claim.right
        for old, new in pairs:
            left, right = _rewritten(left, old, new), _rewritten(right, old, new)
        if (left, right) != (claim.left, claim.right):
            yield Relation(claim.op, left, right)
    # A ≤ B follows from L ≤ R and A ≤ B + (L - R).
    if claim.op == "=" and len(equations) < len(facts):
        return
    is_strict = any(fact.op in ("<", ">") for fact in facts)
    op = claim.op[0] + "=" if is_strict else claim.op
    for is_turned in (False, True)[: 1 + bool(equations)]:
        gaps = (
            subtract(fact.left, fact.right)
            if (not is_turned if fact.op == "=" else fact.op[0] == claim.op[0])
            else subtract(fact.right, fact.left)
            for fact in facts
        )
        yield Relation(op, claim.left, Add((claim.right, *gaps)))


def _rewritten(node: Node, old: Node, new: Node) -> Node:
    """With a value replaced wherever only that value matters: under no binder, and in no case."""
    if node == old:
        return new
    match node, old:
        case Symbol() | Apply() | Bind() | Derivative() | Relation(), _:
            return node
        case Call(name), _ if name not in _STRICT:
            return node
        case Mul(factors), Mul(run):
            for i in range(len(factors)):
                if factors[i : i + len(run)] == run:
                    return multiply((*factors[:i], new, *factors[i + len(run) :]))
    return rebuild(node, lambda child: _rewritten(child, old, new))
