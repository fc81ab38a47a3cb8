"""Choose a node's test, among the columns that it draws."""

import math
from typing import NamedTuple

from numpy.random import Generator

from labelmill.arrays import Indices, Ints
from labelmill.compiled import lean_step
from labelmill.methods.adapted.clustering.cells import (
    Cells,
    is_constant,
    look_up,
    sift,
    sort,
    transpose,
)
from labelmill.methods.adapted.clustering.cuts import Cut, Search, best_cut, random_cut
from labelmill.methods.adapted.clustering.inputs import Lines, Rules, Table
from labelmill.methods.adapted.clustering.variance import Vectors

# Sorting a cell takes about as long as sifting this many, which come in order.
_SIFTS_PER_SORT = 16
# Transposing an entry takes about as long as sifting this many.
_SIFTS_PER_TRANSPOSE = 4


class Room(NamedTuple):
    """The arrays that the choice works in.

    Attributes
    ----------
    nodes : int array of shape (n_rows,)
        The node that each row has reached.
    columns : int array of shape (n_columns,)
        All columns, in the order of the last draw.
    own_entries, own_columns : Lines, int array
        A small node's entries by column, and the columns that have any.
    """

    cells: Cells
    nodes: Ints
    columns: Indices
    own_entries: Lines
    own_columns: Indices


@lean_step
def choose(
    table: Table,
    rows: Indices,
    vectors: Vectors,
    search: Search,
    rules: Rules,
    random: Generator,
    room: Room,
) -> tuple[int, Cut]:
    """Return the best test of the columns tried, and its column; -1 if no test gains anything.

    More than `rules.n_tried` columns are tried as long as none has offered a test.
    """
    by_column, columns, cells = table.by_column, room.columns, room.cells
    is_dense = len(table.dense) > 0
    transposes = not is_dense and _is_small(table, rows, rules.n_tried)
    if transposes:
        by_column = room.own_entries
        columns = room.own_columns[: transpose(table.by_row, rows, by_column, room.own_columns)]
    looks_up = is_dense and (rules.random_cuts or len(rows) * _SIFTS_PER_SORT < len(room.nodes))

    chosen, best, n_tried = -1, Cut(0.0, math.nan, False, False), 0
    for at in range(len(columns)):
        if n_tried >= rules.n_tried and chosen >= 0:
            break
        if rules.n_tried < len(room.columns):
            other = at + int(random.random() * (len(columns) - at))
            columns[at], columns[other] = columns[other], columns[at]
        column = columns[at]
        if looks_up:
            n_filled, n_missing = look_up(table.dense, column, rows, cells)
        else:
            n_filled, n_missing = sift(by_column, column, room.nodes, room.nodes[rows[0]], cells)
        if is_constant(cells, n_filled, n_missing, len(rows)):
            continue
        n_tried += 1
        own = Cells(cells.values[:n_filled], cells.rows[:n_filled], cells.missing[:n_missing])
        if rules.random_cuts:
            draw, coin = random.random(), n_missing > 0 and random.random() < 0.5
            cut = random_cut(own, table.is_nominal[column], vectors, search, draw, coin)
        else:
            if looks_up or transposes:
                sort(cells, n_filled)
            cut = best_cut(own, table.is_nominal[column], vectors, search, best)
        if cut.gain > best.gain + search.margin:
            chosen, best = column, cut

    if transposes:
        for column in columns:
            by_column.stops[column] = 0
    return chosen, best


@lean_step
def _is_small(table: Table, rows: Indices, n_tried: int) -> bool:
    """Say whether a node of a sparse table had better list its own entries than sift all."""
    n_own = 0
    for row in rows:
        n_own += table.by_row.stops[row] - table.by_row.starts[row]
    # The fewer columns the node has entries in, the more are drawn in vain.
    n_filled_columns = max(min(n_own, len(table.is_nominal)), 1)
    n_sifted = len(table.by_row.values) * min(n_tried / n_filled_columns, 1.0)
    return n_own * _SIFTS_PER_TRANSPOSE < n_sifted
