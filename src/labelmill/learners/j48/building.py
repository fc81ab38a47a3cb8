"""The kernel that builds one tree: grow, collapse, prune, then count the classes at the leaves."""

from typing import TypeAlias

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.compiled import kernel, step
from labelmill.learners.j48.arithmetic import is_zero
from labelmill.learners.j48.census import take_census
from labelmill.learners.j48.growing import grow
from labelmill.learners.j48.index import Columns, Index
from labelmill.learners.j48.nodes import LEAF, NODE, Nodes
from labelmill.learners.j48.problem import Bag, Classes, Settings
from labelmill.learners.j48.pruning import collapse, prune
from labelmill.learners.j48.routing import branch_bag, copied, divide

#: A tree's nodes, then the node, the class and the weight of each of its class counts.
Tree: TypeAlias = tuple[Nodes, Ints, Ints, Floats]


@kernel
def build_tree(bag: Bag, index: Index, classes: Classes, settings: Settings) -> Tree:
    nodes = grow(copied(bag), index, classes, settings)
    if settings.collapse:
        collapse(nodes)
    if settings.prune:
        prune(nodes, copied(bag), index.columns, classes, settings)
    return _finish(nodes, bag, index.columns, classes)


@step
def _finish(nodes: Nodes, bag: Bag, columns: Columns, classes: Classes) -> Tree:
    """Drop the nodes that were cut off, and count the classes where a prediction can need them.

    That is at the leaves, and at the parents of empty leaves.
    """
    kept, n_kept = np.zeros(len(nodes), NODE), 1
    kept[0] = nodes[0]
    # numba infers a list's type from an item.
    counts = [(0, 0, 0.0)][:0]
    waiting = [(0, bag)]
    while waiting:
        at, bag = waiting.pop()
        node = kept[at]
        first, n_children = node["first_child"], node["n_children"]
        needs_counts = node["kind"] == LEAF
        for branch in range(n_children):
            kept[n_kept + branch] = nodes[first + branch]
            needs_counts |= is_zero(nodes[first + branch]["weight"])
        if needs_counts:
            census = take_census(bag, classes)
            node["weight"] = census.weight
            for group in range(len(census.totals)):
                label = classes.of_row[bag.rows[census.starts[group]]]
                counts.append((at, label, census.totals[group]))
        if n_children:
            division = divide(node, bag, columns)
            for branch in range(n_children):
                waiting.append((n_kept + branch, branch_bag(division, branch)))
            node["first_child"] = n_kept
            n_kept += n_children
    owners, labels, weights = _as_arrays(counts)
    return kept[:n_kept], owners, labels, weights


@step
def _as_arrays(counts: list[tuple[int, int, float]]) -> tuple[Ints, Ints, Floats]:
    owners, labels = np.empty(len(counts), np.int64), np.empty(len(counts), np.int64)
    weights = np.empty(len(counts), np.float64)
    for at in range(len(counts)):
        owners[at], labels[at], weights[at] = counts[at]
    return owners, labels, weights
