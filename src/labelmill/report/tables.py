"""A study's results as CSV files."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

from labelmill.evaluation.claims import CheckedClaim
from labelmill.evaluation.results import Results

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def metrics_csv(results: Results) -> str:
    rows = (
        (*cell, fold, metric, *measured[metric])
        for cell, folds in results.folds.items()
        for fold, measured in enumerate(folds)
        for metric in results.metrics
    )
    return csv_text(["dataset", "method", "learner", "fold", "metric", "value", "note"], rows)


def summary_csv(results: Results) -> str:
    rows = (
        (
            *cell,
            metric,
            results.mean(cell, metric),
            results.deviation(cell, metric),
            len(results.values(cell, metric)),
        )
        for cell in results.folds
        for metric in results.metrics
    )
    return csv_text(["dataset", "method", "learner", "metric", "mean", "std", "folds"], rows)


def claims_csv(claims: Sequence[CheckedClaim]) -> str:
    fields = ["dataset", "alongside", "metric", "subject", "rival"]
    fields += ["subject_value", "rival_value", "verdict"]
    rows = (
        (checked.claim.text, *(getattr(comparison, field) for field in fields))
        for checked in claims
        for comparison in checked.comparisons
    )
    return csv_text(["claim", *fields], rows)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write numbers at full precision, NaN as an empty cell, and text so that it stays text."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return output.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return "" if isinstance(value, float) and math.isnan(value) else value
