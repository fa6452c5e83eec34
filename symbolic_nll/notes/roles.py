"""The part that each link plays: a definition, a premise, or a claim; and how surely it claims."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from symbolic_nll.elaboration.densities import is_probability, role_of
from symbolic_nll.elaboration.spelling import family
from symbolic_nll.notes.names import is_name, is_zero, letters_in, unknowns, without_hats
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.links import Link
from symbolic_nll.notes.reading.script import Line, is_condition
from symbolic_nll.notes.reading.statements import Statement
from symbolic_nll.notes.scopes import Known, Scope
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import (
    MIRRORED,
    Apply,
    Call,
    Derivative,
    Node,
    Pow,
    Relation,
    Symbol,
    children,
    walk,
)

_SMALLEST_IDENTITY = 9  # nodes; anything smaller that is false is an equation to be solved


class Role(Enum):
    CONDITION = auto()  # b > 0
    VALUE = auto()  # x = 0, in passing
    LIST = auto()  # S = {1, 2}
    DEFINITION = auto()  # its sign says so
    PREMISE = auto()  # its sign or its shape says so
    NEW_NAME = auto()  # a definition, unless it is proved
    NEW_CASE = auto()  # a definition in place of the last, unless it is proved
    POSED = auto()  # a premise, unless it is proved
    CLAIM = auto()


@dataclass(frozen=True)
class Place:
    """One link that could be read, with all that stands around it."""

    scope: Scope
    line: Line
    position: int
    claim: Relation
    reading: Reading
    is_theorem: bool = False  # it was stated before the proof that has now been read

    @property
    def link(self) -> Link:
        return self.line.links[self.position]

    @property
    def statement(self) -> Statement:
        return self.line.statement

    @property
    def opens(self) -> bool:
        """Whether its left side begins a statement, and is not the end of an earlier link."""
        written = bool(self.statement.chain.members[0])
        return self.position == 0 and written and self.link.intent != "objective"

    @property
    def as_definition(self) -> Relation:
        """With the name on the left."""
        claim, link = self.claim, self.link
        backwards = link.text.string.startswith("=:", link.sign) or not is_name(claim.left)
        if backwards and is_name(claim.right):
            return Relation("=", claim.right, claim.left)
        return claim

    @cached_property
    def restated(self) -> Known | None:
        """What was last said of the name on the left."""
        return self.scope.latest(self.claim.left) if is_name(self.claim.left) else None

    @cached_property
    def above(self) -> Known | None:
        """The equation that this row is meant to follow from."""
        statement, row = self.statement, next(reversed(self.scope.equations), None)
        if not (self.opens and row) or self.is_theorem or statement.inline or self.is_introduced:
            return None
        left = without_hats(self.claim.left)
        if is_name(left) and not unknowns(left) <= self._unknowns_of(row):
            return None
        if statement.chain.is_drawn:
            return row if row.block >= statement.block - 2 else None
        if row.block == statement.block:
            is_run = row.footing is not None or (
                statement.rows > 2 and not cues.SEVERAL.search(statement.prose)
            )
            return row if statement.chain.join == "row" and is_run else None
        solves = isinstance(left, Symbol) and row.fact.left != self.claim.left and not self.restated
        return (
            row
            if (solves and not is_name(row.fact.left)) or (solves and is_zero(row.fact.right))
            else None
        )

    def _unknowns_of(self, row: Known) -> set[Symbol]:
        beneath = (known.fact.right for known in self.scope.beneath(row.fact))
        return unknowns(*map(without_hats, (row.fact, *beneath)))

    @property
    def is_introduced(self) -> bool:
        """Whether its words set it up, and do not draw it as a consequence."""
        sentence = self.statement.sentence
        last = max((found.start() for found in cues.SETS_UP.finditer(sentence)), default=None)
        where = self.statement.chain.join == "where"
        return where or (last is not None and not cues.CONCLUDES.search(sentence, last))

    @cached_property
    def role(self) -> Role:
        left, right, intent = self.claim.left, self.claim.right, self.link.intent
        if self.statement.is_exact and not intent:
            return Role.CLAIM
        if self.claim.op != "=":
            later = (
                self.position
                and self.claim.op not in ("in", "sim", "is")
                and not isinstance(left, Symbol)
            )
            is_solved = self.statement.chain.join == "row" and self.statement.rows > 1
            is_drawn = self._is_an_answer() or (is_solved and self.claim.op in MIRRORED)
            if is_drawn and not (self.is_introduced or self.line.is_rider):
                return Role.CLAIM
            if self.claim.op == "sim" and self.restated and not self.is_introduced:
                return Role.CLAIM
            return (
                Role.CONDITION
                if is_condition(self.claim)
                and not later
                and not (self.position and self.claim.op == "sim" and isinstance(left, Apply))
                else Role.CLAIM
            )
        if self.is_theorem or (self.restated and self.restated.is_given):
            return Role.CLAIM
        if intent == "define":
            return Role.DEFINITION if is_name(left) or is_name(right) else Role.PREMISE
        if intent == "pose":
            return Role.PREMISE
        if is_zero(right) and _is_a_gradient(left):
            sentence = self.statement.sentence
            is_found = cues.DERIVES.search(sentence) and not cues.PREMISES.search(sentence)
            return Role.POSED if is_found else Role.PREMISE
        if isinstance(left, Symbol) and _is_collection(right):
            return Role.LIST
        aside = self.statement.inline or self.statement.chain.join == "if" or self.line.is_rider
        is_value = isinstance(left, Symbol) and (isinstance(right, Symbol) or not unknowns(right))
        if aside and is_value and len(self.line.links) == 1:
            is_stated = cues.SETS_UP.search(self.statement.sentence[-14:]) and not unknowns(right)
            return Role.CONDITION if is_stated else Role.VALUE
        return Role.CLAIM if self.above else self._of_equation()

    def _of_equation(self) -> Role:
        left, sentence = self.claim.left, self.statement.sentence
        if isinstance(left, Pow) and cues.SOLVES.search(sentence):
            return Role.POSED
        if is_definable(left) and not self.restated and not self._has_a_meaning():
            return (
                Role.NEW_NAME
                if self.opens or not self.scope.definition_of(self.claim.right)
                else Role.CLAIM
            )
        at_an_end = self.opens or self.position == len(self.line.links) - 1
        if (
            is_zero(self.claim.right)
            and at_an_end
            and (not is_name(left) or self.is_introduced or not self.opens)
        ):
            drawn = self.opens and cues.DERIVES.search(sentence) and not cues.POSES.search(sentence)
            return Role.CLAIM if drawn else Role.POSED
        if not self.opens:
            return Role.CLAIM
        if self.restated and is_definable(left):
            if self.statement.inline and not self.is_introduced:
                return Role.POSED
            derived = cues.DERIVES.search(sentence) or cues.REWRITES.search(self.statement.prose)
            if self.turns or (isinstance(left, Symbol) and cues.ALTERS.search(sentence)):
                return Role.NEW_CASE
            is_drawn = derived or (self.is_shaken and cues.CONCLUDES.search(sentence))
            return Role.CLAIM if is_drawn and not cues.SEVERAL.search(sentence) else Role.NEW_CASE
        if is_name(left):
            return Role.POSED if self.is_introduced else Role.CLAIM
        posed = (
            cues.POSES.search(sentence)
            and not cues.DERIVES.search(sentence)
            and not cues.CONCLUDES.search(sentence)
        )
        return Role.POSED if posed and len(self.line.links) == 1 else Role.CLAIM

    @property
    def turns(self) -> bool:
        """Whether its words, or a heading, begin another case."""
        is_elsewhere = self.restated and self.restated.section not in (None, self.scope.section)
        return bool(
            self.is_introduced or cues.TURNS.search(self.statement.sentence) or is_elsewhere
        )

    @property
    def may_introduce(self) -> bool:
        """Whether a line that is not proved can pass as a definition or a premise."""
        left, sentence = self.claim.left, self.statement.sentence
        left = left.base if isinstance(left, Pow) else left
        match self.role:
            case Role.NEW_CASE:
                return self.turns
            case Role.POSED:
                is_posed = cues.PREMISES.search(sentence) or not sentence.strip() or not self.opens
                is_drawn = self.opens and cues.CONCLUDES.search(sentence)
                return bool(is_posed and unknowns(self.claim) and not is_drawn)
        rows = (row.fact for row in self.scope.equations if row.block != self.statement.block)
        sought = set().union(*map(letters_in, rows)) if isinstance(left, Symbol) else set()
        if isinstance(left, Symbol) and left != without_hats(left):
            names = (k.fact.left for group in self.scope.definitions.values() for k in group)
            sought.update(*(letters_in(a) for n in names if isinstance(n, Apply) for a in n.args))
        laws = (k.fact for k in self.scope.conditions_on(left) if k.fact.op == "sim")
        is_determined = any(law.left in walk(*children(left)) for law in laws)
        is_known = is_determined or (isinstance(left, Apply) and not unknowns(*left.args))
        is_a_result = is_known and sentence.strip() and not cues.PREMISES.search(sentence)
        is_a_result = is_a_result or self._is_an_answer() or self._is_solved_for()
        return self.is_introduced or not (is_a_result or letters_in(left) & sought)

    def _is_solved_for(self) -> bool:
        """x = (y - 1)/3 after y = 3x + 1. An update such as w = w - g shows its own name."""
        return self.is_circular and self.claim.left not in walk(self.claim.right)

    def _is_an_answer(self) -> bool:
        """Whether it is offered as a result, and is not a name for the chain that follows."""
        statement = self.statement
        if statement.inline or (self.line.links[1:] and self.claim.op == "="):
            return False
        return statement.chain.is_drawn or bool(cues.ANSWERS.search(statement.sentence))

    def _has_a_meaning(self) -> bool:
        """Whether the left side is an instance of something that is defined, as f'(x) may be."""
        left = self.claim.left
        if isinstance(left, Pow):
            return bool(self.scope.definition_of(left.base))
        if isinstance(left, Apply) and is_probability(left.function):
            return False
        own = (k for k in self.scope.directly_beneath(left) if family(k.fact.left) == family(left))
        return any(not known.guard for known in own) and not self.is_introduced

    @cached_property
    def is_circular(self) -> bool:
        """Whether the name on the left is on the right too, or beneath it."""
        left, right = children(self.claim)
        left = left.base if isinstance(left, Pow) else left
        if self.role is Role.NEW_NAME and not self.scope.mentions(left):
            return left in walk(right)
        beneath = (k.fact.right for k in self.scope.beneath(right) if k is not self.restated)
        return left in walk(right, *beneath)

    @property
    def is_shaken(self) -> bool:
        """Whether something beneath the name has been redefined since it was last stated."""
        return self.restated is not None and not self.scope.is_current(self.restated)

    @property
    def is_asserted(self) -> bool:
        """Whether it is surely meant to hold for all values, so that a counterexample matters."""
        statement, sentence = self.statement, self.statement.sentence
        if self.role is Role.CLAIM and statement.is_exact:
            return True
        if self.role is not Role.CLAIM or self.claim.op not in ("=", "sim"):
            return False
        if statement.inline:
            return not (self.opens or cues.DENIES.search(sentence + statement.following[:40]))
        if not self.opens or self.is_theorem or self.above or is_name(self.claim.left):
            return not cues.DENIES.search(sentence)
        row = next(reversed(self.scope.equations), None)
        beneath = (known.fact.right for known in self.scope.beneath(self.claim))
        small = sum(1 for _ in walk(self.claim, *beneath)) < _SMALLEST_IDENTITY
        among_equations = row and row.block == statement.block
        if small or among_equations or statement.chain.join == "if" or is_zero(self.claim.right):
            return False
        if cues.POSES.search(sentence) or cues.DENIES.search(sentence):
            return False
        asserted = cues.ASSERTS.search(sentence) or not sentence.strip()
        solved = statement.leads_on or cues.SOLVES.search(statement.following[:60])
        return len(self.line.links) > 1 or bool(asserted and not solved)


def is_slope(node: Node) -> bool:
    return is_name(node) and (isinstance(node, Derivative) or bool(getattr(node, "derivatives", 0)))


def _is_a_gradient(node: Node) -> bool:
    """Only a first derivative of a name is set to zero."""
    is_second = len(getattr(node, "derivatives", ())) > 1 or any(map(is_slope, children(node)))
    return is_slope(node) and not is_second and len(unknowns(node)) > 1


def is_definable(node: Node) -> bool:
    """A symbol, or a function of symbols. A moment or a derivative has a meaning already."""
    if isinstance(node, Apply):
        named = any("|" in node.separators or isinstance(arg, Relation) for arg in node.args)
        return named or all(role_of(arg) or not unknowns(arg) for arg in node.args)
    return is_name(node) and isinstance(node, Symbol | Pow)


def _is_collection(node: Node) -> bool:
    names = ("set", "tuple", "integers")
    return any(isinstance(n, Call) and n.name in names for n in (node, *children(node)[:1]))
