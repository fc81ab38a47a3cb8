"""Grow one tree."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from labelmill.arrays import Floats, Indices, Ints
from labelmill.compiled import kernel, lean_step
from labelmill.methods.adapted.clustering.cells import Cells, look_up, sift
from labelmill.methods.adapted.clustering.choosing import Room, choose
from labelmill.methods.adapted.clustering.cuts import Cut, Search, passes
from labelmill.methods.adapted.clustering.inputs import Lines, Rules, Table
from labelmill.methods.adapted.clustering.nodes import LEAF, RECORD, Records
from labelmill.methods.adapted.clustering.variance import (
    Spread,
    Tallies,
    Vectors,
    measure,
    tally,
    write_vectors,
)

# Sums that differ by less than this share differ by rounding.
_ROUNDING = 1e-9


class Grown(NamedTuple):
    """A tree, each row's leaf or -1, and the labels' values with the leaves' guesses filled in."""

    nodes: Records
    leaves: Ints
    filled: Floats


def grow_tree(
    table: Table, labels: Lines, scales: Floats, weights: Floats, rules: Rules, random: Generator
) -> Grown:
    """Grow a tree on the rows of positive weight. `scales` are the roots of the labels' weights."""
    # Arrays are made here, since numba takes seconds to compile what makes them.
    n_rows, n_columns, n_labels = len(weights), len(table.is_nominal), len(scales)
    rows, filled = np.flatnonzero(weights).astype(np.uint32), np.nan_to_num(labels.values)
    nodes = np.zeros(2 * len(rows) - 1, RECORD)
    waiting = np.empty((len(rows), 3), np.int64)
    vectors = Vectors(
        Lines(labels.starts, *map(np.empty_like, labels[1:])),
        weights,
        np.empty(n_rows),
        np.empty(n_labels),
    )
    present = np.empty(n_labels, np.uint32)
    n_listed, n_missing, places = np.zeros((3, n_labels), np.int32)
    having, missing, means = np.empty((3, n_labels))
    tallies = Tallies(present, n_listed, n_missing, having, missing, means, places)
    # Lists that are written ahead of their count have a place to spare.
    cells = Cells(np.empty(n_rows + 1), *np.empty((2, n_rows + 1), np.uint32))
    starts, stops = np.zeros((2, n_columns), np.uint32)
    room = Room(
        cells,
        np.where(weights > 0, 0, -1).astype(np.int32),
        np.arange(n_columns, dtype=np.uint32),
        Lines(starts, stops, *map(np.empty_like, table.by_row[2:])),
        np.empty(n_columns + 1, np.uint32),
    )
    n_nodes = _grow(
        table, labels, filled, scales, rules, random, rows, waiting, nodes, vectors, tallies, room
    )
    return Grown(nodes[:n_nodes].copy(), room.nodes, filled)


@kernel
def _grow(
    table: Table,
    labels: Lines,
    filled: Floats,
    scales: Floats,
    rules: Rules,
    random: Generator,
    all_rows: Indices,
    waiting: Ints,
    nodes: Records,
    vectors: Vectors,
    tallies: Tallies,
    room: Room,
) -> int:
    """Fill `nodes` depth first, and return their number.

    `waiting` is a stack of nodes, each with the start and stop of its span of `all_rows`.
    """
    least_weight = rules.min_rows * (1 - _ROUNDING)
    _put(waiting[0], 0, 0, len(all_rows))
    n_nodes = n_waiting = 1
    while n_waiting:
        n_waiting -= 1
        at, start, stop = waiting[n_waiting]
        node, rows = nodes[at], all_rows[start:stop]
        weight, n_present = tally(labels, rows, vectors.weights, tallies)
        spread = measure(tallies, n_present, len(rows), weight, scales, vectors.sums)
        write_vectors(labels, filled, rows, tallies, scales, vectors)
        node["column"], node["weight"] = LEAF, weight
        if spread.impurity == 0 or weight < 2 * least_weight:
            continue
        # A side that weighs no more than rounding may well be empty.
        least_side = max(least_weight, weight * _ROUNDING)
        search = Search(spread, len(rows), least_side, spread.impurity * _ROUNDING)
        column, cut = choose(table, rows, vectors, search, rules, random, room)
        if column == LEAF or not _is_significant(cut.gain, spread, rules.least_f):
            continue
        has_missing = _send_down(table, rows, column, cut, n_nodes, room)
        n_passed, passed = _partition(rows, n_nodes, vectors.weights, room)
        node["column"], node["to_child"], node["gain"] = column, n_nodes - at, cut.gain
        node["threshold"], node["by_equality"] = cut.threshold, cut.by_equality
        node["missing_passes"] = cut.missing_passes if has_missing else 2 * passed >= weight
        node["saw_missing"] = has_missing
        _put(waiting[n_waiting], n_nodes, start, start + n_passed)
        _put(waiting[n_waiting + 1], n_nodes + 1, start + n_passed, stop)
        n_nodes, n_waiting = n_nodes + 2, n_waiting + 2
    return n_nodes


@lean_step
def _put(place: Ints, node: int, start: int, stop: int) -> None:
    place[0], place[1], place[2] = node, start, stop


@lean_step
def _is_significant(gain: float, spread: Spread, least_f: Floats) -> bool:
    """Apply the F-test of one mean against two, with the node's weight for its number of rows."""
    freedom = max(spread.weight - 2, 0.0)
    least = least_f[int(min(freedom + 0.5, len(least_f) - 1.0))]
    # With no degree of freedom `least` is infinite, and inf × 0 compares as false.
    return gain * freedom >= least * max(spread.impurity - gain, 0.0)


@lean_step
def _send_down(table: Table, rows: Indices, column: int, cut: Cut, child: int, room: Room) -> bool:
    """Move rows to `child` if they pass, and else to the next node. Say if any missed the value."""
    cells, nodes = room.cells, room.nodes
    if len(table.dense):
        n_filled, n_missing = look_up(table.dense, column, rows, cells)
    else:
        n_filled, n_missing = sift(table.by_column, column, nodes, nodes[rows[0]], cells)
    _, threshold, by_equality, missing_passes = cut
    for row in rows:
        nodes[row] = child + (not passes(0.0, threshold, by_equality, missing_passes))
    for at in range(n_filled):
        value = cells.values[at]
        nodes[cells.rows[at]] = child + (not passes(value, threshold, by_equality, missing_passes))
    for row in cells.missing[:n_missing]:
        nodes[row] = child + (not missing_passes)
    return n_missing > 0


@lean_step
def _partition(rows: Indices, child: int, weights: Floats, room: Room) -> tuple[int, float]:
    """Put the rows of `child` first, keeping their order. Return their number and weight."""
    others, n_first, n_others, weight = room.cells.rows, 0, 0, 0.0
    for row in rows:
        is_first = room.nodes[row] == child
        rows[n_first] = others[n_others] = row
        n_first += is_first
        n_others += not is_first
        weight += is_first * weights[row]
    for at in range(n_others):
        rows[n_first + at] = others[at]
    return n_first, weight
