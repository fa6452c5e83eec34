"""The verdict on an equation or inequality. A proof must also survive the sample points."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from symbolic_nll.kernel import analytic
from symbolic_nll.kernel.algebra.calls import NeedsCases
from symbolic_nll.kernel.numeric.draws import POWER_TURNS
from symbolic_nll.kernel.numeric.evaluate import entries
from symbolic_nll.kernel.numeric.sampling import Infinite, Outcome, Sampler, Trial
from symbolic_nll.kernel.numeric.scalars import Imprecise
from symbolic_nll.kernel.ordinary import assuming, open_names, prove_for_ordinary_values
from symbolic_nll.kernel.problem.primitives import shown
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.prove import Inconsistent, Proof, Prover
from symbolic_nll.kernel.verdict import Counterexample, Status, Undecidable, Undefined, Verdict
from symbolic_nll.kernel.work import allowance
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Call, Div, Pow, Relation, free_names, substitute, walk

QUICK = range(4)
THOROUGH = range(4, 120)
PROOF_WORK = 300_000
SAMPLING_WORK = 300_000
LENIENT_WORK = 60_000  # for each attempt in a document, which has many steps
REPORT = "please report this as a bug in symbolic-nll"
BUG = f"the proof and a sample point disagree; {REPORT}"


def proved(problem: Problem, proof: Proof) -> Verdict:
    needed = dict.fromkeys(
        substitute(shown(c), problem.originals) for c in (*problem.conditions, *proof.conditions)
    )
    if not needed:
        return Verdict(Status.PROVED, proof.method)
    reason = f"{proof.method}, provided that {' and '.join(map(plain, needed))}"
    return Verdict(Status.CONDITIONAL, reason, (*map(latex, needed),))


def undecided(reason: str) -> Verdict:
    return Verdict(Status.UNDECIDED, reason)


def refuted(problem: Problem, reason: str, example: Counterexample) -> Verdict:
    if problem.doubts:
        return undecided(f"it fails as read, but {problem.doubts[0]}")
    return Verdict(Status.REFUTED, reason, counterexample=example)


class Comparison:
    def __init__(self, problem: Problem, claim: Relation) -> None:
        self.problem, self.claim, self.sampler = (
            problem,
            claim,
            Sampler(analytic.for_sampling(problem)),
        )
        nodes = list(walk(claim, *problem.facts))
        expectations = problem.laws and any(isinstance(n, Call) and n.name == "E" for n in nodes)
        self.analytic = bool(expectations) or any(map(analytic.is_analytic, nodes))
        self.size = len(nodes)
        self.trials: list[Trial] = []  # rigorous ones
        self.obstacle: Undecidable | None = None

    def verdict(self) -> Verdict:
        if not self.analytic:
            self._search(QUICK)
        proof = None if self._having(Outcome.DIFFERS) else self._proof()
        if proof and (verdict := self._checked(proof)) is not None:
            return verdict
        if self.problem.lenient:
            self._search(QUICK if self.analytic else THOROUGH[:8])
        elif not self._having(Outcome.DIFFERS):
            self._search(range(14) if self.analytic else [*THOROUGH, *self._for_powers()])
        return self._refutation() if self._having(Outcome.DIFFERS) else self._unproved()

    def _for_powers(self) -> Sequence[int]:
        exponents = (node.exponent for node in walk(self.claim) if isinstance(node, Pow))
        return POWER_TURNS if any(map(free_names, exponents)) else ()

    def _having(self, outcome: Outcome) -> list[Trial]:
        return [trial for trial in self.trials if trial.outcome is outcome]

    def _tried(self, trials: Iterable[Trial], enough: Callable[[list[Trial]], bool]) -> list[Trial]:
        found: list[Trial] = []
        try:
            with allowance(LENIENT_WORK if self.problem.lenient else SAMPLING_WORK):
                for trial in trials:
                    found.append(trial)
                    if enough(found):
                        break
        except Undecidable as error:
            self.obstacle = self.obstacle or error
        return found

    def _search(self, turns: Sequence[int], until: Outcome = Outcome.DIFFERS) -> None:
        """In a document one failure is not enough, so every point is tried."""
        ends = {until} - {Outcome.DIFFERS} if self.problem.lenient else {until, Outcome.DIFFERS}
        trials = self.sampler.trials(self.claim, turns, analytic.rigorously)
        self.trials += self._tried(trials, lambda found: found[-1].outcome in ends)

    def _estimates(self, count: int, infinite: Infinite = analytic.by_quadrature) -> list[Trial]:
        trials = self.sampler.trials(
            self.claim, (1, 0, 2, 5, 4, 6, 13, 8, 21, 9, 29), infinite, 1e-3
        )
        return self._tried(trials, lambda found: len(found) == count)

    def seems_provable(self) -> bool:
        if not self.analytic:
            self._search(range(1, 3))
        if self._having(Outcome.DIFFERS):
            return False
        with allowance(LENIENT_WORK + 200 * self.size):
            try:
                return bool(
                    Prover(assuming(self.problem, open_names(self.problem))).prove(self.claim)
                )
            except Inconsistent:  # some name is known not to be positive
                return bool(Prover(self.problem).prove(self.claim))

    def _proof(self) -> Proof | None:
        work = (LENIENT_WORK if self.problem.lenient else PROOF_WORK) + 200 * self.size
        try:
            with allowance(work):
                proof = Prover(self.problem).prove(self.claim)
            if proof is None and self.problem.lenient:
                with allowance(work):
                    return prove_for_ordinary_values(
                        self.problem, lambda p: Prover(p).prove(self.claim)
                    )
        except Undecidable as error:
            self.obstacle = error
            return None
        return proof

    def _checked(self, proof: Proof) -> Verdict | None:
        """The verdict that a proof earns, or None if it turns out to be empty."""
        if self.analytic:
            outcomes = [trial.outcome for trial in self._estimates(1)]
            if outcomes and Outcome.AGREES not in outcomes:
                outcomes += [trial.outcome for trial in self._estimates(3)]
            if Outcome.AGREES in outcomes:
                return proved(self.problem, proof)
            if Outcome.DIFFERS in outcomes:
                return None if proof.conditions else undecided(BUG)
            probes = self._estimates(4, analytic.by_probing)
            defined = any(trial.outcome is not Outcome.RIGHT_UNDEFINED for trial in probes)
            return proved(self.problem, proof) if defined else None
        if proof.conditions:
            self._search(
                THOROUGH[:4] if self.problem.lenient else [*THOROUGH[:40], *self._for_powers()]
            )
        if not self._having(Outcome.AGREES):
            self._search(THOROUGH, until=Outcome.AGREES)
        if self._having(Outcome.DIFFERS) or (
            self._having(Outcome.RIGHT_UNDEFINED) and not proof.conditions
        ):
            return None if proof.conditions else undecided(BUG)
        if any(_is_inside(trial, proof) for trial in self._having(Outcome.AGREES)):
            return proved(self.problem, proof)
        return None

    def _refutation(self) -> Verdict:
        trial = self._having(Outcome.DIFFERS)[0]
        if self.problem.lenient and self._having(Outcome.AGREES) and _has_regions(self.claim):
            where = trial.counterexample().where
            return undecided(
                f"it holds at some points but not at {where}; state the conditions that it needs"
            )
        if self.analytic and self._contradicted(trial):
            return undecided(BUG)
        reason = "the two sides differ" if self.claim.op == "=" else "the inequality fails"
        return refuted(self.problem, reason, trial.counterexample())

    def _contradicted(self, trial: Trial) -> bool:
        """Whether quadrature at the same point finds another value than the table did."""
        trial.evaluator.infinite = analytic.by_quadrature
        try:
            pairs = ((self.claim.left, trial.left), (self.claim.right, trial.right))
            with allowance(LENIENT_WORK):
                gaps = [trial.evaluator.value(side) - value for side, value in pairs]
            return any(abs(gap) > 0 for each in gaps for gap in entries(each))
        except (Imprecise, Undefined, Undecidable):
            return False

    def _unproved(self) -> Verdict:
        trials = self.trials
        if self.analytic and len(self._having(Outcome.AGREES)) < 3:
            trials = self._estimates(3)
        obstacle = str(self.obstacle or "no rule proves it")
        for trial in trials:
            if trial.outcome is Outcome.DIFFERS:
                return undecided(
                    f"{obstacle}; an estimate, which is not rigorous, differs "
                    f"({trial.counterexample()})"
                )
        if agreeing := sum(trial.outcome is Outcome.AGREES for trial in trials):
            if isinstance(self.obstacle, NeedsCases) or (self.obstacle and agreeing < 3):
                return undecided(obstacle)
            return Verdict(
                Status.TESTED, f"it holds at all {agreeing} points tried, but {obstacle}"
            )
        if self.obstacle or self.analytic:
            return undecided(str(self.obstacle or "no rule proves it, nor evaluates it"))
        if not self.sampler.feasible:
            return undecided("no point was found that meets all of the assumptions")
        return undecided("no point was found where both sides are defined")


def _has_regions(claim: Relation) -> bool:
    """Whether it can hold on a whole region and fail on another. Otherwise agreement is chance."""
    turning = ("abs", "sign", "max", "min", "cases", "indicator", "floor", "root")
    return claim.op != "=" or any(
        (isinstance(node, Call) and node.name in turning)
        or (isinstance(node, Pow) and isinstance(node.exponent, Div))
        for node in walk(claim)
    )


def _is_inside(trial: Trial, proof: Proof) -> bool:
    """sqrt(-x) = sqrt(x) is not worth a condition that only x = 0 meets."""
    try:
        closed = (c for c in proof.conditions if isinstance(c, Relation) and c.op == ">=")
        return all(trial.evaluator.holds(replace(condition, op=">")) for condition in closed)
    except (Imprecise, Undefined):
        return False
