"""What the searches for a test know about a node's rows."""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats, Indices, Ints
from labelmill.compiled import step
from labelmill.learners.j48.arithmetic import beats
from labelmill.learners.j48.constants import LARGEST_SIDE_MINIMUM, SIDE_SHARE
from labelmill.learners.j48.problem import Bag, Classes


class Census(NamedTuple):
    """The classes at a node. The rows of one class are a *group*; absent classes have none.

    Attributes
    ----------
    starts : array of shape (n_groups + 1,)
        Where each group begins in the node's bag.
    totals : array of shape (n_groups,)
        Each group's weight.
    is_unweighted : bool
        Whether every row weighs 1.
    n_classes : int
        The number of declared classes.
    """

    starts: Ints
    totals: Floats
    weight: float
    n_rows: int
    is_unweighted: bool
    n_classes: int


class RowFacts(NamedTuple):
    """The group and the weight of the current node's rows, by their number in the table."""

    groups: Indices
    weights: Floats


@step
def take_census(bag: Bag, classes: Classes) -> Census:
    rows, weights = bag
    most_groups = min(len(rows), len(classes.counters))
    starts, totals = np.zeros(most_groups + 1, np.int64), np.empty(most_groups, np.float64)
    weight, is_unweighted = 0.0, True
    n_groups = at = 0
    while at < len(rows):
        label, total = classes.of_row[rows[at]], 0.0
        while at < len(rows) and classes.of_row[rows[np.uint64(at)]] == label:
            total += weights[np.uint64(at)]
            is_unweighted &= weights[np.uint64(at)] == 1
            at += 1
        totals[n_groups] = total
        weight += total
        n_groups += 1
        starts[n_groups] = at
    n_classes = len(classes.counters)
    return Census(
        starts[: n_groups + 1], totals[:n_groups], weight, len(rows), is_unweighted, n_classes
    )


@step
def note_rows(facts: RowFacts, bag: Bag, census: Census) -> None:
    for group in range(len(census.totals)):
        for at in range(census.starts[group], census.starts[group + 1]):
            row = bag.rows[at]
            facts.groups[row], facts.weights[row] = group, bag.weights[at]


@step
def side_minimum(known_weight: float, n_classes: int, min_rows: float) -> float:
    """Return the weight that each side of a numeric cut must reach."""
    share = SIDE_SHARE * known_weight / n_classes
    if not beats(share, min_rows):
        return min_rows
    return LARGEST_SIDE_MINIMUM if beats(share, LARGEST_SIDE_MINIMUM) else share
