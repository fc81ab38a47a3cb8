"""Run rows through the network, and their errors back.

Every sum is taken in one fixed order, with no BLAS, so results do not depend on threads or batches.
"""

import math

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.compiled import inlined, kernel, step


@kernel
def all_outputs(
    first: Floats, second: Floats, starts: Ints, indices: Ints, values: Floats
) -> Floats:
    hidden = np.empty(first.shape[1])
    outputs = np.empty((len(starts) - 1, second.shape[1]))
    for row in range(len(outputs)):
        entries = slice(starts[row], starts[row + 1])
        _forward(first, second, indices[entries], values[entries], hidden, outputs[row])
    return outputs


@kernel
def descend(
    first: Floats,
    second: Floats,
    starts: Ints,
    indices: Ints,
    values: Floats,
    truth: Ints,
    order: Ints,
    rate: float,
) -> None:
    """Change the weights in place, one row at a time."""
    n_hidden, n_labels = first.shape[1], second.shape[1]
    hidden, hidden_slopes = np.empty(n_hidden), np.empty(n_hidden)
    outputs, slopes = np.empty(n_labels), np.empty(n_labels)
    for row in order:
        entries = slice(starts[row], starts[row + 1])
        _forward(first, second, indices[entries], values[entries], hidden, outputs)
        ranking_error(outputs, truth[row], slopes)
        for label in range(n_labels):
            slopes[label] *= 1 - outputs[label] * outputs[label]
        for unit in range(n_hidden):
            blame = 0.0
            for label in range(n_labels):
                blame += second[unit, label] * slopes[label]
            hidden_slopes[unit] = blame * (1 - hidden[unit] * hidden[unit])

        for unit in range(n_hidden):
            _add_to_row(second, unit, -rate * hidden[unit], slopes)
        _add_to_row(second, n_hidden, -rate, slopes)
        for entry in range(starts[row], starts[row + 1]):
            _add_to_row(first, indices[entry], -rate * values[entry], hidden_slopes)
        _add_to_row(first, len(first) - 1, -rate, hidden_slopes)


@step
def ranking_error(outputs: Floats, truth: Ints, slopes: Floats) -> float:
    """Return a row's error, and write its derivative by each output into `slopes`.

    The mean of exp(c_l − c_k) over relevant k and irrelevant l is the mean of exp(−c_k) times the
    mean of exp(c_l). A side with no label is taken to have one whose output is 0.
    """
    n_relevant = n_irrelevant = 0
    relevant_sum = irrelevant_sum = 0.0
    for label in range(len(outputs)):
        slopes[label] = 0.0
        if truth[label] == 1:
            slopes[label] = math.exp(-outputs[label])
            n_relevant, relevant_sum = n_relevant + 1, relevant_sum + slopes[label]
        elif truth[label] == 0:
            slopes[label] = math.exp(outputs[label])
            n_irrelevant, irrelevant_sum = n_irrelevant + 1, irrelevant_sum + slopes[label]
    relevant_mean = relevant_sum / n_relevant if n_relevant else 1.0
    irrelevant_mean = irrelevant_sum / n_irrelevant if n_irrelevant else 1.0
    for label in range(len(outputs)):
        if truth[label] == 1:
            slopes[label] *= -irrelevant_mean / n_relevant
        elif truth[label] == 0:
            slopes[label] *= relevant_mean / n_irrelevant
    return relevant_mean * irrelevant_mean


@step
def _forward(
    first: Floats, second: Floats, indices: Ints, values: Floats, hidden: Floats, outputs: Floats
) -> None:
    for unit in range(len(hidden)):
        hidden[unit] = first[len(first) - 1, unit]
    for entry in range(len(indices)):
        _add_row(hidden, first, indices[entry], values[entry])
    for label in range(len(outputs)):
        outputs[label] = second[len(hidden), label]
    for unit in range(len(hidden)):
        hidden[unit] = math.tanh(hidden[unit])
        _add_row(outputs, second, unit, hidden[unit])
    for label in range(len(outputs)):
        outputs[label] = math.tanh(outputs[label])


@inlined
def _add_row(sums: Floats, weights: Floats, row: int, factor: float) -> None:
    for at in range(len(sums)):
        sums[at] += factor * weights[row, at]


@inlined
def _add_to_row(weights: Floats, row: int, factor: float, amounts: Floats) -> None:
    for at in range(len(amounts)):
        weights[row, at] += factor * amounts[at]
