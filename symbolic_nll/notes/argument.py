"""A document followed from top to bottom: each link gets a role and a verdict."""

from collections.abc import Callable
from dataclasses import replace

from symbolic_nll.errors import AssumptionError, ParseError
from symbolic_nll.notes.exact import exact_verdict, told
from symbolic_nll.notes.learning import after
from symbolic_nll.notes.names import is_name, without_hats
from symbolic_nll.notes.obligations import Obligations, Setting
from symbolic_nll.notes.outcomes import Outcome, settled
from symbolic_nll.notes.prose import setting_of, with_condition, with_words
from symbolic_nll.notes.reading.documents import DocumentError
from symbolic_nll.notes.reading.links import Link, tree_of
from symbolic_nll.notes.reading.script import Line, Part, Script, is_condition
from symbolic_nll.notes.reading.statements import Mark
from symbolic_nll.notes.roles import Place
from symbolic_nll.notes.scopes import Known, Scope, are_consistent
from symbolic_nll.notes.steps import Report, Step
from symbolic_nll.proof import scope as exact
from symbolic_nll.proof.verdict import Status, Verdict, definition, undecided, unread
from symbolic_nll.syntax.parser import read
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Apply, Call, Relation, Symbol, parts, walk

FAULT = "symbolic-nll failed on this step; please report it as a bug"
_BELOW = "this line does not equal the one above"
_INLINE_STEPS = (Status.PROVED, Status.REFUTED)


def follow(script: Script, progress: Callable[[float], None] = lambda share: None) -> Report:
    argument = _Argument(script)
    total, done = sum(len(part.items) for part in script.parts), 0
    for part in script.parts:
        argument.begin(part)
        for item in part.items:
            argument.take(item)
            done += 1
            progress(done / total)
    argument.settle_theorem()
    argument.report.steps.sort(key=lambda step: step.focus)
    return argument.report


class _Argument:
    def __init__(self, script: Script) -> None:
        self.document, self.assume = script.document, script.assume
        self.report = Report(files=1, formulas=script.formulas)
        self._theorem: list[Line] = []  # claims that await their proof
        self._stating = False
        self.setting = Setting("", (), (), (), ())
        self._reset(script.parts[0])
        self._stated = self.scope  # as it was when the theorem had been stated

    def _reset(self, part: Part) -> None:
        self.part, self.scope, self._told = part, Scope(), exact.Scope()
        for text in self.assume:
            self._give(text, -1)

    def begin(self, part: Part) -> None:
        if not part.opens_with("proof"):
            self.settle_theorem()
            self.scope = self.scope.in_a_new_section()
        if part.opens_with("reset"):
            self._reset(part)
        self.part, self.setting = part, setting_of(part)

    def take(self, item: Line | Mark) -> None:
        if isinstance(item, Mark):
            self._mark(item)
            return
        self.scope = with_words(self.scope, item)
        claims = [link.claim for link in item.links]
        asserted = claims and all(claim and claim.op == "=" for claim in claims)
        first = self._place(item, 0) if asserted and self._stating else None
        if first and not (item.statement.inline or item.is_rider or first.is_introduced):
            self._theorem.append(item)
            self._stated = self.scope
        else:
            self._follow(item)

    def settle_theorem(self) -> None:
        """Check what was claimed against what its proof has shown. With no proof, read on."""
        claims, self._theorem = self._theorem, []
        if claims and not self._stating:  # what the proof assumed is not the theorem's to use
            self.scope = replace(self.scope, conditions=self._stated.conditions, values=())
        for line in claims:
            self._follow(line, is_theorem=not self._stating)
        self._stating = False

    def _place(self, line: Line, position: int, is_theorem: bool = False) -> Place | None:
        reading = line.links[position].reading
        if isinstance(reading, ParseError) or not isinstance(claim := reading.tree, Relation):
            return None
        bare, find = without_hats(claim), self.scope.latest
        if is_theorem and is_name(bare.left) and find(bare.left) and not find(claim.left):
            claim = bare  # a theorem gives θ̂ where its proof solves for θ
        return Place(self.scope, line, position, claim, reading, is_theorem)

    def _follow(self, line: Line, *, is_theorem: bool = False) -> None:
        chain: Known | None = None  # the latest value of the name that heads the chain
        for position, link in enumerate(line.links):
            place, suspicion = self._place(line, position, is_theorem), None
            try:
                outcome = self._outcome(line, position, place)
                verdict, suspicion = outcome.verdict, outcome.suspicion
                self.scope, chain = after(place, outcome, chain) if place else (self.scope, None)
            except Exception as error:  # one step must not cost the report on a whole course
                verdict = undecided(f"{FAULT}: {error!r}")
            self.report.ignored += link.ignored
            if line.is_step(link) and (
                not line.statement.inline or verdict.status in _INLINE_STEPS
            ):
                self.report.steps.append(self._step(link, verdict, suspicion))

    def _outcome(self, line: Line, position: int, place: Place | None) -> Outcome:
        """An exact step that is refuted may have been edited to rest on the page, so ask that."""

        def on_the_page() -> Outcome:
            if place is None:
                return Outcome(self._not_a_relation(line, position))
            return settled(place, Obligations(place, self.setting), self._name)

        if not line.statement.is_exact:
            return on_the_page()
        verdict = exact_verdict(self._told, line.links[position].text.string)
        if verdict.status is Status.REFUTED and place:
            return on_the_page()
        is_given = verdict.status is Status.DEFINITION
        return Outcome(verdict, () if verdict or is_given else None, is_a_repeat=is_given)

    def _not_a_relation(self, line: Line, position: int) -> Verdict:
        reading = line.links[position].reading
        if not isinstance(reading, ParseError):
            for fact in parts(reading.tree, "and"):
                if isinstance(fact, Relation) and is_condition(fact):
                    self.scope = with_condition(self.scope, line, fact, line.links[position].origin)
            conditions = all(
                isinstance(f, Relation) and is_condition(f) for f in parts(reading.tree, "and")
            )
            return (
                definition("a premise")
                if conditions
                else undecided("several statements stand here; give each a row")
            )
        head = tree_of(line.statement.chain.members[0].string) if position == 0 else None
        known = self.scope.definition_of(head) if head and not line.statement.inline else None
        if known and not known.is_given:  # it may have a new meaning, which could not be read
            self.scope = self.scope.forgetting(known.fact.left)
        return unread(reading.problem)

    def _mark(self, mark: Mark) -> None:
        origin = mark.text.origins[0]
        match mark.kind:
            case "theorem" | "end":
                self.settle_theorem()
                self._stating = mark.kind == "theorem"
            case "proof":
                self._stating, self._stated = False, self.scope
            case "broken":
                verdict = replace(unread("this display is never closed"), written=mark.text.string)
                self.report.steps.append(Step(self.document, mark.text, origin, verdict))
            case "assume" | "define":
                try:
                    self._give(mark.text.string.strip("$"), origin, defines=mark.kind == "define")
                except AssumptionError as error:
                    raise DocumentError(f"{self._where(origin)}: {error}") from None
            case "reset":
                pass
            case _:
                wanted = "`assume CONDITION`, `define NAME = FORMULA`, `exact`, `ignore` or `reset`"
                raise DocumentError(f"{self._where(origin)}: after `nll:` comes {wanted}")

    def _name(self, origin: int) -> str:
        return self.document.name(origin) if origin >= 0 else "what was assumed"

    def _where(self, origin: int) -> str:
        return f"{self.document.path}, {self.document.name(origin)}"

    def _give(self, text: str, origin: int, *, defines: bool = False) -> None:
        """Take what the author tells us outright. The page never replaces it."""
        try:
            tree = read([text], self.part.notation)[0].tree
            self._told = told(self._told, text, defines=defines)
        except ParseError as error:
            raise AssumptionError(f"cannot read the assumption `{text}`: {error}") from None
        for part in parts(tree, "and"):
            body, *guard = part.args if isinstance(part, Call) and part.name == "for" else [part]
            for fact in parts(body, "and"):
                if not isinstance(fact, Relation):
                    raise AssumptionError(
                        f"`{text}` is not a condition: it has no relation such as >"
                    )
                known = Known(fact, origin, guard=(*guard,), is_given=True)
                named = fact.op == "=" and is_name(fact.left) and fact.left not in walk(fact.right)
                if defines and not (named or exact.defined_by(fact)):
                    raise AssumptionError(f"`{text}` is not of the form name = formula")
                if named and (defines or isinstance(fact.left, Symbol | Apply)):
                    self.scope = self.scope.defining(known)
                    continue
                self.scope = self.scope.assuming(known)
                if not are_consistent([k for k in self.scope.conditions_on(fact) if k.is_given]):
                    raise AssumptionError(f"`{plain(fact)}` contradicts what else is assumed")

    def _step(self, link: Link, verdict: Verdict, suspicion: str | None) -> Step:
        focus = link.origin
        if isinstance(link.reading, ParseError):
            focus = link.text.origins[min(link.reading.offset, len(link.text) - 1)]
            reason = f"{link.reading.problem} at column {self.document.place(focus).column}"
            verdict = replace(verdict, reason=reason, written=" ".join(link.text.string.split()))
        else:
            verdict = replace(verdict, written=link.reading.as_typed)
        if verdict.status is Status.REFUTED and not verdict.reason:
            lines = {self.document.place(origin).line for origin in (link.text.origins[0], focus)}
            verdict = replace(verdict, reason=_BELOW if len(lines) > 1 else "the two sides differ")
        return Step(self.document, link.text, focus, verdict, suspicion)
