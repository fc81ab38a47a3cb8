"""A tree or a directed acyclic graph over the labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from labelmill.arrays import Bools, Floats, Ints

Cells = TypeVar("Cells", bound=NDArray[Any])


@dataclass(frozen=True)
class Hierarchy:
    """Each label's parents, which all come before it. The root is no label.

    The methods take label sets or scores, of shape (n_rows, n_labels), and return new arrays.
    """

    parents: tuple[tuple[int, ...], ...]

    @classmethod
    def flat(cls, n_labels: int) -> "Hierarchy":
        return cls(((),) * n_labels)

    @cached_property
    def edges(self) -> list[tuple[int, int]]:
        """Every parent and child, in the children's order."""
        return [(parent, child) for child, own in enumerate(self.parents) for parent in own]

    @cached_property
    def depths(self) -> Ints:
        """The length of each label's longest way from the root, so 1 at the top."""
        depths = np.ones(len(self.parents), dtype=np.int64)
        for parent, child in self.edges:
            depths[child] = max(depths[child], depths[parent] + 1)
        return depths

    @property
    def is_tree(self) -> bool:
        return all(len(own) < 2 for own in self.parents)

    def weights(self, decay: float) -> Floats:
        """Return Vens et al.'s weights: `decay` times the parents' mean, where the root has 1."""
        weights = np.full(len(self.parents), decay)
        for child, own in enumerate(self.parents):
            if own:
                weights[child] *= weights[list(own)].mean()
        return weights

    def capped(self, cells: Cells) -> Cells:
        """Lower each label to the least of its ancestors. A set loses its orphans."""
        lines = cells.T.copy()
        for parent, child in self.edges:
            np.minimum(lines[child], lines[parent], out=lines[child])
        return lines.T.copy()

    def lifted(self, cells: Cells) -> Cells:
        """Raise each label to the greatest of its descendants. A set gains all its ancestors."""
        lines = cells.T.copy()
        for parent, child in reversed(self.edges):
            np.maximum(lines[parent], lines[child], out=lines[parent])
        return lines.T.copy()

    def ends(self, sets: Bools) -> Bools:
        """Return where the paths of sets end: at the labels that they hold with no child."""
        lines, ends = sets.T.copy(), sets.T.copy()
        for parent, child in self.edges:
            ends[parent] &= ~lines[child]
        return ends.T.copy()
