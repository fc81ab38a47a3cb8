"""The rows of a node whose value in one sorted column is known."""

from typing import NamedTuple

from labelmill.arrays import Floats, Indices
from labelmill.compiled import step
from labelmill.learners.j48.census import RowFacts


class Known(NamedTuple):
    """Their number and weight, and the weight of all the node's rows."""

    n_rows: int
    weight: float
    node_weight: float


class Groups(NamedTuple):
    """The weights of the node's classes while a column is searched.

    Attributes
    ----------
    known
        Each group's weight, less that of its rows that miss the value.
    apart
        The weight that a test sets apart from the rest; all 0 between uses.
    terms
        Room for one number a group.
    """

    facts: RowFacts
    known: Floats
    apart: Floats
    terms: Floats


@step
def leave_out(groups: Groups, missing: Indices) -> float:
    """Take the rows that miss the value out of their groups, and return their weight."""
    total = 0.0
    for row in missing:
        groups.known[groups.facts.groups[row]] -= groups.facts.weights[row]
        total += groups.facts.weights[row]
    return total


@step
def put_back(groups: Groups, missing: Indices, totals: Floats) -> None:
    for row in missing:
        group = groups.facts.groups[row]
        groups.known[group] = totals[group]
