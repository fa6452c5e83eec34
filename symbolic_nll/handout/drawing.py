"""A figure as numbers, and the one place where Matplotlib draws it."""

import io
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
_WIDTH, _ROW, _LEGEND = 6.45, 1.95, 0.3  # inches


@dataclass(frozen=True, slots=True)
class Series:
    x: ArrayLike
    y: ArrayLike
    pen: int
    kind: Literal["curve", "stems", "bars"] = "curve"


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    x_label: str
    series: tuple[Series, ...]
    marked: tuple[float, float] | None = None  # a place or range on the x-axis
    ticks: Sequence[str] = ()  # for bars, at 0, 1, ...


@dataclass(frozen=True, slots=True)
class Figure:
    """Rows of panels. `legend` names the pens in order."""

    caption: str
    rows: tuple[tuple[Panel, ...], ...]
    legend: tuple[str, ...]

    def image(self, format: str = "svg", *, dpi: int = 200) -> bytes:
        """The picture as svg, pdf or png. The same figure always gives the same bytes."""
        import matplotlib.figure
        import matplotlib.style
        from matplotlib.lines import Line2D

        height = _ROW * len(self.rows) + _LEGEND
        with matplotlib.style.context(_STYLE, after_reset=True):
            canvas = matplotlib.figure.Figure((_WIDTH, height))
            for i, row in enumerate(reversed(self.rows)):
                for j, panel in enumerate(row):
                    cell = _WIDTH / len(row)
                    left, across = (j * cell + 0.45) / _WIDTH, (cell - 0.55) / _WIDTH
                    bottom, up = (i * _ROW + 0.45) / height, (_ROW - 0.75) / height
                    _draw(panel, canvas.add_axes((left, bottom, across, up)))
            keys = [Line2D([], [], color=c, ls=dashes, marker=m) for c, dashes, m in PENS]
            canvas.legend(
                keys[: len(self.legend)],
                self.legend,
                loc="upper center",
                ncols=len(PENS),
                frameon=False,
                borderaxespad=0,
                handlelength=3.5,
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
    if panel.marked:
        axes.axvspan(*panel.marked, facecolor="0.88", edgecolor="0.5", linewidth=0.7, zorder=0)
    if not panel.ticks:
        axes.locator_params(nbins=4)
    axes.set_title(panel.title)
    axes.set_xlabel(panel.x_label)
