"""MEKA's cuts, which make labels as frequent among the test rows as in training."""

import math

import numpy as np

from labelmill.arrays import Floats

# MEKA's floor, which keeps a score of 0 from ever being predicted.
_LOWEST_CUT = 0.00001


def proportional_cut(scores: Floats, cardinality: float) -> float:
    """Return MEKA's PCut1 for scores of shape (n_rows, n_labels).

    MEKA's two slips are kept, since published numbers contain them: the cut lies one place too
    high, and its upper neighbour is never taken from among the lowest n_rows - 1 scores.
    """
    wanted = math.floor(cardinality * len(scores) + 0.5)
    return max(_between(np.sort(scores, axis=None), wanted, len(scores) - 1), _LOWEST_CUT)


def cut_of_label(scores: Floats, frequency: float) -> float:
    """Return MEKA's PCutL for one label's scores."""
    if not (wanted := math.floor(frequency * len(scores) + 0.5)):
        return 1.0
    cut = _between(np.sort(scores), wanted)
    return cut if wanted == 1 else max(cut, _LOWEST_CUT)


def _between(ascending: Floats, wanted: int, lowest_upper: int = 0) -> float:
    """Return the mean of the `wanted`-th highest score and the next higher one."""
    lower = max(len(ascending) - max(wanted, 2), 0)
    upper = min(max(lower + 1, lowest_upper), len(ascending) - 1)
    return float(ascending[lower] + ascending[upper]) / 2
