"""Bar charts of one data set's results: one for each metric, by method and learner."""

import math
import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.results import Cell, Results

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
_COLOURS = ("#999999", "#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
_HATCHES = ("", "////", "....", "xxxx")
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    # Titles are users' text, in which $ is a dollar sign.
    "text.parse_math": False,
    # Text stays text in the SVG, and its ids are the same in every run.
    "svg.fonttype": "none",
    "svg.hashsalt": "labelmill",
    "hatch.color": "white",
}
_PLOT_WIDTH_INCHES = 4.6
_BAR_INCHES = 0.17
_LINE_INCHES = 0.2
_CHARACTER_INCHES = 0.075
#: The room between two methods' bars, in bars.
_GAP = 0.8
_TITLE_CHARACTERS = 34
_DOTS_PER_INCH = 150
_MOST_DOTS = 16_000


def save_figures(results: Results, dataset: str, folder: Path) -> None:
    """Write `<metric>.png` and `<metric>.svg` for each metric."""
    with mpl.rc_context(_STYLE):
        for metric in results.metrics:
            figure = bar_chart(results, dataset, metric)
            dpi = min(_DOTS_PER_INCH, _MOST_DOTS / figure.get_figheight())
            figure.savefig(folder / f"{metric}.png", dpi=dpi)
            figure.savefig(folder / f"{metric}.svg", metadata={"Date": None, "Creator": None})


def bar_chart(results: Results, dataset: str, metric: str) -> Figure:
    cells = results.cells_of(dataset)
    methods = results.methods
    places = {cell: row + _GAP * methods.index(cell.method) for row, cell in enumerate(cells)}
    names = [textwrap.fill(method, _TITLE_CHARACTERS, max_lines=3) for method in methods]
    learners = [learner for learner in results.learners if learner]
    longest = max(map(len, learners), default=1)
    columns = max(1, int(_PLOT_WIDTH_INCHES / (longest * _CHARACTER_INCHES + 0.4)))
    legend_lines = math.ceil(len(learners) / columns)

    last = max(places.values())
    axes, figure = _canvas(names, last + 2 * _GAP, legend_lines)
    _draw_bars(axes, results, places, metric)
    middles = [_middle([places[cell] for cell in cells if cell.method == m]) for m in methods]
    axes.set_yticks(middles, names)
    axes.set_ylim(last + _GAP, -_GAP)
    axes.set_xlabel(f"{METRICS[metric].title} ({METRICS[metric].direction})")
    title = f"{textwrap.shorten(dataset, 45, placeholder='…')}: {METRICS[metric].title}"
    lift = 6 + legend_lines * _LINE_INCHES * 72
    axes.set_title(title, loc="left", fontweight="bold", pad=lift, y=1)
    if learners:
        keys = [Patch(**_look(results, learner)) for learner in learners]
        placing: dict[str, Any] = {
            "loc": "lower left",
            "bbox_to_anchor": (0, 1),
            "borderaxespad": 0,
            "ncols": columns,
        }
        # matplotlib leaves out a label that starts with an underscore, but not with a space.
        labels = [f" {learner}" for learner in learners]
        spacing: dict[str, Any] = {"handlelength": 1, "handletextpad": 0.2, "columnspacing": 1.2}
        axes.legend(keys, labels, frameon=False, **placing, **spacing)
    return figure


def _canvas(names: list[str], n_bars: float, legend_lines: int) -> tuple[Axes, Figure]:
    """Lay the figure out by arithmetic, since matplotlib's layout engines draw it twice more."""
    longest = max(len(line) for name in names for line in name.splitlines())
    left, right, bottom = 0.25 + longest * _CHARACTER_INCHES, 0.2, 0.5
    top = 0.4 + legend_lines * _LINE_INCHES
    plot_height = max(n_bars * _BAR_INCHES, sum(name.count("\n") + 1 for name in names) * 0.25)
    width, height = left + _PLOT_WIDTH_INCHES + right, bottom + plot_height + top
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes(
        (left / width, bottom / height, _PLOT_WIDTH_INCHES / width, plot_height / height)
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#e5e5e5")
    axes.set_axisbelow(True)
    return axes, figure


def _draw_bars(axes: Axes, results: Results, places: dict[Cell, float], metric: str) -> None:
    values = {cell: results.mean(cell, metric) for cell in places}
    defined = [value for value in values.values() if not math.isnan(value)]
    best = max(defined, key=METRICS[metric].merit, default=None)
    extent = max(defined, default=0) or 1
    for cell, value in values.items():
        length = 0 if math.isnan(value) else value
        axes.barh(places[cell], length, height=0.9, **_look(results, cell.learner))
        text = "undefined" if math.isnan(value) else f"{value:.3f}"
        weight = "bold" if value == best else "normal"
        axes.text(length + extent / 100, places[cell], text, va="center", size=8, weight=weight)
    # Room for the longest bar's number.
    axes.set_xlim(0, extent * 1.14)


def _look(results: Results, learner: str) -> dict[str, Any]:
    rounds, colour = divmod(results.learners.index(learner), len(_COLOURS))
    return {"facecolor": _COLOURS[colour], "hatch": _HATCHES[rounds % len(_HATCHES)]}


def _middle(places: list[float]) -> float:
    return (places[0] + places[-1]) / 2
