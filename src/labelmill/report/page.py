"""The report: one HTML file that needs nothing else."""

import base64
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from labelmill.evaluation.claims import CheckedClaim
from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.results import Results


def template_text() -> str:
    return Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")


def render_page(
    study: Mapping[str, Any],
    study_text: str,
    credits: Mapping[str, str],
    results: Results,
    claims: Sequence[CheckedClaim],
    figures: Mapping[str, Path],
) -> str:
    """Return the page. `figures` has the folder of each data set's figures."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["number"] = lambda value: "–" if math.isnan(value) else f"{value:.4f}"
    return environment.from_string(template_text()).render(
        study=study,
        study_text=study_text,
        credits=credits,
        results=results,
        claims=claims,
        metrics=METRICS,
        best=lambda dataset, metric: _best(results, dataset, metric),
        notes=lambda dataset: _notes(results, dataset),
        figure=lambda dataset, metric: _data_url(figures[dataset] / f"{metric}.svg"),
    )


def _best(results: Results, dataset: str, metric: str) -> float | None:
    means = (results.mean(cell, metric) for cell in results.cells_of(dataset))
    defined = (mean for mean in means if not math.isnan(mean))
    return max(defined, key=METRICS[metric].merit, default=None)


def _notes(results: Results, dataset: str) -> list[str]:
    """Return the titles of the metrics that had an undefined part in some cell."""
    folds = [fold for cell in results.cells_of(dataset) for fold in results.folds[cell]]
    return [METRICS[name].title for name in results.metrics if any(f[name].note for f in folds)]


def _data_url(svg: Path) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.read_bytes()).decode()
