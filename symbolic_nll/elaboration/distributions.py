r"""The standard distributions that an assumption such as `X \sim \mathcal N(0, 1)` can name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from symbolic_nll.elaboration.definitions import Definition
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    bindings,
    call,
    children,
    multiply,
    parts,
    substitute,
)


@dataclass(frozen=True, slots=True)
class Distribution:
    """Formulas are in the value x and the parameters a, b."""

    names: str
    arity: int
    conditions: str
    support: str
    density: str
    other_use: str = ""  # letters with which some texts mean a scale as the last parameter


_TABLE = (
    Distribution(
        "N Normal Norm", 2, "b > 0", "(-oo, oo)", "exp(-(x - a)**2/(2*b))/sqrt(2*pi*b)", r"s \sigma"
    ),
    Distribution("Laplace Lap", 2, "b > 0", "(-oo, oo)", "exp(-abs(x - a)/b)/(2*b)"),
    Distribution(
        "Exp Exponential", 1, "a > 0", "(0, oo)", "a*exp(-a*x)", r"b \beta \mu \theta \tau"
    ),
    Distribution(
        "Gam Gamma Ga", 2, "a > 0, b > 0", "(0, oo)", "b**a*x**(a - 1)*exp(-b*x)/gamma(a)",
        r"b s \beta \theta",
    ),
    Distribution("Bet Beta", 2, "a > 0, b > 0", "(0, 1)", "x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)"),
    Distribution("U Unif Uniform", 2, "b > a", "[a, b]", "1/(b - a)"),
    Distribution("Bern Ber Bernoulli", 1, "0 <= a <= 1", "{0, 1}", "a*x + (1 - a)*(1 - x)"),
    Distribution("Poiss Pois Poi Po Poisson", 1, "a > 0", "{0, ...}", "a**x*exp(-a)/factorial(x)"),
    Distribution(
        "Bin Binom Binomial", 2, "a in {1, ...}, 0 <= b <= 1", "{0, ..., a}",
        "binomial(a, x)*b**x*(1 - b)**(a - x)",
    ),
)  # fmt: skip
_MATRIX_LETTERS = ("Sigma", "Lambda", "I", "V")
_BY_NAME = {(name, row.arity): row for row in _TABLE for name in row.names.split()}


@dataclass(frozen=True, slots=True)
class Law:
    """A row of the table with its parameters."""

    row: Distribution
    parameters: tuple[Node, ...]

    def _read(self, text: str, x: Node) -> Node:
        return substitute(formula(text), bindings("xab", (x, *self.parameters)))

    def facts(self, x: Node) -> list[Node]:
        return [
            self._read(f"x in {self.row.support}", x),
            *parts(self._read(self.row.conditions, x), "and"),
        ]

    def density(self, x: Node) -> Node:
        return self._read(self.row.density, x)

    def total(self, x: Symbol, factor: Node = ONE) -> Node:
        """The density times a factor, summed or integrated over the support."""
        support = children(self.facts(x)[0])[1]
        kind = "sum" if self.is_discrete else "int"
        return Bind(kind, x, children(support), multiply((factor, self.density(x))))

    def mean_of(self, x: Symbol, body: Node) -> Node:
        return self.provided(self.total(x, body))

    def provided(self, value: Node) -> Node:
        """The value, which is defined only where the parameters are those of a law."""
        conditions = Call("and", (*self.facts(ZERO)[1:],))
        return call("provided", value, call("cases", ONE, conditions))

    @property
    def is_discrete(self) -> bool:
        return self.row.support[0] == "{"


def _operands(node: Node) -> list[str]:
    if isinstance(node, Symbol | Apply):
        return [node.name if isinstance(node, Symbol) else node.function.name]
    return [name for child in children(node) for name in _operands(child)]


def law(written: Node, margin: Margin | None = None) -> Law | None:
    """None for an unknown name, and for a normal whose parameters look like vectors or matrices."""
    if not isinstance(written, Apply) or written.function.sub or INFINITY in written.args:
        return None
    word, names = letter_of(written.function.name), [*map(_operands, written.args)]
    row = _BY_NAME.get((word[0].upper() + word[1:] if word[1:] else word, len(written.args)))
    arrays = any(is_bold(n) or letter_of(n) in _MATRIX_LETTERS for each in names for n in each)
    if row is None or (arrays and row is _TABLE[0]) or "_" in written.function.name:
        return None
    if margin and any(written.args[-1] == Symbol(letter) for letter in row.other_use.split()):
        margin.unknown(f"texts differ on what the last parameter of {word} is")
    return Law(row, written.args)


def _of_density(node: Node, margin: Margin | None = None) -> Law | None:
    if not isinstance(node, Apply) or node.separators[:1] not in (";", "|") or node.derivatives:
        return None
    vector = any(map(is_bold, _operands(node.args[0])))
    return None if vector else law(Apply(node.function, node.args[1:]), margin)


def density(node: Apply, margin: Margin) -> Node | None:
    r"""What `\mathcal N(x; \mu, \sigma^2)` stands for."""
    if (found := _of_density(node, margin)) is None:
        return None
    x = node.args[0]
    return found.provided(call("cases", found.density(x), found.facts(x)[0], ZERO))


def as_density(node: Apply, laws: Mapping[Node, Node]) -> Apply:
    """f_X(x), or P(X = x) for a discrete X, where the distribution of X is given."""
    for variable, written in laws.items():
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
            return _of_density(named)
        case []:
            return law(source) or (
                _of_density(source) if children(source)[1:2] == (*drawn,) else None
            )
    return None
