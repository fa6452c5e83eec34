"""What a document has said up to one place. A scope never changes: each line makes a new one.

Definitions bind late: a name within one is looked up when it is used.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain

from symbolic_nll.elaboration.densities import is_probability, role_of
from symbolic_nll.elaboration.distributions import law
from symbolic_nll.elaboration.spelling import head_of, operands, scripts_of
from symbolic_nll.notes.names import identity, is_index, is_name, letters_in, unknowns, without_hats
from symbolic_nll.proof.attempts import Attempt, Written
from symbolic_nll.search.inquiry import Effort
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ZERO,
    Apply,
    Node,
    Relation,
    Symbol,
    call,
    free_names,
    is_moment,
    is_plain,
    walk,
)

MAX_DEFINITIONS = 200  # beneath one step
DOUBTED = -1  # the section of a condition that is sure to hold in none
_CONDITIONS_KEPT = 8  # of one name
_EQUATIONS_KEPT = 24
_SIDES = {"<": "above", "<=": "above", ">": "below", ">=": "below"}
Filed = Mapping[Hashable, tuple["Known", ...]]


@dataclass(frozen=True, eq=False, slots=True)
class Known:
    """One thing that was said, and where."""

    fact: Relation
    origin: int = -1
    section: int | None = None  # the only one in which it is sure to hold; None if it always does
    block: int = -1
    guard: tuple[Node, ...] = ()
    is_given: bool = False  # by an option or a comment, so that the page never replaces it
    sentence: str | None = None  # the only one in which it is sure to hold
    footing: tuple[Node, ...] | None = ()  # the conditions that it was shown under, if it was
    reading: Reading | None = None
    is_posed: bool = False  # a premise, so that what follows from it counts as shown
    is_partial: bool = False  # its words may confine it to one point, or to a range
    epoch: int = 0  # how many names had been redefined when it was said

    @property
    def written(self) -> Written:
        if self.guard:
            return call("for", self.fact, *self.guard)
        return self.reading if self.reading and self.reading.tree == self.fact else self.fact


@dataclass(frozen=True, slots=True)
class Scope:
    definitions: Filed = field(default_factory=dict)
    results: Filed = field(default_factory=dict)  # the latest value that was derived for each name
    conditions: Mapping[Symbol, tuple[Known, ...]] = field(default_factory=dict)
    equations: tuple[Known, ...] = ()  # rows that a later one may follow from
    values: tuple[Known, ...] = ()  # named in passing, as in "at $x = 0$"
    described: frozenset[str] = frozenset()  # symbols that unread words have spoken of
    redescribed: frozenset[str] = frozenset()  # letters such as π, whose usual meaning may be off
    used: frozenset[Hashable] = frozenset()  # the keys of the names within definitions
    turn: str = ""  # the words up to the last one that may have ended what was assumed
    redefined: tuple[Hashable, ...] = ()  # the keys of the names, in order
    section: int = 0
    displayed: int = -1  # the block of the last display
    passed: int = -1  # what was assumed up to this block may have ended

    def in_a_new_section(self) -> "Scope":
        return replace(
            self,
            section=self.section + 1,
            results={},
            equations=(),
            values=(),
            described=frozenset(),
        )

    def doubting(self, turn: str, *, laws: bool) -> "Scope":
        """With the conditions of the page as suppositions."""
        conditions = {name: _doubted(group, laws) for name, group in self.conditions.items()}
        return replace(self, conditions=conditions, turn=turn)

    def moving_on(self) -> "Scope":
        """What was assumed for an earlier display may not be meant for the next one."""
        if self.passed == self.displayed:
            return self
        conditions = {
            name: tuple(_doubted([k])[0] if k.block < self.displayed else k for k in group)
            for name, group in self.conditions.items()
        }
        ended = [k for group in conditions.values() for k in group if _is_doubted(k)]

        def shaken(result: Known) -> Known:
            names, averages = unknowns(result.fact), any(map(is_moment, walk(result.fact)))
            facts = [k.fact for k in ended if unknowns(k.fact) & names]
            facts = [fact for fact in facts if averages or fact.op != "sim"]
            facts += [result.fact] * (result.is_posed and is_moment(result.fact.left))
            if result.footing is None:
                return result
            return replace(result, footing=(*dict.fromkeys((*result.footing, *facts)),))

        results = {key: (*map(shaken, group),) for key, group in self.results.items()}
        return replace(self, conditions=conditions, results=results, passed=self.displayed)

    def freeing(self, symbol: Symbol) -> "Scope":
        """After "for any function f" it has no definition, unless one was given."""
        known = (k for k in self.definitions.get(_key(symbol), ()) if not k.is_given)
        return reduce(Scope.forgetting, (k.fact.left for k in known), self)

    def defining(self, known: Known) -> "Scope":
        name = known.fact.left
        cases = (
            k
            for k in _same_name(self.definitions, name)
            if k.guard and known.guard and k.guard != known.guard and k.block == known.block
        )
        scope = self.forgetting(name)
        known = replace(known, epoch=len(scope.redefined))
        used = self.used.union(map(_key, filter(is_name, walk(known.fact.right))))
        return replace(scope, definitions=_filed(scope.definitions, name, *cases, known), used=used)

    def deriving(self, known: Known) -> "Scope":
        name = known.fact.left
        known = replace(known, epoch=len(self.redefined))
        return replace(self, results=_filed(self.results, name, known))

    def forgetting(self, name: Node) -> "Scope":
        redefined = self.redefined + (_key(name),) * bool(self.definition_of(name))
        definitions, results = _filed(self.definitions, name), _filed(self.results, name)
        return replace(self, definitions=definitions, results=results, redefined=redefined)

    def posing(self, known: Known, *, anew: bool = False) -> "Scope":
        """A new problem ends the earlier ones in the same unknowns, and their answers."""
        letters = letters_in(known.fact) if anew else set()
        rows = (
            row
            for row in self.equations[1 - _EQUATIONS_KEPT :]
            if row.block == known.block or not letters or not letters_in(row.fact) <= letters
        )
        results = (
            {
                key: group
                for key, group in self.results.items()
                if not (isinstance(key, Symbol) and letter_of(key.name) in letters)
                or isinstance(group[0].fact.left, Apply)
            }
            if anew
            else self.results
        )
        names = (k for group in self.definitions.values() for k in group if letters)
        answers = (
            k.fact.left
            for k in names
            if k.section not in (None, self.section)
            and k.fact.left != without_hats(k.fact.left)
            and letters_in(k.fact.left) <= letters
        )
        scope = reduce(Scope.forgetting, answers, replace(self, results=results))
        return replace(scope, equations=(*rows, known))

    def mentioning(self, known: Known) -> "Scope":
        others = (k for k in self.values[1 - _EQUATIONS_KEPT :] if k.fact.left != known.fact.left)
        return replace(self, values=(*others, known))

    def assuming(self, known: Known) -> "Scope":
        """It replaces those on the same subject that are of its kind, or that it contradicts."""
        fact = known.fact
        if fact.op in MIRRORED and not unknowns(fact.left):
            fact = Relation(MIRRORED[fact.op], fact.right, fact.left)
        known, conditions, results = replace(known, fact=fact), {**self.conditions}, self.results
        for name in unknowns(fact.left if fact.op == "is" else fact):
            kept = [
                old
                for old in conditions.get(name, ())
                if old.is_given or not _is_replaced(old, known)
            ]
            given = [old for old in kept if old.is_given]
            if not known.is_given and not are_consistent([*given, known]):
                return self
            others = [old for old in kept if not old.is_given][1 - _CONDITIONS_KEPT :]
            rivals = [old for old in others if _competes(old, known)]
            others = [*_doubted(rivals), *(old for old in others if old not in rivals)]
            if rivals or len(kept) < len(conditions.get(name, ())):
                results = {}  # they may have rested on what is now replaced
            conditions[name] = (*given, *others, known)
        return replace(self, conditions=conditions, results=results)

    def describing(self, symbol: Symbol) -> "Scope":
        """Words that were not read may have withdrawn what was assumed of it."""
        name = identity(symbol)
        conditions = {**self.conditions, name: _doubted(self.conditions.get(name, ()))}
        scope = replace(self, conditions=conditions, described=self.described | {symbol.name})
        return scope.reusing(symbol)

    def reusing(self, name: Node) -> "Scope":
        """A name that is introduced again may not be the one that an earlier section defined."""
        known = self.definition_of(name)
        if known is None or known.section in (None, self.section):
            return self
        doubted = replace(known, footing=None)
        return replace(self, definitions=_filed(self.definitions, name, doubted))

    def mentions(self, name: Node) -> bool:
        """Whether any definition may speak of it."""
        return not is_name(name) or not self.used.isdisjoint(map(_key, walk(name)))

    def definition_of(self, name: Node) -> Known | None:
        return next(reversed(_same_name(self.definitions, name)), None)

    def latest(self, name: Node) -> Known | None:
        """What was last derived of the name, if that still stands, or else its definition."""
        current = (known for known in _same_name(self.results, name) if self.is_current(known))
        return next(current, None) or self.definition_of(name)

    def is_current(self, known: Known) -> bool:
        if not (since := {*self.redefined[known.epoch :]}):
            return True
        values = (each.fact.right for each in self.beneath(known.fact))
        return since.isdisjoint(map(_key, filter(is_name, walk(known.fact, *values))))

    def beneath(self, *trees: Node, derived: bool = False) -> tuple[Known, ...]:
        """The definitions of the names in these trees, and of those in theirs, up to a limit.

        With `derived`, what was derived of a name stands in place of its definition.
        """
        found: dict[Known, None] = {}
        waiting = [*trees]
        while waiting and len(found) <= MAX_DEFINITIONS:
            for known in self._used_in(waiting.pop(), derived):
                if known not in found:
                    found[known] = None
                    waiting.append(known.fact.right)
        return (*found,)

    def directly_beneath(self, tree: Node) -> Iterator[Known]:
        return self._used_in(tree, derived=False)

    def _used_in(self, tree: Node, derived: bool) -> Iterator[Known]:
        for node in (
            dict.fromkeys(filter(is_name, walk(tree))) if self.definitions or self.results else ()
        ):
            keys = [_key(node), *([_any_index(head_of(node))] if scripts_of(node) else [])]  # type: ignore[arg-type]
            for key in dict.fromkeys(keys):
                results = [k for k in self.results.get(key, ()) if derived and self.is_current(k)]
                replaced = {_variant(known.fact.left) for known in results}
                stated = (
                    k
                    for k in self.definitions.get(key, ())
                    if _variant(k.fact.left) not in replaced
                )
                yield from (k for k in (*results, *stated) if _may_be(node, k.fact.left, tree))

    def _holds(self, name: Symbol, known: Known) -> bool:
        return any(each.fact == known.fact for each in self.conditions.get(name, ()))

    def conditions_on(self, *trees: Node) -> list[Known]:
        """Those whose subjects these trees speak of, the oldest first."""
        free = set().union(*map(free_names, trees))
        present = {node.name for node in walk(*trees) if isinstance(node, Symbol)}
        present -= {name for name in present if is_index(Symbol(name)) and name not in free}
        near = (self.conditions[name] for name in self.conditions if name.name in present)
        filed = (
            k
            for k in {
                k.fact: k for k in sorted(chain(*near), key=lambda k: (k.is_given, _is_doubted(k)))
            }.values()
            if all(self._holds(name, k) for name in unknowns(k.fact.left))
        )
        kept = (
            k
            for k in filed
            if k.is_given
            or {name.name for name in unknowns(k.fact.left)} <= present
            or (k.fact.op == "sim" and law(k.fact.right))  # which bounds its parameters
        )
        return sorted(kept, key=lambda known: (known.origin, repr(known.fact)))


def are_consistent(conditions: Sequence[Known]) -> bool:
    facts = [known.written for known in conditions]
    return not facts[1:] or Attempt(Relation("=", ZERO, ZERO), facts, Effort()).is_consistent()


def _is_doubted(known: Known) -> bool:
    return known.section == DOUBTED


def _doubted(conditions: Sequence[Known], laws: bool = True) -> tuple[Known, ...]:
    """That a name is a matrix, or random, assumes nothing."""
    lasting = (Symbol("matrix"), Symbol("vector"), Symbol("random"))

    def stays(known: Known) -> bool:
        return (
            known.is_given or known.fact.right in lasting or (known.fact.op == "sim" and not laws)
        )

    return tuple(
        k if stays(k) or _is_doubted(k) else replace(k, section=DOUBTED) for k in conditions
    )


def _competes(old: Known, new: Known) -> bool:
    """A later bound or law may be meant in place of an earlier one, and not beside it."""
    kinds = (*MIRRORED, "!=", "in", "sim", "=")
    is_apart = old.block != new.block and old.fact != new.fact
    return is_apart and {old.fact.op, new.fact.op} <= {*kinds} and _about(old) == _about(new)


def _about(known: Known) -> set[Symbol]:
    return unknowns(known.fact if known.fact.op in MIRRORED else known.fact.left)


def _is_replaced(old: Known, new: Known) -> bool:
    def kind(fact: Relation) -> Hashable:
        return _SIDES.get(fact.op, fact.op), fact.op == "is" and fact.right

    def subject(fact: Relation) -> Node:
        return identity(fact.left) if isinstance(fact.left, Symbol) else fact.left

    if subject(old.fact) != subject(new.fact):
        return False
    return kind(old.fact) == kind(new.fact) or not are_consistent([old, new])


def _any_index(symbol: Symbol) -> Hashable:
    return symbol.name, len(symbol.sub), len(symbol.sup)


def _key(name: Node) -> Hashable:
    """A name with an index has a key that its other members share."""
    if not isinstance(name, Symbol | Apply):
        return name
    scripts, head = scripts_of(name), head_of(name)
    runs = scripts and all(is_plain(s) and (is_index(s) or s.name in "mn") for s in scripts)
    return _any_index(head) if runs else head


def _variant(name: Node) -> Hashable:
    """What tells functions of one letter apart: p(x | z) from p(z), and f(0) from f(x)."""
    if not isinstance(name, Apply):
        return None
    named = is_probability(name.function) or "|" in name.separators
    roles = (
        (named and (role_of(arg), bool(scripts_of(arg)))) if role_of(arg) else arg
        for arg in name.args
    )
    return name.separators, name.derivatives, *roles


def _may_be(node: Node, name: Node, tree: Node) -> bool:
    if isinstance(node, Apply):
        is_kin = isinstance(name, Apply) and name.derivatives in ((), node.derivatives)
        return is_kin and getattr(name, "separators", "") == node.separators
    return not isinstance(name, Apply) or (
        not is_probability(name.function) and node in [*operands(tree)]
    )


def _same_name(filed: Filed, name: Node) -> list[Known]:
    return [k for k in filed.get(_key(name), ()) if _variant(k.fact.left) == _variant(name)]


def _filed(filed: Filed, name: Node, *entries: Known) -> Filed:
    """With these in place of what it held for the name."""
    old = filed.get(_key(name), ())
    others = (known for known in old if _variant(known.fact.left) != _variant(name))
    return {**filed, _key(name): (*others, *entries)} if old or entries else filed
