"""Choose the rows that a method can learn from."""

import numpy as np

from labelmill.arrays import MISSING, Floats
from labelmill.data.dataset import Labels
from labelmill.data.features import Features
from labelmill.errors import InputError


def informative_rows(features: Features, labels: Labels) -> tuple[Features, Labels]:
    """Leave out the rows that weigh nothing, and those whose labels are all missing."""
    rows = np.flatnonzero((labels.weights > 0) & (labels.values != MISSING).any(axis=1))
    if not len(rows):
        raise InputError(
            "there is nothing to learn from: no training row has both a known label and a "
            "weight above 0."
        )
    if len(rows) == len(labels):
        return features, labels
    return features.take(rows), labels.take(rows)


def label_masses(labels: Labels) -> Floats:
    """Return each row's weight against each label, then for it: shape (n_rows, 2, n_labels).

    A missing label has neither.
    """
    sides = np.stack([labels.values == 0, labels.values == 1], axis=1)
    return sides * labels.weights.astype(np.float64)[:, None, None]
