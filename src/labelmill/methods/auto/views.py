"""Ways to place rows in space, each of which gives a kernel its own idea of what is near."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from labelmill.arrays import Floats
from labelmill.learners.scikit.distances import squared_distances, squared_norms
from labelmill.learners.scikit.encoding import Matrix

Kind: TypeAlias = Literal["ranks", "values", "directions", "whitened directions"]

_QUANTILES = 256
# Axes with less than this share of the mean variance are mostly noise, and are not magnified more.
_VARIANCE_FLOOR = 0.3


@dataclass(frozen=True, eq=False)
class View:
    """A map from scaled rows to points, and a distance between those.

    ranks
        Each value's place among its column's, with city-block distance. Skew and outliers vanish.
    values
        The rows as they are, with squared Euclidean distance, as the next two have.
    directions
        Rows scaled to length 1.
    whitened directions
        The same, after going half way to give all principal axes the same spread. Many columns
        that say the same then count for less.

    Attributes
    ----------
    table : array or None
        For ranks, each column's quantiles: shape (width, n_quantiles). For whitening, the
        projection: shape (width, n_axes).
    """

    kind: Kind
    table: Floats | None = None

    @classmethod
    def fit(cls, kind: Kind, matrix: Matrix) -> "View":
        if kind == "ranks":
            places = np.linspace(0, len(matrix) - 1, min(len(matrix), _QUANTILES)).astype(int)
            return cls(kind, np.sort(matrix, axis=0)[places].T.copy())
        if kind == "whitened directions":
            _, spreads, axes = np.linalg.svd(matrix, full_matrices=False)
            variances = spreads**2 + _VARIANCE_FLOOR * (np.mean(spreads**2) or 1)
            return cls(kind, np.ascontiguousarray(axes.T / variances**0.25))
        return cls(kind)

    def points(self, matrix: Matrix) -> Matrix:
        if self.kind == "values":
            return matrix
        if self.table is None:
            return unit_rows(matrix)
        if self.kind == "ranks":
            return _ranks(matrix, self.table)
        return unit_rows(matrix @ self.table)

    def distances(self, points: Matrix, others: Matrix) -> Floats:
        if self.kind != "ranks":
            return squared_distances(points, others)
        from scipy.spatial.distance import cdist

        return cdist(points, others, "cityblock")


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros, or of rounding errors, stays about zero."""
    scales = 1 / np.maximum(np.sqrt(squared_norms(matrix)), 1e-6)[:, None]
    return matrix * scales if isinstance(matrix, np.ndarray) else matrix.multiply(scales).tocsr()


def _ranks(matrix: Floats, quantiles: Floats) -> Floats:
    """Return twice the mid-ranks, so that the two values of any flag are equally far apart."""
    ranks = np.empty(matrix.shape)
    for at, (column, own) in enumerate(zip(matrix.T, quantiles, strict=True)):
        ranks[:, at] = own.searchsorted(column, "left") + own.searchsorted(column, "right")
    return ranks
