"""A noise model: a density that has been checked to be one."""

import re
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from symbolic_nll.errors import AssumptionError, Error
from symbolic_nll.models.algebra.symbols import named
from symbolic_nll.models.catalogue import ALIASES, CATALOGUE
from symbolic_nll.models.checks.points import admits, points
from symbolic_nll.models.checks.validity import checked
from symbolic_nll.models.family import Conditions, Family, listed, read_family, unknown
from symbolic_nll.models.support import Support
from symbolic_nll.models.wording import inline
from symbolic_nll.proof.claims import Formula
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import ONE, Node, Relation

if TYPE_CHECKING:
    from symbolic_nll.models.checks.integrals import Evaluation

_NAME = re.compile(r"[A-Za-z][A-Za-z']+([ _-][A-Za-z]+)*")


class NoiseModel:
    """The density p(y | mu) of a label given a prediction, or the name of a built-in one.

    With `residual` the formula is the density of y - mu. With `normalise` it is divided by its
    mass; otherwise what is not a density raises NotADensityError.
    """

    def __init__(
        self,
        density: Formula,
        assume: Conditions = (),
        support: Formula | None = None,
        *,
        residual: str | None = None,
        label: str | None = None,
        prediction: str | None = None,
        name: str = "",
        normalise: bool = False,
    ) -> None:
        self.name = self.title = name
        if isinstance(density, Family):
            family = density
        elif is_name(density):
            if support or residual:
                raise Error(f"a built-in model has its own support and variables: {density}")
            key = key_among("built-in model", ALIASES.get(density.lower()) or density, CATALOGUE)
            self.name, self.title = name or key, name or CATALOGUE[key].title
            family = built_in(key, assume, label, prediction)
        else:
            family = read_family(
                density, assume, support, residual=residual, label=label, prediction=prediction
            )
        if normalise:
            from symbolic_nll.models.checks.normalising import normalised

            family = normalised(family)
        self.family = family
        self.sign, self.mass = checked(self.family)

    @property
    def support(self) -> Support:
        return self.family.support

    @property
    def scalar(self) -> bool:
        return self.family.scalar

    @cached_property
    def density(self) -> Any:
        return self.family.to_sympy(self.family.formula)

    @property
    def label(self) -> Any:
        return self.family.to_sympy(self.family.label)

    @property
    def prediction(self) -> Any:
        return self.family.to_sympy(self.family.prediction)

    @property
    def parameters(self) -> tuple[Any, ...]:
        return tuple(map(self.family.to_sympy, self.family.parameters))

    @cached_property
    def example(self) -> dict[str, float]:
        """A valid value for the prediction and for each parameter."""
        family = self.family
        if not family.scalar:
            return {}
        symbols = (family.prediction, *family.parameters)
        point = next(points(symbols, family.conditions, {family.prediction: 0}), None)
        if point is None:
            raise AssumptionError("no values were found that meet the conditions")
        return {str(family.to_sympy(symbol)): float(value) for symbol, value in point.items()}

    def admits(self, values: Mapping[str, float]) -> bool:
        """Whether values, by name, meet the conditions that concern them."""
        family = self.family
        symbols = (family.label, family.prediction, *family.parameters)
        by_name = {str(family.to_sympy(symbol)): symbol for symbol in symbols}
        point = {by_name[name]: Fraction(str(value)) for name, value in values.items()}
        return admits(family.known, point)

    @cached_property
    def _mean(self) -> "Evaluation | None":
        from symbolic_nll.models.checks.moments import mean

        return mean(self.family)

    @cached_property
    def moments(self) -> "dict[str, Evaluation]":
        """Those of "mean" and "variance" that were found, with their conditions and verdicts."""
        from symbolic_nll.models.checks.moments import variance

        found = {"mean": self._mean, "variance": self._mean and variance(self.family, self._mean)}
        return {name: moment for name, moment in found.items() if moment}

    @property
    def mean(self) -> Any | None:
        return self._mean and self.family.to_sympy(self._mean.value)

    @property
    def variance(self) -> Any | None:
        moment = self.moments.get("variance")
        return moment and self.family.to_sympy(moment.value)

    @cached_property
    def derivation(self) -> Derivation:
        """Mass, mean and variance as checked steps."""
        family = self.family
        page = Derivation(f"The {self.title or 'given'} density", family.conditions, strict=False)
        page.say(f"The label {inline(family.label)} has a density of total mass one.")
        page.claim(Relation("=", family.support.total(family.formula), ONE), "the total mass")
        for name, moment in self.moments.items():
            proviso = f"exists if {inline(*moment.conditions)}, and " if moment.conditions else ""
            page.say(f"Its {name} {proviso}is")
            page.assume(*(need for need in moment.needs if need not in page.assumptions))
            page.claim(Relation("=", moment.integral, moment.value), f"the {name}")
        return page

    def __repr__(self) -> str:
        return f"<NoiseModel {self.name or plain(self.family.formula)}>"

    def _repr_markdown_(self) -> str:
        family = self.family
        conditions = ", ".join(f"${latex(condition)}$" for condition in family.known)
        head = rf"p({latex(family.label)} \mid {latex(family.prediction)})"
        mass = f"total mass 1 *({self.mass.status})*"
        facts = "; ".join(filter(None, (conditions, mass)))
        return f"$${head} = {latex(family.formula)}$$\n\n{facts}"


def is_name(source: Formula) -> bool:
    """No density is a single word."""
    return isinstance(source, str) and bool(_NAME.fullmatch(source))


def key_among(kind: str, name: str, keys: Collection[str]) -> str:
    key = re.sub("[ -]", "_", name.lower())
    if key not in keys:
        raise unknown(kind, name, keys)
    return key


def built_in(
    key: str, assume: Conditions = (), label: str | None = None, prediction: str | None = None
) -> Family:
    entry = CATALOGUE[key]
    conditions = [*entry.assume, *listed(assume)]
    family = read_family(
        entry.density, conditions, entry.support, label=entry.label, prediction=entry.prediction
    )
    wanted = {family.label: label, family.prediction: prediction}
    names: dict[Any, Node] = {old: named(new) for old, new in wanted.items() if new}
    if clash := set(names.values()) & set(family.parameters):
        raise Error(f"{plain(clash.pop())} is already a parameter of the {entry.title} model")
    return family.with_values(names) if names else family
