"""Every function that can be written, one row each. Formulas are in the arguments x, y."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Function:
    """A function either `means` a formula in others, or is primitive and has an `arb` method."""

    name: str
    spellings: str = ""  # other names, separated by spaces
    arity: int | None = 1  # None for any number of arguments
    latex: str = ""  # the command, where it is not \operatorname{name}
    sympy: str = ""  # the SymPy function, where there is one
    means: str = ""
    arb: str = ""  # a method of the last argument, given the others
    derivative: str = ""  # by the last argument
    domain: str = ""
    bounds: str = ""  # what is always true of the value, called y
    at_zero: int | None = None
    parity: int = 0  # 1 if even, -1 if odd
    increasing: bool = False


_ROWS = (
    Function("exp", latex=r"\exp", sympy="exp", arb="exp", derivative="exp(x)", increasing=True),
    Function(
        "log", "ln", latex=r"\log", sympy="log", arb="log", derivative="1/x", domain="x > 0",
        increasing=True,
    ),
    Function("logb", arity=2, means="log(x)/log(y)"),
    Function("log2", means="log(x)/log(2)"),
    Function("log10", means="log(x)/log(10)"),
    Function("log1p", means="log(1 + x)"),
    Function("expm1", means="exp(x) - 1"),
    Function("sqrt", sympy="sqrt", means="x**(1/2)"),
    Function("root", arity=2),
    Function("cbrt", means="root(x, 3)"),
    Function("pow", "Pow", arity=2, means="x**y"),
    Function("Rational", arity=2, means="x/y"),
    Function("abs", "Abs", sympy="Abs", derivative="x/abs(x)"),
    Function("sign", "sgn", sympy="sign", derivative="0/x"),
    Function("max", "Max", arity=None, latex=r"\max", sympy="Max"),
    Function("min", "Min", arity=None, latex=r"\min", sympy="Min"),
    Function("indicator"),
    Function("relu", "ReLU", means="max(0, x)"),
    Function("floor", sympy="floor", arb="floor", bounds="x - 1 < y <= x"),
    Function("ceil", "ceiling", sympy="ceiling", means="-floor(-x)"),
    Function("sigmoid", "expit logistic", means="1/(1 + exp(-x))"),
    Function("logit", means="log(x/(1 - x))"),
    Function("softplus", means="log(1 + exp(x))"),
    Function("softmax"),
    Function("diag", "Diag"),
    Function("sinh", latex=r"\sinh", sympy="sinh", means="(exp(x) - exp(-x))/2"),
    Function("cosh", latex=r"\cosh", sympy="cosh", means="(exp(x) + exp(-x))/2"),
    Function("tanh", latex=r"\tanh", sympy="tanh", means="1 - 2/(exp(2*x) + 1)"),
    Function("coth", latex=r"\coth", sympy="coth", means="1/tanh(x)"),
    Function("sech", sympy="sech", means="1/cosh(x)"),
    Function("csch", sympy="csch", means="1/sinh(x)"),
    Function("asinh", "arsinh arcsinh", sympy="asinh", means="log(x + sqrt(x**2 + 1))"),
    Function("acosh", "arcosh arccosh", sympy="acosh", means="log(x + sqrt(x**2 - 1))"),
    Function("atanh", "artanh arctanh", sympy="atanh", means="log((1 + x)/(1 - x))/2"),
    Function(
        "sin", latex=r"\sin", sympy="sin", arb="sin", derivative="cos(x)", bounds="-1 <= y <= 1",
        at_zero=0, parity=-1,
    ),
    Function(
        "cos", latex=r"\cos", sympy="cos", arb="cos", derivative="-sin(x)", bounds="-1 <= y <= 1",
        at_zero=1, parity=1,
    ),
    Function("tan", latex=r"\tan", sympy="tan", means="sin(x)/cos(x)"),
    Function("cot", latex=r"\cot", sympy="cot", means="cos(x)/sin(x)"),
    Function("sec", latex=r"\sec", sympy="sec", means="1/cos(x)"),
    Function("csc", latex=r"\csc", sympy="csc", means="1/sin(x)"),
    Function(
        "atan", "arctan", latex=r"\arctan", sympy="atan", arb="atan", derivative="1/(1 + x**2)",
        bounds="-pi/2 < y < pi/2", at_zero=0, parity=-1, increasing=True,
    ),
    Function(
        "asin", "arcsin", latex=r"\arcsin", sympy="asin", arb="asin",
        derivative="1/sqrt(1 - x**2)", domain="-1 <= x <= 1", bounds="-pi/2 <= y <= pi/2",
        at_zero=0, parity=-1, increasing=True,
    ),
    Function("acos", "arccos", latex=r"\arccos", sympy="acos", means="pi/2 - asin(x)"),
    Function(
        "erf", sympy="erf", arb="erf", derivative="2*exp(-x**2)/sqrt(pi)", bounds="-1 < y < 1",
        at_zero=0, parity=-1, increasing=True,
    ),
    Function("erfc", sympy="erfc", means="1 - erf(x)"),
    Function("normcdf", "ndtr", means="(1 + erf(x/sqrt(2)))/2"),
    Function(
        "gamma", latex=r"\Gamma", sympy="gamma", arb="gamma", derivative="gamma(x)*polygamma(0, x)"
    ),
    Function("loggamma", "lgamma gammaln", sympy="loggamma", means="log(gamma(x))"),
    Function("factorial", sympy="factorial", means="gamma(x + 1)"),
    Function(
        "beta", arity=2, latex=r"\mathrm{B}", sympy="beta", means="gamma(x)*gamma(y)/gamma(x + y)"
    ),
    Function("binomial", "comb", arity=2, sympy="binomial"),
    Function("digamma", sympy="digamma", means="polygamma(0, x)"),
    Function("polygamma", arity=2, sympy="polygamma", derivative="polygamma(x + 1, y)"),
    Function(
        "besseli", arity=2, sympy="besseli", arb="bessel_i", domain="y >= 0",
        derivative="(besseli(x - 1, y) + besseli(x + 1, y))/2",
    ),
    Function(
        "besselk", arity=2, sympy="besselk", arb="bessel_k", domain="y > 0",
        derivative="-(besselk(x - 1, y) + besselk(x + 1, y))/2",
    ),
    # Printed as a word, since \zeta(s + 1) would be read back as a product.
    Function(
        "zeta", "Zeta", latex=r"\operatorname{Zeta}", sympy="zeta", arb="zeta", domain="x > 1",
        bounds="y > 1",
    ),
    Function("hurwitz", arity=2, latex=r"\zeta", arb="zeta", domain="x > 1, y > 0"),
    Function("transpose"),
    Function("inverse", "inv", means="x**(-1)"),
    Function("trace", "tr Tr", latex=r"\operatorname{tr}"),
    Function("det", latex=r"\det"),
    Function("norm", arity=None),
    Function("inner", arity=2),
    Function("E", arity=None, latex=r"\mathbb{E}"),
    Function("Var", "var", arity=None),
    Function("Cov", "cov", arity=None),
)  # fmt: skip

FUNCTIONS = {row.name: row for row in _ROWS}
SPELLINGS = {word: row.name for row in _ROWS for word in (row.name, *row.spellings.split())}

# Letters that name a standard function of so many arguments, unless the author defines them.
CUSTOMARY = {
    ("B", 2): "beta",
    (r"\mathrm{beta}", 2): "beta",
    (r"\mathrm{gamma}", 1): "gamma",
    (r"\sigma", 1): "sigmoid",
    (r"\Phi", 1): "normcdf",
    (r"\psi", 1): "digamma",
    (r"\zeta", 1): "zeta",
    (r"\zeta", 2): "hurwitz",
    ("E", 1): "E",
}
