"""Samples of the training rows: counting them against a rule, and splitting them."""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Bits, Floats, Ints
from labelmill.compiled import step
from labelmill.learners.jrip.bitsets import both, count_bits, has, members, set_of, without
from labelmill.learners.jrip.compiled_java import random


class Sample(NamedTuple):
    """Some of the training rows, as the learning of one class sees them.

    Attributes
    ----------
    rows : bitset
    order : int64 array
        The order of `rows`; it may list other rows too, which do not count. It decides the splits
        and, since sums of weights are rounded, which of two equal gains wins.
    positives : bitset
        All training rows of the class being learnt.
    weights : float64 array of shape (n_rows,), or empty if all weights are 1
    """

    rows: Bits
    order: Ints
    positives: Bits
    weights: Floats


class Counts(NamedTuple):
    """The summed weights of a sample, divided by a rule or by a list of rules."""

    covered: float
    uncovered: float
    true_positives: float
    false_positives: float
    true_negatives: float
    false_negatives: float


class Dealer(NamedTuple):
    """What splits a sample into grow and prune rows.

    Attributes
    ----------
    ranks : int64 array of shape (n_rows,)
        The place of each row's class in the order of learning.
    n_classes, folds : int
    state : int64 array of shape (1,)
        The random generator, which runs on from one split to the next.
    """

    ranks: Ints
    n_classes: int
    folds: int
    state: Ints


@step
def within(sample: Sample, rows: Bits) -> Sample:
    return Sample(both(sample.rows, rows), sample.order, sample.positives, sample.weights)


@step
def outside(sample: Sample, rows: Bits) -> Sample:
    return Sample(without(sample.rows, rows), sample.order, sample.positives, sample.weights)


@step
def reordered(sample: Sample, order: Ints) -> Sample:
    return Sample(sample.rows, order, sample.positives, sample.weights)


@step
def compacted(sample: Sample) -> Sample:
    """Return the sample with an order of its own, which lists just its rows."""
    return reordered(sample, members(sample.rows, sample.order))


@step
def tally(sample: Sample, covering: Bits, true_negatives: float = 0.0) -> Counts:
    """Count a sample against the rows that a rule covers, adding to `true_negatives` so far."""
    if len(sample.weights):
        return _add_weights(sample, covering, true_negatives)
    size = positives = covered = hits = 0
    for at in range(len(covering)):
        word = sample.rows[at]
        size += count_bits(word)
        positives += count_bits(word & sample.positives[at])
        covered += count_bits(word & covering[at])
        hits += count_bits(word & covering[at] & sample.positives[at])
    uncovered, misses = float(size - covered), float(positives - hits)
    true_negatives += uncovered - misses
    return Counts(
        float(covered), uncovered, float(hits), float(covered - hits), true_negatives, misses
    )


@step
def _add_weights(sample: Sample, covering: Bits, true_negatives: float) -> Counts:
    """Make each count its own sum, in the sample's order: a difference would round otherwise."""
    rows, order, positives, weights = sample
    covered = uncovered = hits = false_positives = misses = 0.0
    for row in order:
        weight = weights[row] * has(rows, row)
        inside, positive = has(covering, row), has(positives, row)
        covered += weight * inside
        uncovered += weight * (not inside)
        hits += weight * (inside and positive)
        false_positives += weight * (inside and not positive)
        true_negatives += weight * (not inside and not positive)
        misses += weight * (not inside and positive)
    return Counts(covered, uncovered, hits, false_positives, true_negatives, misses)


@step
def deal(dealer: Dealer, sample: Sample) -> Sample:
    """Shuffle each class's rows, and deal them all into folds, which then follow one another."""
    grouped = _shuffled_by_class(dealer, members(sample.rows, sample.order))
    dealt = np.empty(len(grouped), dtype=np.int64)
    size = 0
    for fold in range(dealer.folds):
        for at in range(fold, len(grouped), dealer.folds):
            dealt[size] = grouped[at]
            size += 1
    return reordered(sample, dealt)


@step
def _shuffled_by_class(dealer: Dealer, order: Ints) -> Ints:
    ranks = dealer.ranks
    ends = np.zeros(dealer.n_classes + 1, dtype=np.int64)
    for row in order:
        ends[ranks[row] + 1] += 1
    for rank in range(dealer.n_classes):
        ends[rank + 1] += ends[rank]
    grouped = np.empty(len(order), dtype=np.int64)
    for row in order:
        grouped[ends[ranks[row]]] = row
        ends[ranks[row]] += 1
    state, start = dealer.state[0], 0
    for rank in range(dealer.n_classes):
        if ends[rank] - start > 1:
            state = random.shuffle(state, grouped[start : ends[rank]])
        start = ends[rank]
    dealer.state[0] = state
    return grouped


@step
def split(dealer: Dealer, dealt: Sample) -> tuple[Sample, Sample]:
    """Return the grow rows, all folds but the last, and the prune rows."""
    cut = len(dealt.order) * (dealer.folds - 1) // dealer.folds
    # The search for conditions sorts the grow rows in place.
    grow_order = dealt.order[:cut].copy()
    grow_rows = set_of(grow_order, len(dealer.ranks))
    return Sample(grow_rows, grow_order, dealt.positives, dealt.weights), outside(dealt, grow_rows)
