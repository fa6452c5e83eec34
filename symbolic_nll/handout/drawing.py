"""A figure as numbers, and the one place where Matplotlib draws it."""

import io
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each model has its own dashes and marker as well as its colour, so that grey loses nothing.
PENS = (("#14365c", "-", "o"), ("#c8641e", "--", "s"), ("#3d8f7a", ":", "^"))
_STYLE: Any = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 9.5,
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # a fixed place spares Matplotlib a costly search for one
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.limits": (-3, 4),
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "symbolic-nll",
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_ROUND = [1, 2, 5, 10]
_SIZE = (6.45, 2.3)  # inches
# Matplotlib's settings are global: overlapping drawings would restore each other's.
_DRAWING = threading.Lock()


@dataclass(frozen=True, slots=True)
class Series:
    x: ArrayLike
    y: ArrayLike
    pen: int
    kind: Literal["curve", "stems", "bars"] = "curve"


@dataclass(frozen=True, slots=True)
class Mark:
    """A place or a range on the x-axis."""

    low: float
    high: float
    pen: int


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    x_label: str
    series: tuple[Series, ...]
    marks: tuple[Mark, ...] = ()
    ticks: Sequence[str] = ()  # for bars, at 0, 1, ...


@dataclass(frozen=True, slots=True)
class Figure:
    """Panels side by side. `legend` names the pens in order."""

    caption: str
    panels: tuple[Panel, ...]
    legend: tuple[str, ...]
    one_scale: bool = False  # whether the panels share their y-axis

    def image(self, format: str = "svg", *, dpi: int = 200) -> bytes:
        """The picture as svg, pdf or png. The same figure always gives the same bytes."""
        import matplotlib.figure
        import matplotlib.style
        from matplotlib.lines import Line2D

        with _DRAWING, matplotlib.style.context(_STYLE, after_reset=True):
            canvas = matplotlib.figure.Figure(_SIZE)
            share = 1 / len(self.panels)
            for i, panel in enumerate(self.panels):
                _draw(panel, canvas.add_axes((i * share + 0.07, 0.185, share - 0.085, 0.6)))
            if self.one_scale:
                limits = [axes.get_ylim() for axes in canvas.axes]
                for axes in canvas.axes:
                    axes.set_ylim(min(low for low, _ in limits), max(high for _, high in limits))
            keys = [Line2D([], [], color=c, ls=dashes, marker=m) for c, dashes, m in PENS]
            canvas.legend(
                keys[: len(self.legend)],
                self.legend,
                loc="upper center",
                ncols=len(PENS),
                frameon=False,
                borderaxespad=0,
                handlelength=3,
                columnspacing=1,
                fontsize=8.5,
            )
            picture = io.BytesIO()
            canvas.savefig(picture, format=format, dpi=dpi, metadata=_UNDATED.get(format))
        return picture.getvalue()

    def _repr_svg_(self) -> str:
        return self.image("svg").decode()


def _draw(panel: Panel, axes: "Axes") -> None:
    for series in panel.series:
        colour, dashes, marker = PENS[series.pen]
        if series.kind == "bars":
            axes.bar(series.x, series.y, color=colour, width=0.7, tick_label=panel.ticks)
        elif series.kind == "curve":
            axes.plot(series.x, series.y, color=colour, linestyle=dashes)
        else:
            axes.plot(series.x, series.y, color=colour, linestyle="", marker=marker)
            axes.vlines(series.x, 0, series.y, color="0.7", linewidth=0.6, zorder=0)
    for mark in panel.marks:
        colour, dashes, _ = PENS[mark.pen]
        axes.axvline(mark.low, color=colour, linestyle=dashes, linewidth=0.6)
        axes.axvspan(mark.low, mark.high, color=colour, alpha=0.15, linewidth=0)
    axes.locator_params("y", nbins=5, steps=_ROUND)
    if not panel.ticks:
        axes.locator_params("x", nbins=6, steps=_ROUND, integer=panel.series[0].kind == "stems")
    axes.set_title(panel.title)
    axes.set_xlabel(panel.x_label)
    # Left to place the labels itself, Matplotlib would lay out every tick twice.
    axes.xaxis.set_label_coords(0.5, -0.19)
    axes.yaxis.set_label_coords(0, 0.5)
