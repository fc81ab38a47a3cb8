"""Deal rows into parts of given sizes, keeping groups whole and label frequencies even."""

import numpy as np

from labelmill.arrays import Bools, Floats, Ints
from labelmill.data.dataset import Labels


def deal(labels: Labels, sizes: list[int], stratify: bool, seed: int) -> Ints:
    """Return the part of each row. Only a plain deal, in order, meets the sizes exactly."""
    shares = np.array(sizes) / len(labels)
    # Ordered by content, so that the order of a file's label columns changes no fold.
    spread = np.array(sorted(labels.relevant.T, key=np.ndarray.tobytes)).T
    if labels.groups is not None:
        return _deal_groups(labels.groups, spread if stratify else spread[:, :0], shares)
    if stratify:
        from iterstrat.ml_stratifiers import IterativeStratification

        return IterativeStratification(spread, shares, np.random.RandomState(seed))
    return np.repeat(np.arange(len(sizes)), sizes)


def _deal_groups(groups: Ints, relevant: Bools, shares: Floats) -> Ints:
    """Give each group, the weightiest first, to the part that most lacks its rows and labels.

    That lowers the chi-squared distance of the parts from their due more than any other choice.
    """
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    columns = [np.ones(len(groups)), *relevant.T[relevant.any(axis=0)]]
    loads = np.column_stack([np.bincount(group_of, column) for column in columns]).astype(float)
    loads /= loads.sum(axis=0)
    # The number of rows counts as much as all labels together.
    importance = np.array([max(len(columns) - 1, 1), *[1] * (len(columns) - 1)])
    held, part_of = np.zeros((len(shares), len(columns))), np.zeros(len(loads), dtype=np.int64)
    for group in np.lexsort((first_rows, -(loads**2 * importance).sum(axis=1))):
        load = loads[group]
        part = ((importance * load * (2 * held + load)).sum(axis=1) / shares).argmin()
        part_of[group] = part
        held[part] += load
    return part_of[group_of]
