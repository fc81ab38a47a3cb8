"""List every stump that a table allows, in an order that makes them cheap to score.

A stump parts a column's known values in two. One part never holds the zeros, so only that part is
summed, and the other is found by subtraction. A *run* is a list of rows to sum: a numeric column's
negative values going up, its positive ones going down, or the rows with one nominal value. Each
candidate is a place in a run, and sets apart the run's rows up to there.
"""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Bools, Floats, Ints
from labelmill.data.features import Features
from labelmill.methods.adapted.columns import Entries, midpoint, sorted_entries


class Candidates(NamedTuple):
    """All runs, end to end, by column.

    Attributes
    ----------
    columns, rows : int32 arrays of shape (n_places,)
    starts_run : bool array of shape (n_places,)
    tests : array of shape (n_places,)
        The threshold or nominal value of the stump at each place; NaN where there is none.
    missing_starts, missing_rows : int arrays
        Column c misses the rows ``missing_rows[missing_starts[c]:missing_starts[c + 1]]``.
    """

    columns: Ints
    rows: Ints
    starts_run: Bools
    tests: Floats
    missing_starts: Ints
    missing_rows: Ints


class _Runs(NamedTuple):
    """Runs of one kind. A column's runs are told apart by their numbers."""

    columns: Ints
    numbers: Floats
    rows: Ints
    tests: Floats


def list_candidates(features: Features) -> Candidates:
    entries = sorted_entries(features)
    n_columns = len(features.columns)
    has_zeros = np.bincount(entries.columns, minlength=n_columns) < len(features)
    is_missing, n_values = np.isnan(entries.values), features.n_values[entries.columns]
    missing = _select(entries, is_missing)
    kinds = [
        *_threshold_runs(_select(entries, ~is_missing & (n_values == 0)), has_zeros),
        _value_runs(_select(entries, ~is_missing & (n_values > 0))),
        # Of two values, the first sets the same rows apart as the second.
        _first_value_runs(_select(entries, ~is_missing & (n_values > 2))),
    ]
    columns, numbers, rows, tests = (np.concatenate(part) for part in zip(*kinds, strict=True))
    order = np.lexsort((numbers, columns))
    columns, numbers = columns[order], numbers[order]
    starts_run = (np.diff(columns, prepend=-1) != 0) | (np.diff(numbers, prepend=0) != 0)
    missing_starts = np.searchsorted(missing.columns, np.arange(n_columns + 1))
    return Candidates(columns, rows[order], starts_run, tests[order], missing_starts, missing.rows)


def _select(entries: Entries, chosen: Bools) -> Entries:
    return Entries(entries.columns[chosen], entries.rows[chosen], entries.values[chosen])


def _threshold_runs(entries: Entries, has_zeros: Bools) -> tuple[_Runs, _Runs]:
    columns, rows, values = entries
    zero = np.where(has_zeros[columns], 0.0, np.nan)
    # The neighbouring value on the side towards 0; NaN if there is none.
    above = np.fmin(np.where(_ends_column(columns), np.nan, np.roll(values, -1)), zero)
    below = np.where(np.diff(columns, prepend=-1) != 0, np.nan, np.roll(values, 1))
    below = np.fmax(below, zero)
    negative, positive = np.flatnonzero(values < 0), np.flatnonzero(values > 0)[::-1]
    rising = np.where(values < above, midpoint(values, above), np.nan)
    falling = np.where(below < values, midpoint(below, values), np.nan)
    signs = np.sign(values)
    return (
        _Runs(columns[negative], signs[negative], rows[negative], rising[negative]),
        _Runs(columns[positive], signs[positive], rows[positive], falling[positive]),
    )


def _value_runs(entries: Entries) -> _Runs:
    columns, rows, values = entries
    ends_run = _ends_column(columns) | (np.roll(values, -1) != values)
    return _Runs(columns, values, rows, np.where(ends_run, values, np.nan))


def _first_value_runs(entries: Entries) -> _Runs:
    """Set a nominal column's first value apart by summing all its others."""
    columns, rows, _ = entries
    return _Runs(columns, np.zeros(len(rows)), rows, np.where(_ends_column(columns), 0.0, np.nan))


def _ends_column(columns: Ints) -> Bools:
    return np.diff(columns, append=-1) != 0
