"""Score the best test of each column at a node.

All counts are *masses*: a vector of some rows' weight, then their weight against each label, then
their weight for each. Only non-zero values are visited; the zeros' masses come by subtraction.
"""

import math

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.compiled import inlined, kernel, step
from labelmill.java.tolerance import EPSILON
from labelmill.learners.j48.arithmetic import beats, is_zero, reaches, x_log_x
from labelmill.learners.j48.constants import LARGEST_SIDE_MINIMUM, LEAST_GAP, SIDE_SHARE
from labelmill.methods.adapted.columns import Entries

_CLASSES_OF_A_LABEL = 2


@kernel
def score_columns(
    entries: Entries, masses: Floats, n_values: Ints, min_rows: float, logs: Floats
) -> Floats:
    """Return each column's gain, gain ratio, and the values either side of its threshold.

    Parameters
    ----------
    entries : Entries
        The node's own, with rows numbered as in `masses`.
    masses : array of shape (n_rows, 1 + 2 * n_labels)
    logs : array
        x·log₂x for the first whole numbers.

    Returns
    -------
    array of shape (4, n_columns)
        The gain is NaN for a column that offers no test.
    """
    columns, rows, values = entries
    width = masses.shape[1]
    total, known, zeros, part = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
    for row in range(len(masses)):
        _add(total, masses, row, 1.0)
    offers = np.full((4, len(n_values)), np.nan)

    stop = 0
    while stop < len(columns):
        start = known_stop = stop
        column = columns[start]
        _copy(known, total)
        _copy(zeros, total)
        while stop < len(columns) and columns[stop] == column:
            _add(zeros, masses, rows[stop], -1.0)
            if math.isnan(values[stop]):
                _add(known, masses, rows[stop], -1.0)
            else:
                known_stop += 1
            stop += 1
        has_zeros = stop - start < len(masses)
        own_rows, own_values = rows[start:known_stop], values[start:known_stop]
        if n_values[column]:
            drop, branch_logs = _nominal_test(
                own_rows, own_values, masses, known, zeros, part, min_rows, logs
            )
        else:
            drop, branch_logs, offers[2, column], offers[3, column] = _numeric_test(
                own_rows, own_values, has_zeros, masses, total, known, zeros, part, min_rows, logs
            )
        # The rows that miss the value count as one more branch.
        split = x_log_x(total[0], logs) - branch_logs - x_log_x(total[0] - known[0], logs)
        offers[0, column] = drop / total[0]
        offers[1, column] = 0.0 if is_zero(split) else drop / split
    return offers


@step
def _nominal_test(
    rows: Ints,
    values: Floats,
    masses: Floats,
    known: Floats,
    zeros: Floats,
    part: Floats,
    min_rows: float,
    logs: Floats,
) -> tuple[float, float]:
    """Return the drop in impurity with a branch a value, and Σ w·log₂w over the branches."""
    impurity, branch_logs = _impurity(zeros, logs), x_log_x(zeros[0], logs)
    n_large = int(reaches(zeros[0], min_rows))
    _clear(part)
    for at in range(len(rows)):
        _add(part, masses, rows[at], 1.0)
        if at + 1 == len(rows) or values[at + 1] != values[at]:
            impurity += _impurity(part, logs)
            branch_logs += x_log_x(part[0], logs)
            n_large += reaches(part[0], min_rows)
            _clear(part)
    return (_impurity(known, logs) - impurity if n_large >= 2 else np.nan), branch_logs


@step
def _numeric_test(
    rows: Ints,
    values: Floats,
    has_zeros: bool,
    masses: Floats,
    total: Floats,
    known: Floats,
    zeros: Floats,
    below: Floats,
    min_rows: float,
    logs: Floats,
) -> tuple[float, float, float, float]:
    """Return the same for the best threshold, and then the values on either side of it."""
    least = max(min(SIDE_SHARE / _CLASSES_OF_A_LABEL * known[0], LARGEST_SIDE_MINIMUM), min_rows)
    before = _impurity(known, logs)
    best_drop = best_weight = low = high = 0.0
    n_cuts, at, previous = 0, 0, np.nan
    _clear(below)
    while at < len(rows) or has_zeros:
        takes_zeros = has_zeros and (at == len(rows) or values[at] > 0)
        value = 0.0 if takes_zeros else values[at]
        if previous + LEAST_GAP < value and reaches(min(below[0], known[0] - below[0]), least):
            n_cuts += 1
            drop = before - _impurity_of_sides(below, known, logs)
            if beats((drop - best_drop) / total[0], 0.0):
                best_drop, best_weight, low, high = drop, below[0], previous, value
        if takes_zeros:
            for place in range(len(below)):
                below[place] += zeros[place]
            has_zeros = False
        else:
            _add(below, masses, rows[at], 1.0)
            at += 1
        previous = value

    # Naming one of the thresholds costs bits too.
    drop = best_drop - math.log2(max(n_cuts, 1))
    branch_logs = x_log_x(best_weight, logs) + x_log_x(known[0] - best_weight, logs)
    return (drop if drop / total[0] >= EPSILON else np.nan), branch_logs, low, high


@step
def _impurity(masses: Floats, logs: Floats) -> float:
    """Sum each label's binary entropy, in bits, times the weight of the rows that know it."""
    n_labels = len(masses) // 2
    impurity = 0.0
    for at in range(1, n_labels + 1):
        impurity += _label_impurity(masses[at], masses[at + n_labels], logs)
    return impurity


@step
def _impurity_of_sides(part: Floats, whole: Floats, logs: Floats) -> float:
    n_labels = len(part) // 2
    impurity = 0.0
    for at in range(1, n_labels + 1):
        against, favour = part[at], part[at + n_labels]
        impurity += _label_impurity(against, favour, logs)
        impurity += _label_impurity(whole[at] - against, whole[at + n_labels] - favour, logs)
    return impurity


@step
def _label_impurity(against: float, favour: float, logs: Floats) -> float:
    return x_log_x(against + favour, logs) - x_log_x(against, logs) - x_log_x(favour, logs)


@inlined
def _add(sums: Floats, masses: Floats, row: int, sign: float) -> None:
    for at in range(len(sums)):
        sums[at] += sign * masses[row, at]


@inlined
def _copy(target: Floats, source: Floats) -> None:
    for at in range(len(target)):
        target[at] = source[at]


@inlined
def _clear(sums: Floats) -> None:
    for at in range(len(sums)):
        sums[at] = 0.0
