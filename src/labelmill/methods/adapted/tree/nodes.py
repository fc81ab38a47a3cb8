"""A tree while it is grown and pruned."""

from dataclasses import dataclass, field

import numpy as np

from labelmill.arrays import Bools, Floats

LEAF = -1


@dataclass(eq=False)
class Node:
    """A node, with the training rows' counts.

    Attributes
    ----------
    masses : array of shape (2, n_labels)
        The weight of the rows that lack each label, and of those that have it.
    frequencies : array of shape (n_labels,)
        Each label's share among the rows that know it; the parent's if none does.
    """

    weight: float
    masses: Floats
    frequencies: Floats
    column: int = LEAF
    threshold: float = 0.0
    children: list["Node"] = field(default_factory=list)

    @property
    def errors(self) -> float:
        """The weight of the labels that the node would get wrong as a leaf."""
        return float(self.masses.min(axis=0).sum())

    def make_leaf(self) -> None:
        self.column, self.threshold, self.children = LEAF, 0.0, []

    def level_order(self) -> list["Node"]:
        """Return the subtree's nodes, parents before children and siblings side by side."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes


def takes_branch(values: Floats, branch: int, is_nominal: bool, threshold: float) -> Bools:
    """Say which values take a branch of a test. A missing one takes none."""
    if is_nominal:
        return np.equal(values, branch)
    return values > threshold if branch else values <= threshold
