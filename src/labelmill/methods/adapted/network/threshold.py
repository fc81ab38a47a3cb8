"""A threshold for each row, as a linear function of the row's outputs."""

from dataclasses import dataclass

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.data.dataset import Labels

# Outputs that never vary, or vary together, leave least squares without one answer. This much
# ridge, against a variance of at most 1, settles that and changes little else.
_RIDGE = 1e-4


@dataclass(frozen=True, eq=False)
class LinearThreshold:
    """The threshold ``outputs · slopes + intercept``, kept within the outputs' range."""

    slopes: Floats
    intercept: float

    @classmethod
    def fit(cls, outputs: Floats, labels: Labels) -> "LinearThreshold":
        """Fit the training rows' best thresholds by weighted least squares.

        It uses neither BLAS nor LAPACK, whose rounding can depend on the number of threads.
        """
        targets = best_thresholds(outputs, labels.values)
        shares = labels.weights / labels.weights.sum()
        means = np.einsum("i,ij->j", shares, outputs)
        centred = outputs - means
        weighted = centred * shares[:, None]
        covariances = np.einsum("ij,ik->jk", weighted, centred) + _RIDGE * np.eye(len(means))
        slopes = _solve(covariances, np.einsum("ij,i->j", weighted, targets))
        return cls(slopes, float((shares * targets).sum() - (means * slopes).sum()))

    def of(self, outputs: Floats) -> Floats:
        return ((outputs * self.slopes).sum(axis=1) + self.intercept).clip(-1, 1)


def best_thresholds(outputs: Floats, truth: Ints) -> Floats:
    """Return the middle of the gap between a row's outputs that gets the fewest labels wrong.

    The outer gaps end at −1 and 1. Of equally good gaps the widest is taken.
    """
    order = np.argsort(outputs, axis=1, kind="stable")
    truth = np.take_along_axis(truth, order, axis=1)
    edges = np.pad(
        np.take_along_axis(outputs, order, axis=1), ((0, 0), (1, 1)), constant_values=(-1, 1)
    )
    # Moving the threshold above a label makes a mistake if it is relevant, and mends one if not.
    changes = (truth == 1).astype(np.int32) - (truth == 0)
    mistakes = np.pad(changes.cumsum(axis=1), ((0, 0), (1, 0)))
    is_best = mistakes == mistakes.min(axis=1, keepdims=True)
    gaps = np.where(is_best, np.diff(edges, axis=1), -1).argmax(axis=1)
    rows = np.arange(len(outputs))
    return (edges[rows, gaps] + edges[rows, gaps + 1]) / 2


def _solve(matrix: Floats, right: Floats) -> Floats:
    """Solve by Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    system = np.column_stack([matrix, right])
    for at in range(len(system)):
        pivot_row = system[at, at:] / system[at, at]
        system[:, at:] -= np.outer(system[:, at], pivot_row)
        system[at, at:] = pivot_row
    return system[:, -1].copy()
