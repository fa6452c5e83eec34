"""A checked result as functions of numbers, at given values of its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symbolic_nll.errors import Error
from symbolic_nll.models.model import NoiseModel
from symbolic_nll.models.result import Result
from symbolic_nll.models.wording import capitalised
from symbolic_nll.syntax.bridge import symbol_named, to_sympy
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Bind, walk

Array = NDArray[np.float64]
_LADDER = (-1000, -10, -5, -1, -0.99, -0.01, 0, 0.01, 0.99, 1, 1.01, 2, 2.01, 5, 10, 1000)
_STEP = 1e-6


def admitted(model: NoiseModel, name: str) -> tuple[float, ...]:
    """Some values, in order, that a parameter or the prediction may take, the rest being usual."""
    trials = sorted({*_LADDER, model.example[name]})
    return tuple(float(t) for t in trials if model.admits({**model.example, name: t}))


def can_draw(model: NoiseModel) -> bool:
    """Whether it predicts one number, by a formula with no sum or integral left in it."""
    return model.scalar and not any(isinstance(node, Bind) for node in walk(model.family.formula))


def shown(name: str) -> str:
    return plain(symbol_named(name))


@dataclass(frozen=True)
class Curves:
    name: str
    result: Result
    values: Mapping[str, float]  # of the parameters
    predictions: tuple[float, ...]  # some that are admitted, in order

    @classmethod
    def of(cls, result: Result) -> Self:
        model = result.model
        values = {symbol.name: model.example[symbol.name] for symbol in model.parameters}
        title = capitalised(model.title or "your density")
        return cls(title, result, values, admitted(model, model.prediction.name))

    def at(self, values: Mapping[str, float]) -> Self:
        """With those of the values that name its parameters."""
        own = {name: value for name, value in values.items() if name in self.values}
        changed = replace(self, values={**self.values, **own})
        if own and not self.result.model.admits({**self.result.model.example, **own}):
            raise Error(f"{changed.legend} breaks the conditions of the model")
        return changed

    @property
    def legend(self) -> str:
        settings = ", ".join(f"{shown(name)} = {value:.3g}" for name, value in self.values.items())
        return f"{self.name} ({settings})" if settings else self.name

    @property
    def usual_prediction(self) -> float:
        usual = self.result.model.example[self.result.prediction.name]
        return 2.0 if usual == 1 and 2 in self.predictions else usual  # log 1 would hide a term

    @property
    def discrete(self) -> bool:
        return self.result.model.support.discrete

    def ends(self, prediction: float) -> tuple[float, float]:
        """Of the support."""
        support = self.result.model.support
        points = support.values or (support.low, support.high)
        numbers = [self._number(to_sympy(point), prediction) for point in points]
        return min(numbers), max(numbers)

    @cached_property
    def is_noise(self) -> bool:
        """Whether the density is one of the residual alone, and so moves with the prediction."""
        labels = np.linspace(-0.7, 0.9, 5)
        return (
            not self.discrete
            and np.allclose(np.add(self.ends(0), 1.3), self.ends(1.3))
            and np.allclose(self.nll(labels, 0), self.nll(labels + 1.3, 1.3))
        )

    @property
    def variance(self) -> float | None:
        formula = self.result.model.variance
        value = np.nan if formula is None else self._number(formula, self.usual_prediction)
        return value if 0 < value < np.inf else None

    def nll(self, label: ArrayLike, prediction: ArrayLike) -> Array:
        return self._evaluated(label, prediction, full=True)

    def loss(self, label: ArrayLike, prediction: ArrayLike) -> Array:
        return self._evaluated(label, prediction, full=False)

    def density(self, label: ArrayLike, prediction: float) -> Array:
        return np.exp(-self.nll(label, prediction))

    def influence(self, label: ArrayLike, prediction: float) -> Array:
        """How hard a reading pulls the prediction up: minus the slope of its loss."""
        below, above = (self.loss(label, prediction + step) for step in (-_STEP, _STEP))
        with np.errstate(invalid="ignore"):
            return (below - above) / (2 * _STEP)

    def labels(self, low: float, high: float, prediction: float) -> Array:
        """Points of the support between two bounds, enough to draw a curve through."""
        start, end = (low, high) if self.is_noise else self.ends(prediction)
        low, high = max(low, start), min(high, end)
        if not self.discrete:
            return np.linspace(low, high, 403)[1:-1]
        if members := self.result.model.support.values:
            return np.array([self._number(to_sympy(member), prediction) for member in members])
        return np.arange(np.ceil(low), min(high, low + 1000) + 0.5)

    def allows(self, readings: Array) -> bool:
        if self.is_noise:
            return True
        low, high = self.ends(self.usual_prediction)
        whole = not self.discrete or np.all(readings == readings.round())
        finite = np.isfinite(self.nll(readings, self.usual_prediction))
        return bool(whole and np.all((low <= readings) & (readings <= high) & finite))

    def quantiles(self, shares: ArrayLike, prediction: float) -> Array:
        if self.discrete:
            labels = self.labels(-500, np.inf, prediction)
            mass = np.cumsum(self.density(labels, prediction))
            return np.asarray(labels[np.searchsorted(mass, np.multiply(shares, mass[-1]))])
        # Even steps of asinh are fine near the prediction and still reach far into the tails.
        low, high = np.clip(np.arcsinh(np.subtract(self.ends(prediction), prediction)), -12, 12)
        edges = prediction + np.sinh(np.linspace(low, high, 8001))
        mass = np.cumsum(self.density((edges[1:] + edges[:-1]) / 2, prediction) * np.diff(edges))
        return np.asarray(np.interp(np.multiply(shares, mass[-1]), mass, edges[1:]))

    def _evaluated(self, label: ArrayLike, prediction: ArrayLike, *, full: bool) -> Array:
        """Infinite where the formula has no value, as it is off the support."""
        labels, predictions = np.broadcast_arrays(np.asarray(label, float), prediction)
        point = {self.result.model.label.name: labels, self.result.prediction.name: predictions}
        with np.errstate(all="ignore"):
            values = self.result.values({**point, **self.values}, full=full)
        return np.where(np.isnan(values), np.inf, values) + np.zeros(labels.shape)

    def _number(self, formula: Any, prediction: float) -> float:
        point = {**self.values, self.result.prediction.name: prediction}
        value = formula.subs({symbol: point[symbol.name] for symbol in formula.free_symbols})
        return float(value) if value.is_extended_real else np.nan
