"""Written trees to LaTeX, in the order they stand. Reading the result back gives the same tree."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from enum import IntEnum
from itertools import groupby

from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.grammar.cursor import MAX_ORDER
from symbolic_nll.syntax.interning import remembered
from symbolic_nll.syntax.tree import (
    EVENTS,
    INFINITY,
    INTERVALS,
    MOMENTS,
    ONE,
    OPTIMA,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    free_names,
    is_plain,
    number,
    parts,
    rebuild,
    walk,
)


class Level(IntEnum):
    """How tightly a node holds together."""

    RELATION = 0
    SUM = 1
    NEGATION = 2
    DOT = 3
    PRODUCT = 4
    OPERATOR = 5
    POWER = 6
    ATOM = 7


_RELATIONS = {"!=": r"\ne", "<=": r"\le", ">=": r"\ge", "=": "=", "<": "<", ">": ">"}
_ORDERS = {"positive definite": "succ 0", "positive semidefinite": "succeq 0"}
_INDICES = frozenset(map(Symbol, "ijklmnrst"))
_PLURALS = {"matrix": "matrices", "density": "densities"}
_GAMMA, _GAMMA_LAW = Symbol(r"\Gamma"), Symbol(r"\mathrm{Gamma}")
_SEPARATORS = {",": ", ", ";": "; ", "|": r" \mid ", "‖": r" \,\|\, "}
_FENCES = {
    "abs": (r"\lvert", r"\rvert"),
    "norm": (r"\lVert", r"\rVert"),
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
    "inner": (r"\langle", r"\rangle"),
    "set": (r"\{", r"\}"),
    "tuple": ("(", ")"),
    **{name: (name[0], name[1]) for name in INTERVALS},
}
_DEFINITE = ("variable", "rate", "digamma", "sigmoid", "standard normal cdf", "probability simplex")
_OPERATORS = {
    "argmin": r"\operatorname*{arg\,min}",
    "argmax": r"\operatorname*{arg\,max}",
}


def decorated(node: Node, before: str, after: str) -> Node:
    """A node that prints inside the given LaTeX, such as a colour or a labelled brace."""
    return Call("decorated", (node, Symbol(before), Symbol(after)))


def _bare(node: Node) -> Node:
    return _bare(node.args[0]) if isinstance(node, Call) and node.name == "decorated" else node


def _undecorated(node: Node) -> Node:
    return rebuild(_bare(node), _undecorated)


def _through(render: Callable[[Node], str], node: Node) -> str:
    """A decoration only adds its own text: what is inside is set as it would be without it."""
    match node:
        case Call("decorated", (inner, Symbol(before), Symbol(after))):
            return before + _through(render, inner) + after
    return render(node)


def level(node: Node) -> Level:
    match _bare(node):
        case Relation() | Call("and" | "or" | "given" | "for" | "where" | "span"):
            return Level.RELATION
        case Call(name) if name in EVENTS:
            return Level.RELATION
        case Call("odot" | "otimes"):
            return Level.SUM
        case Add():
            return Level.SUM
        case Bind(kind) if kind in OPTIMA:
            return Level.SUM
        case Neg():
            return Level.NEGATION
        case Call("dot"):
            return Level.DOT
        case Mul():
            return Level.PRODUCT
        case Bind() | Derivative() | Div() | Call("log" | "logb" | "det"):
            return Level.OPERATOR
        case Pow() | Call("transpose" | "factorial" | "prime" | "between" | "entry"):
            return Level.POWER
    return Level.ATOM


def digits(node: Number) -> str:
    if node.value.denominator == 1:
        return str(node.value.numerator)
    places = len(str(node.value.denominator)) * 4
    scaled = Decimal(f"{node.value * 10**places // 1}e-{places}")
    return f"{scaled:f}".rstrip("0")


@remembered
def latex(node: Node) -> str:
    match node := as_in_a_book(node):
        case Number():
            return digits(node)
        case Symbol(name, sub, sup):
            below = f"_{{{' '.join(map(latex, sub))}}}" if are_indices(sub) else _script("_", sub)
            return name + below + (f"^{{({_listed(sup)})}}" if sup else "")
        case Apply(Symbol(name, sub, sup), args, separators, derivatives):
            marks = [*(_SEPARATORS[mark] for mark in separators.ljust(len(args) - 1, ",")), ""]
            inner = "".join(latex(arg) + mark for arg, mark in zip(args, marks, strict=True))
            return latex(Symbol(name + "'" * len(derivatives), sub, sup)) + _fenced(inner, *args)
        case Add(terms):
            return _sum(terms)
        case Neg(operand):
            return "-" + _at_least(Level.DOT, operand)
        case Mul(factors):
            return _product(factors)
        case Div(top, bottom):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case Pow(base, exponent):
            return f"{_through(_base, base)}^{{{_through(_exponent, exponent)}}}"
        case Call("decorated"):
            return _through(latex, node)
        case Call(name, args):
            return _call(name, args)
        case Bind():
            return _bind(node)
        case Derivative():
            return _derivative(node)
        case Relation("is", left):
            return rf"{_listed(parts(left, 'tuple'))} \text{{ {predicate(node)}}}"
        case Relation("depends", left, right):
            return rf"{latex(left)} \text{{ depends on }} {latex(right)}"
        case Relation("propto", left, Call("given", (right, *variables))):
            return rf"{latex(left)} \propto{_script('_', tuple(variables))} {latex(right)}"
        case Relation(op, left, right):
            return f"{latex(left)} {_RELATIONS.get(op, chr(92) + op)} {latex(right)}"
    raise AssertionError(node)


def as_in_a_book(node: Node) -> Node:
    """A node that is only fit for printing, where books have a sign or a name of their own."""
    match node:
        case Relation("is", gap, Symbol(word), spelling) if word in _ORDERS and (
            spelling or not (isinstance(gap, Symbol) or parts(gap, "tuple")[1:])
        ):
            sign, *zero = (latex(spelling) if spelling else _ORDERS[word]).split()
            match gap:
                case Add((upper, Neg(lower))) if not zero:
                    sides = upper, lower
                case _:
                    sides = gap, ZERO
            return Relation(sign, *(sides if sign.startswith("succ") else sides[::-1]))
        case Apply(head, args, separators) if head is _GAMMA and separators[:1] in ("|", ";"):
            return Apply(_GAMMA_LAW, args, separators, node.derivatives)
        case Relation("sim", left, Apply(head, args, separators)) if head is _GAMMA:
            return Relation("sim", left, Apply(_GAMMA_LAW, args, separators))
    return node


def are_indices(scripts: tuple[Node, ...]) -> bool:
    """Whether they are set side by side, with no commas."""
    return len(scripts) > 1 and _INDICES.issuperset(scripts)


def merged(node: Derivative) -> tuple[list[Node], Node]:
    """The variables of the derivatives that are written with one sign, and what it acts on."""

    def inside(body: Node) -> Node:
        if isinstance(body, Derivative):
            return body.body
        return decorated(inside(body.children[0]), *map(latex, body.children[1:]))

    variables, body = [node.variable], node.body
    is_gradient = node.spelling == "∇"
    while isinstance(inner := _bare(body), Derivative) and inner.spelling == node.spelling:
        is_apart = is_gradient and (inner.variable is not node.variable or variables[1:])
        if is_apart or len(variables) == MAX_ORDER:
            break
        variables, body = [*variables, inner.variable], inside(body)
    return variables, body


def as_powers(variables: list[Node]) -> list[Node]:
    """x, x as x²."""
    is_repeated = variables[1:] and len({*variables}) == 1
    return [Pow(variables[0], number(len(variables)))] if is_repeated else variables


def is_closed(operand: Node) -> bool:
    """Whether it needs no bracket after the sign of a derivative."""
    match _bare(operand):
        case Call("log", (inner,)):
            return isinstance(_bare(inner), Symbol | Apply)
        case Pow(base, _):
            return isinstance(base := _bare(base), Call) and base.name == "norm"
        case Call(name):
            return name in MOMENTS
    return isinstance(_bare(operand), Symbol | Apply)


def _derivative(node: Derivative) -> str:
    variables, body = merged(node)
    order = f"^{{{len(variables)}}}" * (len(variables) > 1)
    text = latex(body) if is_closed(body) else _fenced(latex(body), body, pair=("[", "]"))
    if node.spelling == "∇":
        return rf"\nabla{_script('_', (node.variable,))}{order} {text}"
    sign = r"\mathrm{d}" if "d" in node.spelling else r"\partial"
    below = r" \, ".join(f"{sign} {latex(each)}" for each in as_powers(variables))
    if "/" in node.spelling:
        return rf"\frac{{{sign}{order} {_at_least(Level.DOT, body)}}}{{{below}}}"
    return rf"\frac{{{sign}{order}}}{{{below}}} {text}"


def _is_a_word(subject: Node) -> bool:
    """Only these are read in a list before "are"."""
    return isinstance(subject, Symbol) and all(map(_is_a_script, subject.children))


def _is_a_script(script: Node) -> bool:
    return isinstance(script, Number) or (is_plain(script) and script.name != "*")


def grouped(members: tuple[Node, ...]) -> tuple[list[Node], list[Node]]:
    """The statements in words, with neighbours that say the same as one; and the others."""
    worded = [m for m in members if isinstance(m, Relation) and _is_worded(m)]

    def said(member: Relation) -> object:
        is_shared = _is_a_word(member.left) and predicate(member).split()[1] != "the"
        return predicate(member) if is_shared else member

    groups = ([*group] for _, group in groupby(worded, said))
    joined = [
        replace(first, left=Call("tuple", (first.left, *(m.left for m in rest)))) if rest else first
        for first, *rest in groups
    ]
    return [*joined], [member for member in members if member not in worded]


def _is_worded(statement: Relation) -> bool:
    return statement.op == "is" and as_in_a_book(statement) is statement


def predicate(statement: Relation) -> str:
    word = latex(statement.spelling or statement.right)
    first, *others = parts(statement.left, "tuple")
    is_a_family = word in ("iid", "independent") and first.children and _is_a_word(first)
    if word.endswith("rank"):
        return f"{'have' if others else 'has'} {word}"
    nouns = (
        "vector",
        "matrix",
        "scalar",
        "function",
        "distribution",
        "density",
        "regular parameter",
        "scale",
        "symmetric variable",
    )
    noun = word in nouns
    article = "a " if noun else "the " if word in _DEFINITE else "an " * (word == "event")
    plural = _PLURALS.get(word, word + "s" * (article in ("a ", "an ")))
    return f"are {plural}" if others or is_a_family else f"is {article}{word}"


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(latex, nodes))


def _script(mark: str, nodes: tuple[Node, ...]) -> str:
    text = re.sub(r",([;|]|\\\|),", r"\1", ",".join(map(latex, nodes)))
    return "" if not nodes else mark + text if len(text) == 1 else f"{mark}{{{text}}}"


def _is_tall(*nodes: Node) -> bool:
    return any(
        isinstance(node, Div | Bind)
        or (isinstance(node, Derivative) and node.spelling != "∇")
        or (isinstance(node, Call) and node.name in ("cases", "binomial", "matrix"))
        for node in walk(*nodes)
    )


def _fenced(inner: str, *nodes: Node, pair: tuple[str, str] = ("(", ")")) -> str:
    opener, closer = pair
    gap = " " * (opener[-1].isalpha())
    if _is_tall(*nodes):
        return rf"\left{opener}{gap}{inner}\right{closer}"
    return f"{opener}{gap}{inner}{gap}{closer}"


def _bracketed(node: Node) -> str:
    return _fenced(latex(node), node)


def _at_least(needed: Level, node: Node) -> str:
    return latex(node) if level(node) >= needed else _bracketed(node)


def _base(node: Node) -> str:
    crowded = isinstance(node, Symbol) and (node.sup or "^" in node.name or "'" in node.name)
    named = isinstance(node, Call) and node.name not in _FENCES
    return _bracketed(node) if crowded or named else _at_least(Level.ATOM, node)


def _exponent(node: Node) -> str:
    """A simple fraction in an exponent is set with a slash."""
    match node:
        case Div(top, bottom) if isinstance(_bare(bottom), Number | Symbol) and not _is_tall(top):
            return f"{_at_least(Level.PRODUCT, top)}/{latex(bottom)}"
        case Neg(inner) if isinstance(_bare(inner), Div):
            return "-" + _through(_exponent, inner)
        case Symbol(name) if name.startswith(r"\mathrm"):
            return f"{{{latex(node)}}}"
    return latex(node)


def _trailing(node: Node) -> Node:
    """The operator, if any, that would take in what is written after this node."""
    match node := _bare(node):
        case Neg(last) | Mul((*_, last)) | Call("dot", (*_, last)) if level(last) > level(node):
            return _trailing(last)
        case Call("log" | "det", (inner,)) if isinstance(_bare(inner), Bind):
            return _bare(inner) if _needs_no_bracket(inner) else node
    return node


def _sum(terms: tuple[Node, ...]) -> str:
    pieces, later = [], set[str]()
    binders = any(isinstance(_trailing(term), Bind) for term in terms)
    for term in reversed(terms):
        body = term.operand if isinstance(term, Neg) else term
        last = _trailing(body)
        captures = isinstance(last, Bind) and free_names(last.variable) & later
        pieces += [_bracketed(body) if captures else _at_least(Level.DOT, body)]
        pieces += [" - " if isinstance(term, Neg) else " + "]
        later |= free_names(term) if binders else set()
    pieces[-1] = "-" * isinstance(terms[0], Neg)
    return "".join(reversed(pieces))


def _closed(node: Node) -> str:
    """A factor that something follows."""
    match node:
        case Call("log" | "det" as name, (inner,)):
            return FUNCTIONS[name].latex + _bracketed(inner)
        case Bind() | Derivative(spelling="" | "d" | "∇"):
            return _bracketed(node)
    return _at_least(Level.OPERATOR, node)


def _product(factors: tuple[Node, ...], *, followed: bool = False) -> str:
    pieces = []
    for i, factor in enumerate(factors):
        is_open = i == len(factors) - 1 and not followed
        render = (lambda node: _at_least(Level.OPERATOR, node)) if is_open else _closed
        piece = _through(render, factor)
        if i:
            marked = any(node is not _bare(node) for node in walk(factor))
            opening = render(_undecorated(factor)) if marked else piece
            pieces.append(_gap(_bare(factors[i - 1]), _bare(factor), opening))
        pieces.append(piece)
    return "".join(pieces)


def _gap(before: Node, factor: Node, text: str) -> str:
    if text[0].isdigit() or (isinstance(before, Number) and isinstance(factor, Div)):
        return r" \times "
    if text.startswith(("(", r"\left(", r"\left[")) and isinstance(before, Symbol | Pow):
        return r"\,"
    is_named = isinstance(factor, Apply) and text.startswith(r"\mathrm")
    if is_named or (isinstance(before, Call) and before.name in ("sqrt", "root")):
        return r"\,"
    return "" if isinstance(before, Number) else " "


def _before_dot(node: Node) -> str:
    return _product(node.factors, followed=True) if isinstance(node, Mul) else _closed(node)


def _needs_no_bracket(argument: Node) -> bool:
    match _bare(argument):
        case Symbol() | Number() | Apply() | Call("gamma" | "det" | "cosh") | Bind("prod" | "sum"):
            return True
    return False


def _call(name: str, args: tuple[Node, ...]) -> str:
    match name, args:
        case "norm", (inner, order):
            return _call(name, (inner,)) + _script("_", (order,))
        case _ if name in _FENCES:
            return _fenced(_listed(args), *args, pair=_FENCES[name])
        case "dot", (*first, last):
            closed = (_through(_before_dot, each) for each in first)
            return r" \cdot ".join([*closed, _at_least(Level.PRODUCT, last)])
        case (("odot" | "otimes"), _):
            return rf" \{name} ".join(_at_least(Level.POWER, each) for each in args)
        case _ if name in EVENTS:
            return rf" \{name} ".join(_at_least(Level.SUM, each) for each in args)
        case "neg", (inner,):
            return rf"\neg {_at_least(Level.ATOM, inner)}"
        case "span", _:
            return ":".join(map(latex, args))
        case "and", _:
            return _conjunction(args)
        case "for", (statement, *riders):
            every = " all" * isinstance(riders[0], Symbol)
            return rf"{latex(statement)} \text{{ for{every} }} {_listed(tuple(riders))}"
        case "where", _:
            return _listed(args)
        case "or", _:
            return r" \text{ or } ".join(map(latex, args))
        case "given", (first_of, *rest):
            return rf"{latex(first_of)} \mid {_listed(tuple(rest))}"
        case "sqrt", (inner,):
            return rf"\sqrt{{{latex(inner)}}}"
        case "root", (inner, degree):
            return rf"\sqrt[{latex(degree)}]{{{latex(inner)}}}"
        case "binomial", (top, bottom):
            return rf"\binom{{{latex(top)}}}{{{latex(bottom)}}}"
        case "factorial", (inner,):
            return _through(_base, inner) + "!"
        case "transpose", (inner,):
            return _through(_base, inner) + r"^\top"
        case "prime", (inner,):
            return _bracketed(inner) + "'"
        case "entry", (inner, *indices):
            return _bracketed(inner) + _script("_", tuple(indices))
        case "between", (inner, low, high):
            return rf"\left[{latex(inner)}\right]_{{{latex(low)}}}^{{{latex(high)}}}"
        case "indicator", (inner,):
            return r"\mathbf{1}" + _fenced(latex(inner), inner, pair=("[", "]"))
        case "cases", _:
            tests = [*(rf"\text{{if }} {latex(test)}" for test in args[1::2]), r"\text{otherwise}"]
            rows = (
                f"{latex(value)} & {test}" for value, test in zip(args[::2], tests, strict=False)
            )
            return _environment("cases", r" \\ ".join(rows))
        case "matrix", _:
            rows = (" & ".join(map(latex, parts(row, "tuple"))) for row in args)
            return _environment("pmatrix", r" \\ ".join(rows))
        case "reals", _:
            return r"\mathbb{R}" + (f"^{{{_crossed(args)}}}" if args else "")
        case "integers", (low, high):
            named: dict[tuple[Node, ...], str] = {
                (ZERO, INFINITY): "N}",
                (ONE, INFINITY): "N}^{+}",
                (Neg(INFINITY), INFINITY): "Z}",
            }
            if args in named:
                return r"\mathbb{" + named[low, high]
            return rf"\{{{latex(low)}, \dots{'' if high == INFINITY else ', ' + latex(high)}\}}"
        case "logb", (inner, base):
            return rf"\log_{{{latex(base)}}}{_bracketed(inner)}"
        case (("log" | "det"), (inner,)) if _needs_no_bracket(inner):
            return f"{FUNCTIONS[name].latex} {latex(inner)}"
        case _ if name == "E" or (name in MOMENTS and args[MOMENTS[name] :]):
            values, measure = args[: MOMENTS[name]], args[MOMENTS[name] :]
            command = FUNCTIONS[name].latex or rf"\operatorname{{{name}}}"
            inner_text = _fenced(_listed(values), *values, pair=("[", "]"))
            return command + _script("_", measure) + inner_text
        case (("besseli" | "besselk"), (order, inner)):
            return rf"\operatorname{{{name[-1].upper()}}}_{{{latex(order)}}}{_bracketed(inner)}"
    command = FUNCTIONS[name].latex or rf"\operatorname{{{name}}}"
    return command + r"\!" * _is_tall(*args) + _fenced(_listed(args), *args)


def _crossed(sizes: tuple[Node, ...]) -> str:
    return r" \times ".join(_at_least(Level.POWER, size) for size in sizes)


def _environment(name: str, rows: str) -> str:
    return rf"\begin{{{name}}} {rows} \end{{{name}}}"


def _conjunction(members: tuple[Node, ...]) -> str:
    """`a < b` and `b < c` are printed as one chain."""
    worded, others = grouped(members)
    text, previous = "", None
    for member in others:
        piece = (
            _bracketed(member)
            if isinstance(member, Call) and member.name == "or"
            else latex(member)
        )
        if isinstance(member, Relation) and member.left == previous:
            text += piece.removeprefix(latex(member.left))
        else:
            text += r" \text{ and } " * bool(text) + piece
        previous = member.right if isinstance(member, Relation) else None
    return ", ".join(filter(None, (*map(latex, worded), text)))


def _names_its_variable(limit: Node) -> bool:
    return not any(isinstance(node, Bind) or getattr(node, "op", "") == "=" for node in walk(limit))


def _bind(node: Bind) -> str:
    variable, body = _listed(parts(node.variable, "tuple")), node.body
    match node.kind, node.domain:
        case "int", domain:
            limits = "".join(f"{m}{{{latex(end)}}}" for m, end in zip("_^", domain, strict=False))
            return rf"\int{limits} {_at_least(Level.DOT, body)} \,\mathrm{{d}}{variable}"
        case "at", (point,):
            return rf"\left[{latex(body)}\right]_{{{variable} = {latex(point)}}}"
        case "lim", (point, *side):
            target = latex(point) + "".join("^-" if each == ONE else "^+" for each in side)
            return rf"\lim_{{{variable} \to {target}}} {_at_least(Level.DOT, body)}"
        case kind, domain if kind in OPTIMA:
            bounded = {name for condition in domain for name in free_names(condition)}
            free = [v for v in parts(node.variable, "tuple") if not free_names(v) & bounded]
            command = _OPERATORS.get(kind, "\\" + kind)
            if not all(map(_names_its_variable, domain)):
                return rf"{command}_{{{variable} : {_listed(domain)}}} {latex(body)}"
            return rf"{command}_{{{_listed((*free, *domain))}}} {latex(body)}"
        case _, (low, high):
            limits = f"_{{{variable}={latex(low)}}}^{{{latex(high)}}}"
        case _, (where,):
            limits = rf"_{{{variable} \in {latex(where)}}}"
        case _:
            limits = f"_{{{variable}}}"
    inner = _trailing(body)
    held = level(body) < Level.DOT or (
        isinstance(inner, Bind)
        and inner is not _bare(body)
        and (node.kind == "prod" or inner.variable == node.variable)
    )
    summand = _fenced(latex(body), body, pair=("[", "]")) if held else latex(body)
    return rf"\{node.kind}{limits} {summand}"
