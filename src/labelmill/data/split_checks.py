"""What about a split could make its results mislead."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from labelmill.arrays import Ints
from labelmill.data.dataset import Dataset, Labels
from labelmill.data.features import Compressed, Features
from labelmill.data.splits import Fold
from labelmill.errors import listing

_MOST_NAMED = 8
_UNSEEN = {
    **dict.fromkeys(
        ("multi-label", "hierarchical"),
        "test rows have a label set that no training row has, which LC and PS cannot predict",
    ),
    "multi-target": (
        "test rows have a combination that no training row has, which NSR cannot predict"
    ),
}


def split_warnings(dataset: Dataset, folds: Sequence[Fold]) -> list[str]:
    labels = dataset.labels
    warnings = list(_absent_labels(labels, folds))
    repeated = "test rows have the same features as a training row, which flatters every method"
    n_tested = sum(len(fold.test) for fold in folds)
    counts = {repeated: _in_training(_numbered(_digests(dataset.features)), folds)}
    if unseen := _UNSEEN.get(labels.structure.task):
        counts[unseen] = n_tested - _in_training(_numbered(labels.sets()), folds)
    if labels.groups is not None:
        counts["test rows are in a group that also trains"] = _in_training(labels.groups, folds)
    for what, count in counts.items():
        if count:
            warnings.append(f"{count:,} of {n_tested:,} ({count / n_tested:.1%}) {what}.")
    return warnings


def _absent_labels(labels: Labels, folds: Sequence[Fold]) -> Iterator[str]:
    relevant = labels.relevant
    where = " in some fold" if len(folds) > 1 else ""
    sides = {
        f"No training row{where} has {{}}, which cannot be learnt there": "train",
        f"No test row{where} has {{}}, whose recall is undefined there": "test",
    }
    for sentence, side in sides.items():
        present = np.all([relevant[getattr(fold, side)].any(axis=0) for fold in folds], axis=0)
        if names := [repr(labels.names[label]) for label in np.flatnonzero(~present)]:
            noun = "the label" if len(names) == 1 else "the labels"
            yield sentence.format(f"{noun} {listing(names, _MOST_NAMED)}") + "."


def _in_training(kinds: Ints, folds: Sequence[Fold]) -> int:
    """Count the test rows whose kind also occurs among their fold's training rows."""
    return sum(int(np.isin(kinds[fold.test], kinds[fold.train]).sum()) for fold in folds)


def _numbered(keys: Iterable[object]) -> Ints:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _digests(features: Features) -> Iterator[bytes]:
    matrix = features.matrix
    if isinstance(matrix, Compressed):
        rows = (
            matrix.indices[start:stop].tobytes() + matrix.values[start:stop].tobytes()
            for start, stop in pairwise(matrix.starts)
        )
    else:
        rows = (row.tobytes() for row in matrix)
    return (hashlib.sha256(row).digest() for row in rows)
