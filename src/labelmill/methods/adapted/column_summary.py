"""The range and the typical value of each column."""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.data.features import Compressed, Features


class Summary(NamedTuple):
    """Figures over each column's known values; all 0 for a column that has none.

    Attributes
    ----------
    medians
        Of an even number of values, the lower of the middle two.
    n_stored
        How many values are not 0, the missing ones included.
    """

    lows: Floats
    medians: Floats
    highs: Floats
    n_stored: Ints


def summarise(features: Features) -> Summary:
    matrix = features.matrix
    if not isinstance(matrix, Compressed):
        lows, medians, highs = _order_statistics(matrix.T.copy())
        return Summary(lows, medians, highs, np.count_nonzero(matrix, axis=0))

    # In a column that is mostly 0 the median is 0, and 0 lies within the range.
    lows, medians, highs = np.zeros((3, matrix.width))
    np.fmin.at(lows, matrix.indices, matrix.values)
    np.fmax.at(highs, matrix.indices, matrix.values)
    n_stored = np.bincount(matrix.indices, minlength=matrix.width)
    full = np.flatnonzero(2 * n_stored >= len(matrix))
    if len(full):
        lows[full], medians[full], highs[full] = _order_statistics(features.dense_columns(full))
    return Summary(lows, medians, highs, n_stored)


def _order_statistics(columns: Floats) -> Floats:
    """Sort each line in place, and return the lines' lows, medians and highs."""
    columns.sort(axis=1)
    last = np.maximum(np.count_nonzero(~np.isnan(columns), axis=1) - 1, 0)
    places = np.stack([np.zeros_like(last), last // 2, last])
    return np.nan_to_num(columns[np.arange(len(columns)), places])
