"""A loss as the source of a NumPy, PyTorch or JAX function."""

import keyword
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.shapes import UNSTATED
from symbolic_nll.models.checks.points import Point
from symbolic_nll.models.export.agreement import hold_gradients, hold_values
from symbolic_nll.models.export.plan import LOSS, PENALTY, RESIDUAL, WEIGHTS, Plan, planned
from symbolic_nll.models.export.precision import DECORATOR, WIDENERS, needs_widening
from symbolic_nll.models.export.printing import Printer, with_where
from symbolic_nll.models.export.routines import DEFINITIONS, LIBRARIES, TRACED, Library
from symbolic_nll.models.export.samples import Samples
from symbolic_nll.models.export.tape import detached
from symbolic_nll.models.family import unknown
from symbolic_nll.models.problem import Problem
from symbolic_nll.syntax.bridge import sympy_name
from symbolic_nll.syntax.names import without_bold
from symbolic_nll.syntax.tree import Symbol

_RESERVED = re.compile(
    "np|jnp|jax|torch|special|math|max|map|len|sum|range|float|isinstance|ValueError|shapes|wrong"
)
# A column of one argument would otherwise be paired with each of a row of another.
_SAME_EXAMPLES = """shapes = [{shapes}]
if math.prod(ARRAYS.broadcast_shapes(*shapes)) > max(map(math.prod, shapes)):
    raise ValueError(f"the examples in {names} differ in shape: {{shapes}}")"""
_SIZE = """if {name}.shape[-{rank}:] != {sizes}:
    raise ValueError(f"{name} has the shape {{{name}.shape}}, which should end in {{{sizes}}}")"""
# One-hot rows would otherwise be read as that many class numbers.
_ONE_HOT = """if {y}.ndim > len({batch}) and {y}.shape[-1] == {vector}.shape[-1]:
    raise ValueError(
        f"{y} must hold one class number for each example, in the shape {{(*{batch},)}}, "
        f"but has {{(*{y}.shape,)}}; for one-hot labels pass {y}.argmax(-1)"
    )"""
_CLASS = """wrong = (({y} < 0) | ({y} >= {vector}.shape[-1]) | ({y} % 1 != 0)).any()
if {concrete}wrong:
    raise ValueError(f"{y} must be a class from 0 to {{{vector}.shape[-1] - 1}}")"""


def source(problem: Problem, library: str, *, full: bool, reduction: str) -> str:
    """The function's text. A prior's penalty is added, unless there is a loss for each example."""
    for option, value, choices in (
        ("library", library, LIBRARIES),
        ("reduction", reduction, ("mean", "sum", "none")),
    ):
        if value not in choices:
            raise unknown(option, value, choices)
    penalised = problem.prior is not None and reduction != "none"
    plan = _checked_values(problem, full=full, penalised=penalised)[0].plan
    if LIBRARIES[library].detached and not plan.shapes:
        _check_gradients(problem, full=full, penalised=penalised)
    return _written(problem, plan, LIBRARIES[library], full=full, reduction=reduction)


@lru_cache
def compiled(problem: Problem, library: str, *, full: bool, reduction: str) -> Callable[..., Any]:
    text = source(problem, library, full=full, reduction=reduction)
    try:
        return _run(text)[_function_name(problem, full=full)]
    except ModuleNotFoundError as missing:
        raise Error(f"running this code needs {missing.name}, which is not installed") from None


def _run(text: str) -> dict[str, Callable[..., Any]]:
    # The source holds only our own templates, numbers and sanitised names.
    namespace: dict[str, Callable[..., Any]] = {"detached": detached}
    exec(text, namespace)
    return namespace


@lru_cache
def _checked_values(
    problem: Problem, *, full: bool, penalised: bool
) -> tuple[Samples, list[Point]]:
    plan = planned(problem, full=full, penalised=penalised)
    known = (*problem.family.known, *(problem.prior.family.conditions if problem.prior else ()))
    samples = Samples(plan, problem.family, known)
    text = _written(problem, plan, LIBRARIES["numpy"], full=full, reduction="sum")
    return samples, hold_values(_run(text)[_function_name(problem, full=full)], samples)


@lru_cache
def _check_gradients(problem: Problem, *, full: bool, penalised: bool) -> None:
    """The loss alone lacks the terms that would be needed to train a fixed parameter."""
    samples, points = _checked_values(problem, full=full, penalised=penalised)
    plan = samples.plan
    trained = plan.arguments if full else (problem.family.prediction, *problem.learned, WEIGHTS)
    text = _written(problem, plan, TRACED, full=full, reduction="none")
    hold_gradients(_run(text)[_function_name(problem, full=full)], samples, points, trained)


def _written(problem: Problem, plan: Plan, spelling: Library, *, full: bool, reduction: str) -> str:
    library = spelling.name
    names = _identifiers([*plan.arguments, *plan.sizes, *plan.lines])
    label, prediction, *parameters = plan.arguments
    printer = Printer(spelling, names, plan.sizes, names[prediction])
    body = [*_conversions(plan, spelling, names), *_guards(plan, library, printer)]
    trained = [s for s in (RESIDUAL, prediction, *parameters) if s != label and spelling.detached]
    for symbol, value in plan.lines.items():
        body += printer.assigned(names[symbol], with_where(value, trained))
    result = names[LOSS] if reduction == "none" else f"ARRAYS.{reduction}({names[LOSS]})"
    if PENALTY in plan.lines:
        share = f"/math.prod({names[LOSS]}.shape)" * (reduction == "mean")
        # Only the check asks for each example's, and it gives each a weight of its own.
        added = names[PENALTY] if reduction == "none" else f"ARRAYS.sum({names[PENALTY]})"
        result += f" + {added}{share}"

    arguments = ", ".join(names[symbol] for symbol in plan.arguments)
    head = f"def {_function_name(problem, full=full)}({arguments}):"
    summary = _summary(problem, plan, full=full, reduction=reduction)
    function = "\n".join([head, f'"""{summary}"""', *body, f"return {result}"]).replace(
        "\n", "\n    "
    )
    needed: list[str] = []
    for name, definition in reversed(DEFINITIONS.items()):  # one may use those above it
        if any(re.search(rf"\b{name}\(", user) for user in (function, *needed)):
            needed.insert(0, definition.strip())
    if library in WIDENERS and needs_widening(plan):
        needed, function = [WIDENERS[library].strip(), *needed], f"{DECORATOR}\n{function}"
    text = spelling.spelled("\n\n\n".join([*needed, function]))
    modules = {name: f"import {name}" for name in ("functools", "inspect", "math")}
    modules |= spelling.imports
    imports = [line for name, line in modules.items() if re.search(rf"(?<![\w.]){name}\.", text)]
    return "\n".join([*imports, "", "", text, ""])


def _conversions(plan: Plan, library: Library, names: dict[Symbol, str]) -> Iterator[str]:
    """Unsigned labels would wrap around, and booleans cannot be subtracted."""
    like = names[plan.arguments[1]]
    for name in (names[symbol] for symbol in (plan.arguments[1::-1] + plan.arguments[2:])):
        if library.name == "torch" and name == like:
            yield f"{name} = torch.as_tensor({name})*1.0"
        elif library.name == "torch" and plan.classes and name == names[plan.arguments[0]]:
            yield f"{name} = torch.as_tensor({name}, device={like}.device)*1.0"
        else:
            yield f"{name} = {library.converted.format(name, like=like)}"


def _guards(plan: Plan, library: str, printer: Printer) -> Iterator[str]:
    unread = set(plan.sizes)
    for symbol, sizes in plan.shapes.items():
        name = printer.text(symbol)
        fresh = {size: axis for axis, size in enumerate(sizes, -len(sizes)) if size in unread}
        unread -= fresh.keys()
        yield from (f"{printer.text(size)} = {name}.shape[{axis}]" for size, axis in fresh.items())
        if UNSTATED not in sizes and len(fresh) < len(sizes):
            wanted = f"({', '.join(map(printer.text, sizes))}{',' * (len(sizes) == 1)})"
            yield _SIZE.format(name=name, rank=len(sizes), sizes=wanted)
    batched = {printer.text(s): len(plan.shapes.get(s, ())) for s in plan.arguments if s != WEIGHTS}
    shapes = [f"{name}.shape" + f"[:-{rank}]" * bool(rank) for name, rank in batched.items()]
    y = printer.text(plan.arguments[0])
    if plan.classes:
        yield _ONE_HOT.format(y=y, vector=printer.text(plan.classes), batch=shapes[1])
    yield _SAME_EXAMPLES.format(shapes=", ".join(shapes), names=", ".join(batched))
    if plan.classes:
        # Under jax.jit no value is known yet, and such a label gives NaN.
        concrete = "not isinstance(wrong, jax.core.Tracer) and " * (library == "jax")
        yield _CLASS.format(y=y, vector=printer.text(plan.classes), concrete=concrete)


def _function_name(problem: Problem, *, full: bool) -> str:
    words = re.findall("[a-z]+", problem.title.lower())
    return "_".join([*(words or ["model"]), "nll" if full else "loss"])


def _summary(problem: Problem, plan: Plan, *, full: bool, reduction: str) -> str:
    what = problem.customary.name if problem.customary else "loss"
    what = "negative log likelihood" if full else what
    text = f"The {what} of each example." if reduction == "none" else f"The {reduction} {what}."
    text = text.replace("The sum", "The total")
    if PENALTY in plan.lines:
        text += " The prior's penalty on the weights is added."
    elif problem.prior:
        text += " The prior's penalty is left out."
    return text + " Classes count from 0, along the last axis." * bool(plan.classes)


def identifier(name: str) -> str:
    """A symbol's name as Python can take it."""
    word = "_".join(re.findall("[A-Za-z0-9]+", name))
    word = re.sub("ARRAYS|SPECIAL|DETACHED|DEVICE", lambda found: found[0].lower(), word)
    word += "_" * (keyword.iskeyword(word) or bool(_RESERVED.fullmatch(word)))
    return word if word.isidentifier() else f"_{word}"


def _identifiers(symbols: list[Symbol]) -> dict[Symbol, str]:
    names: dict[Symbol, str] = {}
    for symbol in symbols:
        name = identifier(sympy_name(Symbol(without_bold(symbol.name), symbol.sub, symbol.sup)))
        while name in names.values():
            name += "_"
        names[symbol] = name
    return names
