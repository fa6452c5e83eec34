"""The controls that pick or type one model, and set its parameters."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets

from symbolic_nll.errors import Error, ParseError
from symbolic_nll.handout.curves import Curves, admitted, can_draw, shown
from symbolic_nll.models.catalogue import CATALOGUE
from symbolic_nll.models.model import NoiseModel
from symbolic_nll.models.result import Result, derive
from symbolic_nll.models.support import SUPPORTS

NONE, TYPED = "no second model", "type a density…"


class Chooser:
    """`result` is the last good one. `derived` is called when it changes, `moved` by a slider."""

    def __init__(
        self, label: str, derived: Callable[[], None], moved: Callable[[], None], *, optional: bool
    ) -> None:
        self.result: Result | None = None
        self.curves: Curves | None = None  # None where the model cannot be drawn
        self.sliders: dict[str, Any] = {}
        self._derived, self._moved = derived, moved
        self.menu = widgets.Dropdown(
            options=[*[NONE] * optional, TYPED, *CATALOGUE], description=label
        )
        self.density = _field("density", "3*exp(-abs((y - mu)/s)**3)/(2*s*gamma(1/3))")
        self.conditions = _field("conditions", "s > 0; 0 < tau < 1")
        self.support = widgets.Combobox(
            "real", options=[*SUPPORTS], description="support", continuous_update=False
        )
        self.error = widgets.HTML()
        self._typed = widgets.VBox([self.density, self.conditions, self.support])
        self._parameters = widgets.VBox()
        self.box = widgets.VBox([self.menu, self._typed, self.error, self._parameters])
        self._show_fields()
        for control in (self.menu, self.density, self.conditions, self.support):
            control.observe(self._chosen, "value")

    def start_with(self, model: Any) -> None:
        """A catalogue name, or a model made elsewhere. A bad one raises."""
        if isinstance(model, str) and model in CATALOGUE:
            self.menu.value = model
        elif model is not None:
            self.menu.value = TYPED
            self._adopt(derive(model))

    def _show_fields(self) -> None:
        self._typed.layout.display = None if self.menu.value == TYPED else "none"

    def _chosen(self, _change: object) -> None:
        self._show_fields()
        if self.menu.value == TYPED and not self.density.value.strip():
            return
        self.error.value = "Deriving…"
        try:
            self._adopt(self._derive())
        except Error as error:
            self.error.value = complaint(error)
        else:
            self.error.value = ""

    def _derive(self) -> Result | None:
        if self.menu.value == NONE:
            return None
        if self.menu.value != TYPED:
            return derive(self.menu.value)
        conditions = [text for text in self.conditions.value.split(";") if text.strip()]
        return derive(NoiseModel(self.density.value, conditions, self.support.value or None))

    def _adopt(self, result: Result | None) -> None:
        self.result, self.curves, self.sliders = result, None, {}
        if result and can_draw(result.model):
            self.curves = Curves.of(result)
            for name, value in self.curves.values.items():
                self.sliders[name] = slider(shown(name), value, admitted(result.model, name))
                self.sliders[name].observe(self._slid, "value")
        self._parameters.children = [*self.sliders.values()]
        self._derived()

    def _slid(self, _change: object) -> None:
        assert self.curves
        try:
            self.curves = self.curves.at({name: s.value for name, s in self.sliders.items()})
        except Error as error:
            self.error.value = complaint(error)
        else:
            self.error.value = ""
            self._moved()


def slider(label: str, value: float, allowed: Sequence[float]) -> Any:
    """Within the allowed values and a few units of `value`; whole if they are all whole."""
    reach = max(4, 2 * abs(value))
    whole = all(number == round(number) for number in allowed)
    low, high = max(allowed[0], value - reach), min(allowed[-1], value + reach)
    return widgets.FloatSlider(
        value, min=low, max=high, step=1 if whole else 0.01, description=label, readout_format=".3g"
    )


def complaint(error: Error) -> str:
    text = str(error)
    if isinstance(error, ParseError):
        start = max(error.offset - 20, 0)
        text += f"\n{error.text[start : start + 36]}\n{' ' * (error.offset - start)}^"
    return f'<pre class="nll-error" role="alert">{html.escape(text)}</pre>'


def _field(label: str, example: str) -> Any:
    return widgets.Text(description=label, placeholder=example, continuous_update=False)
