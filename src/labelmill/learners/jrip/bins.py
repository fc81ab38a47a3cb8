"""An index that counts the rows of a set in every range of values of every column at once.

A column's values are cut into bins: the negative ones, zero, the positive ones, and last the
missing value. The zero bin has no entries: it holds whatever the others do not. Each other bin that
has entries is counted in a *slot*: by a bitset if it is large, else through a list that each row
keeps of its small bins. So the index grows with the non-zero values, not with the table's area.
"""

import math
from typing import NamedTuple

import numpy as np

from labelmill.arrays import Bits, Bools, Floats, Indices, Ints
from labelmill.compiled import kernel, step
from labelmill.learners.jrip.bitsets import (
    ONE,
    WORD_SIZE,
    bit_of,
    count_bits,
    has,
    lowest_bit,
    word_of,
)
from labelmill.learners.jrip.conditions import log2
from labelmill.learners.jrip.entries import Entries

# More bins bound the gain more tightly, but each one is counted in every search.
_BINS_PER_COLUMN = 12
# A bin with at least one row in this many gets a bitset: at most 8 bytes for each of its rows.
_BITSET_SPARSITY = 64

#: A *pair* is two counts in one integer, so that one addition sums both: rows in the low bits,
#: and the positives among them from this bit up.
POSITIVE_SHIFT = 32
#: The slot of all bins without entries. Its count stays 0.
EMPTY_SLOT = 0
#: Marks a column that is not a flag.
NO_SLOT = -1


class Bins(NamedTuple):
    """The cuts of all columns.

    Attributes
    ----------
    firsts : int64 array of shape (n_columns + 1,)
        Column j owns the bins ``firsts[j]:firsts[j + 1]``.
    zeros : int64 array of shape (n_columns,)
        Each column's zero bin.
    edges : int64 array of shape (n_bins + 1,)
        Bin b owns the entries ``edges[b]:edges[b + 1]``.
    mixed : bool array of shape (n_bins,)
        Whether a bin holds more than one value.
    slots : uint32 array of shape (n_bins,)
    flag_slots : int64 array of shape (n_columns,)
        A *flag* is a column with at most one value besides zero, and none missing. This is the
        slot of that value, or NO_SLOT.
    nominal : bool array of shape (n_columns,)
    """

    firsts: Ints
    zeros: Ints
    edges: Ints
    mixed: Bools
    slots: Indices
    flag_slots: Ints
    nominal: Bools


class Slots(NamedTuple):
    """The rows of each slot. Slots with a bitset come first.

    Attributes
    ----------
    bitsets : uint64 array of shape (n_words, n_bitsets)
        Word by word, so that one word of a row set meets all bitsets in a vectorised loop.
    row_starts : int64 array of shape (n_rows + 1,)
        Row i is also in the slots ``row_slots[row_starts[i]:row_starts[i + 1]]``.
    row_slots : uint32 array
    size : int
    """

    bitsets: Bits
    row_starts: Ints
    row_slots: Indices
    size: int


class Index(NamedTuple):
    """What all targets share. `logs` holds log2(i + 1) for every possible count i."""

    entries: Entries
    bins: Bins
    slots: Slots
    logs: Floats


@kernel
def build_index(entries: Entries) -> Index:
    firsts, zeros, edges, mixed = _cut_columns(entries)
    slots, n_bitsets, n_slots = _assign_slots(edges, entries.n_rows)
    flag_slots = np.empty(len(zeros), dtype=np.int64)
    nominal = np.empty(len(zeros), dtype=np.bool_)
    for column in range(len(zeros)):
        nominal[column] = entries.n_values[column] > 0
        flag_slots[column] = _flag_slot(firsts[column], firsts[column + 1] - 1, mixed, slots)
    bitsets = _fill_bitsets(entries, edges, slots, n_bitsets)
    row_starts, row_slots = _list_small_bins(entries, edges, slots, n_bitsets)
    logs = np.empty(entries.n_rows + 1)
    for count in range(len(logs)):
        logs[count] = log2(count + 1.0)
    bins = Bins(firsts, zeros, edges, mixed, slots, flag_slots, nominal)
    return Index(entries, bins, Slots(bitsets, row_starts, row_slots, n_slots), logs)


@step
def _cut_columns(entries: Entries) -> tuple[Ints, Ints, Ints, Bools]:
    values, n_columns = entries.values, len(entries.n_values)
    firsts = np.zeros(n_columns + 1, dtype=np.int64)
    zeros = np.empty(n_columns, dtype=np.int64)
    cuts = [0]
    for column in range(n_columns):
        start, stop = entries.starts[column], entries.starts[column + 1]
        missing = stop
        while missing > start and math.isnan(values[missing - 1]):
            missing -= 1
        positive = start
        while positive < missing and values[positive] < 0:
            positive += 1
        capacity = 0 if entries.n_values[column] else entries.n_rows // _BINS_PER_COLUMN
        _cut_range(values, start, positive, capacity, cuts)
        zeros[column] = len(cuts) - 1
        cuts.append(positive)
        _cut_range(values, positive, missing, capacity, cuts)
        cuts.append(stop)
        firsts[column + 1] = len(cuts) - 1
    edges = np.zeros(len(cuts), dtype=np.int64)
    mixed = np.empty(len(cuts) - 1, dtype=np.bool_)
    for at in range(len(mixed)):
        start, stop = cuts[at], cuts[at + 1]
        edges[at + 1] = stop
        mixed[at] = start < stop and values[start] < values[stop - 1]
    return firsts, zeros, edges, mixed


@step
def _cut_range(values: Floats, start: int, stop: int, capacity: int, cuts: list[int]) -> None:
    """Append the ends of bins that hold at most `capacity` entries, or else a single value."""
    while start < stop:
        end = min(start + capacity, stop)
        while start < end < stop and values[end - 1] == values[end]:
            end -= 1
        if end == start:
            while end < stop and values[end] == values[start]:
                end += 1
        cuts.append(end)
        start = end


@step
def _assign_slots(edges: Ints, n_rows: int) -> tuple[Indices, int, int]:
    """Return each bin's slot, the number of slots with a bitset, and the number of all slots."""
    slots = np.empty(len(edges) - 1, dtype=np.uint32)
    n_slots = EMPTY_SLOT + 1
    for at in range(len(slots)):
        slots[at] = EMPTY_SLOT
        if (edges[at + 1] - edges[at]) * _BITSET_SPARSITY >= n_rows:
            slots[at] = n_slots
            n_slots += 1
    n_bitsets = n_slots
    for at in range(len(slots)):
        if slots[at] == EMPTY_SLOT and edges[at] < edges[at + 1]:
            slots[at] = n_slots
            n_slots += 1
    return slots, n_bitsets, n_slots


@step
def _flag_slot(first: int, missing: int, mixed: Bools, slots: Indices) -> int:
    if missing - first > 2 or slots[missing] != EMPTY_SLOT:
        return NO_SLOT
    at = missing - 1 if slots[first] == EMPTY_SLOT else first
    return NO_SLOT if mixed[at] else int(slots[at])


@step
def _fill_bitsets(entries: Entries, edges: Ints, slots: Indices, n_bitsets: int) -> Bits:
    n_words = (entries.n_rows + WORD_SIZE - 1) // WORD_SIZE
    bitsets = np.zeros((n_words, n_bitsets), dtype=np.uint64)
    for at in range(len(slots)):
        if slots[at] < n_bitsets:
            for row in entries.rows[edges[at] : edges[at + 1]]:
                bitsets[word_of(row), slots[at]] |= bit_of(row)
    return bitsets


@step
def _list_small_bins(
    entries: Entries, edges: Ints, slots: Indices, n_bitsets: int
) -> tuple[Ints, Indices]:
    # Each row's start begins at its end, and moves back as its list fills.
    starts = np.zeros(entries.n_rows + 1, dtype=np.int64)
    for at in range(len(slots)):
        if slots[at] >= n_bitsets:
            for row in entries.rows[edges[at] : edges[at + 1]]:
                starts[row] += 1
    for row in range(entries.n_rows):
        starts[row + 1] += starts[row]
    row_slots = np.empty(starts[-1], dtype=np.uint32)
    for at in range(len(slots)):
        if slots[at] >= n_bitsets:
            for row in entries.rows[edges[at] : edges[at + 1]]:
                starts[row] -= 1
                row_slots[starts[row]] = slots[at]
    return starts, row_slots


@step
def count_slots(slots: Slots, rows: Bits, positives: Bits) -> Ints:
    """Return the pair of counts of `rows` in each slot."""
    bitsets, row_starts, row_slots, size = slots
    pairs = np.zeros(size, dtype=np.int64)
    for at in range(len(rows)):
        word, positive_word = rows[at], rows[at] & positives[at]
        if word:
            for slot in range(bitsets.shape[1]):
                bits = bitsets[at, slot]
                hits = count_bits(bits & positive_word)
                pairs[slot] += count_bits(bits & word) + (hits << POSITIVE_SHIFT)
        while word and len(row_slots):
            row = at * WORD_SIZE + lowest_bit(word)
            word &= word - ONE
            pair = 1 + (has(positives, row) << POSITIVE_SHIFT)
            for listed in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
                pairs[row_slots[listed]] += pair
    return pairs
