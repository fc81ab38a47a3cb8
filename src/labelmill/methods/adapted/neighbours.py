"""Find the nearest training rows: by a fast estimate, and exactly where that leaves a doubt.

The estimate is a float32 matrix product, whose rounding depends on the batch, the processor and
the number of threads. Its error has a known bound, so it decides only what no rounding could
change. `_squared_distances`, which looks at one pair at a time, decides the rest.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelmill.arrays import Bools, Floats, Ints
from labelmill.methods.adapted.batches import batches_by_cost
from labelmill.methods.adapted.encoding import Encoding, Points

Singles: TypeAlias = NDArray[np.float32]

# A batch's estimates take at most 32 MB. Past a few hundred rows the product gets no faster.
_ESTIMATES_AT_ONCE = 8_000_000
_MOST_ROWS_AT_ONCE = 256
_ENTRIES_AT_ONCE = 1_000_000
_SINGLE_EPSILON = float(np.finfo(np.float32).eps)
# Besides one for each term of its sum, an estimate has a few roundings from casts and weights.
_OTHER_ROUNDINGS = 8
# float32 holds every multiple of a quarter up to here.
_LARGEST_EXACT = 2.0**22
# Distances keep this many of their 53 bits, so that the order of a sum seldom breaks a true tie.
_DISTANCE_BITS = 40


class NeighbourSearch:
    """An index of training points. Of rows at the same distance, the later is the nearer."""

    def __init__(self, encoding: Encoding, training: Points) -> None:
        self._encoding, self._training = encoding, training
        scaled = encoding.scaled(training)
        lengths = self._squared_lengths(scaled)
        self._common = scaled.common.astype(np.float32)
        self._rows_with_rare = scaled.rare.transposed()
        self._half_lengths = (lengths / 2).astype(np.float32)
        self._longest = float(lengths.max())
        self._is_whole = bool(_is_whole(scaled).all())

    @property
    def batch_size(self) -> int:
        """How many queries to give `nearest` at once."""
        return min(_ESTIMATES_AT_ONCE // len(self._training), _MOST_ROWS_AT_ONCE)

    def nearest(self, queries: Points, k: int, own_rows: Ints | None = None) -> Ints:
        """Return each query's `k` nearest training rows, ascending: shape (n_queries, k).

        If the queries are training rows, `own_rows` says which, and none is its own neighbour.
        """
        if not k:
            return np.empty((len(queries), 0), dtype=np.intp)
        scaled = self._encoding.scaled(queries)
        estimates, slack = self._estimates(scaled), self._slack(scaled)
        if own_rows is not None:
            estimates[np.arange(len(queries)), own_rows] = np.inf
        last = np.partition(estimates, k - 1, axis=1)[:, k - 1]
        in_reach = np.flatnonzero(estimates <= (last + slack)[:, None])
        askers, candidates = np.divmod(in_reach, len(self._training))
        n_candidates = np.bincount(askers)

        remoteness = estimates.ravel()[in_reach].astype(np.float64)
        is_contested = ((n_candidates > k) & (slack > 0))[askers]
        doubtful = np.flatnonzero(is_contested & (remoteness >= (last - slack)[askers]))
        remoteness[is_contested] = -np.inf
        remoteness[doubtful] = self._distances(queries, askers[doubtful], candidates[doubtful])

        order = np.lexsort((-candidates, remoteness, askers))
        firsts = np.cumsum(n_candidates) - n_candidates
        return np.sort(candidates[order[firsts[:, None] + np.arange(k)]], axis=1)

    def _estimates(self, scaled: Points) -> Singles:
        """Return |b|²/2 − a·b, which orders the training rows b as their distance from a does."""
        weighted = (scaled.common * -self._encoding.common.weights).astype(np.float32)
        estimates = weighted @ self._common.T
        estimates += self._half_lengths

        rare, index = scaled.rare, self._rows_with_rare
        factors = rare.values * -self._encoding.rare.weights[rare.indices]
        offsets = rare.entry_lines().astype(np.intp) * len(self._training)
        n_sharing = np.diff(index.starts)[rare.indices]
        for entries in batches_by_cost(n_sharing, _ENTRIES_AT_ONCE):
            sharing = index.take(rare.indices[entries])
            cells = np.repeat(offsets[entries], n_sharing[entries]) + sharing.indices
            products = np.repeat(factors[entries], n_sharing[entries]) * sharing.values
            np.add.at(estimates.reshape(-1), cells, products.astype(np.float32))
        return estimates

    def _slack(self, scaled: Points) -> Singles:
        """Return how far apart two of a query's estimates can be, and yet in the wrong order."""
        # No partial sum exceeds this, and each rounding errs by at most half an epsilon of it.
        largest = self._squared_lengths(scaled) / 2 + self._longest
        n_terms = np.count_nonzero(scaled.common, axis=1) + np.diff(scaled.rare.starts)
        slack = (n_terms + _OTHER_ROUNDINGS) * _SINGLE_EPSILON * largest
        if self._is_whole:
            # Words and nominal values tie all the time, but their estimates are exact.
            slack[_is_whole(scaled) & (largest < _LARGEST_EXACT)] = 0
        return slack.astype(np.float32)

    def _squared_lengths(self, scaled: Points) -> Floats:
        common, rare = scaled.common, scaled.rare
        squares = rare.values**2 * self._encoding.rare.weights[rare.indices]
        lengths = np.einsum("ij,ij,j->i", common, common, self._encoding.common.weights)
        return lengths + np.bincount(rare.entry_lines(), squares, len(scaled))

    def _distances(self, queries: Points, askers: Ints, candidates: Ints) -> Floats:
        sizes = np.diff(queries.rare.starts)[askers] + queries.common.shape[1]
        sizes += np.diff(self._training.rare.starts)[candidates]
        distances = np.empty(len(askers))
        for pairs in batches_by_cost(sizes, _ENTRIES_AT_ONCE):
            distances[pairs] = _squared_distances(
                queries.take(askers[pairs]), self._training.take(candidates[pairs]), self._encoding
            )
        return distances


def _squared_distances(first: Points, second: Points, encoding: Encoding) -> Floats:
    """Return the squared distance from each row of `first` to the same row of `second`."""
    common, rare = encoding.common, encoding.rare
    width = max(first.rare.width, 1)
    places = [
        part.entry_lines().astype(np.int64) * width + part.indices
        for part in (first.rare, second.rare)
    ]
    cells, owners = np.unique(np.concatenate(places), return_inverse=True)
    pairs, axes = np.divmod(cells, width)
    gaps = np.bincount(owners, np.concatenate([first.rare.values, -second.rare.values]))
    with np.errstate(over="ignore"):
        total = (((first.common - second.common) / common.spans) ** 2 * common.weights).sum(axis=1)
        total += np.bincount(pairs, (gaps / rare.spans[axes]) ** 2 * rare.weights[axes], len(first))
    fractions, exponents = np.frexp(total)
    return np.ldexp(np.rint(np.ldexp(fractions, _DISTANCE_BITS)), exponents - _DISTANCE_BITS)


def _is_whole(points: Points) -> Bools:
    """Say which rows have whole numbers for all their coordinates."""
    is_whole = (points.common == np.rint(points.common)).all(axis=1)
    is_whole[points.rare.entry_lines()[points.rare.values != np.rint(points.rare.values)]] = False
    return np.asarray(is_whole)
