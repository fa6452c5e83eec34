"""What readers of statistics take for granted. None of it is ever a hypothesis.

`usual` is supposed all at once, and a proof lists what it needs of it. An `excuse` only keeps a
counterexample from counting, since it might make a false step true.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from symbolic_nll.elaboration.spelling import (
    family,
    head_of,
    is_capital,
    operands,
    scripts_of,
    stem,
)
from symbolic_nll.elaboration.suppositions import Supposition, saying
from symbolic_nll.notes.reading import cues
from symbolic_nll.search.proposals import Plan
from symbolic_nll.syntax.functions import CUSTOMARY
from symbolic_nll.syntax.names import letter_of, readable
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    EULER,
    ONE,
    PI,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_moment,
    is_plain,
    multiply,
    parts,
    rebuild,
    subtract,
    walk,
)
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.showing import filled, shown

_MOST_UNKNOWNS = 6
_TURNING = ("abs", "sign", "max", "min", "root")


class Names(NamedTuple):
    """What a sequent speaks of, once its definitions are put in."""

    tree: Node
    scalars: list[Symbol | Apply]  # those with no lower bound
    arrays: dict[Node, tuple[typed.Term, ...]]  # each with its sizes
    has_kinks: bool

    @property
    def squares(self) -> list[Node]:
        return [name for name, (rows, columns) in self.arrays.items() if rows is columns]


def names_in(sequent: Sequent) -> Names:
    limits, goal = Plan(sequent).limits, sequent.goal
    scalars: dict[typed.Variable, Symbol | Apply] = {}
    arrays: dict[Node, tuple[typed.Term, ...]] = {}
    has_kinks = False
    for term in typed.walk(goal):
        match term:
            case typed.Call("array", (name, *sizes)) if name.free <= goal.free or isinstance(
                name, typed.Member
            ):
                arrays[shown(name)] = (*sizes,)
            case (typed.Variable() as variable) | typed.Member(variable) if variable in goal.free:
                bounded = any(each.what in (">", "among") for each in limits.get(variable, ()))
                if variable.sort.kind == "real" and not (
                    bounded or variable.sort.random or variable.mark[:1] in ("#", "l")
                ):
                    scalars[variable] = filled(variable, (Symbol(x) for x in "ijklmnrstuvw"))
        has_kinks |= isinstance(term, typed.Call) and term.name in _TURNING
        has_kinks |= isinstance(term, typed.Pow) and isinstance(term.right, typed.Div)
    return Names(shown(goal), [*scalars.values()], arrays, has_kinks)


def usual(trees: Sequence[Node], sequent: Sequent) -> Iterator[Supposition]:
    """For a sequent, and the written formulas that it was made from."""
    names = names_in(sequent)
    meanings = [fact for custom in _MEANINGS for fact in custom(Call("and", (*trees,)))]
    yield from map(Supposition, meanings)
    heads = [node.function for node in walk(*trees) if isinstance(node, Apply)]
    for name in names.scalars:
        if name not in (*heads, Symbol("i"), Symbol("d")) and not any(
            family(name) == family(f.left) for f in meanings
        ):
            places = [slot for slot in (*scripts_of(name), *children(name)[1:]) if is_plain(slot)]
            positive, negative = (Relation(op, name, ZERO) for op in "><")
            if places:
                yield Supposition(call("for", positive, *dict.fromkeys(places)))
            else:
                yield Supposition(positive, (negative,) * names.has_kinks)
    for matrix in names.squares:
        yield Supposition(saying(matrix, "positive definite"))


def _summed(tree: Node) -> dict[str, Bind]:
    """Each family such as x_i that a sum runs over, by its letter, with the sum of its members."""
    found: dict[str, Bind] = {}
    for node in walk(tree):
        if isinstance(node, Bind) and node.kind in ("sum", "prod"):
            for member in walk(node.body):
                if isinstance(member, Symbol) and children(member) == (node.variable,):
                    found.setdefault(member.name, Bind("sum", node.variable, node.domain, member))
    return found


def _mean(total: Bind) -> Node | None:
    from_one = total.domain[:1] == (ONE,) and len(total.domain) == 2
    return Div(total, total.domain[1]) if from_one else None


def _undefined(tree: Node) -> list[Symbol]:
    defined = {part.left for part in parts(tree, "and")[1:] if isinstance(part, Relation)}
    return [n for n in dict.fromkeys(walk(tree)) if isinstance(n, Symbol) and n not in defined]


def _sample_moments(tree: Node) -> Iterator[Relation]:
    r"""`\bar x` is the mean of the x_i; s_x and s_xy are their deviation and covariance."""
    sums = {name: total for name, total in _summed(tree).items() if _mean(total)}

    def covariance(x: str, y: str) -> Node:
        total = sums[x]
        gaps = (subtract(Symbol(n, (total.variable,)), Symbol(rf"\bar{{{n}}}")) for n in (x, y))
        return Div(replace(total, body=multiply(gaps)), subtract(total.domain[1], ONE))

    for node in _undefined(tree):
        match node, re.fullmatch(r"\\bar\{(.*)\}", node.name):
            case _, bar if bar and bar[1] in sums and node.sub in ((), sums[bar[1]].domain[1:]):
                yield Relation("=", node, _mean(sums[bar[1]]) or ZERO)
            case Symbol("s", (Symbol(x),)), _ if x in sums:
                yield Relation("=", node, call("sqrt", covariance(x, x)))
            case Symbol("s", (Symbol(x), Symbol(y))), _ if {x, y} <= sums.keys():
                yield Relation("=", node, covariance(x, y))


def _moments(tree: Node) -> Iterator[Relation]:
    """μ beside E[X] is the mean of X, and σ_X its standard deviation."""
    averaged = {*walk(*filter(is_moment, walk(tree)))}
    given = {part.left for part in parts(tree, "and")[1:] if isinstance(part, Relation)}
    variables = [x for x in map(Symbol, "XYZ") if x in averaged and call("E", x) not in given]
    names = _undefined(tree) if variables else []
    for x in variables:
        means = [Symbol(r"\mu", (x,)), *[Symbol(r"\mu")] * (len(variables) == 1)]
        yield from (Relation("=", call("E", x), mean) for mean in means if mean in names)
        if (deviation := Symbol(r"\sigma", (x,))) in names:
            yield Relation("=", deviation, call("sqrt", call("Var", x)))


def _weights(tree: Node) -> Iterator[Relation]:
    """Probabilities p_i sum to one."""
    sums = _summed(tree)
    yield from (Relation("=", sums[name], ONE) for name in ("p", "q", r"\pi") if name in sums)


_MEANINGS = (_sample_moments, _moments, _weights)


def usual_meaning(name: Symbol | Apply, words: str) -> Iterator[Supposition]:
    """That of π, e, σ(z) or Φ(z), once words have spoken of its letter."""
    if name in _CONSTANTS:
        yield Supposition(Relation("=", name, formula(_CONSTANTS[name])), (saying(name, "real"),))
    elif isinstance(name, Apply):
        usual = CUSTOMARY.get((name.function.name, len(name.args)))
        if usual and usual not in words:
            value = Relation("=", Apply(name.function, name.args), Call(usual, name.args))
            yield Supposition(value, (saying(name.function, "function"),))


_CONSTANTS: dict[Node, str] = {PI: "acos(-1)", EULER: "exp(1)"}


def sizes(sequent: Sequent) -> Iterator[Sequence[Node]]:
    """The n of `|cA| = c^n |A|` is the size of A, though that was said in words, or not at all."""
    names = names_in(sequent)
    unsized = [
        name for name in names.squares if all("#" in v.mark for v in names.arrays[name][0].free)
    ]
    for size in map(Symbol, "npdkmNDK") if unsized else ():
        if size in names.scalars or size in operands(names.tree):
            yield [Relation("in", matrix, call("reals", size, size)) for matrix in unsized]


def excuses(claim: Node, sequent: Sequent, words: str) -> Iterator[Sequence[Node]]:
    """What authors often leave unsaid. `words` are those of the section."""
    names = names_in(sequent)
    scalars = [
        s for s in dict.fromkeys(map(head_of, operands(names.tree))) if s not in names.arrays
    ]
    for matrix, (_, columns) in names.arrays.items():
        if columns is typed.ONE:
            yield [Relation("=", Mul((call("transpose", matrix), matrix)), ONE)]
        else:
            for properties in (
                ["symmetric"],
                ["orthogonal"],
                ["idempotent"],
                ["symmetric", "idempotent"],
            ):
                yield [saying(matrix, word) for word in properties]
    labels = "ytIδ" + "xzXYZsrc" * cues.is_in(words, cues.LABELS)
    for symbol in (s for s in scalars if readable(s.name)[0] in labels):
        yield from ([Relation("in", symbol, call("set", low, ONE))] for low in (ZERO, Neg(ONE)))
    sums = _summed(names.tree).values()
    for total in sums:
        yield [Relation("=", total, ONE)]
        if not any(name.startswith(r"\bar") for name in free_names(claim)):
            yield [Relation("=", total, ZERO)]
        others = (s for s in scalars if is_plain(s) and s not in total.domain)
        yield from ([Relation("=", s, mean)] for s in others if (mean := _mean(total)))
    if len(sums) > 1:
        yield [Relation("=", total, ONE) for total in sums]
    for a, b in combinations(scalars[:_MOST_UNKNOWNS], 2):
        if (stem(a.name) == stem(b.name) or {a.name, b.name} == {"p", "q"}) and not _are_members(
            a, b
        ):
            yield [Relation("=", Add((a, b)), ONE)]
    averaged = [*dict.fromkeys(n for m in filter(is_moment, walk(names.tree)) for n in operands(m))]
    random = [n for n in averaged if isinstance(n, Symbol) and letter_of(n.name) in _RANDOM]
    if random[1:]:
        yield [Relation("is", call("tuple", *random), Symbol("independent"))]
    yield from ([Relation("=", call("E", n), ZERO)] for n in random if not is_capital(n.name))


def _are_members(*symbols: Symbol) -> bool:
    return all(any(map(is_plain, scripts_of(symbol))) for symbol in symbols)


_RANDOM = {*"UVWXYZ", "epsilon", "eta"}


def other_bases(claim: Node) -> Iterator[Node]:
    """`log` is base 2 in information theory, and base 10 to some."""

    def based(node: Node, name: str) -> Node:
        node = rebuild(node, lambda child: based(child, name))
        return Call(name, node.args) if isinstance(node, Call) and node.name == "log" else node

    return (other for name in ("log2", "log10") if (other := based(claim, name)) != claim)
