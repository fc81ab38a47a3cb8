"""Cut a grown tree back. Nodes that are cut off stay in the array, out of reach."""

import math

import numpy as np

from labelmill.arrays import Floats
from labelmill.compiled import inlined, step
from labelmill.learners.j48.arithmetic import is_zero, reaches
from labelmill.learners.j48.constants import COLLAPSE_SLACK, PRUNING_SLACK
from labelmill.learners.j48.growing import heaviest_child, weigh
from labelmill.learners.j48.index import Columns
from labelmill.learners.j48.nodes import LEAF, Nodes
from labelmill.learners.j48.problem import Bag, Classes, Confidence, Settings
from labelmill.learners.j48.routing import branch_bag, divide, empty_bag, part, weight_and_errors

# The continuity correction of the normal approximation to the binomial.
_CONTINUITY = 0.5
# Above this confidence the interval's top would lie below the errors, so Weka adds nothing.
_HIGHEST_CONFIDENCE = 0.5


@step
def collapse(nodes: Nodes) -> None:
    """Make a leaf of every node whose subtree makes no fewer training errors than it would."""
    leaf_errors = np.zeros(len(nodes), np.float64)
    for at in range(len(nodes) - 1, -1, -1):
        node = nodes[at]
        leaf_errors[at] = node["errors"] if node["kind"] == LEAF else _sum_below(node, leaf_errors)
        if leaf_errors[at] >= node["errors"] - COLLAPSE_SLACK:
            _make_leaf(node)


@step
def prune(nodes: Nodes, bag: Bag, columns: Columns, classes: Classes, settings: Settings) -> None:
    """Replace subtrees by leaves or by their heaviest branch, from the bottom up.

    If no test meets a missing value, a node's rows are always its children's, end to end, and
    raising can only add rows to a node. Then only the added rows need to be followed.
    """
    is_complete = _tests_are_complete(nodes, columns)
    costs = np.zeros(len(nodes), np.float64)
    is_pruned = np.zeros(len(nodes), np.bool_)
    waiting = [(0, bag, False)]
    while waiting:
        at, bag, children_are_pruned = waiting.pop()
        node = nodes[at]
        if not children_are_pruned:
            if not is_complete or node["n_rows"] != len(bag.rows):
                weigh(node, bag, classes)
            elif is_pruned[at]:
                continue
            if node["kind"] != LEAF:
                waiting.append((at, bag, True))
                division = divide(node, bag, columns)
                for branch in range(node["n_children"]):
                    child = node["first_child"] + branch
                    waiting.append((child, branch_bag(division, branch), False))
                continue

        is_pruned[at] = True
        costs[at] = as_leaf = leaf_cost(node["weight"], node["errors"], settings.confidence)
        if node["kind"] == LEAF:
            continue
        kept, raised = _sum_below(node, costs), math.inf
        if settings.subtree_raising:
            raised = _raised_cost(nodes, at, bag, is_complete, costs, columns, classes, settings)
        if reaches(min(kept, raised) + PRUNING_SLACK, as_leaf):
            _make_leaf(node)
        elif reaches(kept + PRUNING_SLACK, raised):
            _take_test(node, nodes[heaviest_child(nodes, at)])
            is_pruned[at] = False
            waiting.append((at, bag, False))
        else:
            costs[at] = kept


@inlined
def _raised_cost(
    nodes: Nodes,
    parent: int,
    bag: Bag,
    is_complete: bool,
    costs: Floats,
    columns: Columns,
    classes: Classes,
    settings: Settings,
) -> float:
    """Return the cost of the heaviest child's subtree, were it to get all its parent's rows."""
    heaviest = heaviest_child(nodes, parent)
    # The rows that the subtree holds already can stay where they are, if the tests are complete.
    start = stop = 0
    if is_complete:
        for child in range(nodes[parent]["first_child"], heaviest + 1):
            start, stop = stop, stop + nodes[child]["n_rows"]
    cost = 0.0
    waiting = [(heaviest, start, _joined(part(bag, 0, start), part(bag, stop, len(bag.rows))))]
    while waiting:
        at, start, added = waiting.pop()
        node = nodes[at]
        if not len(added.rows):
            cost += costs[at] if is_complete else 0.0
        elif node["kind"] == LEAF:
            if is_complete:
                added = _joined(part(bag, start, start + node["n_rows"]), added)
            weight, errors = weight_and_errors(added, classes)
            cost += leaf_cost(weight, errors, settings.confidence)
        else:
            division = divide(node, added, columns)
            for branch in range(node["n_children"]):
                child = node["first_child"] + branch
                waiting.append((child, start, branch_bag(division, branch)))
                start += nodes[child]["n_rows"]
    return cost


@step
def leaf_cost(weight: float, errors: float, confidence: Confidence) -> float:
    """Return a pessimistic estimate of a leaf's errors: the top of their confidence interval."""
    if is_zero(weight):
        return 0.0
    if confidence.tail > _HIGHEST_CONFIDENCE:
        return errors
    if errors >= 1:
        return errors + _extra_errors(weight, errors, confidence.deviate)
    # The normal approximation fails below one error, but the bound for none is known exactly.
    at_none = weight * (1 - confidence.tail ** (1 / weight))
    return errors + at_none + errors * (_extra_errors(weight, 1.0, confidence.deviate) - at_none)


@step
def _extra_errors(weight: float, errors: float, z: float) -> float:
    """Return how far the upper end of Wilson's score interval lies above `errors`."""
    if errors + _CONTINUITY >= weight:
        return max(weight - errors, 0.0)
    rate = (errors + _CONTINUITY) / weight
    spread = math.sqrt(rate / weight - rate * rate / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + z * spread) / (1 + z * z / weight) - errors


@step
def _tests_are_complete(nodes: Nodes, columns: Columns) -> bool:
    is_complete = True
    for node in nodes:
        is_complete &= node["kind"] == LEAF or not columns.has_missing[node["column"]]
    return is_complete


@step
def _sum_below(node: np.void, amounts: Floats) -> float:
    total = 0.0
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        total += amounts[child]
    return total


@step
def _make_leaf(node: np.void) -> None:
    node["kind"], node["n_children"] = LEAF, 0


@step
def _take_test(node: np.void, child: np.void) -> None:
    node["kind"], node["column"], node["value"] = child["kind"], child["column"], child["value"]
    node["first_child"], node["n_children"] = child["first_child"], child["n_children"]


@step
def _joined(first: Bag, second: Bag) -> Bag:
    offset = len(first.rows)
    rows, weights = joined = empty_bag(offset + len(second.rows))
    for at in range(offset):
        rows[at], weights[at] = first.rows[at], first.weights[at]
    for at in range(len(second.rows)):
        rows[offset + at], weights[offset + at] = second.rows[at], second.weights[at]
    return joined
