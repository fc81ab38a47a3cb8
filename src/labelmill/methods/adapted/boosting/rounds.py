"""The rounds of boosting: fit a stump to the weights, then shift them towards its mistakes."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from labelmill.arrays import Floats
from labelmill.data.features import Features
from labelmill.methods.adapted.boosting.candidates import list_candidates
from labelmill.methods.adapted.boosting.stumps import BLOCKS, Committee, Stump, blocks_of

#: Takes masses of shape (n_rows, 2, n_labels) and a stump's votes on those rows, of shape
#: (n_rows, n_labels), and returns the next masses, not yet normalised.
Reweighting: TypeAlias = Callable[[Floats, Floats], Floats]

# The masses sum to 1, so a difference below this is rounding. It also stands in for the mistakes
# of a stump that makes none, whose say would otherwise be infinite.
_NEGLIGIBLE = 1e-12


def boost(
    features: Features,
    label_names: tuple[str, ...],
    masses: Floats,
    reweighted: Reweighting,
    rounds: int,
    smoothing: float | None,
) -> Committee:
    """Fit up to `rounds` stumps, stopping early if the best one has nothing to say.

    Parameters
    ----------
    masses : array of shape (n_rows, 2, n_labels)
        Each row's first weight against each label and for it, on any scale.
    smoothing : float or None
        The ε of confidence-rated stumps. With None, a stump's votes are all of one size.
    """
    from labelmill.methods.adapted.boosting.search import best_candidate

    candidates = list_candidates(features)
    stumps: list[Stump] = []
    normalisers: list[float] = []
    total = float(masses.sum())
    while len(stumps) < rounds and total > 0:
        masses = masses / total
        flat = np.ascontiguousarray(masses.reshape(len(masses), -1))
        place = best_candidate(candidates, flat, smoothing is not None)
        column, test = 0, np.inf
        if place >= 0:
            column, test = int(candidates.columns[place]), float(candidates.tests[place])
        blocks = blocks_of(features, column, test)
        against, favour = np.stack([masses[blocks == b].sum(axis=0) for b in BLOCKS], axis=1)
        if np.abs(favour - against).max() <= _NEGLIGIBLE:
            break
        if smoothing is None:
            votes = _equal_votes(favour - against)
        else:
            votes = np.log((favour + smoothing) / (against + smoothing)) / 2
        masses = reweighted(masses, votes[blocks])
        total = float(masses.sum())
        stumps.append(Stump(column, test, votes))
        normalisers.append(total)
    return Committee.of(stumps, normalisers, features.columns, label_names)


def exponential_update(masses: Floats, votes: Floats) -> Floats:
    """Multiply each mass by exp(−y·vote), where y is −1 against a label and +1 for it."""
    factors = np.exp(votes)
    return np.stack([masses[:, 0] * factors, masses[:, 1] / factors], axis=1)


def _equal_votes(leads: Floats) -> Floats:
    """Vote ±α with each block's majority, where α = ½ ln((1 + r) / (1 − r)) for an edge of r."""
    edge = min(float(np.abs(leads).sum()), 1 - _NEGLIGIBLE)
    return np.sign(leads) * (np.abs(leads) > _NEGLIGIBLE) * np.arctanh(edge)
