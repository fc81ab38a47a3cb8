"""The search for the best condition when rows have weights.

Conditions that keep the same rows have equal gains but for the rounding of their sums, so the order
of addition picks the winner. Weka's order is the one that sorting the rows by each numeric column
in turn leaves, with an unstable sort. To choose as Weka does, this search does all those sorts.
"""

import math
import sys

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.compiled import step
from labelmill.learners.jrip.bitsets import has
from labelmill.learners.jrip.compiled_java import quicksort
from labelmill.learners.jrip.conditions import (
    Candidate,
    Condition,
    better,
    log2,
    no_candidate,
    purity,
)
from labelmill.learners.jrip.entries import Entries
from labelmill.learners.jrip.sample import Sample

# Missing values sort last, beyond the largest number.
_MISSING_KEY = math.inf
_LARGEST_KEY = sys.float_info.max


@step
def best_by_weights(
    entries: Entries, sample: Sample, used: list[Condition], hits: float, total: float
) -> tuple[Candidate, Ints]:
    """Return the best condition to follow those `used`, and the rows' order when it was scored.

    The sample's order must list just its rows, and is sorted in place. Their weight is `total`, of
    which `hits` is positive.
    """
    order, log_purity = sample.order, log2(purity(hits, total))
    best, best_order = no_candidate(), order
    keys, by_row = np.empty(len(order)), np.zeros(entries.n_rows)
    for column in range(len(entries.n_values)):
        n_values = entries.n_values[column]
        if n_values and _is_used(used, column):
            continue
        _gather_keys(entries, column, order, by_row, keys)
        if n_values:
            best = _try_values(best, column, n_values, keys, sample, log_purity)
        else:
            quicksort.sort_together(keys, order)
            best = _try_thresholds(best, column, keys, sample, log_purity)
        if best.condition.column == column:
            best_order = order.copy()
    return best, best_order


@step
def _is_used(conditions: list[Condition], column: int) -> bool:
    used = False
    for condition in conditions:
        used |= condition.column == column
    return used


@step
def _gather_keys(entries: Entries, column: int, order: Ints, by_row: Floats, keys: Floats) -> None:
    """Write a column's values to `keys`, in `order`. `by_row` is all zeros, before and after."""
    start, stop = entries.starts[column], entries.starts[column + 1]
    for entry in range(start, stop):
        value = entries.values[entry]
        by_row[entries.rows[entry]] = (
            _MISSING_KEY if math.isnan(value) else min(value, _LARGEST_KEY)
        )
    for at in range(len(order)):
        keys[at] = by_row[order[at]]
    for entry in range(start, stop):
        by_row[entries.rows[entry]] = 0.0


@step
def _try_values(
    best: Candidate, column: int, n_values: int, keys: Floats, sample: Sample, log_purity: float
) -> Candidate:
    _, order, positives, weights = sample
    hits, totals = np.zeros(n_values), np.zeros(n_values)
    for at in range(len(order)):
        if keys[at] != _MISSING_KEY:
            row, value = order[at], int(keys[at])
            totals[value] += weights[row]
            hits[value] += weights[row] * has(positives, row)
    for value in range(n_values):
        condition = Condition(column, float(value), float(value))
        best = better(best, condition, hits[value], totals[value], log_purity)
    return best


@step
def _try_thresholds(
    best: Candidate, column: int, keys: Floats, sample: Sample, log_purity: float
) -> Candidate:
    _, order, positives, weights = sample
    known = 0
    upper_hits = upper_total = lower_hits = lower_total = 0.0
    while known < len(order) and keys[known] != _MISSING_KEY:
        upper_total += weights[order[known]]
        upper_hits += weights[order[known]] * has(positives, order[known])
        known += 1
    for at in range(known):
        value, weight = keys[at], weights[order[at]]
        if at == 0 or keys[at - 1] < value:
            at_least = Condition(column, value, math.inf)
            best = better(best, at_least, upper_hits, upper_total, log_purity)
        hit = weight * has(positives, order[at])
        lower_hits, lower_total = lower_hits + hit, lower_total + weight
        upper_hits, upper_total = upper_hits - hit, upper_total - weight
        if at + 1 == known or value < keys[at + 1]:
            at_most = Condition(column, -math.inf, value)
            best = better(best, at_most, lower_hits, lower_total, log_purity)
    return best
