"""Measure how much of a node's label variance a split removes, from the labels that rows have.

A row's *vector* holds its labels, times its weight and the root of each label's weight. If a group
of weight w has vectors that sum to s, in a node of weight W and sum S, then parting it from the
rest lowers the sum of squares by

    |s − S·w/W|² · W / (w·(W − w)).

That needs only |s|² and s·S, which a row updates in as many steps as it has labels.
"""

import math
from typing import NamedTuple

from labelmill.arrays import Floats, Indices, Ints
from labelmill.compiled import lean_step
from labelmill.methods.adapted.clustering.inputs import Lines


class Vectors(NamedTuple):
    """The vectors of one node's rows, over just the labels that vary in it, numbered from 0.

    Attributes
    ----------
    weights, overlaps : array of shape (n_rows,)
        A row's weight, and its vector's product with the node's sum.
    sums : array of shape (n_labels,)
        The sum of the group that is being gathered.
    """

    lines: Lines
    weights: Floats
    overlaps: Floats
    sums: Floats


class Tallies(NamedTuple):
    """Room for counts by label. Between nodes, `n_listed` is 0 throughout.

    Attributes
    ----------
    present : int array
        The labels that some row of the node has or misses.
    n_listed, n_missing : int array of shape (n_labels,)
        How many rows have or miss a label, and how many miss it.
    having, missing : array of shape (n_labels,)
        The weight of the rows that have it, and of those that miss it.
    means : array of shape (n_labels,)
        Its frequency among the rows that know it, or NaN if none does.
    places : int array of shape (n_labels,)
        Its number in the node's vectors, or -1.
    """

    present: Indices
    n_listed: Ints
    n_missing: Ints
    having: Floats
    missing: Floats
    means: Floats
    places: Ints


class Spread(NamedTuple):
    """A node's weight W, its |S|², its sum of squares, and the number of labels that vary."""

    weight: float
    square: float
    impurity: float
    n_labels: int


class Group(NamedTuple):
    """Some rows of a node: their weight w, their |s|² and their s·S."""

    weight: float
    square: float
    overlap: float


@lean_step
def tally(labels: Lines, rows: Indices, weights: Floats, tallies: Tallies) -> tuple[float, int]:
    """Count a node's labels. Return its weight, and the number of labels present."""
    weight, n_present = 0.0, 0
    for row in rows:
        weight += weights[row]
        for entry in range(labels.starts[row], labels.stops[row]):
            label = labels.indices[entry]
            if not tallies.n_listed[label]:
                tallies.present[n_present] = label
                n_present += 1
                tallies.n_missing[label] = tallies.having[label] = tallies.missing[label] = 0
            tallies.n_listed[label] += 1
            if math.isnan(labels.values[entry]):
                tallies.n_missing[label] += 1
                tallies.missing[label] += weights[row]
            else:
                tallies.having[label] += weights[row]
    return weight, n_present


@lean_step
def measure(
    tallies: Tallies, n_present: int, n_rows: int, weight: float, scales: Floats, sums: Floats
) -> Spread:
    """Find the labels' means and places, and put the node's sum in `sums`.

    `scales` are the roots of the labels' weights.
    """
    square, impurity, n_varying = 0.0, 0.0, 0
    for label in tallies.present[:n_present]:
        n_listed, n_missing = tallies.n_listed[label], tallies.n_missing[label]
        tallies.n_listed[label], tallies.places[label] = 0, -1
        if n_missing == n_rows:
            mean = math.nan
        elif n_missing == n_listed:
            mean = 0.0
        elif n_listed == n_rows:
            mean = 1.0
        else:
            having = tallies.having[label]
            mean = having / max(weight - tallies.missing[label], having)
            tallies.places[label], sums[n_varying] = n_varying, scales[label] * mean * weight
            square += sums[n_varying] * sums[n_varying]
            impurity += scales[label] * scales[label] * having * (1 - mean)
            n_varying += 1
        tallies.means[label] = mean
    return Spread(weight, square, impurity, n_varying)


@lean_step
def write_vectors(
    labels: Lines, filled: Floats, rows: Indices, tallies: Tallies, scales: Floats, vectors: Vectors
) -> None:
    """Write the vectors of a node that was just measured.

    `filled` has the values of `labels`, with a guess for each missing one. That becomes the node's
    mean, which favours no split, or stays an ancestor's if no row here knows the label.
    """
    lines = vectors.lines
    for row in rows:
        stop, overlap = lines.starts[row], 0.0
        for entry in range(labels.starts[row], labels.stops[row]):
            label = labels.indices[entry]
            if math.isnan(labels.values[entry]) and not math.isnan(tallies.means[label]):
                filled[entry] = tallies.means[label]
            place = tallies.places[label]
            if place >= 0:
                value = vectors.weights[row] * scales[label] * filled[entry]
                lines.indices[stop], lines.values[stop] = place, value
                overlap += value * vectors.sums[place]
                stop += 1
        lines.stops[row], vectors.overlaps[row] = stop, overlap


@lean_step
def new_group(rows: Indices, vectors: Vectors, spread: Spread) -> Group:
    """Start a group with some rows. Only the newest group can be joined."""
    for place in range(spread.n_labels):
        vectors.sums[place] = 0.0
    group = Group(0.0, 0.0, 0.0)
    for row in rows:
        group = joined(group, row, vectors)
    return group


@lean_step
def joined(group: Group, row: int, vectors: Vectors) -> Group:
    lines, sums, growth = vectors.lines, vectors.sums, 0.0
    for entry in range(lines.starts[row], lines.stops[row]):
        place, value = lines.indices[entry], lines.values[entry]
        growth += value * (2 * sums[place] + value)
        sums[place] += value
    weight, overlap = group.weight + vectors.weights[row], group.overlap + vectors.overlaps[row]
    return Group(weight, group.square + growth, overlap)


@lean_step
def gain_of(group: Group, spread: Spread, least_weight: float) -> float:
    """Return the fall in the sum of squares, or 0 if a side would be too light."""
    rest = spread.weight - group.weight
    if group.weight < least_weight or rest < least_weight:
        return 0.0
    share = group.weight / spread.weight
    return (group.square - share * (2 * group.overlap - share * spread.square)) / (share * rest)
