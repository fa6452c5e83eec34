"""Letters that readers take in a customary sense. They give guesses, and never defaults."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.spelling import (
    family,
    is_capital,
    operands,
    scripts_of,
)
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import is_bold, letter_of, readable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPLEX,
    EULER,
    INFINITY,
    ONE,
    PI,
    ZERO,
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
    walk,
)
from symbolic_nll.terms.work import Undecidable

_IMAGINARY = Symbol("i")
_OF_MATRICES = (Neg(ONE), Symbol("t"), Symbol("H"))
_MOMENTS = ("mu", "sigma", "rho")
_MINUS_ONE = Neg(ONE)
_RANDOM, _WHOLE = {*"XYZ"}, {*"nmkjN"}
_OF_WHOLE = {"binomial", "factorial", "floor", "ceil", "sin", "cos", "tan"}
_SPREADS = ("Sigma", "Lambda")


def note_symbols(census: Census, statements: Sequence[Statement], margin: Margin) -> None:
    if COMPLEX.name in census.values:
        raise Undecidable("complex numbers are not checked")
    if not census.has_arrays and census.in_goal & _RANDOM:
        _note_operators(census, margin)
    if census.calls & _OF_WHOLE or _MINUS_ONE in census.nodes:
        _note_whole_numbers(census, statements, margin)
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


def _note_operators(census: Census, margin: Margin) -> None:
    """Some books write EX and DX for a mean and a variance."""
    products = (pairwise(node.factors) for node in census.nodes if isinstance(node, Mul))
    before = Counter(a for pairs in products for a, b in pairs if free_names(b) & _RANDOM)
    for name in map(Symbol, "EDV"):
        if before[name] == census.nodes.count(name) > 0:
            margin.guess(saying(name, "scalar"))
            margin.unknown(f"{plain(name)} may be an operator; write E[…] or Var(…)")


def _note_whole_numbers(census: Census, statements: Sequence[Statement], margin: Margin) -> None:
    """By custom the n of n!, of (-1)^n and of sin(nπ) is whole."""
    typed = {s.body.left for s in statements if isinstance(s.body, Relation) and s.body.op == "in"}
    for node in census.nodes:
        is_count = isinstance(node, Call) and node.name in ("binomial", "factorial")
        applied = node.name if isinstance(node, Call) else ""
        is_turn = applied in ("sin", "cos", "tan") and PI.name in census.values
        is_sign = isinstance(node, Pow) and node.base == _MINUS_ONE
        if is_count or is_turn or is_sign or applied in ("floor", "ceil"):
            low = ZERO if is_count else Neg(INFINITY)
            for name in sorted(free_names(node) & _WHOLE - census.counts - census.bound):
                if Symbol(name) not in typed and name not in census.moved:
                    margin.custom(Relation("in", Symbol(name), call("integers", low, INFINITY)))


def _note_kin(census: Census, statements: Sequence[Statement], margin: Margin) -> None:
    """A name that is built from others may say what it is: f_x(x, y), μ_{X+Y} or ρ_{xy}."""
    defined = {each.body.left for each in statements if isinstance(each.body, Relation)}
    heads = {applied.function for applied in census.applied}
    for symbol in dict.fromkeys(census.scripted):
        if symbol.name in census.labelled - {each.name for each in heads}:
            continue
        if symbol not in heads and letter_of(symbol.name) not in _MOMENTS:
            continue
        labels = [script for script in symbol.sub if script not in census.indices(symbol)]
        named = frozenset().union(*map(free_names, symbol.sub))
        is_moment = letter_of(symbol.name) in _MOMENTS and (
            labels or (symbol.sub[1:] and named.isdisjoint(census.bound))
        )
        kin = (each for each in census.applied if each.function.name == symbol.name)
        arguments = {a.name for f in kin for a in f.args if is_plain(a)}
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
            case Mul(factors):
                names = [f for f in factors if isinstance(f, Symbol) and f.name == "W"]
                names *= len({*names}) > 1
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
            if entry.name in census.labelled:
                return
            is_entry = len(entry.sub) == 2 and all(map(is_plain, entry.sub))
            is_entry |= bool(entry.sub) and census.is_table(entry.name)
            if is_entry and is_capital(entry.name) and not is_bold(entry.name):
                raise Undecidable(f"write brackets to show whether {plain(node)} is an entry")
            if entry.sub and is_capital(entry.name) and Symbol(entry.name) in census.nodes:
                margin.unknown(f"{plain(node)} may be an entry of a power of the matrix")
        case Pow(Symbol("C" | "A", (_,)), Number() | Symbol()) if not census.indexed:
            margin.unknown(f"{plain(node)} may count combinations or arrangements")
        case Symbol("\\chi", (_,)):
            raise Undecidable(f"{plain(node)} may be a distribution, and not a number")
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
    return any(a == Symbol(r"\delta") and isinstance(b, Add) for a, b in factors)
