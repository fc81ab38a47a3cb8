"""The search for the best condition when every row weighs 1.

A first pass bounds each column's gain from the counts of its bins, with logarithms from a table. A
second pass scores by the exact formula, but only where the bound can match the best gain known.
Counts travel as the pairs that `labelmill.learners.jrip.bins` defines.
"""

import math
from typing import NamedTuple

import numpy as np

from labelmill.arrays import Bits, Floats, Indices, Ints
from labelmill.compiled import step
from labelmill.learners.jrip.bins import NO_SLOT, POSITIVE_SHIFT, Bins, Index, count_slots
from labelmill.learners.jrip.bitsets import has
from labelmill.learners.jrip.conditions import (
    Candidate,
    Condition,
    better,
    log2,
    no_candidate,
    purity,
)
from labelmill.learners.jrip.entries import Entries

# An estimated gain is off by at most 1e-13 for each positive; this leaves room to spare.
_SLACK_PER_POSITIVE = 1e-11
_ROWS_MASK = (1 << POSITIVE_SHIFT) - 1


class Baseline(NamedTuple):
    """The rows before the new condition: their pair, log purity, and the error of an estimate."""

    pair: int
    log_purity: float
    slack: float


class Place(NamedTuple):
    """A value or a bin of a column, with the pairs of the rows below, in and above it."""

    column: int
    value: float
    below: int
    pair: int
    above: int


@step
def best_by_bins(index: Index, rows: Bits, positives: Bits, hits: float, total: float) -> Candidate:
    """Return the best condition for `rows`, which are `total` in number with `hits` positives."""
    pair = int(total) + (int(hits) << POSITIVE_SHIFT)
    baseline = Baseline(pair, log2(purity(hits, total)), _SLACK_PER_POSITIVE * hits)
    pairs = count_slots(index.slots, rows, positives)
    ceilings, floor = _bound_columns(index.bins, index.logs, pairs, baseline)
    return _score_columns(index, rows, positives, pairs, baseline, ceilings, floor)


@step
def _positives(pair: int) -> int:
    return pair >> POSITIVE_SHIFT


@step
def _without_negatives(pair: int) -> int:
    return (pair & ~_ROWS_MASK) + _positives(pair)


@step
def _estimate(logs: Floats, pair: int, baseline: Baseline) -> float:
    """Return nearly the gain of a condition that keeps `pair`."""
    hits = _positives(pair)
    return hits * (logs[np.uint32(hits)] - logs[pair & _ROWS_MASK] - baseline.log_purity)


@step
def _estimate_sides(logs: Floats, below: int, pair: int, above: int, baseline: Baseline) -> float:
    """Estimate the better gain of keeping `pair` with the rows below it or with those above."""
    return max(_estimate(logs, below + pair, baseline), _estimate(logs, above + pair, baseline))


@step
def _bound_columns(
    bins: Bins, logs: Floats, pairs: Ints, baseline: Baseline
) -> tuple[Floats, float]:
    """Return the most that each column could gain, and a gain that some condition does reach.

    No threshold inside a bin does better than taking all its positives and none of its negatives.
    """
    firsts, zeros, _, mixed, slots, flag_slots, nominal = bins
    ceilings = np.empty(len(zeros))
    floor = 0.0
    for column in range(len(zeros)):
        if flag_slots[column] != NO_SLOT:
            pair = pairs[np.uint32(flag_slots[column])]
            ceilings[column] = _estimate_sides(logs, pair, 0, baseline.pair - pair, baseline)
            floor = max(floor, ceilings[column])
            continue
        first, missing = firsts[column], firsts[column + 1] - 1
        ceiling, below, above = 0.0, 0, baseline.pair - pairs[slots[missing]]
        at_zero = above - _sum_bins(pairs, slots, first, missing)
        for at in range(first, missing):
            pair = at_zero if at == zeros[column] else pairs[slots[at]]
            above -= pair
            if nominal[column]:
                bound = _estimate(logs, pair, baseline)
                floor = max(floor, bound)
            else:
                hope = _without_negatives(pair) if mixed[at] else pair
                bound = _estimate_sides(logs, below, hope, above, baseline)
                if bound > floor:
                    floor = max(floor, _estimate_sides(logs, below, pair, above, baseline))
            ceiling = max(ceiling, bound)
            below += pair
        ceilings[column] = ceiling
    return ceilings, floor


@step
def _sum_bins(pairs: Ints, slots: Indices, first: int, stop: int) -> int:
    total = 0
    for at in range(first, stop):
        total += pairs[slots[at]]
    return total


@step
def _score_columns(
    index: Index,
    rows: Bits,
    positives: Bits,
    pairs: Ints,
    baseline: Baseline,
    ceilings: Floats,
    floor: float,
) -> Candidate:
    """Try conditions in the order that settles ties, passing over bins that cannot reach `floor`.

    A value that no positive has cannot win: as a threshold, it only adds negatives.
    """
    entries, logs = index.entries, index.logs
    firsts, zeros, edges, mixed, slots, _, nominal = index.bins
    best = no_candidate()
    floor -= baseline.slack
    for column in range(len(zeros)):
        if ceilings[column] < floor:
            continue
        first, missing = firsts[column], firsts[column + 1] - 1
        below, above = 0, baseline.pair - pairs[slots[missing]]
        at_zero = above - _sum_bins(pairs, slots, first, missing)
        for at in range(first, missing):
            pair = at_zero if at == zeros[column] else pairs[slots[at]]
            above -= pair
            if _positives(pair):
                value = 0.0 if at == zeros[column] else entries.values[edges[at]]
                place = Place(column, value, below, pair, above)
                if nominal[column]:
                    best = _try(best, Condition(column, value, value), pair, logs, baseline, floor)
                elif not mixed[at]:
                    best = _try_threshold(best, place, logs, baseline, floor)
                elif (
                    _estimate_sides(logs, below, _without_negatives(pair), above, baseline) >= floor
                ):
                    span = (edges[at], edges[at + 1])
                    best = _scan(best, place, entries, span, rows, positives, logs, baseline, floor)
                floor = max(floor, best.gain - baseline.slack)
            below += pair
    return best


@step
def _scan(
    best: Candidate,
    place: Place,
    entries: Entries,
    span: tuple[int, int],
    rows: Bits,
    positives: Bits,
    logs: Floats,
    baseline: Baseline,
    floor: float,
) -> Candidate:
    """Try each value of the mixed bin at `place`, whose entries are those of `span`."""
    values, (start, stop) = entries.values, span
    below, pair, rest = place.below, 0, place.pair
    for entry in range(start, stop):
        row = entries.rows[entry]
        pair += has(rows, row) * (1 + (has(positives, row) << POSITIVE_SHIFT))
        if entry + 1 == stop or values[entry] != values[entry + 1]:
            rest -= pair
            if _positives(pair):
                here = Place(place.column, values[entry], below, pair, rest + place.above)
                best = _try_threshold(best, here, logs, baseline, floor)
                if not _positives(rest):
                    break
            below += pair
            pair = 0
    return best


@step
def _try_threshold(
    best: Candidate, place: Place, logs: Floats, baseline: Baseline, floor: float
) -> Candidate:
    column, value, below, pair, above = place
    best = _try(best, Condition(column, value, math.inf), pair + above, logs, baseline, floor)
    return _try(best, Condition(column, -math.inf, value), below + pair, logs, baseline, floor)


@step
def _try(
    best: Candidate, condition: Condition, pair: int, logs: Floats, baseline: Baseline, floor: float
) -> Candidate:
    if _estimate(logs, pair, baseline) < floor:
        return best
    hits, total = float(_positives(pair)), float(pair & _ROWS_MASK)
    return better(best, condition, hits, total, baseline.log_purity)
