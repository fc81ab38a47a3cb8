"""The perceptron's pass over the rows, compiled."""

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.compiled import kernel


@kernel
def run_epoch(
    starts: Ints,
    indices: Ints,
    values: Floats,
    codes: Ints,
    sizes: Floats,
    order: Ints,
    first_step: int,
    weights: Floats,
    lags: Floats,
) -> None:
    """Update `weights`, of shape (width + 1, n_classes), whose last line is the intercepts.

    `lags` sums each change times the number of steps before it, which gives the mean weights.
    """
    n_classes = weights.shape[1]
    scores = np.empty(n_classes)
    for place, row in enumerate(order):
        for code in range(n_classes):
            scores[code] = weights[-1, code]
        for entry in range(starts[row], starts[row + 1]):
            column, value = indices[entry], values[entry]
            for code in range(n_classes):
                scores[code] += value * weights[column, code]
        own = codes[row]
        rival = 1 if own == 0 else 0
        for code in range(n_classes):
            if code != own and scores[code] > scores[rival]:
                rival = code
        if scores[own] > scores[rival]:
            continue
        step = first_step + place
        for code, size in ((own, sizes[row]), (rival, -sizes[row])):
            weights[-1, code] += size
            lags[-1, code] += step * size
            for entry in range(starts[row], starts[row + 1]):
                weights[indices[entry], code] += size * values[entry]
                lags[indices[entry], code] += step * size * values[entry]
