"""Find the stump that fits the current weights best."""

import math

import numpy as np

from labelmill.arrays import Floats
from labelmill.compiled import inlined, kernel
from labelmill.methods.adapted.boosting.candidates import Candidates

# The masses sum to 1. A later stump must win by more than rounding could account for.
_LEAST_IMPROVEMENT = 1e-12


@kernel
def best_candidate(candidates: Candidates, masses: Floats, confidence_rated: bool) -> int:
    """Return the place of the stump of least loss, or -1 if none beats a constant answer.

    Parameters
    ----------
    masses : array of shape (n_rows, 2 * n_labels)
        Each row's weight against each label, and then for each.
    """
    width = masses.shape[1]
    total, missing, known, part = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    for row in range(len(masses)):
        _add(total, masses, row)
    best, least = -1, _loss(part, total, confidence_rated)

    columns, rows, starts_run, tests, missing_starts, missing_rows = candidates
    column, missing_loss = -1, 0.0
    for place in range(len(rows)):
        if columns[place] != column:
            column = columns[place]
            _clear(missing)
            for entry in range(missing_starts[column], missing_starts[column + 1]):
                _add(missing, masses, missing_rows[entry])
            for at in range(width):
                known[at] = total[at] - missing[at]
            missing_loss = _loss(missing, missing, confidence_rated)
        if starts_run[place]:
            _clear(part)
        _add(part, masses, rows[place])
        if not math.isnan(tests[place]):
            loss = missing_loss + _loss(part, known, confidence_rated)
            if loss < least - _LEAST_IMPROVEMENT:
                best, least = place, loss
    return best


@inlined
def _loss(part: Floats, whole: Floats, confidence_rated: bool) -> float:
    """Sum the losses of `part` and of the rest of `whole`, over the labels.

    With real-valued answers that is half of the normaliser Z; with ±1, the weight of mistakes.
    """
    # Unsigned, because numba tests every signed index for < 0.
    n_labels = np.uint64(len(part) // 2)
    loss = 0.0
    for label in range(n_labels):
        against, favour = part[label], part[n_labels + label]
        rest_against, rest_favour = whole[label] - against, whole[n_labels + label] - favour
        if confidence_rated:
            # A subtraction can leave a trace below 0.
            loss += math.sqrt(against * favour) + math.sqrt(abs(rest_against * rest_favour))
        else:
            loss += min(against, favour) + min(rest_against, rest_favour)
    return loss


@inlined
def _add(sums: Floats, masses: Floats, row: int) -> None:
    for at in range(len(sums)):
        sums[at] += masses[np.uint64(row), at]


@inlined
def _clear(sums: Floats) -> None:
    for at in range(len(sums)):
        sums[at] = 0.0
