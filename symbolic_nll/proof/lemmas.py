"""A named result, proved or cited, with all that it needs in order to hold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from symbolic_nll.elaboration.goals import is_a_constant
from symbolic_nll.elaboration.spelling import CONSTANTS, family, operands, scripts_of, varied_by
from symbolic_nll.elaboration.statements import as_definition
from symbolic_nll.errors import Error
from symbolic_nll.proof.claims import Formula, read_with
from symbolic_nll.proof.replacement import Replacement
from symbolic_nll.proof.scope import AsTyped, Scope
from symbolic_nll.proof.sorts import bounds_on_counts, sorts_of
from symbolic_nll.proof.verdict import Status, Verdict
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ARROWS,
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    call,
    free_names,
    is_moment,
    is_plain,
    parts,
    slot_names,
    walk,
)

# Each from the weakest to the strongest: a chain within one of them says its strongest relation.
_COMPOSING = (("=", "<=", "<"), ("=", ">=", ">"), ARROWS)


@dataclass(frozen=True, slots=True)
class Lemma:
    """Made by `Derivation.lemma` or `Derivation.cite`, and given to a step as `using`."""

    name: str
    statement: Relation
    hypotheses: tuple[Node, ...]
    proof: tuple[tuple[Relation, tuple["Lemma", ...]], ...] = ()  # each step, and what it used
    sorts: tuple[tuple[Node, str], ...] = ()  # what each name of a cited statement was read as
    flaw: str = ""  # why it cannot be used at all
    is_opaque: bool = False  # cited, in words that the kernel cannot state

    @property
    def cited(self) -> tuple[str, ...]:
        """The names of the results taken on trust that it rests on, or is."""
        names = (name for _, used in self.proof for lemma in used for name in lemma.cited)
        return (*dict.fromkeys(names),) if self.proof else (self.name,)

    def at(self, values: Mapping[Formula, Formula]) -> "Lemma":
        """At other symbols, all replaced at once: `{"x": "a + b", "p": "q", "f(t)": "t^2"}`."""
        replacement = Replacement({_read(key): _read(value) for key, value in values.items()})
        try:
            replacement.check_keys(self._trees())
            return self._replaced(replacement)
        except Error as error:
            raise Error(f"{self.name} cannot be used at these symbols: {error}") from None

    def _replaced(self, change: Replacement) -> "Lemma":
        own = (self.statement, *self.hypotheses, *(claim for claim, _ in self.proof))
        change.check_binders(own, densities=not self.proof)
        if self.is_opaque and change(self.statement) != self.statement:
            raise Error(f"the sorts of the names in `{plain(self.statement)}` are not known")
        if not self.proof and moving(self.statement):
            for formula in (key for key in change.values if isinstance(key, Apply)):
                raise Error(f"`{plain(formula)}` is taken to be smooth, so it can only be renamed")

        def changed(claim: Relation) -> Relation:
            new = change(claim)
            assert isinstance(new, Relation)
            return new

        return replace(
            self,
            statement=changed(self.statement),
            hypotheses=(*map(change, self.hypotheses),),
            proof=tuple(
                (changed(claim), tuple(lemma._replaced(change) for lemma in used))
                for claim, used in self.proof
            ),
            sorts=tuple((change(name), sort) for name, sort in self.sorts),
        )

    def _trees(self) -> Iterator[Node]:
        yield from (self.statement, *self.hypotheses)
        yield from (claim for claim, _ in self.proof)

    def __str__(self) -> str:
        provided = ", ".join(map(plain, self.hypotheses))
        return f"{self.name}: {plain(self.statement)}" + f", if {provided}" * bool(provided)


def proved_lemma(
    name: str, proof: Sequence[tuple[Relation, tuple[Lemma, ...]]], scope: Scope
) -> Lemma:
    """From the first line of a chain to its last."""
    claims = [claim for claim, _ in proof]
    op = reduce(_composed, (claim.op for claim in claims))
    statement = Relation(op, claims[0].left, claims[-1].right)
    return Lemma(name, statement, bearing_on(claims, scope), (*proof,))


def _composed(first: str, second: str) -> str:
    for ops in _COMPOSING:
        if first in ops and second in ops:
            return max(first, second, key=ops.index)
    raise Error(f"a chain with {first} and then {second} cannot be made one statement")


def cited_lemma(name: str, statement: Relation, scope: Scope, verdict: Verdict) -> Lemma:
    """Nothing will prove it again, so all that its reading supplied becomes a hypothesis."""
    stated, meaning = bearing_on([statement], scope), scope.meaning(statement)
    if meaning is None:
        return Lemma(name, statement, stated, is_opaque=True)
    supposed = [guess.condition for guess in (*meaning.guesses, *meaning.customs)]
    if verdict.status in (Status.PROVED, Status.CONDITIONAL):
        supposed = [*map(_read, verdict.conditions)]
    names = free_names(Call("and", (statement, *stated)))
    bounds = (b for b in bounds_on_counts(meaning.sequents[0]) if free_names(b) <= names)
    hypotheses = (_at_its_widest(each, statement) for each in (*stated, *supposed, *bounds))
    nodes = walk(statement, *stated)
    needless = set() if any(map(is_moment, nodes)) else {"constant"}
    sorts = (
        (value, sort)
        for value in _values(statement, *stated)
        for sort in sorted(sorts_of(value, [statement], scope) - needless)
    )
    return Lemma(name, statement, (*dict.fromkeys(hypotheses),), sorts=(*sorts,))


def _values(*trees: Node) -> list[Node]:
    """One member of each family that stands for a value, a count or a free index."""
    found: dict[str, Node] = {}
    for tree in trees:
        limits = (end for node in walk(tree) if isinstance(node, Bind) for end in node.domain)
        indices = (script for node in walk(tree) for script in scripts_of(node))
        whole = (name for each in (*limits, *indices) for name in operands(each))
        free = (name for name in whole if free_names(name) <= free_names(tree))
        for name in (*operands(tree), *free, *moving(tree)):
            if name not in _general(tree):
                found.setdefault(repr(name) if _is_numbered(name) else family(name), name)
    return [*found.values()]


def _is_numbered(name: Node) -> bool:
    return not any(map(free_names, scripts_of(name)))


def _at_its_widest(hypothesis: Node, statement: Relation) -> Node:
    """`p_i > 0` may have been meant for every i, and `f(t) > 0` for every t."""
    swept = {name for each in moving(statement) for name in free_names(each)}
    particular = free_names(statement) - swept - _indices(hypothesis)
    letters = slot_names(hypothesis) - particular - CONSTANTS
    if isinstance(hypothesis, Call) and hypothesis.name == "for":
        body, *riders = hypothesis.args
    else:
        body, riders = as_definition(hypothesis), []
        if body != hypothesis:
            return body
    if isinstance(body, Relation) and body.op == "sim":
        letters &= _indices(body)
    new = [letter for letter in map(Symbol, sorted(letters)) if letter not in riders]
    return call("for", body, *new, *riders) if new else hypothesis


def moving(statement: Node) -> list[Node]:
    """The variables of its derivatives, integrals, limits and optima."""
    found: list[Node] = []
    for node in walk(statement):
        if not (isinstance(node, Bind) and node.kind in ("sum", "prod")):
            found += varied_by(node)
    return found


def is_up_to_a_constant(claims: Sequence[Node], scope: Scope) -> bool:
    """With an antiderivative or `+ const`, an equation does not say that two values are equal."""
    free = free_names(Call("and", (*claims,)))
    for node in walk(*claims, *bearing_on(claims, scope)):
        match node:
            case _ if is_a_constant(node):
                return True
            case Bind("int", variable, (), body):
                is_density = any(isinstance(each, Apply) for each in walk(body))
                if free & free_names(variable) or not is_density:
                    return True
    return False


def bearing_on(claims: Sequence[Node], scope: Scope) -> tuple[Node, ...]:
    """The assumptions that share a name with the claims, and the definitions that they reach."""
    links = {part: _about(part) for each in scope.assumptions for part in parts(each, "and")}
    for definition in map(as_definition, scope.definitions):
        name = next(node for node in walk(definition) if isinstance(node, Symbol))
        links[definition] = {name.name}
    reached = {name for claim in claims for name in free_names(claim)}
    reached |= {name for claim in claims for each in moving(claim) for name in free_names(each)}
    for _ in links:
        reached = reached.union(*(_about(each) for each, key in links.items() if key & reached))
    return tuple(each for each, key in links.items() if key & reached)


def _about(fact: Node) -> set[str]:
    words = {n.right for n in walk(fact) if isinstance(n, Relation) and n.op == "is"}
    own = {name for each in (*words, *_general(fact)) for name in free_names(each)}
    return {*free_names(fact)} - own - _indices(fact)


def _indices(fact: Node) -> set[str]:
    scripts = (script for node in walk(fact) for script in scripts_of(node))
    return {name for script in scripts for name in free_names(script)} & free_names(fact)


def _general(fact: Node) -> list[Symbol]:
    is_general = isinstance(fact, Call) and fact.name == "for"
    return [*filter(is_plain, fact.children[1:])] if is_general else []


def _read(formula: Formula) -> Node:
    return read_with(formula, (), AsTyped())[0].tree
