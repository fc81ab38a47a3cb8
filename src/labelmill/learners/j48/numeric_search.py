"""Find the best cut of a sorted numeric column.

Rows with the value 0 have no entries, so the cuts below 0 are scored by a sweep up from the least
value, and those above 0 by a sweep down from the greatest. The value at which the sweeps meet is
the *pivot*. If no row has a 0, it is the greatest value, and one sweep does it all.
"""

import math
from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats, Indices
from labelmill.compiled import step
from labelmill.java.tolerance import EPSILON
from labelmill.learners.j48.arithmetic import count_up_to, mixing, reaches, x_log_x
from labelmill.learners.j48.census import Census, side_minimum
from labelmill.learners.j48.constants import LEAST_GAP
from labelmill.learners.j48.known import Groups, Known
from labelmill.learners.j48.offers import Offer, no_offer, ratio_of
from labelmill.learners.j48.problem import Settings

# The score of a cut that leaves too little weight on one side.
_TOO_LOPSIDED = -np.inf


class Steps(NamedTuple):
    """Tables that make a sweep over rows of weight 1 free of logarithms.

    Attributes
    ----------
    class_mixing : array of shape (n_rows,)
        At ``firsts[g] + k``, what group g's mixing gains as its row number k crosses the cut.
    firsts, cursors : arrays of shape (n_groups,)
        Each group's first and next place in `class_mixing`; equal between sweeps.
    side_mixing : array of shape (n_rows,)
        At k, the mixing of k + 1 rows with the rest, or _TOO_LOPSIDED.
    """

    class_mixing: Floats
    firsts: Indices
    cursors: Indices
    side_mixing: Floats


class Cut(NamedTuple):
    """The best cut, the two values that it lies between, and how many cuts were admissible."""

    at: int
    drop: float
    below: float
    above: float
    n_admissible: int


@step
def tabulate_steps(census: Census, min_rows: float, table: Floats) -> Steps:
    """Return the node's tables; empty ones unless all its rows weigh 1."""
    n_rows, n_groups = (census.n_rows, len(census.totals)) if census.is_unweighted else (0, 0)
    class_mixing, side_mixing = np.empty(n_rows, np.float64), np.empty(n_rows, np.float64)
    firsts = np.empty(n_groups, np.uint32)
    for group in range(n_groups):
        first = firsts[group] = census.starts[group]
        size = census.starts[group + 1] - first
        for moved in range(size):
            before = table[moved] + table[size - moved]
            class_mixing[first + moved] = before - table[moved + 1] - table[size - moved - 1]
    minimum = side_minimum(census.weight, census.n_classes, min_rows)
    for moved in range(1, n_rows + 1):
        side_mixing[moved - 1] = table[n_rows] - table[moved] - table[n_rows - moved]
        if not reaches(float(min(moved, n_rows - moved)), minimum):
            side_mixing[moved - 1] = _TOO_LOPSIDED
    return Steps(class_mixing, firsts, firsts.copy(), side_mixing)


@step
def offer_cut(
    rows: Indices,
    values: Floats,
    known: Known,
    minimum: float,
    groups: Groups,
    steps: Steps,
    drops: Floats,
    settings: Settings,
    table: Floats,
) -> Offer:
    """Offer the cut with the best gain that leaves the weight `minimum` on either side."""
    if len(rows) < known.n_rows:
        pivot, n_cuts, n_lower = 0.0, len(rows), count_up_to(values, 0.0)
    else:
        pivot, n_cuts, n_lower = values[-1], len(rows) - 1, len(rows) - 1
    rows, drops = rows[:n_cuts], drops[:n_cuts]
    is_tabulated = known.n_rows == len(steps.side_mixing)
    for direction, count in ((1, n_lower), (-1, n_cuts - n_lower)):
        swept, scored = rows[::direction][:count], drops[::direction]
        if is_tabulated:
            _sweep_by_table(swept, scored, groups.facts.groups, steps)
        else:
            _sweep(swept, scored, known.weight, minimum, groups, table)

    cut = _best_cut(drops, values, n_lower, pivot, EPSILON * known.node_weight)
    if cut.at < 0:
        return no_offer()
    penalty = math.log2(cut.n_admissible) if settings.mdl_correction else 0.0
    gain = (cut.drop - penalty) / known.node_weight
    if gain < EPSILON:
        return no_offer()
    side = rows[: cut.at + 1] if cut.at < n_lower else rows[cut.at :]
    side_weight = float(len(side)) if is_tabulated else _weight_of(side, groups.facts.weights)
    information = mixing(side_weight, known.weight, table)
    information += mixing(known.weight, known.node_weight, table)
    midpoint = (cut.below + cut.above) / 2
    value = midpoint if cut.below <= midpoint < cut.above else cut.below
    return Offer(True, gain, ratio_of(gain, information, known.node_weight), value)


@step
def _sweep_by_table(rows: Indices, drops: Floats, group_of: Indices, steps: Steps) -> None:
    """Score the cut after each row, when all rows weigh 1 and have a known value."""
    class_steps, firsts, cursors, side_mixing = steps
    class_mixing = 0.0
    for at in range(len(rows)):
        group = group_of[rows[at]]
        cursor = cursors[group]
        cursors[group] = cursor + 1
        class_mixing += class_steps[cursor]
        drops[at] = side_mixing[at] - class_mixing
    if len(firsts) < len(rows):
        for at in range(len(firsts)):
            cursors[at] = firsts[at]
    else:
        for at in range(len(rows)):
            cursors[group_of[rows[at]]] = firsts[group_of[rows[at]]]


@step
def _sweep(
    rows: Indices, drops: Floats, weight: float, minimum: float, groups: Groups, table: Floats
) -> None:
    """Score the cut after each row."""
    facts, known, apart, terms = groups
    whole = x_log_x(weight, table)
    side = class_mixing = 0.0
    for at in range(len(rows)):
        group, moved = facts.groups[rows[at]], facts.weights[rows[at]]
        before = terms[group] if apart[group] else x_log_x(known[group], table)
        apart[group] += moved
        terms[group] = x_log_x(apart[group], table) + x_log_x(known[group] - apart[group], table)
        class_mixing += before - terms[group]
        side += moved
        if reaches(min(side, weight - side), minimum):
            drops[at] = whole - x_log_x(side, table) - x_log_x(weight - side, table) - class_mixing
        else:
            drops[at] = _TOO_LOPSIDED
    for at in range(len(rows)):
        apart[facts.groups[rows[at]]] = 0.0


@step
def _best_cut(drops: Floats, values: Floats, n_lower: int, pivot: float, margin: float) -> Cut:
    """Meet the cuts in ascending order; one must beat the best so far by `margin` to replace it."""
    best, best_drop, n_admissible = -1, 0.0, 0
    below = _value(values, 0, n_lower, pivot)
    for at in range(len(drops)):
        above = _value(values, at + 1, n_lower, pivot)
        has_gap = below + LEAST_GAP < above
        n_admissible += has_gap & (drops[at] != _TOO_LOPSIDED)
        if drops[at] - best_drop > margin and has_gap:
            best, best_drop = at, drops[at]
        below = above
    at = max(best, 0)
    below, above = _value(values, at, n_lower, pivot), _value(values, at + 1, n_lower, pivot)
    return Cut(best, best_drop, below, above, n_admissible)


@step
def _value(values: Floats, at: int, n_lower: int, pivot: float) -> float:
    """Index the values as if the pivot stood after the first `n_lower`."""
    if at < n_lower:
        return values[np.uint64(at)]
    return pivot if at == n_lower else values[np.uint64(at - 1)]


@step
def _weight_of(rows: Indices, weights: Floats) -> float:
    total = 0.0
    for row in rows:
        total += weights[row]
    return total
