"""What may tie the densities of a claim, so that an arbitrary distribution is no witness.

The rule is that nothing else may speak of a distribution's letter or of its variables.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from symbolic_nll.elaboration.spelling import head_of, operands, stem
from symbolic_nll.elaboration.statements import Draft
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.elaboration.uses import Use, Uses, independence, kind_of
from symbolic_nll.syntax.names import GREEK, letter_of, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ZERO,
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    rebuild,
    walk,
)

_HARMLESS = {*map(Symbol, ("random", "discrete", "continuous", "independent", "distribution"))}
_HARMLESS |= {*map(Symbol, ("variable", "regular parameter"))}


def note(uses: Uses, written: Draft, margin: Margin) -> None:
    """`written` is the claim before its definitions were put in."""
    for words in (*_of_letters(uses, written), *_of_variables(uses, written)):
        margin.unknown(words)
    found = [*uses.of.values()]
    if not uses.apart and (usual := [*dict.fromkeys(_usual_independences(found))]):
        margin.custom(saying(Symbol(stem(found[0].law)), "distribution"), Call("and", (*usual,)))


def _of_letters(uses: Uses, written: Draft) -> Iterator[str]:
    laws = {(use.law, len(use.parameters)) for use in uses.of.values()}
    letters = {letter_of(law).lower() for law, _ in laws}
    for (a, _), (b, _) in combinations(laws, 2):
        if a.lower() == b.lower():
            yield f"the densities called {plain(Symbol(a))} may be tied to each other"
    relations = [fact.body for fact in written.facts if isinstance(fact.body, Relation)]
    defined = (each.left for each in relations if each.op == "=" and each.left not in uses.of)
    spoken = (each for each in relations if each.op not in ("is", "sim"))
    values = (name for node in (written.goal, *spoken) for name in operands(_without_laws(node)))
    others = (name for name in operands(uses.draft.goal) if name not in uses.of)
    for name in (*defined, *(name for name in values if isinstance(name, Symbol)), *others):
        if isinstance(name, Symbol | Apply) and letter_of(head_of(name).name).lower() in letters:
            yield f"{plain(name)} may be tied to the distribution with its letter"
    if len(uses.of) < len(uses.written):
        yield "its densities may be tied in ways that are not stated"
    if any(map(uses.indices_in, uses.written)):
        yield "the members of a family may be meant to be independent"
    for law, _ in laws:
        shapes = {(*use.drawn, *use.given) for use in uses.of.values() if use.law == law}
        if len(shapes) > 1 and all(len(shape) == 1 for shape in shapes):
            yield f"{plain(Symbol(law))} may be one function at two points"


def _without_laws(node: Node) -> Node:
    """The p of H(p) is the distribution itself."""
    is_functional = isinstance(node, Apply) and letter_of(node.function.name) in ("H", "KL", "D")
    return (
        ZERO
        if is_functional and all(map(is_plain, node.children[1:]))
        else rebuild(node, _without_laws)
    )


def _of_variables(uses: Uses, written: Draft) -> Iterator[str]:
    together = [{*use.drawn, *use.given} for use in uses.of.values()]
    for a, b in combinations(sorted(uses.keys), 2):
        if _may_overlap(a, b, is_joint=any({a, b} <= each for each in together)):
            yield f"{plain(Symbol(a))} and {plain(Symbol(b))} may overlap"
    drawn = {key for use in uses.of.values() for key in use.drawn}
    named = {uses.key(name) for fact in uses.apart for name in operands(fact.body)}
    if uses.apart and any(kind_of(key) in GREEK for key in uses.keys - drawn - named):
        yield "independence may be meant for each value of a parameter"
    letters = {letter_of(key).lower() for key in uses.keys}
    values = {v for use in uses.of.values() for v in (use.drawn | use.given).values()}
    values -= {each.variable for each in uses.binders}
    for body, _, _ in written.facts:
        names = (
            name for name in _outside_arguments(body) if name not in values or not _is_a_bound(body)
        )
        if not _is_used(body, uses) and any(letter_of(n.name).lower() in letters for n in names):
            yield f"{plain(body)} is not used of the density"


def _is_a_bound(body: Node) -> bool:
    return isinstance(body, Relation) and body.op in MIRRORED


def _is_used(body: Node, uses: Uses) -> bool:
    if not isinstance(body, Relation):
        return False
    is_a_range = body.op == "in" and uses.key(body.left) in uses.ranges
    is_plain_law = body.op == "sim" and isinstance(body.right, Symbol)
    is_a_formula = body.op == "=" and isinstance(body.left, Apply)
    is_apart = bool(independence(body)) and body.right != Symbol("iid")
    return body.right in _HARMLESS or is_a_range or is_plain_law or is_a_formula or is_apart


def _outside_arguments(body: Node) -> list[Symbol]:
    inside = {arg for node in walk(body) if isinstance(node, Apply) for arg in walk(*node.args)}
    subject = body.left if isinstance(body, Relation) else body
    names = (name for name in operands(body) if isinstance(name, Symbol))
    return [n for n in names if n.name in free_names(body) and (n == subject or n not in inside)]


def _may_overlap(a: str, b: str, *, is_joint: bool) -> bool:
    """As x and x_1 do, or x_{1:n} and x_t. C_1 and C_2 may be two values of one variable."""
    (first, _, own), (second, _, other) = (without_bold(key).partition("_") for key in (a, b))
    if first.strip("{}") != second.strip("{}"):
        return False
    letters = [{c for c in script if c.isalpha()} for script in (own, other)]
    if not (own and other) or (first.isupper() and not is_joint):
        return True
    return letters[0] != letters[1] and (":" in own + other or all(letters))


def _usual_independences(uses: Sequence[Use]) -> Iterator[Node]:
    """In a model, a parameter screens off the data and is free of the inputs."""
    drawn = {key for use in uses for key in use.drawn}
    given = {key for use in uses for key in use.given}
    parameters = {key for key in drawn | given if kind_of(key) in GREEK or letter_of(key) == "w"}
    for use in uses if parameters else ():
        missing = given - {*use.drawn, *use.given}
        if parameters & {*use.drawn}:
            missing -= drawn
        elif not parameters & {*use.given}:
            missing &= parameters - drawn
        if missing:
            a, b, known = ([*map(Symbol, sorted(keys))] for keys in (use.drawn, missing, use.given))
            other = call("given", call("tuple", *b), *known) if known else call("tuple", *b)
            yield Relation("perp", call("tuple", *a), other)
