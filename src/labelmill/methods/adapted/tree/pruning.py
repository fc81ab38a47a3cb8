"""Cut a grown tree back, by C4.5's rules. An error is one wrong label of one row."""

import numpy as np

from labelmill.arrays import Floats
from labelmill.compiled import kernel
from labelmill.learners.j48.constants import COLLAPSE_SLACK, PRUNING_SLACK
from labelmill.learners.j48.problem import Confidence, confidence_and_deviate
from labelmill.learners.j48.pruning import leaf_cost
from labelmill.methods.adapted.tree.nodes import Node


def collapse(root: Node) -> None:
    """Make a leaf of every node whose subtree makes no fewer training errors than it would."""
    nodes = root.level_order()
    _replace_subtrees(nodes, [node.errors for node in nodes], COLLAPSE_SLACK)


def prune(root: Node, confidence: float) -> None:
    """Make a leaf of every node whose subtree is not expected to make fewer errors."""
    nodes = root.level_order()
    trials = np.array([node.masses.sum() for node in nodes])
    errors = np.array([node.errors for node in nodes])
    costs = _pessimistic_errors(trials, errors, confidence_and_deviate(confidence))
    _replace_subtrees(nodes, costs.tolist(), PRUNING_SLACK)


def _replace_subtrees(nodes: list[Node], leaf_costs: list[float], slack: float) -> None:
    costs = dict(zip(nodes, leaf_costs, strict=True))
    for node in reversed(nodes):
        if node.children:
            kept = sum(costs[child] for child in node.children)
            if costs[node] <= kept + slack:
                node.make_leaf()
            else:
                costs[node] = kept


@kernel
def _pessimistic_errors(trials: Floats, errors: Floats, confidence: Confidence) -> Floats:
    costs = np.empty(len(trials))
    for at in range(len(trials)):
        costs[at] = leaf_cost(trials[at], errors[at], confidence)
    return costs
