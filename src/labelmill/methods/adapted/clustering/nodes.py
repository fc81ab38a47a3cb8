"""The nodes of one or more trees."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelmill.arrays import Bools, Floats, Ints

LEAF = -1

#: A node as the kernel writes it.
RECORD = np.dtype(
    [
        *((name, np.float64) for name in ("threshold", "weight", "gain")),
        *((name, np.int32) for name in ("column", "to_child")),
        *((name, np.bool_) for name in ("by_equality", "missing_passes", "saw_missing")),
    ],
    align=True,
)
Records: TypeAlias = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Nodes:
    """Arrays of shape (n_nodes,), in which parents come before their children.

    Attributes
    ----------
    column : int array
        The column that a node tests, or LEAF.
    threshold, by_equality : array, bool array
        A value passes if it is at most the threshold or, `by_equality`, if it is equal to it.
    missing_passes, saw_missing : bool array
        Whether a missing value passes, and whether a training row missed it there.
    to_child : int array
        How many nodes further on a row goes if it passes. If it fails, it goes one more.
    weight : array
        The weight of the training rows that reach a node.
    gain : array
        The fall in the labels' weighted sum of squares.
    """

    column: Ints
    threshold: Floats
    by_equality: Bools
    missing_passes: Bools
    saw_missing: Bools
    to_child: Ints
    weight: Floats
    gain: Floats

    @classmethod
    def of(cls, records: Records) -> "Nodes":
        return cls(**{name: records[name].copy() for name in RECORD.names or ()})
