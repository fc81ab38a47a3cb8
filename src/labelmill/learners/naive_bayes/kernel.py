"""The compiled product of naive Bayes's factors.

A score is its class's prior times one factor for each column, multiplied in column order. Summed
logarithms would be quicker, but they break ties and move probabilities across thresholds.
"""

import math

import numpy as np

from labelmill.arrays import MISSING, Floats, Ints
from labelmill.compiled import kernel, step
from labelmill.learners.naive_bayes.bundles import Cells, Classes, Columns, Products, Scratch, Tile
from labelmill.learners.naive_bayes.factors import CEILING, FLOOR, fill_tile

# When all of a target's scores are below the floor, Weka multiplies them by this.
_LIFT = 1e75


@kernel
def apply_columns(
    products: Products, cells: Cells, columns: Columns, classes: Classes, tile: Tile, room: Scratch
) -> None:
    """Turn `products.scores` from prior probabilities into posterior ones."""
    # A bare 0 has a literal type, for which numba would compile the steps a second time.
    column = int(np.int64(0))
    while column < len(columns.precisions):
        n_columns = fill_tile(tile, column, cells, columns, classes, room)
        _multiply(products, tile, n_columns)
        column += n_columns
    _normalise(products.scores, products.target_starts)


@step
def _multiply(products: Products, tile: Tile, n_columns: int) -> None:
    """Multiply each row's scores by its lines of the tile, keeping them in range."""
    target_starts, scores, leaders, bounds = products
    factors = tile.factors
    for row in range(len(scores)):
        bound = bounds[row]
        for place in range(n_columns):
            if tile.lines[row, place] == MISSING:
                continue
            if bound * tile.peaks[place] > CEILING:
                bound = _make_room(scores[row], target_starts, tile.peaks[place])
            bound *= tile.peaks[place]

            line = np.uint64(tile.first_lines[place] + tile.lines[row, place])
            for index in range(scores.shape[1]):
                scores[row, index] *= factors[line, index]
            for target in range(leaders.shape[1]):
                if scores[row, leaders[row, target]] < FLOOR:
                    start, stop = target_starts[target], target_starts[target + 1]
                    leaders[row, target] = start + _lift_if_low(scores[row, start:stop])
        bounds[row] = bound


@step
def _lift_if_low(scores: Floats) -> int:
    """Lift one target's scores if even the best is below the floor; return the best class."""
    leader = _best_class(scores)
    if scores[leader] < FLOOR:
        _scale(scores, _LIFT)
    return leader


@step
def _make_room(scores: Floats, target_starts: Ints, peak: float) -> float:
    """Lower the targets that a factor of `peak` would take past the ceiling; return a new bound.

    They are scaled by a power of two, which changes none of their digits.
    """
    bound = 1.0
    for target in range(len(target_starts) - 1):
        own = scores[target_starts[target] : target_starts[target + 1]]
        best = own[_best_class(own)]
        if best * peak > CEILING:
            _scale(own, math.frexp(best)[0] / best)
        elif best > bound:
            bound = best
    return bound


@step
def _best_class(scores: Floats) -> int:
    leader, best = 0, 0.0
    for index in range(len(scores)):
        if scores[index] > best:
            leader, best = index, scores[index]
    return leader


@step
def _scale(scores: Floats, factor: float) -> None:
    for index in range(len(scores)):
        scores[index] *= factor


@step
def _normalise(scores: Floats, target_starts: Ints) -> None:
    """Divide each target's scores by their sum, taken in class order."""
    for row in range(len(scores)):
        for target in range(len(target_starts) - 1):
            total = 0.0
            for index in range(target_starts[target], target_starts[target + 1]):
                total += scores[row, index]
            for index in range(target_starts[target], target_starts[target + 1]):
                scores[row, index] /= total
