"""The verdict on each link of a statement, and what the statement leaves known."""

from collections.abc import Sequence

from symbolic_nll.errors import ParseError
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.notes.judging.alarms import Suspect
from symbolic_nll.notes.judging.equality import PREMISE, Equality
from symbolic_nll.notes.judging.situation import Situation, Standing
from symbolic_nll.notes.knowledge.conditions import is_condition
from symbolic_nll.notes.knowledge.context import Context, proof, resting_on
from symbolic_nll.notes.knowledge.definitions import Form
from symbolic_nll.notes.names import is_constant, without_hats
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.links import Link, tree_of
from symbolic_nll.notes.reading.statements import Statement
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import ZERO, Apply, Node, Relation, Symbol, parts

FAULT = "symbolic-nll failed on this step; please report it as a bug"


def outright(context: Context, links: Sequence[Link]) -> list[Verdict]:
    """The verdicts on a theorem's links if they are proved without its proof; else none."""
    found = [link.claim and proof(context.attempts(link.claim)) for link in links]
    verdicts = [attempt.verdict for attempt in found if attempt and attempt.verdict]
    return verdicts if len(verdicts) == len(links) else []


def judge(
    context: Context, statement: Statement, links: Sequence[Link], *, theorem: bool = False
) -> list[Verdict]:
    verdicts = []
    for position, link in enumerate(links):
        if isinstance(link.reading, ParseError):
            verdicts.append(Verdict(Status.UNREAD, link.reading.problem))
            if position == 0 and not statement.inline:
                _retire(context, statement)
            continue
        try:
            if link.claim and link.claim.op == "=":
                claim = _as_solved(context, link.claim) if theorem else link.claim
                at = Situation(context, statement, links, position, claim, link.reading, theorem)
                verdicts.append(Equality(at).verdict())
            else:
                verdicts.append(_other(context, statement, link.reading, position))
        except Exception as error:  # one step must not cost the report on a whole course
            verdicts.append(Verdict(Status.UNDECIDED, f"{FAULT}: {error!r}"))
    _remember(context, links, verdicts, statement.inline)
    return verdicts


def _retire(context: Context, statement: Statement) -> None:
    """A name may have been given a new meaning that could not be read."""
    head = tree_of(statement.chain.members[0].string)
    if head and (definition := context.definitions.find(head)) and not definition.fixed:
        context.definitions.forget(definition)


def _as_solved(context: Context, claim: Relation) -> Relation:
    """A theorem gives θ̂ where its proof solves for θ."""
    bare, find = without_hats(claim), context.definitions.find
    return bare if find(bare.left) and not find(claim.left) else claim


def _other(context: Context, statement: Statement, reading: Reading, position: int) -> Verdict:
    match claim := reading.tree:
        case Relation("sim", Apply(head, args), Apply(other, others)) if position and head == other:
            return _same_law(context, reading, args, others)
        case Relation("approx"):
            return Verdict(Status.UNDECIDED, "an approximation is not checked")
        case Relation() if not is_condition(claim) or (position and _compares(claim)):
            found = None if statement.inline else proof(context.attempts(claim))
            reason = "not shown from what was read; assume what it rests on"
            return found.verdict if found else Verdict(Status.UNDECIDED, reason)
    for fact in parts(claim, "and"):
        if isinstance(fact, Relation):
            _note(context, statement, fact)
    return PREMISE


def _compares(claim: Relation) -> bool:
    """Whether a later link of a chain is a claim, unlike the second half of `0 < p < 1`."""
    return claim.op not in ("in", "sim", "is") and not isinstance(claim.left, Symbol)


def _note(context: Context, statement: Statement, fact: Relation) -> None:
    """A sentence such as "it falls for $x > m$" assumes nothing of the displays after it."""
    bound = fact.op in ("<", "<=", ">", ">=", "!=")
    between_names = bound and not any(map(is_constant, (fact.left, fact.right)))
    supposed = (
        bound and cues.SUPPOSES.search(statement.sentence) and (fact.op, fact.right) != (">", ZERO)
    )
    passing = statement.inline and (between_names or supposed)
    context.conditions.state(fact, -1 if passing else context.section, statement.block)


def _same_law(
    context: Context, reading: Reading, before: Sequence[Node], after: Sequence[Node]
) -> Verdict:
    """`~ N(a, b) ~ N(c, d)` says that a = c and b = d."""
    if len(before) != len(after):
        return Verdict(Status.UNDECIDED, "the two laws differ in their number of parameters")
    verdicts = []
    for claim in (Relation("=", old, new) for old, new in zip(before, after, strict=True)):
        attempts = context.attempts(claim)
        if not (found := proof(attempts)):
            part, ties = Reading("", claim, reading.notation), context.equations.ties(-1)
            return Suspect(part, attempts, Standing.CLAIM, ties).verdict()
        verdicts.append(found.verdict)
    return min(verdicts, key=bool)


def _remember(
    context: Context, links: Sequence[Link], verdicts: Sequence[Verdict], inline: bool
) -> None:
    """Each later member of a chain is another form of the name that heads it."""
    head = links[0].claim if links else None
    definition = context.definitions.find(head.left) if head and head.op == "=" else None
    if not (head and definition) or definition.latest.value != head.right:
        return
    footing = definition.latest.footing
    for link, verdict in zip(links[1:], verdicts[1:], strict=True):
        footing = resting_on(verdict, footing)
        if verdict is PREMISE or (link.claim and link.claim.op != "=") or (inline and not footing):
            return
        if link.claim:
            form = Form(head.left, link.claim.right, link.origin, derived=True, footing=footing)
            context.definitions.extend(definition, form)
