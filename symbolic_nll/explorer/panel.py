"""The panel: controls on the left; the loss, a figure and the derivation on the right."""

import html
from importlib.resources import files
from typing import Any

import ipywidgets as widgets
import numpy as np

from symbolic_nll.errors import Error
from symbolic_nll.explorer.chooser import Chooser, complaint, slider
from symbolic_nll.handout.curves import Curves
from symbolic_nll.handout.document import Style, compose
from symbolic_nll.handout.figures import (
    DRAWINGS,
    Scene,
    kind_of_label,
    matched,
    optimum,
    scene,
    shapes,
)
from symbolic_nll.handout.formats import FORMATS, FRAGMENT_PAGE, render
from symbolic_nll.handout.mathml import mathml
from symbolic_nll.models.result import Result
from symbolic_nll.syntax.printer import latex

_DPI = 130


class Explorer:
    """A model is derived when it is chosen. A slider only evaluates and draws."""

    def __init__(self, model: Any, compare: Any) -> None:
        self.first = Chooser("model", self._derived, self._draw, optional=False)
        self.second = Chooser("compare", self._derived, self._draw, optional=True)
        self.loss, self.derivation = widgets.HTML(), widgets.HTML()
        self.latex, self.code, self.caption = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.library = widgets.ToggleButtons(options=["numpy", "torch", "jax"])
        self.view = widgets.ToggleButtons(options=[*DRAWINGS], style={"button_width": "auto"})
        self.picture = widgets.Image(format="png")
        self.prediction: Any = None
        self.outlier: Any = None
        self._scene: Scene | None = None
        self._data = widgets.VBox()
        self.library.observe(lambda _: self._show_code(), "value")
        self.view.observe(lambda _: self._draw(), "value")
        self.first.start_with(model)
        self.second.start_with(compare)
        self.widget = self._laid_out()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)

    def _laid_out(self) -> Any:
        style = files("symbolic_nll.templates").joinpath("explorer.css").read_text("utf-8")
        pages = widgets.Tab(
            [self.derivation, self.latex, widgets.VBox([self.library, self.code])],
            titles=["Derivation", "LaTeX", "Code"],
        )
        controls = widgets.VBox([self.first.box, self.second.box, self._data])
        results = widgets.VBox([self.loss, self.view, self.picture, self.caption, pages])
        columns = [controls.add_class("nll-controls"), results.add_class("nll-results")]
        panel = widgets.HBox([widgets.HTML(f"<style>{style}</style>"), *columns])
        return panel.add_class("nll-explorer")

    @property
    def _results(self) -> list[Result]:
        return [chooser.result for chooser in (self.first, self.second) if chooser.result]

    @property
    def _curves(self) -> list[Curves]:
        return [chooser.curves for chooser in (self.first, self.second) if chooser.curves]

    def _derived(self) -> None:
        derivations = [result.derivation for result in self._results]
        pages = {
            suffix: render(
                compose("", derivations, (), Style(page)), FORMATS[suffix], fragment=True
            )
            for suffix, page in ((".html", FORMATS[".html"].page), (".tex", FRAGMENT_PAGE))
        }
        self.derivation.value, self.latex.value = pages[".html"], _copyable(pages[".tex"])
        self.loss.value = (
            f'<div class="nll nll-summary">{"".join(map(_summary, self._results))}</div>'
        )
        self._show_code()
        self._set_scene()
        self._draw()

    def _show_code(self) -> None:
        try:
            code = "\n\n".join(result.code(self.library.value) for result in self._results)
        except Error as error:
            self.code.value = complaint(error)
        else:
            self.code.value = _copyable(code)

    def _set_scene(self) -> None:
        curves = self._curves
        alike = [model for model in curves if kind_of_label(model) == kind_of_label(curves[0])]
        self._scene, self._data.children = scene(alike) if alike else None, []
        if self._scene is None:
            return
        model, prediction, outlier = alike[0], self._scene.prediction, self._scene.readings[-1]
        labels = model.labels(-20, 20, prediction)
        self.prediction = slider("prediction", prediction, model.predictions)
        self.outlier = slider("outlier", outlier, sorted({*labels, outlier}))
        self._data.children = [self.prediction, self.outlier]
        for control in self._data.children:
            control.observe(lambda _: self._draw(), "value")

    def _draw(self) -> None:
        draw = DRAWINGS[self.view.value]
        if self._scene is None:
            self._no_picture("There is no figure: that takes a closed form that predicts a number.")
            return
        if draw is matched and not self._scene.is_noise:
            self._no_picture("Only a density of the residual can be matched in spread.")
            return
        self.prediction.disabled = draw is optimum or (draw is shapes and self._scene.is_noise)
        self.outlier.disabled = draw is shapes
        models = self._curves[: len(self._scene.models)]
        readings = np.append(self._scene.readings[:-1], self.outlier.value)
        figure = draw(Scene(models, readings, self.prediction.value))
        apart = " The other model is not drawn: it has another kind of label."
        self.picture.value, self.picture.layout.display = figure.image("png", dpi=_DPI), None
        self.caption.value = html.escape(
            figure.caption + apart * (len(models) < len(self._results))
        )

    def _no_picture(self, reason: str) -> None:
        self.picture.layout.display, self.caption.value = "none", reason


def _summary(result: Result) -> str:
    steps = result.steps
    proved = sum(bool(step.verdict) for step in steps)
    return (
        f"<p><b>{html.escape(result.derivation.title)}</b>"
        f"{mathml(latex(result.problem.loss), display=True)}"
        f"<small>{proved} of {len(steps)} steps proved; "
        f"total mass 1: {result.model.mass.status}</small></p>"
    )


def _copyable(text: str) -> str:
    copy = "navigator.clipboard.writeText(this.nextElementSibling.textContent)"
    return f'<button class="nll-copy" onclick="{copy}">Copy</button><pre>{html.escape(text)}</pre>'
