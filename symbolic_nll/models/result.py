"""From a density to its checked loss."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any

from symbolic_nll.errors import Error
from symbolic_nll.models.family import Conditions, listed, unknown
from symbolic_nll.models.links import linked, with_signs
from symbolic_nll.models.model import NoiseModel
from symbolic_nll.models.naming import recognised
from symbolic_nll.models.priors import Prior
from symbolic_nll.models.problem import Problem, parameters_named
from symbolic_nll.models.split import split
from symbolic_nll.models.writing.argument import argument
from symbolic_nll.models.writing.notation import Notation
from symbolic_nll.models.writing.setting import Setting
from symbolic_nll.proof.blocks import Step
from symbolic_nll.proof.claims import Formula
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Symbol

if TYPE_CHECKING:
    from symbolic_nll.models.meaning.properties import Meaning

CHOICES = {
    "labels": ("given", "signs"),
    "reduction": ("mean", "sum"),
    "pace": ("compact", "stepwise"),
}


@dataclass(frozen=True, repr=False)
class Result:
    """For one example, -log p = constant + scale × loss. These are SymPy expressions."""

    model: NoiseModel
    setting: Setting
    derivation: Derivation

    @property
    def problem(self) -> Problem:
        return self.setting.problem

    @cached_property
    def constant(self) -> Any:
        return self.problem.family.to_sympy(self.problem.split.constant)

    @cached_property
    def scale(self) -> Any:
        return self.problem.family.to_sympy(self.problem.split.scale)

    @cached_property
    def loss(self) -> Any:
        """Infinite off the support, where that moves with what is learned."""
        return self.problem.family.to_sympy(self.problem.loss)

    @property
    def prediction(self) -> Any:
        """What the loss is a function of: after a link, the model's raw output."""
        return self.problem.family.to_sympy(self.problem.family.prediction)

    @property
    def weight(self) -> Any | None:
        """The factor of a prior's penalty, beside the mean or the sum of the loss."""
        return self.problem.prior and self.problem.family.to_sympy(self.setting.penalty_weight)

    @property
    def name(self) -> str | None:
        return self.problem.customary.name if self.problem.customary else None

    @property
    def steps(self) -> list[Step]:
        return self.derivation.steps

    @cached_property
    def meaning(self) -> "Meaning":
        from symbolic_nll.models.meaning.properties import Meaning

        return Meaning(self.problem)

    def code(
        self, library: str = "numpy", *, full: bool = False, reduction: str | None = None
    ) -> str:
        """The source of a function for "numpy", "torch" or "jax": the loss, or the `full` NLL."""
        from symbolic_nll.models.export.code import source

        reduction = reduction or ("mean" if self.setting.mean else "sum")
        self._warn_if_unpenalised(reduction)
        return source(self.problem, library, full=full, reduction=reduction)

    def function(
        self, library: str = "numpy", *, full: bool = False, reduction: str = "none"
    ) -> Callable[..., Any]:
        """That code, ready to call. By default it gives a value for each example."""
        from symbolic_nll.models.export.code import compiled

        self._warn_if_unpenalised(reduction)
        return compiled(self.problem, library, full=full, reduction=reduction)

    def _warn_if_unpenalised(self, reduction: str) -> None:
        if self.problem.prior and reduction == "none":
            warnings.warn(
                "the loss of each example leaves out the prior's penalty; "
                'pass reduction="mean" or reduction="sum" to add it',
                stacklevel=3,
            )

    def values(self, point: Mapping[str, Any], *, full: bool = False) -> Any:
        """The loss of each example in NumPy, without a prior's penalty.

        `point` holds arrays by name, and may hold more.
        """
        from symbolic_nll.models.export.code import compiled, identifier

        function = compiled(self.problem, "numpy", full=full, reduction="none")
        given = {identifier(name): value for name, value in point.items()}
        return function(*(given[name] for name in signature(function).parameters))

    def __repr__(self) -> str:
        return f"<Result {plain(self.problem.loss)}>"

    def __str__(self) -> str:
        return str(self.derivation)

    def _repr_markdown_(self) -> str:
        return self.derivation._repr_markdown_()


def derive(
    source: NoiseModel | Formula,
    *,
    assume: Conditions = (),
    support: Formula | None = None,
    residual: str | None = None,
    label: str | None = None,
    prediction: str | None = None,
    normalise: bool = False,
    learn: Iterable[str] | str = (),
    per_example: Iterable[str] | str = (),
    link: Formula | None = None,
    labels: str = "given",
    prior: NoiseModel | Formula | None = None,
    notation: str = "function",
    reduction: str = "mean",
    pace: str = "compact",
) -> Result:
    """Derive the loss of a model, a built-in model's name, or a density. See docs/deriving.md."""
    for option, value in (("labels", labels), ("reduction", reduction), ("pace", pace)):
        if value not in CHOICES[option]:
            raise unknown(option, value, CHOICES[option])
    assume = listed(assume)
    if not isinstance(source, NoiseModel):
        source = NoiseModel(
            source, assume, support,
            residual=residual, label=label, prediction=prediction, normalise=normalise,
        )  # fmt: skip
    elif support or residual or label or prediction or normalise or (assume and prior is None):
        raise Error("a NoiseModel is complete: give its conditions and names when you make it")

    family, equation = linked(source.family, link) if link is not None else (source.family, None)
    if labels == "signs":
        family = with_signs(family)
    learned = parameters_named(learn, family)
    indexed = tuple(p for p in family.parameters if p.sub == (Symbol("i"),))
    varying = tuple(dict.fromkeys(parameters_named(per_example, family) + indexed))
    parts = split(family, learned, varying)
    belief = None if prior is None else Prior.read(prior, assume, family.names)
    customary = recognised(parts.within_walls(parts.loss), family)
    problem = Problem(source.title, family, learned, varying, equation, belief, parts, customary)

    taken = {symbol.name for symbol in (*problem.parameters, family.prediction)}
    symbols = Notation.read(notation, family.label, taken)
    setting = Setting(problem, symbols, mean=reduction == "mean")
    return Result(source, setting, argument(setting, stepwise=pace == "stepwise"))
