r"""The standard distributions that an assumption such as `X \sim \mathcal N(0, 1)` can name."""

from dataclasses import dataclass

from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    INFINITY,
    ZERO,
    Apply,
    Bind,
    Call,
    Mul,
    Node,
    Relation,
    Symbol,
    bindings,
    call,
    children,
    parts,
    substitute,
    subtract,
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

    def mean_of(self, x: Symbol, body: Node) -> Node:
        """The expectation of a body in x, as an integral or a sum."""
        inside = self.facts(x)[0]
        assert isinstance(inside, Relation) and isinstance(inside.right, Call)
        kind = "sum" if inside.right.name in ("set", "integers") else "int"
        return Bind(kind, x, inside.right.args, Mul((body, self.density(x))))


def _operands(node: Node) -> list[str]:
    if isinstance(node, Symbol | Apply):
        return [node.name if isinstance(node, Symbol) else node.function.name]
    return [name for child in children(node) for name in _operands(child)]


def law(written: Node, doubts: list[str]) -> Law | None:
    """None for an unknown name, and for a normal whose parameters look like vectors or matrices."""
    if not isinstance(written, Apply) or written.function.sub or INFINITY in written.args:
        return None
    word, names = letter_of(written.function.name), [*map(_operands, written.args)]
    row = _BY_NAME.get((word, len(written.args)))
    arrays = any(is_bold(n) or letter_of(n) in _MATRIX_LETTERS for each in names for n in each)
    if row is None or (arrays and row is _TABLE[0]):
        return None
    if any(written.args[-1] == Symbol(letter) for letter in row.other_use.split()):
        doubts.append(f"texts differ on what the last parameter of {word} is")
    return Law(row, written.args)


def is_discrete(written: Node) -> bool:
    found = law(written, [])
    return found is not None and found.row.support[0] == "{"


def density(node: Apply, doubts: list[str]) -> Node | None:
    r"""What `\mathcal N(x; \mu, \sigma^2)` stands for."""
    if node.separators[:1] not in (";", "|") or any(map(is_bold, _operands(node.args[0]))):
        return None
    if (found := law(Apply(node.function, node.args[1:]), doubts)) is None:
        return None
    inside, *conditions = found.facts(node.args[0])
    assert isinstance(inside, Relation) and isinstance(inside.right, Call)
    value = found.density(node.args[0])
    if inside.right.name == "set" or found.row.support[0] != "{":
        value = call("cases", value, inside, ZERO)
    strict = (c for c in conditions if isinstance(c, Relation) and c.op == ">")
    return call(
        "provided",
        value,
        *(call("log", c.left if c.right == ZERO else subtract(c.left, c.right)) for c in strict),
    )
