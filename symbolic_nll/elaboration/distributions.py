r"""The standard distributions that an assumption such as `X \sim \mathcal N(0, 1)` can name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from symbolic_nll.elaboration.definitions import Definition
from symbolic_nll.elaboration.spelling import family, is_capital
from symbolic_nll.elaboration.statements import Draft, Statement, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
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
    add,
    bindings,
    call,
    children,
    multiply,
    parts,
    rebuild,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable


@dataclass(frozen=True, slots=True)
class Distribution:
    """Formulas are in the value x and the parameters a, b."""

    names: str
    arity: int
    conditions: str
    support: str
    density: str
    other_use: str = ""  # letters with which some texts mean a scale as the last parameter
    from_scale: str = "1/x"


_TABLE = (
    Distribution("N Normal Norm", 2, "", "(-oo, oo)", "", r"s \sigma", "x**2"),
    Distribution("Laplace Lap", 2, "b > 0", "(-oo, oo)", "exp(-abs(x - a)/b)/(2*b)"),
    Distribution(
        "Exp Expo Exponential", 1, "a > 0", "(0, oo)", "a*exp(-a*x)", r"b \beta \mu \theta \tau"
    ),
    Distribution(
        "Gam Gamma Ga", 2, "a > 0, b > 0", "(0, oo)", "b**a*x**(a - 1)*exp(-b*x)/gamma(a)",
        r"b s \beta \theta",
    ),
    Distribution("Bet Beta", 2, "a > 0, b > 0", "(0, 1)", "x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)"),
    Distribution(
        "InvGamma InverseGamma IG", 2, "a > 0, b > 0", "(0, oo)",
        "b**a*x**(-a - 1)*exp(-b/x)/gamma(a)"
    ),
    Distribution("ChiSquared", 1, "a > 0", "(0, oo)", "(x/2)**(a/2 - 1)*exp(-x/2)/(2*gamma(a/2))"),
    Distribution(
        "LogNormal Lognormal LN", 2, "b > 0", "(0, oo)",
        "exp(-(log(x) - a)**2/(2*b))/(x*sqrt(2*pi*b))", r"s \sigma", "x**2",
    ),
    Distribution("Geom Geo Geometric", 1, "0 < a < 1", "{1, ...}", "a*(1 - a)**(x - 1)"),
    Distribution("U Unif Uniform", 2, "b > a", "[a, b]", "1/(b - a)"),
    Distribution("Bern Ber Bernoulli", 1, "0 <= a <= 1", "{0, 1}", "a*x + (1 - a)*(1 - x)"),
    Distribution("Poiss Pois Poi Po Poisson", 1, "a > 0", "{0, ...}", "a**x*exp(-a)/factorial(x)"),
    Distribution(
        "Bin Binom Binomial", 2, "a in {0, ...}, 0 <= b <= 1", "{0, ..., a}",
        "binomial(a, x)*b**x*(1 - b)**(a - x)",
    ),
)  # fmt: skip
VARIANCE = Symbol("variance")  # positive, or positive semidefinite
_BY_NAME = {(name, row.arity): row for row in _TABLE for name in row.names.split()}


@dataclass(frozen=True, slots=True)
class Law:
    """A row of the table with its parameters."""

    row: Distribution
    parameters: tuple[Node, ...]

    def _read(self, text: str, x: Node) -> Node:
        return substitute(formula(text), bindings("xab", (x, *self.parameters)))

    def facts(self, x: Node) -> list[Node]:
        if self.is_normal:
            return [Relation("is", self.parameters[1], VARIANCE)]
        return [
            self._read(f"x in {self.row.support}", x),
            *parts(self._read(self.row.conditions, x), "and"),
        ]

    def on_support(self, x: Node) -> Node:
        """The formula of a Gaussian waits until it is known whether x is a vector."""
        if self.is_normal:
            return call("gaussian", x, *self.parameters)
        return self._read(self.row.density, x)

    def density(self, x: Node) -> Node:
        if self.is_normal:
            return self.on_support(x)
        return self._provided(call("cases", self.on_support(x), self.facts(x)[0], ZERO))

    def total(self, x: Symbol, factor: Node = ONE) -> Node:
        """The density times a factor, summed or integrated over the support."""
        if self.is_normal:
            return Bind("normal", x, self.parameters, factor)
        support = children(self.facts(x)[0])[1]
        kind = "sum" if self.is_discrete else "int"
        return Bind(kind, x, children(support), multiply((factor, self.on_support(x))))

    def mean_of(self, x: Symbol, body: Node) -> Node:
        return self.total(x, body) if self.is_normal else self._provided(self.total(x, body))

    def _provided(self, value: Node) -> Node:
        """The value, which is defined only where the parameters are those of a law."""
        conditions = Call("and", (*self.facts(ZERO)[1:],))
        return call("provided", value, call("cases", ONE, conditions))

    @property
    def is_normal(self) -> bool:
        return self.row is _TABLE[0]

    @property
    def is_discrete(self) -> bool:
        return self.row.support[0] == "{"


def law(written: Node) -> Law | None:
    match written:
        case Pow(Symbol("\\chi", (count,)), Number(2)) | Mul(
            (Pow(Symbol("\\chi"), Number(2)), count)
        ):
            return Law(_BY_NAME["ChiSquared", 1], (count,))
    if not isinstance(written, Apply) or written.function.sub or INFINITY in written.args:
        return None
    word = letter_of(written.function.name)
    row = _BY_NAME.get((word[0].upper() + word[1:] if word[1:] else word, len(written.args)))
    is_named = row and "_" not in written.function.name and not written.separators.strip(",")
    return Law(row, written.args) if row and is_named else None


def is_normal(written: Node) -> bool:
    return bool((found := law(written)) and found.is_normal)


def of_density(node: Node) -> Law | None:
    r"""The law in `\mathcal N(x; \mu, \sigma^2)`."""
    if not isinstance(node, Apply) or node.separators[:1] not in (";", "|") or node.derivatives:
        return None
    return law(Apply(node.function, node.args[1:]))


def subject_of(fact: Relation) -> Node:
    """The y of `y ~ …` and of `y | x ~ …`."""
    is_given = isinstance(fact.left, Call) and fact.left.name == "given"
    return children(fact.left)[0] if is_given else fact.left


def stated(facts: Sequence[Statement]) -> dict[Node, Node]:
    """Each variable that has a distribution, given others or not."""
    sure = (fact.body for fact in facts if fact.variables or not fact.guard)
    laws = (body for body in sure if isinstance(body, Relation) and body.op == "sim")
    return {subject_of(each): each.right for each in laws}


def with_rates(draft: Draft, margin: Margin) -> Callable[[Node], Node] | None:
    """A change to the table's parameters, where the last is said to be a scale. It may be one."""
    scales, renamed = declared(draft.facts, "scale"), dict[Node, Node]()
    laws = {n.right for n in draft.nodes() if isinstance(n, Relation) and n.op == "sim"}
    unbounded = {x for x, written in stated(draft.facts).items() if is_normal(written)}
    for each in filter(None, map(law, laws)):
        if not unbounded.isdisjoint(
            side for fact in each.facts(ZERO)[not each.is_normal :] for side in children(fact)
        ):
            raise Undecidable("a parameter that must be positive is given a Gaussian law")
    for node in draft.nodes():
        if node in laws and not isinstance(node, Apply) and (found := law(node)):
            renamed[node] = Apply(Symbol(r"\mathrm{ChiSquared}"), found.parameters)
        if isinstance(node, Apply) and (found := law(node) or of_density(node)):
            *others, last = node.args
            if "Geometric" in found.row.names:
                margin.unknown("texts differ on whether a geometric count starts at 0 or at 1")
            if "Binomial" in found.row.names and _is_turned(*found.parameters):
                renamed[node] = replace(
                    node, args=(*others[:-1], last, others[-1])
                )  # as in Bin(θ, n)
            elif last in scales and found.row.other_use:
                rate = substitute(formula(found.row.from_scale), bindings("x", [last]))
                renamed[node] = replace(node, args=(*others, rate))
            elif family(last) in found.row.other_use.split() and last not in declared(
                draft.facts, "rate"
            ):
                margin.custom(saying(last, "scalar"), saying(last, "scale"))

    def change(node: Node) -> Node:
        return renamed.get(node) or rebuild(node, change)

    return change if renamed else None


def _is_turned(first: Node, second: Node) -> bool:
    """Whether the letters of both parameters show that the chance comes before the trials."""
    is_a_chance = family(first) in (r"\theta", r"\mu", r"\pi", "p", "q")
    return is_a_chance and family(second) in tuple("nN")


def _compares_variables(node: Apply, laws: Mapping[Node, Node]) -> bool:
    values = (arg.right for arg in node.args if isinstance(arg, Relation))
    return any(
        name in laws or is_capital(family(name))
        for name in walk(*values)
        if isinstance(name, Symbol)
    )


def as_density(node: Apply, laws: Mapping[Node, Node]) -> Apply:
    """f_X(x), or P(X = x) for a discrete X, where the distribution of X is given."""
    for variable, written in laws.items():
        if laws.keys() & {*walk(written)} or _compares_variables(node, laws):
            continue
        match node, law(written):
            case Apply(Symbol(name), (x,)), Law() if name in (
                f"{f}_{latex(variable)}" for f in "fp"
            ):
                pass
            case Apply(head, (Relation("=", subject, x),)), Law(is_discrete=True) if (
                subject == variable and letter_of(head.name) in ("P", "Pr")
            ):
                pass
            case _:
                continue
        assert isinstance(written, Apply)
        return Apply(written.function, (x, *written.args), ";" + written.separators)
    return node


def law_named(source: Node, definitions: Sequence[Definition], drawn: Sequence[Node]) -> Law | None:
    """The law under an expectation: written out, or the named density that p(x) is defined as."""
    match definitions:
        case [Definition(Apply(_, (x,)), _, (), Apply(_, (value, *_)) as named)] if x == value:
            return of_density(named)
        case []:
            return law(source) or (
                of_density(source) if children(source)[1:2] == (*drawn,) else None
            )
    return None


def in_turn(joint: Relation) -> list[Node]:
    """A Gaussian pair as the law of the second, and that of the first given the second."""
    if not is_normal(joint.right):
        return []
    head, mean, spread = children(joint.right)
    means = (ZERO, ZERO) if mean in (ZERO, Symbol(r"\mathbf{0}")) else _cells(mean)
    match head, _cells(joint.left), means, _cells(spread):
        case Symbol() as name, (x, y), (m, n), (a, b, c, d) if len(children(spread)) == 2:
            gain = Mul((b, Pow(d, Neg(ONE))))
            given = (
                add((m, Mul((gain, add((y, *[Neg(n)] * (n != ZERO))))))),
                subtract(a, Mul((gain, c))),
            )
            return [
                Relation("is", spread, Symbol("positive definite")),
                Relation("sim", y, Apply(name, (n, d), ",")),
                Relation("sim", call("given", x, y), Apply(name, given, ",")),
            ]
    return []


def _cells(node: Node) -> tuple[Node, ...]:
    rows = node.args if isinstance(node, Call) and node.name in ("matrix", "tuple") else ()
    return tuple(cell for row in rows for cell in parts(row, "tuple"))
