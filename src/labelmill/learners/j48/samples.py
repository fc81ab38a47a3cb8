"""The part of the index that a node needs, derived from its parent's.

A node's largest child is grown last and takes over the parent's arrays, in place. Every other
child holds at most half of the weight, so few samples are alive at a time however deep the tree.
"""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.compiled import step
from labelmill.learners.j48.index import Flags, Index, Sorted
from labelmill.learners.j48.problem import Bag, Classes

NO_TALLY = -1


class Sample(NamedTuple):
    """The features of a node's rows.

    Attributes
    ----------
    sorted : Sorted
        The node's entries, in the columns where it has any.
    tallies : array of shape (n_tallied_classes, n_flags)
        The weight of a class's rows that raise each flag. Only a class with more entries than
        there are flags has a tally: others are quicker to count afresh, and memory stays linear.
    tally_of_class : array of shape (n_classes,)
        A row of `tallies`, or NO_TALLY.
    """

    sorted: Sorted
    tallies: Floats
    tally_of_class: Ints


@step
def new_sample(source: Sorted, bag: Bag, index: Index, classes: Classes) -> Sample:
    """Build a bag's sample in new arrays, from sorted entries that include its own."""
    # One spare place, because `_keep_entries` writes each entry before it judges it.
    size = 1
    if len(source.rows):
        for row in bag.rows:
            size += index.n_sorted[row]
    n_columns = min(size, len(source.columns))
    room = Sorted(
        np.empty(n_columns, np.int64),
        np.zeros(n_columns + 1, np.int64),
        np.empty(size, np.uint32),
        np.empty(size, np.float64),
    )
    tally_of_class, n_tallies = _assign_tallies(bag, index.flags, classes)
    sample = Sample(
        _keep_entries(source, bag, index, room),
        np.zeros((n_tallies, len(index.flags.columns)), np.float64),
        tally_of_class,
    )
    add_to_tallies(sample, bag, 1.0, index.flags, classes)
    return sample


@step
def narrowed(sample: Sample, bag: Bag, index: Index) -> Sample:
    """Drop the sorted entries of all rows but the bag's, in place."""
    kept = _keep_entries(sample.sorted, bag, index, sample.sorted)
    return Sample(kept, sample.tallies, sample.tally_of_class)


@step
def add_to_tallies(sample: Sample, bag: Bag, sign: float, flags: Flags, classes: Classes) -> None:
    starts, raised, tallies = flags.starts, flags.raised, sample.tallies
    if not len(tallies):
        return
    for at in range(len(bag.rows)):
        row, weight = bag.rows[at], sign * bag.weights[at]
        tally = sample.tally_of_class[classes.of_row[row]]
        if tally != NO_TALLY:
            for entry in range(starts[row], starts[row + 1]):
                tallies[np.uint64(tally), raised[np.uint64(entry)]] += weight


@step
def _assign_tallies(bag: Bag, flags: Flags, classes: Classes) -> tuple[Ints, int]:
    tally_of_class = np.empty(len(classes.counters), np.int64)
    tally_of_class.fill(NO_TALLY)
    n_tallies = n_entries = 0
    previous = -1
    for row in bag.rows:
        label = classes.of_row[row]
        if label != previous:
            previous, n_entries = label, 0
        n_entries += flags.starts[row + 1] - flags.starts[row]
        if n_entries > len(flags.columns) and tally_of_class[label] == NO_TALLY:
            tally_of_class[label] = n_tallies
            n_tallies += 1
    return tally_of_class, n_tallies


@step
def _keep_entries(source: Sorted, bag: Bag, index: Index, room: Sorted) -> Sorted:
    """Copy the entries of the bag's rows into `room`, which may be `source` itself."""
    if not len(source.rows):
        return Sorted(room.columns[:0], room.starts[:1], room.rows[:0], room.values[:0])
    is_kept = index.columns.spread
    for row in bag.rows:
        is_kept[row] = 1
    n_columns = size = start = 0
    for at in range(len(source.columns)):
        stop = source.starts[at + 1]
        for entry in range(np.uint64(start), np.uint64(stop)):
            # No branch here: the processor could not predict it.
            row = source.rows[entry]
            room.rows[np.uint64(size)], room.values[np.uint64(size)] = row, source.values[entry]
            size += is_kept[row]
        start = stop
        if size > room.starts[n_columns]:
            room.columns[n_columns] = source.columns[at]
            n_columns += 1
            room.starts[n_columns] = size
    for row in bag.rows:
        is_kept[row] = 0
    return Sorted(
        room.columns[:n_columns], room.starts[: n_columns + 1], room.rows[:size], room.values[:size]
    )
