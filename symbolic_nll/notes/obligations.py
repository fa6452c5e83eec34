"""A claim in its scope as questions for the kernel, with ever more of what is known."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from symbolic_nll.elaboration.spelling import head_of, is_capital, operands, stem, varied_by
from symbolic_nll.elaboration.statements import as_definition, as_directive, is_a_shape
from symbolic_nll.elaboration.suppositions import Supposition, saying
from symbolic_nll.notes import customs
from symbolic_nll.notes.names import identity, is_name, is_zero, unknowns, without_hats
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.roles import Place, is_slope
from symbolic_nll.notes.scopes import MAX_DEFINITIONS, Known
from symbolic_nll.proof.attempts import Written, tree_of
from symbolic_nll.proof.questions import Question
from symbolic_nll.search.inquiry import Effort
from symbolic_nll.syntax.names import is_bold
from symbolic_nll.syntax.tree import (
    COMPLEX,
    EULER,
    ONE,
    OPTIMA,
    ZERO,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_moment,
    is_plain,
    subtract,
    walk,
)
from symbolic_nll.terms.sequent import Sequent

EFFORT = Effort(work=35_000, turns=range(2, 8))  # a document has many steps
_ROWS_TRIED = 4


class Setting(NamedTuple):
    """What a whole section shows of its names."""

    words: str
    matrices: Sequence[Symbol]
    vectors: Sequence[Symbol]
    dependent: Collection[str]  # the symbols in its sentences that speak of dependence
    described: Collection[str]  # those that it calls anything but data or a parameter


class Obligation(NamedTuple):
    question: Question
    used: Sequence[Known]  # the definitions and results among its hypotheses
    row: Known | None = None  # the equation that it is to follow from


class Obligations:
    def __init__(self, place: Place, setting: Setting) -> None:
        self.place, self.setting, self.scope = place, setting, place.scope

    def of(self, claim: Written) -> Iterator[Obligation]:
        """With no name unfolded, then the left one, then all at their latest, then as defined."""
        seen: list[list[Known]] = []
        for used in self._unfoldings(tree_of(claim)):
            if used not in seen:
                seen.append(used)
                yield Obligation(self._question(claim, used), used)

    def _unfoldings(self, tree: Node) -> Iterator[list[Known]]:
        if not (self.setting.matrices or self.setting.vectors or any(map(_moves, walk(tree)))):
            yield []  # no name can hide anything, so most steps look up none
        latest = self._beneath(tree, derived=True)
        hiding, first = self._hiding(tree, latest), self.scope.latest(children(tree)[0])
        if len(latest) <= MAX_DEFINITIONS or not hiding:
            yield from (hiding, [k for k in latest if k in hiding or k is first], latest)
            yield self._beneath(tree, derived=False)

    def continuing(self) -> Iterator[Obligation]:
        """A line that restates E[X] goes on from where the last one ended."""
        claim, last = self.place.claim, self.place.restated
        if claim.op != "=" or not last or last.fact.left != claim.left or last.guard:
            return
        is_usable = last.footing is not None or not self.place.is_theorem
        if is_usable and not self.place.reading.products:
            for each in self.of(Relation("=", last.fact.right, claim.right)):
                yield each._replace(used=[*each.used, last])
                break

    def from_rows(self) -> Iterator[Obligation]:
        claim = self.place.claim
        may_follow = claim.op == "=" and (is_name(claim.left) or not self.place.is_theorem)
        for row in self._rows(claim) if may_follow and self.scope.equations else ():
            yield from self.from_row(claim, row, is_direct=row is self.place.above)

    def from_row(self, claim: Relation, row: Known, *, is_direct: bool) -> Iterator[Obligation]:
        """From an earlier equation, in which θ̂ may still be θ."""
        both = any(len(unknowns(without_hats(e))) < len(unknowns(e)) for e in (claim, row.fact))
        renamed = (unknowns(without_hats(claim)) - unknowns(claim)) & unknowns(row.fact)
        bare = is_slope(row.fact.left) or (renamed and not both)
        wanted, given = map(without_hats, (claim, row.fact)) if bare else (claim, row.fact)
        # f'(x) = 0 is said of one x, and must not be taken for a definition.
        equation = (
            given if is_zero(given.right) else Relation("=", subtract(*children(given)), ZERO)
        )
        every = Call("and", (wanted, given))
        latest = [
            k
            for k in self._beneath(every, derived=True)
            if k.origin != row.origin and k.fact.left != wanted.left
        ]
        for used in dict.fromkeys((tuple(self._hiding(every, latest)), tuple(latest))):
            question = self._question(wanted, used, equation)
            if not (is_direct or isinstance(claim.left, Symbol | Pow)):
                question = question.supposing([equation])  # it may have been about one point only
            yield Obligation(question, [*used, row], row)

    def converses(self, row: Known) -> Iterator[Obligation]:
        """That an earlier equation follows from the claim."""
        claim = replace(row, fact=self.place.claim, reading=None)
        return self.from_row(row.fact, claim, is_direct=True)

    def _rows(self, claim: Relation) -> Iterator[Known]:
        """The latest few that it could come from, to judge by what they speak of."""
        wanted = unknowns(without_hats(claim))
        beneath = wanted | unknowns(*(k.fact.right for k in self.scope.beneath(claim)))
        own_block = self.place.opens or is_zero(claim.left)

        def is_near(row: Known) -> bool:
            if without_hats(row.fact) == without_hats(claim) or (
                row.block == self.place.statement.block and not own_block
            ):
                return False
            written = unknowns(without_hats(row.fact))
            lost = written - beneath
            is_last = row is self.scope.equations[-1]
            return (
                row is self.place.above
                or wanted <= written
                or (lost < written and (is_last or not lost))
            )

        return islice(filter(is_near, reversed(self.scope.equations)), _ROWS_TRIED)

    def _beneath(self, tree: Node, *, derived: bool) -> list[Known]:
        """A theorem may rest only on what its proof has shown."""
        found = self.scope.beneath(tree, derived=derived)
        return [known for known in found if known.footing is not None or not self.place.is_theorem]

    def _hiding(self, tree: Node, known: Sequence[Known]) -> list[Known]:
        """Those that cannot be left out: they hide a variable that moves, an array or chance."""
        nodes = list(walk(tree))
        if any(map(_is_a_proportion, nodes)):
            return [*known]  # its variable is not yet known
        if any(map(is_moment, nodes)):
            return [each for each in known if not is_moment(each.fact.left)]
        moved = {
            stem(name.name)
            for node in nodes
            for name in varied_by(node)
            if isinstance(name, Symbol)
        }
        arrays = {stem(name.name) for name in (*self.setting.matrices, *self.setting.vectors)}
        hiding: list[Known] = []
        for _ in range(min(len(known), 30)) if moved or arrays else ():
            marked = arrays | {
                stem(head_of(k.fact.left).name)
                for k in hiding
                if isinstance(k.fact.left, Symbol | Apply)
            }
            new = [k for k in known if k not in hiding and _hides(k.fact, moved, marked)]
            if not new:
                return [each for each in known if each in hiding]
            hiding += new
        return [*known] if hiding else []

    def _question(self, claim: Written, used: Sequence[Known], *rows: Node) -> Question:
        tree, place = tree_of(claim), self.place
        conditions = self._conditions(tree, *(known.fact for known in used), *rows)
        if laws := [k.fact.right for k in conditions if k.fact.op == "sim"]:
            beneath = self._beneath(Call("and", (*laws,)), derived=False)
            hidden = [k for k in beneath if k not in used and self._is_random(k.fact.right)]
            used = [*hidden, *used]  # a parameter that is random cannot be taken for a constant
            conditions = self._conditions(tree, *(known.fact for known in used), *rows)
        if any(is_moment(node) and children(node)[1:] for node in walk(tree)):
            equations = [k.fact for k in conditions if k.fact.op == "="]  # these may tie a name
            used = [
                *dict.fromkeys((*self._beneath(Call("and", (*equations,)), derived=False), *used))
            ]
        trees = [tree, *(known.fact for known in used), *rows]
        stated = [self._as_stated(k, tree, conditions) for k in conditions if self._is_stated(k)]
        stale = [known for known in conditions if not self._is_stated(known)]
        supposed = [tree_of(k.written) for k in stale if not is_a_shape(k.fact.right)]
        supposed += [
            each
            for known in used
            for each in known.guard
            if isinstance(each, Relation) and free_names(each.left) & free_names(tree)
        ]
        guesses = [*self._defaults_in_doubt(trees, [known.fact for known in conditions])]
        shapes = [*self._shapes(trees, [known.fact for known in conditions])]
        guesses += [
            Supposition(saying(k.fact.left, "scalar"), (tree_of(k.written),))
            for k in stale
            if is_a_shape(k.fact.right)
        ]
        guesses += [Supposition(fact) for fact in shapes if Symbol("vector") in walk(fact)]
        cited = (k for k in used if place.is_theorem or not self._is_continued(k))
        guesses += [Supposition(each) for known in cited for each in known.footing or ()]
        unshown = (k for k in used if k.footing is None and not self._is_continued(k))
        guesses += [Supposition(known.fact) for known in unshown]
        if cues.is_in(self.setting.words, cues.OTHER_BASE) and any(customs.other_bases(tree)):
            guesses.append(Supposition(Relation("=", call("log", EULER), ONE)))
        guesses += [Supposition(_everywhere(known.fact)) for known in used if known.is_partial]
        given = [
            *(as_definition(tree_of(k.written)) if k.is_given else k.written for k in used),
            *stated,
            *place.line.riders,
            *shapes,
            *self._ties(tree),
            *rows,
        ]

        def customary(sequent: Sequent) -> Iterator[Supposition]:
            yield from map(Supposition, supposed)
            yield from (c for c in customs.usual(trees, sequent) if c.condition not in supposed)

        return Question(claim, given, EFFORT, guesses, customary)

    def _conditions(self, *trees: Node) -> list[Known]:
        """With those on the indices of members, and on the parameters of laws."""
        found: list[Known] = []
        while True:
            more = (k.fact for k in found if children(k.fact.left) or k.fact.op == "sim")
            if len(wider := self.scope.conditions_on(*trees, *more)) <= len(found):
                return found
            found = wider

    def _is_random(self, value: Node) -> bool:
        trees = (value, *(known.fact.right for known in self.scope.beneath(value)))
        facts = (known.fact for known in self.scope.conditions_on(*trees))
        return any(fact.op == "sim" or fact.right == Symbol("random") for fact in facts)

    def _is_continued(self, known: Known) -> bool:
        """A link is judged from the line before it, whether or not that one was shown."""
        return known.fact.left == self.place.claim.left or known.block == self.place.statement.block

    def _as_stated(self, known: Known, claim: Node, conditions: Sequence[Known]) -> Written:
        if not known.is_given:
            return known.written
        others = (k.fact for k in conditions if k.is_given and k.fact != known.fact)
        return as_directive(tree_of(known.written), claim, *others)

    def _is_stated(self, known: Known) -> bool:
        if known.fact.right == COMPLEX:
            return True  # it is no restriction, and so cannot be left out
        if known.sentence is not None:
            statement = self.place.statement
            return (
                known.sentence in f"{statement.earlier} {statement.sentence}"
                and known.section == self.scope.section
            )
        return known.section in (None, self.scope.section)

    def _shapes(self, trees: Sequence[Node], conditions: Sequence[Relation]) -> Iterator[Node]:
        """What the rest of the section shows, since elaboration sees one claim."""
        if self.setting.matrices or self.setting.vectors:
            names = unknowns(*trees) - {
                name for fact in conditions for name in unknowns(fact.left) if _gives_a_shape(fact)
            }
            for word, symbols in (
                ("matrix", self.setting.matrices),
                ("vector", self.setting.vectors),
            ):
                yield from (
                    saying(name, word)
                    for name in dict.fromkeys(map(identity, symbols))
                    if name in names
                )

    def _ties(self, tree: Node) -> Iterator[Node]:
        """The equations in force that speak of a variable which the claim moves."""
        moved = {
            name for node in walk(tree) if isinstance(node, Derivative) for name in varied_by(node)
        }
        seeks = cues.is_in(self.setting.words, cues.STATIONARY)
        for row in self.scope.equations if moved else ():
            has_slope = any(isinstance(node, Derivative) for node in walk(row.fact))
            if has_slope or (seeks and is_zero(row.fact.right)):
                return  # what follows is the search for a stationary point
            if moved & unknowns(row.fact) and row.footing is None:
                yield Relation("=", subtract(row.fact.left, row.fact.right), ZERO)

    def _defaults_in_doubt(
        self, trees: Sequence[Node], conditions: Sequence[Relation]
    ) -> Iterator[Supposition]:
        """Once the words speak of matrices or of dependence, the defaults are only guesses."""
        setting = self.setting
        symbols = [s for s in dict.fromkeys(operands(trees[0])) if isinstance(s, Symbol)]
        told = {name for fact in conditions for name in unknowns(fact.left)}
        has_matrices = cues.is_in(setting.words, cues.MATRICES)
        spoken_of = {*self.scope.described, *setting.described}
        if cues.is_in(setting.words, cues.COMPLEX):
            yield from (Supposition(saying(symbol, "real")) for symbol in symbols)
        for node in walk(trees[0]) if spoken_of else ():
            if isinstance(node, Call) and node.name == "dot" and {*node.args} <= {*symbols}:
                for factor in (f for f in node.args if free_names(f) <= spoken_of):
                    yield Supposition(saying(factor, "scalar"), (saying(factor, "vector"),))
        if has_matrices or spoken_of:
            known = {
                *map(identity, (*setting.matrices, *setting.vectors)),
                *told,
                *(
                    identity(k.left)
                    for k in trees[1:]
                    if isinstance(k, Relation) and isinstance(k.left, Symbol)
                ),
            }
            ends = {
                n
                for b in walk(*trees)
                if isinstance(b, Bind)
                for end in b.domain
                for n in free_names(end)
            }
            for symbol in symbols:
                if (
                    is_capital(symbol.name)
                    and (has_matrices or symbol.name in spoken_of)
                    and not is_bold(symbol.name)
                    and identity(symbol) not in known
                    and symbol.name not in (*ends, "I", "T")
                ):
                    yield Supposition(saying(symbol, "scalar"), (saying(symbol, "matrix"),))
        for node in dict.fromkeys(walk(*trees)) if self.scope.redescribed else ():
            if isinstance(node, Symbol | Apply) and head_of(node).name in self.scope.redescribed:
                yield from customs.usual_meaning(node, setting.words)
        yield from self._held_still(trees[0])

    def _held_still(self, claim: Node) -> Iterator[Supposition]:
        """What an optimum moves, it names. Any other variable may move what words describe."""
        setting = self.setting
        for node in walk(claim) if setting.dependent or setting.described else ():
            kind = node.kind if isinstance(node, Bind) else ""
            if isinstance(node, Derivative | Bind) and kind not in ("sum", "prod"):
                spoken_of = {*setting.dependent, *(() if kind in OPTIMA else setting.described)}
                names = (n for n in operands(node.body) if isinstance(n, Symbol))
                for name, variable in product(names, variables := varied_by(node)):
                    is_open = name not in variables and not self.scope.definition_of(name)
                    if name.name in spoken_of and is_open:
                        depends = Relation("depends", name, variable)
                        yield Supposition(saying(name, "constant"), (depends,))


def _everywhere(definition: Relation) -> Node:
    letters = [slot for slot in children(definition.left) if is_plain(slot)]
    heads = [definition.left.function] if isinstance(definition.left, Apply) else []
    slots = [letter for letter in letters if letter not in heads]
    return call("for", definition, *slots) if slots else definition


def _moves(node: Node) -> bool:
    return is_moment(node) or _is_a_proportion(node) or bool(varied_by(node))


def _is_a_proportion(node: Node) -> bool:
    return isinstance(node, Relation) and node.op == "propto"


def _gives_a_shape(fact: Relation) -> bool:
    return (fact.op == "is" and fact.right != Symbol("random")) or (
        isinstance(fact.right, Call) and fact.right.name == "reals"
    )


def _hides(fact: Relation, moved: set[str], marked: set[str]) -> bool:
    inside, shown_ = ({*map(stem, free_names(side))} for side in (fact.right, fact.left))
    is_moved = isinstance(fact.left, Symbol) and stem(fact.left.name) in moved
    return is_moved or bool((inside - shown_) & moved or inside & marked)
