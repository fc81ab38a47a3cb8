"""Precision-recall curves of one data set's best cells, over all labels pooled."""

import math

from matplotlib.axes import Axes

from labelmill.evaluation.curve_metrics import RECALLS
from labelmill.evaluation.results import Cell, Results
from labelmill.report.charts import canvas as drawing

_LINES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_COLOURS = (2, 6, 3, 4, 1)


def curves_chart(results: Results, cells: list[Cell]) -> Axes:
    """Draw the first few of `cells` whose curves differ."""
    distinct: dict[bytes, Cell] = {}
    for cell in cells:
        distinct.setdefault(results.scores[cell].labels.pooled_curve.tobytes(), cell)
    drawn = list(distinct.values())[: len(_LINES)]
    title = f"{drawing.cut(cells[0].dataset, 30)}: precision against recall"
    axes = drawing.canvas(title, 2.6, legend_lines=math.ceil(len(drawn) / 2))
    keys = []
    for cell, line, colour in zip(drawn, _LINES, _COLOURS, strict=False):
        curve = results.scores[cell].labels.pooled_curve
        keys += axes.plot(RECALLS, curve, linestyle=line, color=drawing.COLOURS[colour])
    drawing.legend_above(axes, keys, [drawing.cut(results.title(cell), 28) for cell in drawn], 2)
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Recall, all labels pooled", ylabel="Precision")
    axes.grid(color="#e5e5e5")
    return axes
