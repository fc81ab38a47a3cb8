"""How a tree is laid out in an array."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

# The kinds of node.
LEAF = 0
#: Two branches: values up to the node's `value`, and values above it.
THRESHOLD = 1
#: One branch for each declared value.
EACH_VALUE = 2
#: Two branches: the node's `value`, and all other values.
ONE_VALUE = 3

#: A tree is an array of these. The root comes first, and a node's children lie side by side,
#: somewhere after it.
NODE = np.dtype(
    [
        ("kind", np.int64),
        ("column", np.int64),
        ("value", np.float64),
        ("first_child", np.int64),
        ("n_children", np.int64),
        # The training rows that reach the node: their number, their weight, and the weight of
        # those outside their majority class.
        ("n_rows", np.int64),
        ("weight", np.float64),
        ("errors", np.float64),
    ]
)

Nodes: TypeAlias = NDArray[np.void]
