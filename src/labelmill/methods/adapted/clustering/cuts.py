"""Choose a test on one column.

The gain of a test follows from either of its sides, so only the side without the zeros is visited.
"""

import math
from typing import NamedTuple

from labelmill.arrays import Indices
from labelmill.compiled import lean_step
from labelmill.methods.adapted.clustering.cells import Cells
from labelmill.methods.adapted.clustering.variance import (
    Spread,
    Vectors,
    gain_of,
    joined,
    new_group,
)


class Cut(NamedTuple):
    """A test, which a value passes if it is at most `threshold`, or equal to it `by_equality`."""

    gain: float
    threshold: float
    by_equality: bool
    missing_passes: bool


class Search(NamedTuple):
    """What holds for all columns of a node.

    Attributes
    ----------
    least_weight : float
        What each side must weigh.
    margin : float
        By how much a gain must beat another, so that rounding decides no tie.
    """

    spread: Spread
    n_rows: int
    least_weight: float
    margin: float


@lean_step
def passes(value: float, threshold: float, by_equality: bool, missing_passes: bool) -> bool:
    if math.isnan(value):
        return missing_passes
    return value == threshold if by_equality else value <= threshold


@lean_step
def best_cut(cells: Cells, is_nominal: bool, vectors: Vectors, search: Search, best: Cut) -> Cut:
    """Return the column's best test if it beats `best`. `cells` are sorted, and cut to length."""
    if len(cells.missing):
        group = new_group(cells.missing, vectors, search.spread)
        gain = gain_of(group, search.spread, search.least_weight)
        if gain > best.gain + search.margin:
            best = Cut(gain, math.inf, False, False)
    # The rows that miss the value go with the zeros, and then with the other side.
    for turn in range(2 if len(cells.missing) else 1):
        own = Cells(cells.values, cells.rows, cells.missing[: turn * len(cells.missing)])
        has_zeros = len(cells.rows) + len(cells.missing) < search.n_rows
        if is_nominal:
            best = _best_value(own, has_zeros, vectors, search, best)
        else:
            for direction in (1, -1):
                best = _best_threshold(own, direction, has_zeros, vectors, search, best)
    return best


@lean_step
def _best_threshold(
    cells: Cells, direction: int, has_zeros: bool, vectors: Vectors, search: Search, best: Cut
) -> Cut:
    """Move towards 0: up through the negative values, or down through the positive ones."""
    values, group = cells.values, new_group(cells.missing, vectors, search.spread)
    at = 0 if direction > 0 else len(values) - 1
    while 0 <= at < len(values) and values[at] * direction < 0:
        value, group = values[at], joined(group, cells.rows[at], vectors)
        at += direction
        following = values[at] if 0 <= at < len(values) else math.nan
        if has_zeros and not following * direction < 0:
            following = 0.0
        if following != value and not math.isnan(following):
            gain = gain_of(group, search.spread, search.least_weight)
            if gain > best.gain + search.margin:
                low, high = (value, following) if direction > 0 else (following, value)
                missing_passes = (len(cells.missing) > 0) == (direction > 0)
                best = Cut(gain, _between(low, high, 0.5), False, missing_passes)
    return best


@lean_step
def _best_value(cells: Cells, has_zeros: bool, vectors: Vectors, search: Search, best: Cut) -> Cut:
    """Set each nominal value against the others."""
    values, takes_missing = cells.values, len(cells.missing) > 0
    start = 0
    for stop in range(1, len(values) + 1):
        if stop == len(values) or values[stop] != values[start]:
            gain = _gain_with(cells.rows[start:stop], cells.missing, vectors, search)
            if gain > best.gain + search.margin:
                best = Cut(gain, values[start], True, takes_missing)
            start = stop
    # With two values, the test on the first is the test on the second.
    if has_zeros and len(values) and values[0] != values[-1]:
        gain = _gain_with(cells.rows, cells.missing, vectors, search)
        if gain > best.gain + search.margin:
            best = Cut(gain, 0.0, True, not takes_missing)
    return best


@lean_step
def random_cut(
    cells: Cells, is_nominal: bool, vectors: Vectors, search: Search, draw: float, coin: bool
) -> Cut:
    """Return a test at the share `draw` of the column's range, or on a drawn row's nominal value.

    `coin` says whether missing values pass it. The order of `cells.rows` is lost.
    """
    values, n_known = cells.values, search.n_rows - len(cells.missing)
    has_zeros = len(values) < n_known
    low = high = 0.0 if has_zeros else values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
    if low == high:
        gain = _gain_with(cells.rows[:0], cells.missing, vectors, search)
        return Cut(gain, math.inf, False, False)
    if is_nominal:
        at = int(draw * n_known)
        threshold = values[at] if at < len(values) else 0.0
    else:
        threshold = _between(low, high, draw)
    # Where no zeros decide it, visit the side that is likely to be the smaller.
    side = not passes(0.0, threshold, is_nominal, coin) if has_zeros else is_nominal or draw < 0.5
    n_taken = 0
    for at in range(len(values)):
        cells.rows[n_taken] = cells.rows[at]
        n_taken += passes(values[at], threshold, is_nominal, coin) == side
    missing = cells.missing[: len(cells.missing) if coin == side else 0]
    return Cut(
        _gain_with(cells.rows[:n_taken], missing, vectors, search), threshold, is_nominal, coin
    )


@lean_step
def _gain_with(rows: Indices, missing: Indices, vectors: Vectors, search: Search) -> float:
    group = new_group(missing, vectors, search.spread)
    for row in rows:
        group = joined(group, row, vectors)
    return gain_of(group, search.spread, search.least_weight)


@lean_step
def _between(low: float, high: float, share: float) -> float:
    """Return a threshold that `low` is at most and `high` is above."""
    threshold = low * (1 - share) + high * share
    return threshold if low <= threshold < high else low
