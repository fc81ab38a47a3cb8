"""Grow a tree until no test helps."""

from typing import NamedTuple

import numpy as np

from labelmill.compiled import inlined, step
from labelmill.learners.j48.arithmetic import beats, is_zero, reaches
from labelmill.learners.j48.index import Index
from labelmill.learners.j48.nodes import LEAF, NODE, Nodes
from labelmill.learners.j48.problem import Bag, Classes, Settings
from labelmill.learners.j48.routing import branch_bag, divide, weight_and_errors
from labelmill.learners.j48.samples import Sample, add_to_tallies, narrowed, new_sample
from labelmill.learners.j48.search import choose_test, new_workspace


class _Bud(NamedTuple):
    """A node that waits for its test, with its parent's sample and whether it may take it over."""

    at: int
    bag: Bag
    sample: Sample
    is_heir: bool


@inlined
def grow(bag: Bag, index: Index, classes: Classes, settings: Settings) -> Nodes:
    """Return the unpruned tree. The bag's rows get rearranged."""
    nodes, n_nodes = np.zeros(1, NODE), 1
    weigh(nodes[0], bag, classes)
    if not _can_split(nodes[0], settings):
        return nodes
    workspace = new_workspace(index)
    buds = [_Bud(0, bag, new_sample(index.sorted, bag, index, classes), True)]
    while buds:
        at, bag, sample, is_heir = buds.pop()
        if not is_heir:
            sample = new_sample(sample.sorted, bag, index, classes)
        elif at:
            sample = narrowed(sample, bag, index)
        choose_test(nodes[at], bag, sample, index, classes, settings, workspace)
        if nodes[at]["kind"] == LEAF:
            continue

        first, n_children = n_nodes, nodes[at]["n_children"]
        nodes[at]["first_child"] = first
        n_nodes += n_children
        nodes = _with_room(nodes, n_nodes)
        division = divide(nodes[at], bag, index.columns)
        for branch in range(n_children):
            weigh(nodes[first + branch], branch_bag(division, branch), classes)

        heir = heaviest_child(nodes, at) - first
        has_heir = _can_split(nodes[first + heir], settings)
        if has_heir:
            buds.append(_Bud(first + heir, branch_bag(division, heir), sample, True))
        for branch in range(n_children):
            if branch != heir:
                child_bag = branch_bag(division, branch)
                if has_heir:
                    add_to_tallies(sample, child_bag, -1.0, index.flags, classes)
                if _can_split(nodes[first + branch], settings):
                    buds.append(_Bud(first + branch, child_bag, sample, False))
    return nodes[:n_nodes]


@step
def weigh(node: np.void, bag: Bag, classes: Classes) -> None:
    node["n_rows"] = len(bag.rows)
    node["weight"], node["errors"] = weight_and_errors(bag, classes)


@step
def heaviest_child(nodes: Nodes, at: int) -> int:
    """Return a node's heaviest child. Unlike every other tie, this one goes to the last."""
    heaviest = first = nodes[at]["first_child"]
    for child in range(first, first + nodes[at]["n_children"]):
        if reaches(nodes[child]["weight"], nodes[heaviest]["weight"]):
            heaviest = child
    return heaviest


@step
def _can_split(node: np.void, settings: Settings) -> bool:
    return not (beats(2 * settings.min_rows, node["weight"]) or is_zero(node["errors"]))


@step
def _with_room(nodes: Nodes, size: int) -> Nodes:
    if size <= len(nodes):
        return nodes
    larger = np.zeros(2 * size, NODE)
    for at in range(len(nodes)):
        larger[at] = nodes[at]
    return larger
