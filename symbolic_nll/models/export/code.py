"""A loss as the source of a NumPy, PyTorch or JAX function."""

import keyword
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any

import sympy
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.export.stable import stable
from symbolic_nll.models.family import Family, unknown
from symbolic_nll.models.problem import Problem
from symbolic_nll.models.split import Split
from symbolic_nll.syntax.bridge import sympy_name, to_sympy
from symbolic_nll.syntax.names import without_bold
from symbolic_nll.syntax.tree import Call, Node, Symbol, subtract, walk


@dataclass(frozen=True, slots=True)
class Library:
    """`spellings` holds the routines that do not go by their usual name, as templates."""

    arrays: str
    special: str
    imports: dict[str, str]
    spellings: dict[str, str]


LIBRARIES = {
    "numpy": Library(
        "np",
        "special",
        {"np": "import numpy as np", "special": "from scipy import special"},
        {
            "besseli": "special.iv({}, {})",
            "besselk": "special.kv({}, {})",
            "logbesseli": "(np.log(special.ive({0}, {1})) + np.abs({1}))",
            "logbesselk": "(np.log(special.kve({0}, {1})) - ({1}))",
        },
    ),
    "torch": Library(
        "torch",
        "torch.special",
        {"torch": "import torch"},
        {"pick": "torch.take_along_dim({}, {}[..., None], -1)[..., 0]"},
    ),
    "jax": Library(
        "jnp",
        "special",
        {"jnp": "import jax.numpy as jnp", "special": "from jax.scipy import special"},
        {},
    ),
}
_ORDINARY = (
    "exp log sqrt log1p expm1 sin cos tan sinh cosh tanh floor sign logaddexp maximum minimum"
)
_SPECIAL = "erf erfc xlogy xlog1py expit i0e i1e"
_ROUTINES = {
    **{name: f"ARRAYS.{name}(ALL)" for name in _ORDINARY.split()},
    **{name: f"SPECIAL.{name}(ALL)" for name in _SPECIAL.split()},
    **{
        name: f"ARRAYS.arc{name[1:]}(ALL)"
        for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")
    },
    "Abs": "ARRAYS.abs({})",
    "sech": "(1/ARRAYS.cosh({}))",
    "lgamma": "SPECIAL.gammaln({})",
    "gamma": "ARRAYS.exp(SPECIAL.gammaln({}))",
    "logcdf": "SPECIAL.log_ndtr({})",
    "logsumexp": "SPECIAL.logsumexp({}, -1)",
    "logdet": "ARRAYS.linalg.slogdet({})[1]",
    "pick": "ARRAYS.take_along_axis({}, {}[..., None], -1)[..., 0]",
    "quadratic": "ARRAYS.sum({} * ARRAYS.linalg.solve({}, {}[..., None])[..., 0], -1)",
}
_IN_MATH = ("exp", "log", "sqrt", "lgamma", "gamma", "erf", "log1p")
_RESERVED = ("np", "jnp", "torch", "special", "math", "max", "ValueError")
# A network's column of predictions would otherwise be paired with each of a row of labels.
_SAME_SHAPE = """if ({y} - {mu}).numel() > max({y}.numel(), {mu}.numel()):
    raise ValueError("{y} and {mu} differ in shape")"""
# No typed name can begin with a space.
_RESIDUAL, _LOSS, _WEIGHTS, _PENALTY = map(Symbol, (" residual", " loss", " weights", " penalty"))


class _Printer(StrPrinter):  # type: ignore[misc]
    """`trained` are the names by which a gradient may be taken."""

    def __init__(self, library: str, prediction: str, trained: Iterable[str]) -> None:
        super().__init__()
        self.trained = [*map(sympy.Symbol, trained)]
        self.name, self.library, self.prediction = library, LIBRARIES[library], prediction

    def _print(self, expr: Any, **options: Any) -> Any:
        # SymPy skips `_print_Function` for a function that has a printing method of its own.
        if isinstance(expr, sympy.Function) and not isinstance(expr, sympy.Piecewise):
            return self._applied(type(expr).__name__, *expr.args)
        return super()._print(expr, **options)

    def _applied(self, name: str, *args: Any) -> str:
        if not any(arg.free_symbols for arg in args) and name in _IN_MATH:
            return f"math.{name}({self._print(args[0])})"
        template = self.library.spellings.get(name) or _ROUTINES.get(name)
        if template is None:
            raise Error(f"{name} cannot be written for {self.name}")
        written = [self._array(arg) for arg in args]
        text = template.replace("ARRAYS", self.library.arrays).replace(
            "SPECIAL", self.library.special
        )
        return text.replace("ALL", ", ".join("{}" for _ in args)).format(*written)

    def _array(self, expr: Any) -> str:
        """PyTorch takes no plain number where it wants a tensor."""
        text = self._print(expr)
        wrapped = self.name == "torch" and not expr.free_symbols
        return f"{self.prediction}.new_tensor({text})" if wrapped else str(text)

    def _print_Add(self, expr: Any, order: Any = None) -> str:
        ordered = sorted(expr.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
        return str(super()._print_Add(sympy.Add(*ordered, evaluate=False), order="none"))

    def _print_Pow(self, expr: Any, rational: bool = False) -> str:
        if abs(expr.exp) == sympy.S.Half:
            return "1/" * bool(expr.exp < 0) + self._applied("sqrt", expr.base)
        return str(super()._print_Pow(expr, rational=True))

    def _print_LatticeOp(self, expr: Any) -> str:
        join = sympy.Function("maximum" if isinstance(expr, sympy.Max) else "minimum")
        return str(self._print(reduce(join, expr.args)))

    _print_Max = _print_Min = _print_LatticeOp

    def _print_Piecewise(self, expr: Any) -> str:
        (value, test), *rest = expr.args
        if test is sympy.true:
            return self._array(value)
        other = sympy.Piecewise(*rest) if rest else sympy.Symbol("math.nan")
        where = f"{self.library.arrays}.where({self._print(test)}, {{}}, {{}})"
        branches = ((value, where.format("{}", 1)), (other, where.format(1, "{}")))
        return where.format(*(self._array(self._shielded(*branch)) for branch in branches))

    def _shielded(self, branch: Any, selected: str) -> Any:
        """A case that is not taken must not pass on a gradient of 0 times infinity."""
        harmless = branch.replace(sympy.Abs, sympy.Id).is_polynomial(*self.trained)
        if harmless or self.name == "numpy":
            return branch
        return branch.xreplace({s: sympy.Symbol(selected.format(s)) for s in self.trained})

    def _print_Relational(self, expr: Any) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"

    def _print_And(self, expr: Any) -> str:
        joint = " & " if isinstance(expr, sympy.And) else " | "
        return joint.join(self.parenthesize(arg, PRECEDENCE["Atom"]) for arg in expr.args)

    _print_Or = _print_And

    def _print_Pi(self, expr: Any) -> str:
        return "math.pi"

    def _print_Exp1(self, expr: Any) -> str:
        return "math.e"

    def _print_Infinity(self, expr: Any) -> str:
        return "math.inf"

    def _print_Integral(self, expr: Any) -> str:
        raise Error("the formula holds an integral or a series that has no closed form")

    _print_Sum = _print_Product = _print_Derivative = _print_Integral


def source(problem: Problem, library: str, *, full: bool, reduction: str) -> str:
    """The function's text. A prior's penalty is added, unless there is a loss for each example."""
    for option, value, choices in (
        ("library", library, LIBRARIES),
        ("reduction", reduction, ("mean", "sum", "none")),
    ):
        if value not in choices:
            raise unknown(option, value, choices)
    family, arrays = problem.family, LIBRARIES[library].arrays
    y, mu = family.label, family.prediction
    lines = _assignments(problem, full=full, penalised=reduction != "none")
    sizes = _sizes(problem)
    used = [symbol for symbol in free_symbols(*lines.values()) if symbol not in lines]
    inputs = dict.fromkeys([y, mu, *(s for s in problem.parameters if s in used), *used])
    names = _identifiers([*inputs, *lines])
    arguments = [names[symbol] for symbol in inputs if symbol not in sizes]

    body = [f"{names[size]} = {names[mu]}.shape[-1]" for size in inputs if size in sizes]
    if library == "torch":
        like = f"dtype={names[mu]}.dtype, device={names[mu]}.device"
        kept = (mu, y) if family.has_entries else (mu,)
        converted = (names[symbol] for symbol in inputs if symbol not in kept)
        body += [f"{name} = torch.as_tensor({name}, {like})" for name in converted]
        if family.scalar:
            body += _SAME_SHAPE.format(y=names[y], mu=names[mu]).splitlines()
    trained = (_RESIDUAL, _WEIGHTS, mu, *problem.learned) if family.scalar else (_WEIGHTS,)
    printer = _Printer(library, names[mu], (names[s] for s in trained if s in names))
    symbols = {symbol: sympy.Symbol(name) for symbol, name in names.items()}
    body += [f"{names[s]} = {printer.doprint(to_sympy(v, symbols))}" for s, v in lines.items()]
    if _PENALTY in lines:
        share = f"/math.prod({names[_LOSS]}.shape)" * (reduction == "mean")
        total = f"{arrays}.sum({names[_PENALTY]}){share}"
        body.append(f"return {arrays}.{reduction}({names[_LOSS]}) + {total}")
    elif reduction == "none":
        body.append(f"return {names[_LOSS]}")
    else:
        body.append(f"return {arrays}.{reduction}({names[_LOSS]})")

    head = f"def {_function_name(problem, full=full)}({', '.join(arguments)}):"
    function = "\n    ".join([head, f'"""{_summary(problem, full, reduction)}"""', *body])
    modules = {"math": "import math", **LIBRARIES[library].imports}
    imports = [line for name, line in modules.items() if re.search(rf"\b{name}\.", function)]
    return "\n".join([*imports, "", "", function, ""]).lstrip()


@lru_cache
def compiled(problem: Problem, library: str, *, full: bool, reduction: str) -> Callable[..., Any]:
    # The source holds only our own templates, numbers and sanitised names.
    namespace: dict[str, Callable[..., Any]] = {}
    exec(source(problem, library, full=full, reduction=reduction), namespace)
    return namespace[_function_name(problem, full=full)]


def _function_name(problem: Problem, *, full: bool) -> str:
    words = re.findall("[a-z]+", problem.title.lower())
    return "_".join([*(words or ["model"]), "nll" if full else "loss"])


def _summary(problem: Problem, full: bool, reduction: str) -> str:
    what = problem.customary.name if problem.customary else "loss"
    what = "negative log likelihood" if full else what
    text = f"The {what} of each example." if reduction == "none" else f"The {reduction} {what}."
    text = text.replace("The sum", "The total")
    if problem.prior and reduction != "none":
        text += " The prior's penalty on the weights is added."
    return text + " Classes count from 0, along the last axis." * problem.family.has_entries


def _assignments(problem: Problem, *, full: bool, penalised: bool) -> dict[Symbol, Node]:
    def formula(split: Split, family: Family, scale: Term, variable: Symbol) -> Node:
        value = split.whole if full else (scale * Term.of(split.loss)).node
        return stable(family.at_residual(split.within_walls(value), variable), family)

    family, prior = problem.family, problem.prior
    loss = formula(problem.split, family, Term(), _RESIDUAL)
    lines: dict[Symbol, Node] = {}
    if mentions(loss, _RESIDUAL):
        lines[_RESIDUAL] = subtract(family.label, family.prediction)
    lines[_LOSS] = loss
    if prior and penalised:
        lines[_PENALTY] = formula(prior.split, prior.family, problem.penalty_weight, _WEIGHTS)
    return lines


def _sizes(problem: Problem) -> set[Node]:
    """The symbols that are the length of the prediction, and so need not be passed."""
    shapes = (c for c in walk(*problem.family.known) if isinstance(c, Call) and c.name == "reals")
    return {size for shape in shapes for size in shape.args}


def identifier(name: str) -> str:
    """A symbol's name as Python can take it."""
    word = "_".join(re.findall("[A-Za-z0-9]+", name))
    word += "_" * (keyword.iskeyword(word) or word in _RESERVED)
    return word if word.isidentifier() else f"_{word}"


def _identifiers(symbols: list[Symbol]) -> dict[Symbol, str]:
    names: dict[Symbol, str] = {}
    for symbol in symbols:
        name = identifier(sympy_name(replace(symbol, name=without_bold(symbol.name))))
        while name in names.values():
            name += "_"
        names[symbol] = name
    return names
