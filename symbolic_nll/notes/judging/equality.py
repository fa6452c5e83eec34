"""The verdict on one `=`, and what it leaves known.

It may claim nothing, repeat an earlier line, be an identity, follow from an earlier equation, hold
under something said in passing, or be a slip. These are tried in that order.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.notes.judging.alarms import Suspect
from symbolic_nll.notes.judging.situation import Situation, Standing
from symbolic_nll.notes.knowledge import conventions
from symbolic_nll.notes.knowledge.context import (
    AS_WRITTEN,
    Attempt,
    fullest,
    holds,
    proof,
    resting_on,
)
from symbolic_nll.notes.knowledge.definitions import SURE, UNSURE, Definition, Form
from symbolic_nll.notes.knowledge.equations import Equation
from symbolic_nll.notes.knowledge.probability import in_joint_terms
from symbolic_nll.notes.names import (
    averaged_too,
    is_collection,
    is_constant,
    is_index,
    is_name,
    is_zero,
    unknowns,
    without_hats,
)
from symbolic_nll.notes.reading import cues
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    Apply,
    Derivative,
    Node,
    Relation,
    Symbol,
    children,
    is_moment,
    walk,
)

PREMISE = Verdict(Status.DEFINITION, "a premise")
_READINGS = (
    (in_joint_terms, "the probabilities are those of one joint distribution"),
    (conventions.with_short_products, "a product ends at its last factor with the index"),
)


class Equality:
    """A verdict is true only if proved, so the stages below say None when they do not apply."""

    def __init__(self, situation: Situation) -> None:
        self.at, self.context, self.claim = situation, situation.context, situation.claim
        self.left, self.right = self.claim.left, self.claim.right
        self.definitions, self.equations = self.context.definitions, self.context.equations
        self.statement, self.restated = situation.statement, situation.restated

    def verdict(self) -> Verdict:
        for stage in (self._claims_nothing, self._repeated):
            if (verdict := stage()) is not None:
                return verdict
        attempts = self.context.attempts(self.claim)
        if (verdict := self._shown(attempts)) is not None:
            return self._established(verdict)
        if self.at.sets_to_zero and not self.at.is_solving:
            return self._pose()
        return self._failed(attempts)

    def _claims_nothing(self) -> Verdict | None:
        """A line whose sign or place shows it to be a definition or a premise."""
        link = self.at.link
        if link.intent == "define" and not (self.restated and self.restated.fixed):
            backwards = link.text.string.startswith("=:", link.sign)
            if is_name(self.right) and (backwards or not is_name(self.left)):
                return self._define(self.right, self.left)
            return self._define(self.left, self.right) if is_name(self.left) else self._pose()
        stationary = (
            isinstance(self.left, Derivative) and is_name(self.left) and is_zero(self.right)
        )
        if link.intent == "pose" or stationary:
            return self._pose()
        if isinstance(self.left, Symbol) and is_collection(self.right):
            return Verdict(Status.DEFINITION, f"lists the members of {plain(self.left)}")
        aside = self.statement.inline or self.statement.chain.join == "if"
        value = is_constant(self.right) or isinstance(self.right, Symbol)
        if aside and value and isinstance(self.left, Symbol) and len(self.at.links) == 1:
            self.equations.set_value(self.claim, displayed=False)
            return PREMISE
        return None

    def _repeated(self) -> Verdict | None:
        """A line that only says again what an earlier one said is as good as that one."""
        if not self.at.opens:
            return None
        forms = reversed(self.restated.forms if self.restated else [])
        form = next(
            (f for f in forms if f.is_current and (f.name, f.value) == (self.left, self.right)),
            None,
        )
        same = (e for e in reversed(self.equations.recent) if e.claim == self.claim)
        if form and self.restated:
            self.definitions.extend(self.restated, form)
            origin, footing = form.origin, form.footing if form.derived else None
        elif not self.restated and (equation := next(same, None)):
            origin, footing = equation.origin, equation.footing
        else:
            return None
        self._stand(defines=bool(form), footing=footing)
        if footing is None and (not self.at.theorem or (self.restated and self.restated.fixed)):
            return Verdict(Status.DEFINITION, f"repeats {self.context.place(origin)}")
        return self._agrees(origin, UNSURE if footing is None else footing)

    def _agrees(self, origin: int, footing: Verdict) -> Verdict:
        doubt = "" if footing else ", which rests on a step that is short of proved"
        return replace(footing, reason=f"agrees with {self.context.place(origin)}{doubt}")

    def _shown(self, attempts: Sequence[Attempt]) -> Verdict | None:
        identity = proof(attempts, None if self.at.opens else fullest(attempts))
        followed = None if identity and identity.verdict else self._followed()
        if followed is not None and (followed or not identity):
            if self.at.opens or is_zero(self.left):
                self._stand(footing=followed)
            return followed
        if identity and self.at.opens and identity.way is not AS_WRITTEN:
            self._stand(defines=True, footing=identity.verdict)
        if identity:
            return identity.verdict
        read = _read_otherwise(attempts)
        return self._supposed() if read is None else read

    def _followed(self) -> Verdict | None:
        """The verdict if this follows from an earlier equation."""
        bare = without_hats(self.claim)
        for equation in self.equations.sources(self._equation()):
            circular = equation.footing is None and without_hats(equation.claim) == bare
            own = equation.block == self.statement.block and not (
                self.at.opens or is_zero(self.left)
            )
            if not (circular or own) and (
                found := proof(self.context.from_row(self.claim, equation.claim))
            ):
                reason = f"follows from {self.context.place(equation.origin)}"
                return replace(
                    found.verdict, reason=reason + f"; {found.verdict.reason}" * (not found.verdict)
                )
        return None

    def _supposed(self) -> Verdict | None:
        """The verdict under a convention, a value put in, or a condition that may have lapsed."""
        if self.at.is_new_name and self.at.opens:
            return None
        tree = self.context.unfolded(self.claim)
        put_in = (unknowns(tree.left) ^ unknowns(tree.right)) - {self.left}
        values = [value for name, value in self.equations.values.items() if name in put_in]
        present = set(walk(tree))
        values += [
            v
            for v in self.equations.values.values()
            if is_index(v[0].left) and set(children(v[0])) <= present
        ]
        means, usual = [*conventions.means(tree)], [*conventions.usual_meanings(tree)]
        suppositions = (
            (means, self.context.speaks_of_means),
            (usual and means + usual, False),
            ([fact for fact, _ in values], all(displayed for _, displayed in values)),
            ([*self.context.lapsed(tree)], False),
            *((sizes, False) for sizes in self.context.sizes(tree)),
        )
        for facts, stated in suppositions:
            if facts and (found := proof([Attempt(self.context, tree).supposing(facts)])):
                verdict, given = found.verdict, " and ".join(map(plain, facts))
                if stated:
                    return replace(verdict, reason=f"{verdict.reason}, given {given}")
                conditions = (*map(latex, facts), *verdict.conditions)
                return Verdict(Status.CONDITIONAL, f"holds if {given}", conditions)
        return None

    def _established(self, verdict: Verdict) -> Verdict:
        """Keep what a verified link says of the name on its left."""
        if not self.at.opens or self.statement.inline or not is_name(self.left):
            return verdict
        latest = self.restated.latest if self.restated else None
        footing = resting_on(verdict, latest.footing if latest else SURE)
        self._keep(footing)
        return self._agrees(latest.origin, footing) if latest and self.at.theorem else verdict

    def _keep(self, footing: Verdict = UNSURE) -> None:
        form = Form(self.left, self.right, self.at.link.origin, derived=True, footing=footing)
        if self.restated:
            self.definitions.extend(self.restated, form)
        elif not self.definitions.is_circular(self.left, self.right):
            self.definitions.define(form)

    def _failed(self, attempts: Sequence[Attempt]) -> Verdict:
        at = self.at
        if at.is_solving and (verdict := self._against_the_row_above()) is not None:
            self._stand(footing=verdict if holds(verdict) else None)
            if at.is_new_name:
                self._keep(resting_on(verdict, SURE))
            return verdict
        if (
            at.is_new_name
            and not at.theorem
            and (at.opens or isinstance(self.left, Symbol | Apply))
        ):
            return self._define(self.left, self.right)
        verdict = self._suspect(
            self.context.with_custom(attempts, self.claim), at.standing
        ).verdict()
        if holds(verdict):
            return self._established(verdict)
        if verdict.status is Status.REFUTED and at.opens and self.restated:
            where = self.context.place(self.restated.latest.origin)
            verdict = replace(verdict, reason=f"this does not agree with {where}")
        if not at.opens or at.theorem:
            return verdict
        if self.restated:
            return self._stated_again(self.restated, verdict)
        if is_name(self.left):
            self._keep()
        elif verdict.status is not Status.REFUTED and len(at.links) == 1:
            self._stand()
            sentence = self.statement.sentence
            if cues.POSES.search(sentence) and not cues.DERIVES.search(sentence):
                return PREMISE
        return verdict

    def _stated_again(self, definition: Definition, verdict: Verdict) -> Verdict:
        """A name with a value that does not follow from its last: a claim, or else a new case."""
        sentence = self.statement.sentence
        introduced = cues.SETS_UP.search(sentence) or self.statement.chain.join == "where"
        in_passing = self.statement.inline and not introduced
        if in_passing or self.definitions.is_circular(self.left, self.right):
            self._stand()
        elif definition.fixed or definition.is_shaken or verdict.status is Status.REFUTED:
            if not definition.fixed:
                self._keep()
        elif cues.DERIVES.search(sentence) and not (
            cues.POSES.search(sentence) or cues.SEVERAL.search(sentence)
        ):
            self._stand(defines=True)
            self.definitions.define(Form(self.left, self.right, self.at.link.origin, True, UNSURE))
        else:
            return self._define(self.left, self.right)
        return verdict

    def _against_the_row_above(self) -> Verdict | None:
        """None if the row above has nothing to do with this one."""
        above = self.equations.recent[-1]
        if is_name(self.left) and not unknowns(without_hats(self.left)) <= above.unknowns:
            return None
        where = self.context.place(above.origin)
        surely = (
            above.footing is not None
            or self.statement.rows > 3
            or self.statement.chain.join == "implies"
        )
        standing = Standing.CLAIM if surely else Standing.LIKELY
        if above.defines and self.restated:
            standing = Standing.OPEN
        verdict = self._suspect(self.context.from_row(self.claim, above.claim), standing).verdict()
        if verdict.status is not Status.REFUTED:
            return verdict
        if proof(self.context.from_row(above.claim, self.claim)[:1]):
            return Verdict(
                Status.UNDECIDED, f"gives a solution of {where}, perhaps not the only one"
            )
        return replace(verdict, reason=f"this does not follow from {where}")

    def _suspect(self, attempts: Sequence[Attempt], standing: Standing) -> Suspect:
        ties = self.equations.ties(self.statement.block)
        words = self.at.is_loose, self.at.is_restricted
        return Suspect(self.at.reading, attempts, standing, ties, *words, lambda: self._is_bridged)

    @cached_property
    def _is_bridged(self) -> bool:
        """Whether the member on the right is all that stands between two equal ones."""
        following = [link.claim for link in self.at.links[self.at.position + 1 :][:1] if link.claim]
        named = is_name(self.right) and not is_moment(self.right)
        if not following or following[0].op != "=" or named:
            return False
        around = Relation("=", self.left, following[0].right)
        known = averaged_too([around, self.context.unfolded(around)])
        return averaged_too([self.right]) <= known and bool(proof(self.context.attempts(around)))

    def _define(self, name: Node, value: Node) -> Verdict:
        if self.definitions.is_circular(name, value):
            return self._pose()
        self._stand(defines=True)
        if isinstance(name, Symbol) and is_constant(value):
            # The numbers of one worked example are not those of the next.
            self.equations.set_value(
                Relation("=", name, value), displayed=not self.statement.inline
            )
        else:
            self.definitions.define(Form(name, value, self.at.link.origin))
        return Verdict(Status.DEFINITION, f"defines {plain(name)}")

    def _pose(self) -> Verdict:
        self._stand()
        return PREMISE

    def _equation(self) -> Equation:
        written = frozenset(unknowns(without_hats(self.claim)))
        beneath = unknowns(without_hats(self.context.unfolded(self.claim)))
        return Equation(
            self.claim, self.at.link.origin, self.statement.block, written, written | beneath
        )

    def _stand(self, *, defines: bool = False, footing: Verdict | None = None) -> None:
        self.equations.recent.append(replace(self._equation(), defines=defines, footing=footing))


def _read_otherwise(attempts: Sequence[Attempt]) -> Verdict | None:
    """The verdict if the claim is proved once its notation is taken as statisticians use it."""
    for reading, words in _READINGS:
        read = [
            replace(attempt, tree=tree).supposing([*conventions.means(tree)])
            for attempt in attempts
            if (tree := reading(attempt.tree)) != attempt.tree
        ]
        if found := proof(read):
            conditions = (rf"\text{{{words}}}", *map(latex, found.given), *found.verdict.conditions)
            given = " and ".join([words, *map(plain, found.given)])
            return Verdict(Status.CONDITIONAL, f"if {given}, {found.verdict.reason}", conditions)
    return None
