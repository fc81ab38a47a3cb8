"""A study's numbers, as the report and the claims see them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

from labelmill.evaluation.outcome import Measured


class Cell(NamedTuple):
    """The titles of one combination. A method that needs no learner has an empty `learner`."""

    dataset: str
    method: str
    learner: str


@dataclass(frozen=True)
class Results:
    """Every cell's values, in the study's order.

    Attributes
    ----------
    folds : dict
        For each cell, one mapping of metric to value for each fold.
    """

    metrics: tuple[str, ...]
    folds: Mapping[Cell, list[dict[str, Measured]]]

    @property
    def datasets(self) -> list[str]:
        return _distinct(cell.dataset for cell in self.folds)

    @property
    def methods(self) -> list[str]:
        return _distinct(cell.method for cell in self.folds)

    @property
    def learners(self) -> list[str]:
        return _distinct(cell.learner for cell in self.folds)

    def cells_of(self, dataset: str) -> list[Cell]:
        return [cell for cell in self.folds if cell.dataset == dataset]

    def values(self, cell: Cell, metric: str) -> list[float]:
        """Return the values of the folds in which the metric is defined."""
        values = (fold[metric].value for fold in self.folds[cell])
        return [value for value in values if not math.isnan(value)]

    def mean(self, cell: Cell, metric: str) -> float:
        values = self.values(cell, metric)
        return fmean(values) if values else math.nan

    def deviation(self, cell: Cell, metric: str) -> float:
        """Return the sample standard deviation over folds; NaN for a single split."""
        values = self.values(cell, metric)
        return stdev(values) if len(values) > 1 else math.nan


def _distinct(titles: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(titles))
