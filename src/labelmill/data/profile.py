"""The statistics by which multi-label data sets are usually described."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from labelmill.arrays import MISSING, Ints
from labelmill.data.dataset import Dataset

#: Co-occurrence is kept for this many of the most frequent labels.
MOST_PAIRED = 15


@dataclass(frozen=True, eq=False)
class Profile:
    """A data set's statistics.

    Attributes
    ----------
    facts : dict
        Printed values by their names.
    frequencies : dict
        The number of rows with each label, the most frequent first.
    together : int array of shape (n, n)
        The number of rows with both of two labels, for the first n of `frequencies`.
    """

    n_rows: int
    facts: dict[str, str]
    frequencies: dict[str, int]
    together: Ints


def profile_of(dataset: Dataset) -> Profile:
    labels, relevant = dataset.labels, dataset.labels.relevant
    counts = relevant.sum(axis=0)
    order = np.argsort(-counts, kind="stable")
    common = relevant[:, order[:MOST_PAIRED]].astype(float)
    frequencies = {labels.names[label]: int(counts[label]) for label in order}
    return Profile(len(labels), _facts(dataset), frequencies, (common.T @ common).astype(int))


def _facts(dataset: Dataset) -> dict[str, str]:
    labels, relevant = dataset.labels, dataset.labels.relevant
    kinds = Counter(column.type_name for column in dataset.features.columns)
    by_kind = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    counts = relevant.sum(axis=0)
    # A label's imbalance ratio is how many times rarer it is than the commonest.
    ratios = counts.max() / counts[counts > 0] if counts.any() else np.array([math.nan])
    facts = {
        "Rows": f"{len(labels):,}",
        "Features": f"{kinds.total():,} ({by_kind})",
        "Labels": f"{len(labels.columns):,}",
        "Cardinality": f"{labels.cardinality:.3f}",
        "Density": f"{labels.cardinality / len(labels.columns):.3f}",
        "Distinct label sets": f"{len(set(labels.sets())):,}",
        "Imbalance ratio": f"mean {ratios.mean():.2f}, largest {ratios.max():.2f}",
        "Rows with no label": f"{np.count_nonzero(~relevant.any(axis=1)):,}",
    }
    if missing := np.count_nonzero(labels.values == MISSING):
        facts["Missing label values"] = f"{missing:,}"
    if labels.groups is not None:
        facts["Groups"] = f"{len(np.unique(labels.groups)):,}"
    return facts
