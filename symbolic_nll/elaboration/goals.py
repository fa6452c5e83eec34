"""The links of a claim as goals: comparisons, optima, antiderivatives and ∝."""

from collections.abc import Sequence

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import is_density
from symbolic_nll.elaboration.lowering import Lowering, is_condition
from symbolic_nll.elaboration.spelling import CONSTANTS, is_partial, operands, varied_by
from symbolic_nll.elaboration.statements import Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    ONE,
    OPTIMA,
    TWO,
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
    Pow,
    Relation,
    Symbol,
    add,
    call,
    children,
    free_names,
    fresh,
    is_moment,
    is_plain,
    parts,
    walk,
)
from symbolic_nll.terms import primitives
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES, Fact, Sequent
from symbolic_nll.terms.showing import words
from symbolic_nll.terms.work import Undecidable

_CONSTANT = (r"\mathrm{const}", r"\mathrm{constant}")
_USUAL_VARIABLES = (r"\theta", "x", "w", r"\mu", r"\lambda", "p", "y")
_NO_VARIABLE = r"cannot tell what is constant; write \propto_{x} or \mathrm{const}_{x}"
_KINDS = {"argmin": "argmin", "argmax": "argmax", "min": "minimum", "max": "maximum"}


def prepared(link: Node, statements: list[Statement], margin: Margin) -> list[Node]:
    """As comparisons, ∝ with its variable, and implications. It may add to the statements."""
    match link:
        case Relation("iff", left, right):
            both = (Relation("implies", left, right), Relation("implies", right, left))
            return [each for way in both for each in prepared(way, statements, margin)]
        case Relation("implies", premise, conclusion):
            if not all(getattr(each, "op", "") in COMPARISONS for each in parts(premise, "and")):
                raise Undecidable("only equations and inequalities can be joined by ⇒ and ⇔")
            links = (
                e for each in parts(conclusion, "and") for e in prepared(each, statements, margin)
            )
            sides = (each.left for each in parts(conclusion, "and") if isinstance(each, Relation))
            needs = (Relation("is", side, Symbol("defined")) for side in sides if is_partial(side))
            return [Relation("implies", premise, each) for each in (*links, *needs)]
        case Relation("sim"):
            return [_by_transform(link, statements, margin)]
        case Relation("is", _, Symbol(word)) if word in MATRIX_PROPERTIES:
            return [link]
        case Relation(op) if op in (*COMPARISONS, "propto"):
            return [_comparison(link, statements, margin)]
    raise Undecidable("only =, inequalities, ∝, ∼, ≻, ⇒ and ⇔ can be checked")


def _by_transform(link: Relation, statements: list[Statement], margin: Margin) -> Node:
    """A law is known by its moment generating function near 0, or by its distribution function."""
    if (law := distributions.law(link.right)) is None:
        raise Undecidable(f"{plain(link.right)} is not among the known distributions")
    taken = free_names(link).union(*(free_names(each.written()) for each in statements))
    t, x = (fresh(rf"\mathsf{{{letter}}}", taken) for letter in "tx")
    subject, *given = (
        link.left.children if distributions.subject_of(link) != link.left else [link.left]
    )
    random = {*declared(statements, "random"), *distributions.stated(statements)}
    given = [*dict.fromkeys((*given, *(n for n in operands(link.right) if n in random)))]
    statements.append(Statement(Relation("is", t, Symbol("constant"))))
    if law.row.support == "(0, oo)":
        statements.append(Statement(Relation("<", t, ZERO)))

    if law.row.support == "(0, 1)":  # on the unit interval its moments are enough
        statements.append(Statement(Relation(">", t, ZERO)))

    def probe(value: Node) -> Node:
        if law.row.support == "(0, 1)":
            return call("cases", Pow(value, t), Relation(">", value, ZERO), Neg(ONE))
        if law.is_normal or law.is_discrete or law.row.support == "(0, oo)":
            return call("exp", call("paired", t, value))
        return call("indicator", Relation("<=", value, t))

    shown = plain(call("E", probe(Symbol("·")))).replace("paired(t, ·)", "t ·")
    margin.remarks[f"the laws are compared by {shown}"] = None
    mean = call("E", call("given", probe(subject), *given) if given else probe(subject))
    return Relation("=", mean, call("E", probe(x), Relation("sim", x, link.right)))


def _comparison(link: Relation, statements: Sequence[Statement], margin: Margin) -> Node:
    if isinstance(link.left, Derivative) and link.left == link.right:
        raise Undecidable("d and ∂ are read alike, so this compares a derivative with itself")
    link = Relation(link.op, *map(_with_the_simplex, link.children))
    if any(map(is_a_constant, walk(link))):
        link = _up_to_a_constant(link)
    for node in [n for n in walk(link) if isinstance(n, Bind) and n.kind == "int" and not n.domain]:
        densities = (n for n in walk(node.body) if is_density(n) and node.variable in n.args)
        if free_names(node.variable) & free_names(link) and not any(densities):
            margin.remarks["an antiderivative is checked by differentiating it"] = None
            return _differentiated(link, node)
    if link.op == "propto" and not (isinstance(link.right, Call) and link.right.name == "given"):
        variables = declared(statements, "variable") or [_variable_of_proportion(link, margin)]
        return Relation("propto", link.left, call("given", link.right, *variables))
    return link


def _with_the_simplex(side: Node) -> Node:
    """An optimum over θ ∈ Δ, as one over the positive entries that add up to 1."""
    match side:
        case Bind(kind, Symbol() as x, (Relation("in", _, Pow(where, _) | where),), body):
            if kind in OPTIMA and isinstance(where, Symbol) and where.name == r"\Delta":
                return Bind(kind, x, (Relation("is", x, Symbol("stochastic")),), body)
    return side


def is_a_constant(node: Node) -> bool:
    return isinstance(node, Symbol) and node.name.lower() in _CONSTANT


def _up_to_a_constant(link: Relation) -> Relation:
    """A = B + const says that exp A ∝ exp B."""
    terms = [side.terms if isinstance(side, Add) else (side,) for side in link.children]
    bare = [[t.operand if isinstance(t, Neg) else t for t in side] for side in terms]
    sides = [
        add(term for term, inner in zip(*pair, strict=True) if not is_a_constant(inner))
        for pair in zip(terms, bare, strict=True)
    ]
    if link.op != "=" or any(map(is_a_constant, walk(*sides))):
        raise Undecidable("`const` can only be added to a side of an equation")
    named = [name for name in walk(link) if isinstance(name, Symbol) and is_a_constant(name)]
    left, right = (call("exp", side) for side in sides)
    return Relation("propto", left, call("given", right, *named[0].sub) if named[0].sub else right)


def _under_exp_and_log(node: Node) -> Node:
    is_peeled = isinstance(node, Call) and node.name in ("exp", "log")
    return _under_exp_and_log(node.children[0]) if is_peeled else node


def _differentiated(link: Relation, integral: Bind) -> Node:
    other = link.right if link.left == integral else link.left
    if (
        link.op != "="
        or integral not in children(link)
        or any(isinstance(n, Bind) and n.kind == "int" for n in walk(other))
    ):
        raise Undecidable(
            "an integral without limits can only be checked against its antiderivative"
        )
    slope = Derivative(other, integral.variable)
    return Relation("=", *(slope, integral.body)[:: -1 if link.left == integral else 1])


def _factors(node: Node) -> list[Node]:
    match node:
        case Call("exp" | "log", (Mul() | Call("log") as inner,)):
            return _factors(inner)
        case Call("exp", (Add(terms),)):
            return [*terms]
        case Mul() | Div() | Call("dot"):
            return [part for child in children(node) for part in _factors(child)]
    return [node]


def _variable_of_proportion(link: Relation, margin: Margin) -> Node:
    """Whoever writes ∝ drops the factors that lack the variable, so it is in all the rest."""
    averages = [n for n in walk(link) if is_moment(n) or "‖" in getattr(n, "separators", "")]
    if averages:
        raise Undecidable(_NO_VARIABLE)
    match _under_exp_and_log(link.left):
        case Apply(_, (Symbol() as first, *others), marks) if marks[:1] != "," and is_plain(first):
            # p(x | θ) is a likelihood of θ, too.
            margin.custom(
                *(saying(name, "variable") for name in (first, *filter(is_plain, others)))
            )
            return first
    names = [name for name in dict.fromkeys(operands(link.right)) if is_plain(name)]
    factors = [free for factor in _factors(link.right) if (free := free_names(factor) - CONSTANTS)]
    common = [name for name in names if all(name.name in free for free in factors)] or names
    usual = [Symbol(name) for name in _USUAL_VARIABLES if Symbol(name) in common] or common
    if not 0 < len(usual) <= 6:
        raise Undecidable(_NO_VARIABLE)
    if len({*operands(link)}) > 1:
        margin.guess(*(saying(name, "variable") for name in usual))
    return usual[0]


def is_optimum(node: Node) -> bool:
    """The largest of x_1, ..., x_n has two limits, and is an ordinary value."""
    if not (isinstance(node, Bind) and node.kind in OPTIMA):
        return False
    return len(node.domain) != 2 or any(map(is_condition, node.domain))


def goal_of(link: Node, lower: Lowering, facts: list[Fact]) -> Sequent:
    match link:
        case Relation("implies", premise, conclusion):
            sequent = goal_of(conclusion, lower, facts)
            premises = (
                _premise(each, sequent.goal, lower) for each in typed.conjuncts(lower(premise))
            )
            return sequent.asking(sequent.goal, premises)
        case Relation("propto", left, Call("given", (right, *names))):
            goal = typed.call(
                "propto", lower(left), lower(right), *(_moved(name, lower) for name in names)
            )
            if all(side.free.isdisjoint(goal.args[2:]) for side in goal.args[:2]):
                raise Undecidable(f"neither side shows how it depends on {plain(names[0])}")
            return Sequent(goal, (*facts,))
        case Relation(op, left, right) if is_optimum(left) or is_optimum(right):
            if op != "=":
                raise Undecidable("an optimum can only be compared by =")
            first, second = (left, right) if is_optimum(left) else (right, left)
            assert isinstance(first, Bind)
            return _of_optima(first, second, lower, facts)
    return Sequent(lower(link), (*facts,))


def _premise(body: typed.Term, conclusion: typed.Term, lower: Lowering) -> Fact:
    """X ≥ 0 before a claim about E[X] holds at every outcome. An index may be meant likewise."""
    members = (term for term in typed.walk(body) if isinstance(term, typed.Member))
    places = frozenset().union(*(slot.free for member in members for slot in member.slots))
    outcomes = [name for name in body.free - conclusion.free if name.sort is typed.OUTCOME]
    has_slopes = any(isinstance(t, typed.Member) and t.orders for t in typed.walk(conclusion))
    for name in (
        (places & body.free) - (frozenset() if has_slopes else conclusion.free) - {*outcomes}
    ):
        if name.sort is not typed.OUTCOME:
            lower.margin.unknown(f"the premise may be meant for every {words(name)}")
    return Fact(body, (*outcomes,))


def _moved(name: Node, lower: Lowering) -> typed.Variable:
    match name:
        case Call("family", (Symbol() | Apply() as member,)):
            return lower.variable(member)
        case Symbol() if is_plain(name) and not lower.variable(name).sort.random:
            return lower.variable(name)
    raise Undecidable(f"{plain(name)} cannot be the variable here: it must be a plain name")


def _of_optima(first: Bind, second: Node, lower: Lowering, facts: list[Fact]) -> Sequent:
    optima = [first, second] if isinstance(second, Bind) and is_optimum(second) else [first]
    own = [[v for v in varied_by(each) if not isinstance(v, Call)] for each in optima]
    names = dict.fromkeys(_moved(name, lower) for each in optima for name in varied_by(each))
    renamed: dict[typed.Variable, typed.Term] = {}
    if {*own[0]} != {*own[-1]}:  # argmin over a, and over b
        old, new = (_moved(each[0], lower) for each in own[::-1])
        tied = any(fact.free & names.keys() for fact in facts) or new in lower(optima[1].body).free
        if tied or len(names) != 2 or old.sort != new.sort or old in lower(first.body).free:
            raise Undecidable("the two optima are over different variables")
        names, renamed = {new: None}, {old: new}
    if isinstance(first.variable, Pow) and len(optima) == 1:  # over s², with s > 0
        (root,) = names
        square = typed.Variable(Symbol(f"{{{latex(first.variable)}}}"))
        if first.variable.exponent != TWO or root in lower(second).free:
            raise Undecidable("the variable of an optimum must be a name, or the square of one")
        names, renamed = {square: None}, {root: primitives.at("sqrt(x)", square)}
        facts = [
            *(fact.replaced(renamed) for fact in facts),
            Fact(typed.Relation(">", square, typed.ZERO)),
        ]
    sides = []
    for each in optima:
        limits = (part for limit in each.domain for part in typed.conjuncts(_limit(limit, lower)))
        objective, domain = (
            typed.substitute(t, renamed) for t in (lower(each.body), typed.call("and", *limits))
        )
        if objective.free.isdisjoint(names):
            raise Undecidable(
                f"an objective shows no dependence on {plain(own[0][0])}; define what does"
            )
        sides.append(typed.call(_KINDS[each.kind], objective, domain, *sorted(names, key=repr)))
    if len(sides) == 2 and sides[0].args[1] is not sides[1].args[1]:
        written = [each.domain for each in optima if each.domain]
        if len(written) == 1:  # the limits may go without saying on the other side
            lower.margin.custom(Call("and", written[0]))
        known = {fact.body for fact in facts if not (fact.variables or fact.guard)}
        stated = (
            p
            for limit in written[0]
            for p in typed.conjuncts(typed.substitute(lower(limit), renamed))
        )
        if len(written) == 1 and known >= {*stated}:
            domain = max((side.args[1] for side in sides), key=lambda term: term.size)
            sides = [typed.call(side.name, side.args[0], domain, *side.args[2:]) for side in sides]
    return Sequent(
        typed.Relation("=", sides[0], sides[1] if sides[1:] else lower(second)), (*facts,)
    )


def _limit(limit: Node, lower: Lowering) -> typed.Term:
    match limit:
        case Relation("in", variable, Symbol(name) as where) if not name.startswith(
            (r"\mathbb", r"\Delta")
        ):
            return typed.call("candidate", lower(where), lower(variable))
    return lower(limit)
