"""Send the training rows at a node down its branches."""

import math
from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats, Indices, Ints
from labelmill.compiled import step
from labelmill.learners.j48.arithmetic import beats, is_zero
from labelmill.learners.j48.index import Columns
from labelmill.learners.j48.nodes import ONE_VALUE, THRESHOLD
from labelmill.learners.j48.problem import Bag, Classes

# One binary search costs about as much as laying out this many entries.
_SEARCH_COST = 24


class Division(NamedTuple):
    """The bags of a node's branches, end to end; branch b has ``starts[b]:starts[b + 1]``."""

    bag: Bag
    starts: Ints


@step
def part(bag: Bag, start: int, stop: int) -> Bag:
    return Bag(bag.rows[start:stop], bag.weights[start:stop])


@step
def branch_bag(division: Division, branch: int) -> Bag:
    return part(division.bag, division.starts[branch], division.starts[branch + 1])


@step
def empty_bag(size: int) -> Bag:
    return Bag(np.empty(size, np.uint32), np.empty(size, np.float64))


@step
def copied(bag: Bag) -> Bag:
    return Bag(bag.rows.copy(), bag.weights.copy())


@step
def weight_and_errors(bag: Bag, classes: Classes) -> tuple[float, float]:
    """Return the bag's weight, and how much of it is outside its heaviest class."""
    rows, weights = bag
    class_of, counters = classes
    # Rows come in runs of one class, and a run is summed quickest outside memory.
    weight = heaviest = 0.0
    at = 0
    while at < len(rows):
        label, run = class_of[rows[at]], 0.0
        while at < len(rows) and class_of[rows[np.uint64(at)]] == label:
            run += weights[np.uint64(at)]
            at += 1
        weight += run
        counters[label] += run
        heaviest = max(heaviest, counters[label])
    if len(counters) < len(rows):
        counters.fill(0.0)
    else:
        for row in rows:
            counters[class_of[row]] = 0.0
    return weight, weight - heaviest


@step
def divide(node: np.void, bag: Bag, columns: Columns) -> Division:
    """Divide a bag by a node's test, keeping the order of the rows within each branch.

    A row that misses the value goes down every branch, with that branch's share of its weight.
    If there is no such row, the bag is rearranged in place and the branches are slices of it.
    """
    n_branches = node["n_children"]
    branches = _branches(node, bag.rows, columns)
    sizes = np.zeros(n_branches + 1, np.int64)
    for branch in branches:
        sizes[branch] += 1
    if sizes[n_branches]:
        return _divide_with_copies(bag, branches, sizes)

    starts = _starts(sizes[:n_branches])
    free = starts.copy()
    rows, weights = copied(bag)
    for at in range(len(rows)):
        place = np.uint64(free[branches[at]])
        free[branches[at]] += 1
        bag.rows[place], bag.weights[place] = rows[at], weights[at]
    return Division(bag, starts)


@step
def _divide_with_copies(bag: Bag, branches: Indices, sizes: Ints) -> Division:
    missing = len(sizes) - 1
    shares = _shares(bag.weights, branches, missing)
    for branch in range(missing):
        if beats(shares[branch], 0.0):
            sizes[branch] += sizes[missing]
    starts = _starts(sizes[:missing])
    free = starts.copy()
    rows, weights = divided = empty_bag(starts[missing])
    for at in range(len(branches)):
        own = branches[at]
        if own != missing:
            rows[free[own]], weights[free[own]] = bag.rows[at], bag.weights[at]
            free[own] += 1
            continue
        for branch in range(missing):
            if beats(shares[branch], 0.0):
                rows[free[branch]] = bag.rows[at]
                weights[free[branch]] = bag.weights[at] * shares[branch]
                free[branch] += 1
    return Division(divided, starts)


@step
def _shares(weights: Floats, branches: Indices, n_branches: int) -> Floats:
    """Return each branch's share of the weight whose value is known."""
    shares = np.zeros(n_branches, np.float64)
    known = 0.0
    for at in range(len(branches)):
        if branches[at] != n_branches:
            shares[branches[at]] += weights[at]
            known += weights[at]
    for branch in range(n_branches):
        shares[branch] = 1 / n_branches if is_zero(known) else shares[branch] / known
    return shares


@step
def _starts(sizes: Ints) -> Ints:
    starts = np.zeros(len(sizes) + 1, np.int64)
    for at in range(len(sizes)):
        starts[at + 1] = starts[at] + sizes[at]
    return starts


@step
def _branches(node: np.void, rows: Indices, columns: Columns) -> Indices:
    """Return each row's branch; for a missing value, the number of branches."""
    column = node["column"]
    start, stop = columns.starts[column], columns.starts[column + 1]
    listed, values, spread = columns.rows[start:stop], columns.values[start:stop], columns.spread
    usual = _branch(node, columns.usual[column])
    branches = np.empty(len(rows), np.uint32)
    if len(listed) > _SEARCH_COST * len(rows):
        for at in range(len(rows)):
            entry = _nearest_entry(listed, rows[at])
            branches[at] = _branch(node, values[entry]) if listed[entry] == rows[at] else usual
        return branches

    # Stored as its exclusive-or with the usual branch, an unlisted row's branch is the 0 there.
    for entry in range(len(listed)):
        spread[listed[entry]] = _branch(node, values[entry]) ^ usual
    for at in range(len(rows)):
        branches[at] = spread[rows[at]] ^ usual
    for row in listed:
        spread[row] = 0
    return branches


@step
def _branch(node: np.void, value: float) -> int:
    if math.isnan(value):
        return node["n_children"]
    if node["kind"] == THRESHOLD:
        return int(value > node["value"])
    if node["kind"] == ONE_VALUE:
        return int(value != node["value"])
    return int(value)


@step
def _nearest_entry(listed: Indices, row: int) -> int:
    """Return where `row` is among some ascending rows, if it is there at all."""
    first, size = 0, len(listed)
    while size > 1:
        half = size // 2
        first += half * (listed[np.uint64(first + half)] <= row)
        size -= half
    return first
