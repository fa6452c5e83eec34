"""Notation that may mean more than a variable or a product."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.spelling import (
    family,
    head_of,
    is_capital,
    operands,
    scripts_of,
    stem,
    varied_by,
)
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import is_bold, letter_of, readable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    EULER,
    ONE,
    Add,
    Apply,
    Bind,
    Call,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_plain,
    multiply,
    rebuild,
    subjects,
    walk,
)
from symbolic_nll.terms.work import Undecidable

_INCREMENTS = (Symbol(r"\Delta"), Symbol(r"\delta"), Symbol("d"))
_IMAGINARY = Symbol("i")
_OF_MATRICES = (Neg(ONE), Symbol("t"), Symbol("H"))
_MOMENTS = ("mu", "sigma", "rho")
_SPREADS = ("Sigma", "Lambda")
_ARBITRARY = {*"fghpqruvwFGJL", "ell"}


def increments(nodes: Sequence[Node], margin: Margin) -> Callable[[Node], Node] | None:
    """A change that reads Δx as an unknown function of x, if Δ only ever stands before a factor."""
    found = []
    for sign in filter(nodes.__contains__, _INCREMENTS):
        products = (pairwise(node.factors) for node in nodes if isinstance(node, Mul))
        pairs = [pair for each in products for pair in each if pair[0] == sign]
        before_names = (
            any(isinstance(after, Symbol) for _, after in pairs) or sign == _INCREMENTS[0]
        )
        if pairs and len(pairs) == nodes.count(sign) and before_names:
            found.append(sign)
            if sign != _INCREMENTS[0]:
                margin.guess(saying(sign, "scalar"))
            margin.unknown(
                f"{plain(sign)} may mark an increment; if it is a factor, say that it is a scalar"
            )

    def applied(node: Node) -> Node:
        node = rebuild(node, applied)
        if not isinstance(node, Mul) or _INCREMENTS[0] not in node.factors:
            return node
        factors: list[Node] = []
        for factor in reversed(node.factors):
            if factor != _INCREMENTS[0]:
                factors.append(factor)
            elif isinstance(last := factors.pop(), Pow) and isinstance(last.base, Symbol):
                factors.append(Pow(Apply(_INCREMENTS[0], (last.base,)), last.exponent))
            else:
                factors.append(Apply(_INCREMENTS[0], (last,)))
        return multiply(reversed(factors))

    return applied if _INCREMENTS[0] in found else None


def note_quantifier(claim: Node, given: Sequence[Node], margin: Margin) -> None:
    """A claim "for all x" is about every x, unless an assumption on x is meant as its range."""
    riders = children(claim)[1:] if isinstance(claim, Call) and claim.name == "for" else ()
    everywhere = (r.left for r in riders if isinstance(r, Relation) and r.right == call("reals"))
    for name in (*filter(is_plain, riders), *everywhere):
        for fact in given:
            if isinstance(fact, Relation) and name in (*subjects(fact), fact.left):
                margin.guess(fact)


def note_symbols(census: Census, statements: Sequence[Statement], margin: Margin) -> None:
    if "i" in census.values and "i" not in census.bound | census.moved:
        said = (children(statement.body) for statement in statements)
        told = any(_IMAGINARY in sides and Symbol("constant") not in sides for sides in said)
        if not told and not any(_IMAGINARY in walk(*scripts_of(s)) for s in census.scripted):
            margin.guess(saying(_IMAGINARY, "real"))
            margin.unknown("i may be the imaginary unit, and complex numbers are not checked")
    if "e" in census.taken - census.moved and not any(
        EULER in children(s.body) for s in statements
    ):
        margin.unknown("e is read as a variable, but may be Euler's number")
    if any(letter_of(symbol.name) == "1" for symbol in census.scripted):
        margin.unknown("1 with an index may be an indicator; write its event in brackets")
    if census.scripted:
        _note_kin(census, statements, margin)
        for node in dict.fromkeys(census.nodes):
            _note_powers(node, census, margin)
    if not census.has_arrays and any(map(is_capital, census.in_goal)):
        _note_matrices(census, statements, margin)
    if orders := census.in_goal & {"O", "o", r"\mathcal{O}"}:
        words = f"{readable(min(orders))}(…) may be an order of growth"
        if any(applied.function.name in orders for applied in census.applied):
            raise Undecidable(words)
        margin.unknown(words)
    if r"\delta" in census.in_goal and any(map(_may_hold_an_impulse, census.nodes)):
        margin.unknown("δ(…) may be Dirac's delta")
    counts = {(s.name, len(census.indices(s))) for s in census.scripted if not s.sup}
    for name in sorted(name for name, count in counts if count > 1 and (name, 1) in counts):
        margin.unknown(f"{readable(name)} has one index in one place, and more in another")
    for symbol in dict.fromkeys(census.scripted) if census.moved - census.bound else ():
        moving = (
            s
            for s in census.indices(symbol)
            if is_plain(s) and s.name in census.moved - census.bound
        )
        is_head = any(applied.function == symbol for applied in census.applied)
        if any(moving) and not is_head and symbol.name not in census.indexed:
            margin.custom(Relation("is", symbol, Symbol("constant")))


def _note_kin(census: Census, statements: Sequence[Statement], margin: Margin) -> None:
    """A name that is built from others may say what it is: f_x(x, y), μ_{X+Y} or ρ_{xy}."""
    defined = {each.body.left for each in statements if isinstance(each.body, Relation)}
    heads = {applied.function for applied in census.applied}
    for symbol in dict.fromkeys(census.scripted):
        if symbol not in heads and letter_of(symbol.name) not in _MOMENTS:
            continue
        labels = [script for script in symbol.sub if script not in census.indices(symbol)]
        named = frozenset().union(*map(free_names, symbol.sub))
        is_moment = letter_of(symbol.name) in _MOMENTS and (
            labels or (symbol.sub[1:] and named.isdisjoint(census.bound))
        )
        arguments = {a.name for f in census.applied for a in f.args if is_plain(a)}
        is_slope = symbol in heads and named <= arguments - {f.name for f in heads}
        if (is_moment or is_slope) and named and symbol not in defined:
            margin.unknown(f"{plain(symbol)} may have its usual meaning; define it")


def _note_matrices(census: Census, statements: Sequence[Statement], margin: Margin) -> None:
    """To most readers A^{-1} and A^t are those of a matrix, and |Σ| is a determinant."""
    told = {family(name) for each in statements for name in children(each.body)}
    for node in census.nodes:
        match node:
            case Pow(inner, exponent) if exponent in _OF_MATRICES:
                names = [name for name in operands(inner) if is_capital(family(name))]
            case Call("abs", (inner,)):
                names = [name for name in operands(inner) if letter_of(family(name)) in _SPREADS]
            case _:
                continue
        for name in names:
            if isinstance(name, Symbol) and not {family(name)} & (told | census.counts):
                margin.guess(saying(name, "scalar"), saying(name, "matrix"))
        is_marked = isinstance(node, Pow) and node.exponent in _OF_MATRICES[1:]
        if is_marked and not {*names} <= {*declared(statements, "scalar")}:
            margin.unknown(f"{plain(node)} may be a transpose; write ^\\top")


def _note_powers(node: Node, census: Census, margin: Margin) -> None:
    """A^{-1}_{ij} is an entry of the inverse to most readers, and f^{(n)} a derivative."""
    match node:
        case Pow(Symbol() as entry, Neg() | Symbol("T")) | Call("transpose", (Symbol() as entry,)):
            is_entry = len(entry.sub) == 2 and all(map(is_plain, entry.sub))
            if is_entry and is_capital(entry.name) and not is_bold(entry.name):
                raise Undecidable(f"write brackets to show whether {plain(node)} is an entry")
            if entry.sub and is_capital(entry.name) and Symbol(entry.name) in census.nodes:
                margin.unknown(f"{plain(node)} may be an entry of a power of the matrix")
        case Pow(Symbol("C" | "A", (_,)), Number() | Symbol()) if not census.indexed:
            margin.unknown(f"{plain(node)} may count combinations or arrangements")
        case Symbol("I", (_, _) | (Number(),)):
            margin.unknown(f"{plain(node)} may be an entry of the identity matrix")
        case Apply(Symbol(name, (), (_,))) if any(
            a.function == Symbol(name) for a in census.applied
        ):
            margin.unknown(f"{plain(node)} may be a derivative")


def _may_hold_an_impulse(node: Node) -> bool:
    products = walk(node) if isinstance(node, Bind) and node.kind == "int" else ()
    factors = (
        pair for each in products if isinstance(each, Mul) for pair in pairwise(each.factors)
    )
    return any(a == _INCREMENTS[1] and isinstance(b, Add) for a, b in factors)


def note_undefined(
    goal: Node, nodes: Sequence[Node], facts: Sequence[Statement], margin: Margin
) -> None:
    """Names that are left without a definition, but may have a meaning that everybody knows."""
    names = dict.fromkeys(node.name for node in nodes if isinstance(node, Symbol))
    for name in names:
        marked = re.match(r"\\(?:bar|dot)\{(.*)\}", name)
        if marked and stem(marked[1]) in map(stem, names):
            margin.unknown(f"{readable(name)} may be a mean, a conjugate or a slope; define it")
    written = [side for link in children(goal) for side in children(link)]
    told = {head_of(name).name for fact in facts for name in operands(fact.body)}
    sides = [{head_of(name).name for name in operands(side)} for side in written]
    node: Node
    for node in (node for node in nodes if isinstance(node, Apply)):
        name = node.function.name
        usual = letter_of(name) in _ARBITRARY and not name.startswith(r"\mathrm")
        lone_capital = is_capital(name) and any(name not in side for side in sides)
        if "^" in name or (name not in told and (lone_capital or not usual)):
            margin.unknown(
                f"{plain(node.function)} may have a meaning that is not known here; define it"
            )
        elif (
            node.function in operands(goal)
            and "|" not in node.separators
            and not any(isinstance(n, Bind) and node.function in varied_by(n) for n in nodes)
        ):
            margin.unknown(f"{plain(node.function)} stands both alone and as a function")
    for side in written:
        for node in walk(side):
            if isinstance(node, Bind) and node.kind in ("int", "lim") and node.domain:
                outside = free_names(side).difference(*map(free_names, node.domain))
                if free_names(node.variable) & outside:
                    margin.unknown(f"brackets must show how far {plain(node.variable)} is bound")
