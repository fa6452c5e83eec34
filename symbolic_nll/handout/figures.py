"""The figures that go with noise models, computed from their checked formulas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from symbolic_nll.errors import Error
from symbolic_nll.handout.curves import Array, Curves, can_draw
from symbolic_nll.handout.drawing import PENS, Figure, Mark, Panel, Series
from symbolic_nll.models.model import NoiseModel
from symbolic_nll.models.result import Result, derive
from symbolic_nll.models.wording import capitalised

MAX_READINGS = 1000
READINGS = (1.2, 1.7, 2.0, 2.2, 2.6, 2.9, 5.6)  # for noise; the last is the outlier
_SHARES = (0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.97)  # for other models, quantiles serve as readings
_NORMAL_QUARTILES = 2 * NormalDist().inv_cdf(0.75)


@dataclass(frozen=True)
class Scene:
    """Models that are drawn together, their readings, and a constant prediction."""

    models: Sequence[Curves]
    readings: Array
    prediction: float

    @property
    def is_noise(self) -> bool:
        return all(model.is_noise for model in self.models)

    @property
    def legend(self) -> tuple[str, ...]:
        return tuple(model.legend for model in self.models)

    @property
    def data(self) -> str:
        if len(self.readings) > 12:
            return f"the {len(self.readings)} readings"
        return "the readings " + ", ".join(_rounded(y) for y in self.readings)


def figures(
    models: Iterable[str | NoiseModel | Result] | str,
    *,
    readings: Sequence[float] | None = None,
    prediction: float | None = None,
    parameters: Mapping[str, float] | None = None,
) -> list[Figure]:
    """Every figure that suits the models. Those with the same kind of label share their figures.

    `readings` and `prediction` apply to the models that allow them, `parameters` to those that
    have them. One that applies to no model is an error.
    """
    given = [models] if isinstance(models, str) else models
    results = [derive(m.model if isinstance(m, Result) else m) for m in given]
    curves = [Curves.of(result) for result in results if can_draw(result.model)]
    if not curves:
        raise Error("no model can be drawn; name one in closed form that predicts a number")
    parameters = parameters or {}
    if unknown := set(parameters) - {name for model in curves for name in model.values}:
        raise Error(f"no model in the figures has a parameter {min(unknown)}")
    data = None if readings is None else np.asarray(readings, float)
    if data is not None and not (0 < len(data) <= MAX_READINGS and np.all(abs(data) < 1e9)):
        raise Error(f"give 1 to {MAX_READINGS} readings, each smaller than 1e9 in size")
    scenes = [scene(group, data, prediction) for group in _groups(c.at(parameters) for c in curves)]
    if data is not None and not any(s.readings is data for s in scenes):
        raise Error("the readings are outside the support of every model in the figures")
    if prediction is not None and not any(s.prediction == prediction for s in scenes):
        raise Error(f"no model in the figures allows the prediction {prediction:g}")
    return [draw(s) for s in scenes for draw in DRAWINGS.values() if s.is_noise or draw != matched]


def kind_of_label(model: Curves) -> object:
    """Models can share a figure if this is the same for them."""
    return model.is_noise or (model.discrete, model.ends(model.usual_prediction), model.predictions)


def _groups(models: Iterable[Curves]) -> list[list[Curves]]:
    alike: dict[object, list[Curves]] = {}
    for model in models:
        alike.setdefault(kind_of_label(model), []).append(model)
    size = len(PENS)
    return [same[i : i + size] for same in alike.values() for i in range(0, len(same), size)]


def scene(
    models: Sequence[Curves], readings: Array | None = None, prediction: float | None = None
) -> Scene:
    """With the given readings and prediction where the models allow them, and else usual ones."""
    first = models[0]
    if readings is None or not all(model.allows(readings) for model in models):
        endless = first.is_noise and any(np.isinf(model.ends(0)).all() for model in models)
        quantiles = () if endless else first.quantiles(_SHARES, first.usual_prediction)
        readings = np.array([float(f"{y:.2g}") for y in quantiles] or READINGS)
    if first.is_noise:
        prediction = float(np.median(readings)) if prediction is None else prediction
    elif prediction is None or not first.predictions[0] <= prediction <= first.predictions[-1]:
        prediction = first.usual_prediction
    return Scene(models, readings, prediction)


def shapes(scene: Scene) -> Figure:
    centre = 0 if scene.is_noise else scene.prediction
    low, high = np.transpose([m.quantiles((0.25, 0.75), centre) for m in scene.models])
    reach = 1.8 * max(high.max() - low.min(), 0.5)
    panels = []
    for title, curve in (
        ("Probability" if scene.models[0].discrete else "Density", Curves.density),
        ("Loss", Curves.loss),
        ("Influence", Curves.influence),
    ):
        series = []
        for pen, model in enumerate(scene.models):
            labels = model.labels(low.min() - reach, high.max() + reach, centre)
            values = curve(model, labels, centre)
            series.append(Series(labels, values, pen, "stems" if model.discrete else "curve"))
        if curve is not Curves.density:
            series = _without_spikes(series)
        panels.append(Panel(title, "residual" if scene.is_noise else "label", (*series,)))
    against = "residual" if scene.is_noise else f"label, for the prediction {_rounded(centre)}"
    caption = (
        f"{panels[0].title}, loss and influence against the {against}. Influence is how hard "
        "one reading pulls on the prediction: minus the slope of its loss as the prediction rises."
    )
    return Figure(caption, (*panels,), scene.legend)


def _without_spikes(series: Sequence[Series]) -> list[Series]:
    """A curve that runs away is cut off, or it would flatten the others."""
    sizes = abs(np.concatenate([np.asarray(s.y) for s in series]))
    limit = 8 * np.quantile([1, *sizes[np.isfinite(sizes)]], 0.75) or np.inf
    return [replace(s, y=np.where(np.abs(s.y) > limit, np.nan, s.y)) for s in series]


def contributions(scene: Scene) -> Figure:
    count = len(scene.readings)
    names = [_rounded(y) for y in scene.readings]
    every = 1 + max(map(len, names)) * count * len(scene.models) // 70  # characters in a line
    ticks = [name * ((count - 1 - i) % every == 0) for i, name in enumerate(names)]
    caption = f"What each reading costs when the prediction is {_rounded(scene.prediction)}."
    panels = []
    for pen, model in enumerate(scene.models):
        losses = model.loss(scene.readings, scene.prediction)
        if np.isinf(losses).any():
            caption += f" {model.name}: an impossible reading has an infinite loss, and no bar."
        bars = Series(np.arange(count), np.where(np.isinf(losses), 0, losses), pen, "bars")
        title = capitalised(model.result.name or "loss")
        below = f"reading (average loss {_rounded(losses.mean())})"
        panels.append(Panel(title, below, (bars,), ticks=ticks))
    return Figure(caption, (*panels,), scene.legend, one_scale=True)


def matched(scene: Scene) -> Figure:
    variances = [model.variance for model in scene.models]
    if all(variances):
        spreads, how = np.sqrt(np.array(variances, float)), "variance one"
    else:
        quartiles = [model.quantiles((0.25, 0.75), 0) for model in scene.models]
        spreads = np.diff(quartiles)[:, 0] / _NORMAL_QUARTILES
        how = "the interquartile range of a standard Gaussian, as not all have a known variance"
    centre, readings = scene.prediction, scene.readings
    ends = min(centre - 4, readings.min() - 0.5), max(centre + 4, readings.max() + 0.5)
    labels = np.union1d(np.linspace(*ends, 300), centre + np.linspace(-4, 4, 201))
    series = []
    for pen, (model, spread) in enumerate(zip(scene.models, spreads, strict=True)):
        curve, heights = (
            spread * model.density(spread * (y - centre), 0) for y in (labels, readings)
        )
        series += [Series(labels, curve, pen), Series(readings, heights, pen, "stems")]
    caption = (
        f"The density of the label when the prediction is {_rounded(centre)}, with the noise "
        f"stretched to {how}. The likelihood is the product of the heights at {scene.data}."
    )
    names = tuple(model.name for model in scene.models)
    return Figure(caption, (Panel("Density", "label", (*series,)),), names)


def optimum(scene: Scene) -> Figure:
    readings = scene.readings[:, None]
    windows = [_window(model, scene) for model in scene.models]
    grid = np.linspace(np.min(windows), np.max(windows), 301)
    curves, marks, findings = [], [], []
    for pen, model in enumerate(scene.models):
        nll = model.nll(readings, grid).mean(axis=0)
        with np.errstate(invalid="ignore"):
            likelihood = np.nan_to_num(np.exp(-len(readings) * (nll - nll.min())))
        loss = model.loss(readings, grid).mean(axis=0)
        curves.append([Series(grid, values, pen) for values in (likelihood, nll, loss)])
        best, finding = _best(model, scene.readings, grid)
        marks += [Mark(*best, pen)] if best else []
        findings.append(f"{model.name}: {finding}.")
    titles = ("Likelihood, relative to its peak", "Average NLL", "Average loss")
    panels = [
        Panel(title, "prediction", series, (*marks,))
        for title, series in zip(titles, zip(*curves, strict=True), strict=True)
    ]
    caption = (
        f"One constant is fitted to {scene.data}. The likelihood is greatest where the negative "
        f"log likelihood (NLL) and the loss are least. {' '.join(findings)}"
    )
    return Figure(caption, (*panels,), scene.legend)


def _window(model: Curves, scene: Scene) -> tuple[float, float]:
    """The predictions whose likelihood is not negligible."""
    readings = scene.readings
    low, high = readings.min() - 10, readings.max() + 10
    if model.result.model.support.name == "circle":
        low, high = model.ends(0)
    elif not model.is_noise:
        low, high = max(min(low, -10), model.predictions[0]), min(high, model.predictions[-1])
    for _ in range(4):  # a far outlier makes the first grids too coarse for the peak
        grid = np.union1d(np.linspace(low, high, 401), np.clip(readings, low, high))
        total = model.nll(readings[:, None], grid).sum(axis=0)
        likely = np.flatnonzero(total <= total.min() + 8)
        low, high = grid[max(likely[0] - 1, 0)], grid[min(likely[-1] + 1, len(grid) - 1)]
    return low, high


def _best(model: Curves, readings: Array, grid: Array) -> tuple[tuple[float, float] | None, str]:
    """The range of the best constant predictions, found numerically, and the same in words."""
    named = {"the mean": readings.mean(), "the median": np.median(readings)}
    nearest = model.nll(readings[:, None], grid).mean(axis=0).argmin()
    fine = np.linspace(grid[max(nearest - 1, 0)], grid[min(nearest + 1, len(grid) - 1)], 201)
    trials = np.concatenate([grid, fine, readings, [*named.values()]])
    trials = trials[(grid[0] <= trials) & (trials <= grid[-1])]
    nll = model.nll(readings[:, None], trials).mean(axis=0)
    if np.isinf(nll.min()):
        return None, "no prediction makes all of the readings possible"
    best = trials[nll <= nll.min() + 1e-12 * (1 + abs(nll.min()))]
    low, high = best.min(), best.max()
    if low == grid[0] or high == grid[-1]:
        return None, "the fit still improves at the edge of the plot"
    if _rounded(low) != _rounded(high):
        return (low, high), f"anywhere from {_rounded(low)} to {_rounded(high)}"
    names = [f", {name}" for name, value in named.items() if value in best]
    return (low, high), f"at {_rounded(low)}{''.join(names[:1])}"


def _rounded(value: float) -> str:
    """A number to three figures, or two decimals if that shows more."""
    text = f"{value:.3g}" if abs(value) < 10 else f"{value:.2f}".rstrip("0").rstrip(".")
    return text.replace("inf", "∞")


DRAWINGS: dict[str, Callable[[Scene], Figure]] = {
    "Each reading's loss": contributions,
    "Matched densities": matched,
    "Likelihood and loss": optimum,
    "Density, loss and influence": shapes,
}
