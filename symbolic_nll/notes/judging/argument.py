"""A document followed from top to bottom: what it assumes, what it defines, and what it claims."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic_nll.errors import AssumptionError, ParseError
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.notes.judging.reasoning import judge, outright
from symbolic_nll.notes.knowledge.context import Context
from symbolic_nll.notes.knowledge.definitions import Form
from symbolic_nll.notes.knowledge.equations import Equations
from symbolic_nll.notes.knowledge.shapes import Shapes, declares_shape
from symbolic_nll.notes.names import identity, is_name
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.documents import DocumentError
from symbolic_nll.notes.reading.links import Link
from symbolic_nll.notes.reading.script import Line, Part, Script
from symbolic_nll.notes.reading.statements import Mark, Statement
from symbolic_nll.notes.steps import Report, Step
from symbolic_nll.syntax.parser import read
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Apply, Relation, Symbol, parts, walk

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
        self._reset(script.parts[0])

    def _reset(self, part: Part) -> None:
        self.part, self.context = part, Context(self._place)
        self._declared: set[Symbol] = set()
        self._note_functions()
        for text in self.assume:
            self._give(text, -1)

    def _note_functions(self) -> None:
        notation = self.part.notation
        self.context.definitions.functions |= notation.called - notation.quantities

    def begin(self, part: Part) -> None:
        if not part.opens_with("proof"):
            self.settle_theorem()
            self.context.section += 1
            self.context.equations = Equations()
        if part.opens_with("reset"):
            self._reset(part)
        self.part = part
        self.context.speaks_of_means = bool(cues.MEANS.search(part.words))
        self.context.speaks_of_labels = bool(cues.LABELS.search(part.words))
        self._note_functions()
        lines = [item for item in part.items if isinstance(item, Line)]
        trees = [link.claim for line in lines for link in line.links if link.claim]
        described = [fact for line in lines for fact in line.described]
        for fact in described:
            if fact.right == Symbol("random") and isinstance(fact.left, Symbol):
                self._declared.discard(identity(fact.left))
        for fact in (*trees, *described):
            self._note_shape(fact)
        used = {identity(node) for node in walk(*trees) if isinstance(node, Symbol)}
        self.context.shapes = Shapes(trees, self._declared & used)

    def _note_shape(self, fact: Relation) -> None:
        if declares_shape(fact) and isinstance(fact.left, Symbol):
            self._declared.add(identity(fact.left))

    def take(self, item: Line | Mark) -> None:
        if isinstance(item, Mark):
            self._mark(item)
            return
        for fact in item.described:
            self.context.conditions.state(fact, self.context.section, item.statement.block)
        if not (self._stating and _is_asserted(item.statement, item.links)):
            self._record(item, judge(self.context, item.statement, item.links))
        elif verdicts := outright(self.context, item.links):
            self._record(item, verdicts)
        else:
            self._theorem.append(item)

    def _mark(self, mark: Mark) -> None:
        origin = mark.text.origins[0]
        match mark.kind:
            case "theorem" | "end":
                self.settle_theorem()
                self._stating = mark.kind == "theorem"
            case "proof":
                self._stating = False
            case "broken":
                verdict = Verdict(
                    Status.UNREAD, "this display is never closed", claim=mark.text.string
                )
                self.report.steps.append(Step(self.document, mark.text, origin, verdict))
            case "assume" | "define":
                try:
                    self._give(mark.text.string.strip("$"), origin, defines=mark.kind == "define")
                except AssumptionError as error:
                    raise DocumentError(f"{self._where(origin)}: {error}") from None
            case "reset":
                pass
            case _:
                wanted = "`assume CONDITION`, `define NAME = FORMULA`, `ignore` or `reset`"
                raise DocumentError(f"{self._where(origin)}: after `nll:` comes {wanted}")

    def _place(self, origin: int) -> str:
        return self.document.name(origin) if origin >= 0 else "what was assumed"

    def _where(self, origin: int) -> str:
        return f"{self.document.path}, {self.document.name(origin)}"

    def _give(self, text: str, origin: int, *, defines: bool = False) -> None:
        """Take what the author tells us outright. The page never replaces it."""
        try:
            tree = read([text], self.part.notation)[0].tree
        except ParseError as error:
            raise AssumptionError(f"cannot read the assumption `{text}`: {error}") from None
        for fact in parts(tree, "and"):
            if not isinstance(fact, Relation):
                raise AssumptionError(f"`{text}` is not a condition: it has no relation such as >")
            named = fact.op == "=" and is_name(fact.left) and fact.left not in walk(fact.right)
            if defines and not named:
                raise AssumptionError(f"`{text}` is not of the form name = formula")
            if named and (defines or isinstance(fact.left, Symbol | Apply)):
                self.context.definitions.define(Form(fact.left, fact.right, origin), fixed=True)
            else:
                self.context.conditions.fix(fact)
                self._note_shape(fact)

    def settle_theorem(self) -> None:
        """Check what was claimed against what its proof has established. With no proof, read on."""
        claims, self._theorem = self._theorem, []
        for line in claims:
            proved = not self._stating
            self._record(line, judge(self.context, line.statement, line.links, theorem=proved))
        self._stating = False

    def _record(self, line: Line, verdicts: Sequence[Verdict]) -> None:
        for link, verdict in zip(line.links, verdicts, strict=True):
            self.report.ignored += link.ignored
            if line.is_step(link) and (
                not line.statement.inline or verdict.status in _INLINE_STEPS
            ):
                self.report.steps.append(self._step(link, verdict))

    def _step(self, link: Link, verdict: Verdict) -> Step:
        focus = link.origin
        if isinstance(link.reading, ParseError):
            focus = link.text.origins[min(link.reading.offset, len(link.text) - 1)]
            reason = f"{link.reading.problem} at column {self.document.place(focus).column}"
            verdict = Verdict(Status.UNREAD, reason, claim=" ".join(link.text.string.split()))
        else:
            verdict = replace(verdict, claim=latex(link.reading.tree))
        if verdict.status is Status.REFUTED and not verdict.reason:
            lines = {self.document.place(origin).line for origin in (link.text.origins[0], focus)}
            words = _BELOW if len(lines) > 1 else "the two sides differ"
            verdict = replace(verdict, reason=words)
        return Step(self.document, link.text, focus, verdict)


def _is_asserted(statement: Statement, links: Sequence[Link]) -> bool:
    """Whether this part of a theorem is what it claims, and not what it assumes."""
    sets_up = [found.start() for found in cues.SETS_UP.finditer(statement.sentence)]
    concludes = cues.CONCLUDES.search(statement.sentence, max(sets_up, default=0))
    equal = bool(links) and all(link.claim and link.claim.op == "=" for link in links)
    return (
        equal
        and not statement.inline
        and bool(concludes or not sets_up)
        and statement.chain.join != "where"
    )
