"""Fetch what one column holds in one node. Zeros are never listed."""

import math
from typing import NamedTuple

from labelmill.arrays import Floats, Indices, Ints
from labelmill.compiled import lean_step
from labelmill.methods.adapted.clustering.inputs import Lines


class Cells(NamedTuple):
    """Room for a column's non-zero values, for their rows, and for the rows that miss a value."""

    values: Floats
    rows: Indices
    missing: Indices


@lean_step
def look_up(dense: Floats, column: int, rows: Indices, cells: Cells) -> tuple[int, int]:
    """Fetch the cells of some rows. Return the numbers of non-zero and of missing values."""
    n_filled = n_missing = 0
    for row in rows:
        value = dense[column, row]
        if math.isnan(value):
            cells.missing[n_missing] = row
            n_missing += 1
        else:
            # Writing each and keeping some is faster than a branch that cannot be predicted.
            cells.values[n_filled], cells.rows[n_filled] = value, row
            n_filled += value != 0
    return n_filled, n_missing


@lean_step
def sift(by_column: Lines, column: int, nodes: Ints, node: int, cells: Cells) -> tuple[int, int]:
    """Do the same from a column's entries, in their order. `nodes` has each row's node."""
    n_filled = n_missing = 0
    for entry in range(by_column.starts[column], by_column.stops[column]):
        row, value = by_column.indices[entry], by_column.values[entry]
        if math.isnan(value):
            cells.missing[n_missing] = row
            n_missing += nodes[row] == node
        else:
            cells.values[n_filled], cells.rows[n_filled] = value, row
            n_filled += nodes[row] == node
    return n_filled, n_missing


@lean_step
def transpose(by_row: Lines, rows: Indices, by_column: Lines, columns: Indices) -> int:
    """Write some rows' entries to `by_column`, which must be empty.

    List the columns that get any in `columns`, and return their number.
    """
    starts, stops = by_column.starts, by_column.stops
    n_columns = 0
    for row in rows:
        for entry in range(by_row.starts[row], by_row.stops[row]):
            column = columns[n_columns] = by_row.indices[entry]
            n_columns += stops[column] == 0
            stops[column] += 1
    n_entries = 0
    for column in columns[:n_columns]:
        starts[column] = n_entries
        n_entries += stops[column]
        stops[column] = starts[column]
    for row in rows:
        for entry in range(by_row.starts[row], by_row.stops[row]):
            column = by_row.indices[entry]
            by_column.indices[stops[column]] = row
            by_column.values[stops[column]] = by_row.values[entry]
            stops[column] += 1
    return n_columns


@lean_step
def is_constant(cells: Cells, n_filled: int, n_missing: int, n_rows: int) -> bool:
    if n_filled < n_rows:
        return n_filled == 0 and (n_missing == 0 or n_missing == n_rows)
    at = 1
    while at < n_filled and cells.values[at] == cells.values[0]:
        at += 1
    return at == n_filled


@lean_step
def sort(cells: Cells, n_filled: int) -> None:
    """Order the cells by value, by Shell's method: unlike numba's sorts it allocates nothing."""
    values, rows = cells.values, cells.rows
    # Knuth's gaps: 1, 4, 13, 40, ...
    gap = 1
    while gap < n_filled // 9:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, n_filled):
            value, row, place = values[at], rows[at], at
            while place >= gap and values[place - gap] > value:
                values[place], rows[place] = values[place - gap], rows[place - gap]
                place -= gap
            values[place], rows[place] = value, row
        gap //= 3
