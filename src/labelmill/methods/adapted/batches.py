"""Cut work into pieces of bounded size."""

from collections.abc import Iterator

import numpy as np

from labelmill.arrays import Ints


def row_batches(n_rows: int, size: int) -> Iterator[Ints]:
    """Yield the row numbers, `size` at a time, but at least one."""
    size = max(size, 1)
    for start in range(0, n_rows, size):
        yield np.arange(start, min(start + size, n_rows))


def batches_by_cost(costs: Ints, budget: int) -> Iterator[slice]:
    """Yield runs of items that cost at most `budget` together, or else single items."""
    spent = np.concatenate([[0], np.cumsum(costs)])
    start = 0
    while start < len(costs):
        stop = max(int(np.searchsorted(spent, spent[start] + budget, side="right")) - 1, start + 1)
        yield slice(start, stop)
        start = stop
