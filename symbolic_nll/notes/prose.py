"""What the words of a page assume, and what they may have said that was not read. English only."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

from symbolic_nll.elaboration.shape_guessing import Guesser
from symbolic_nll.notes.obligations import Setting
from symbolic_nll.notes.reading import cues, vocabulary
from symbolic_nll.notes.reading.script import Line, Part
from symbolic_nll.notes.reading.statements import Statement
from symbolic_nll.notes.scopes import DOUBTED, Known, Scope
from symbolic_nll.syntax.functions import CUSTOMARY
from symbolic_nll.syntax.names import readable
from symbolic_nll.syntax.tree import EULER, PI, Bind, Relation, Symbol, free_names, walk
from symbolic_nll.terms.work import Allowance

_LISTED = {name for name, _ in CUSTOMARY}


def with_condition(scope: Scope, line: Line, fact: Relation, origin: int) -> Scope:
    """It is a hypothesis if a display or a plain "let" or "where" states it; else a supposition."""
    statement, section, sentence = line.statement, scope.section, None
    clause = statement.sentence
    if statement.inline and statement.chain.join != "where":
        if (
            cues.DENIES.search(clause)
            or cues.FAILS.match(statement.rest)
            or cues.EITHER.search(clause + statement.following[:12])
        ):
            return scope
        if not cues.STATES.search(clause):
            section = DOUBTED
            if cues.SUPPOSES.search(clause):
                section, sentence = scope.section, clause.strip()
    elif line.is_rider:
        section = DOUBTED if statement.chain.join == "if" or line.is_guard else section
    elif clause.strip() and not (cues.STATES.search(clause) or cues.SETS_UP.search(clause)):
        section = section if fact.op == "sim" else DOUBTED
    if fact.op == "sim" and cues.OTHER_PARAMETERS.search(statement.sequel):
        section = DOUBTED
    known = Known(fact, origin, section, statement.block, sentence=sentence)
    return scope.reusing(fact.left).assuming(known)


def with_words(scope: Scope, line: Line) -> Scope:
    """What the words beside an inline formula say of its symbols."""
    statement = line.statement
    if turns := [*cues.TURNS.finditer(statement.prose)]:
        turn = statement.prose[: turns[-1].end()]
        if not scope.turn.endswith(turn[-80:]):
            scope = scope.doubting(turn, laws=bool(cues.FREES.search(statement.prose)))
    if cues.FRAMES.search(statement.prose) or not vocabulary.is_neutral(statement.prose):
        scope = scope.moving_on()
    if not statement.inline:
        return replace(scope, displayed=max(scope.displayed, statement.block))
    predicate = cues.PREDICATE.match(statement.following)
    if cues.FREES.search(statement.sentence[-30:] + (predicate[0] if predicate else "")):
        scope = reduce(Scope.freeing, line.subjects, scope)
    if line.subjects and not line.links and _says_more(statement):
        for symbol in line.subjects:
            scope = scope.describing(symbol)
    for symbol in () if line.links else line.subjects:
        if (symbol in (PI, EULER) and predicate) or symbol.name in _LISTED:
            scope = replace(scope, redescribed=scope.redescribed | {symbol.name})
    origin = statement.chain.members[0].origins[0] if line.described else -1
    for fact in line.described if not cues.DENIES.search(statement.sentence) else ():
        lasting = fact.right == Symbol("random")  # which assumes nothing
        is_stated = _is_plainly_said(statement) or not _is_a_property(fact)
        section = None if lasting else scope.section if is_stated else DOUBTED
        scope = scope.assuming(Known(fact, origin, section, statement.block))
    return scope


def _is_a_property(fact: Relation) -> bool:
    return fact.right not in [*map(Symbol, ("matrix", "vector", "function", "random"))]


def _is_plainly_said(statement: Statement) -> bool:
    """Any other word beside a property, such as "nearly", may take it back."""
    beside = f"{' '.join(statement.sentence.split()[-4:])} {statement.rest}"
    is_plain = vocabulary.is_neutral(cues.STATES.sub("", cues.PROPERTY.sub("", beside)))
    return is_plain and bool(cues.STATES.search(statement.sentence))


def _says_more(statement: Statement) -> bool:
    after = cues.PREDICATE.match(statement.following)
    if after and len(statement.following.split()) == 1:  # a formula ends it: "be $n × n$"
        return True
    before = cues.EPITHET.search(statement.sentence)
    special = cues.RESTRICTS.search(statement.rest)
    return bool(special) or not vocabulary.is_neutral(
        f"{before[0] if before else ''} {after[0] if after else ''}"
    )


def unread_words(statement: Statement, described: Collection[str], *, titles: bool) -> str:
    """Where words stand that may have assumed something for this step; empty if there are none."""
    if described:
        return f"the words about {', '.join(sorted(map(readable, described)))}"
    trailing = statement.rest if statement.rest.lstrip(" ,")[:1].islower() else ""
    is_harmless = vocabulary.is_neutral if titles else vocabulary.narrates
    if cues.SEVERAL_CASES.search(statement.remarks):
        return "the remarks beside it"
    if cues.AT_A_POINT.search(statement.sentence) or cues.ANOTHER.search(statement.sentence):
        return "the words before it"
    narrated = is_harmless(f"{statement.earlier} {statement.lead}")
    narrated &= bool(cues.NAMES.search(statement.sentence)) or vocabulary.is_neutral(
        statement.sentence
    )
    if not (
        narrated and vocabulary.is_neutral(f"{statement.remarks} {trailing}")
    ) or cues.RESTRICTS.search(statement.prose):
        return "the words around it"
    return ""


def _may_depend(line: Line) -> bool:
    """Whatever words say that a symbol is, it may be a function of the others."""
    statement = line.statement
    beside = [*statement.sentence.split()[-2:], *statement.rest.split()[:5]]
    is_typed = line.described and vocabulary.is_neutral(cues.PROPERTY.sub("", statement.rest))
    return not (line.links or is_typed or cues.HELD.search(" ".join(beside)))


def setting_of(part: Part) -> Setting:
    """Which plain letters the section uses as arrays, and which it speaks of as dependent."""
    lines = [item for item in part.items if isinstance(item, Line)]
    trees = [link.claim for line in lines for link in line.links if link.claim]
    ends = (end for node in walk(*trees) if isinstance(node, Bind) for end in node.domain)
    guesser = Guesser({}, counts := {name for end in ends for name in free_names(end)}, {})
    with Allowance():
        for tree in trees:
            guesser.survey([tree])
    described = {s.name for line in lines if _may_depend(line) for s in line.subjects}
    dependent = {
        symbol.name
        for line in lines
        if cues.DEPENDS.search(f"{line.statement.sentence} {line.statement.rest}")
        for symbol in line.subjects
    }
    return Setting(part.words, guesser.matrices, guesser.vectors, dependent, described - counts)
