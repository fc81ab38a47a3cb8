"""From each label's probability to the probabilities of whole label sets."""

from dataclasses import dataclass

import numpy as np

from labelmill.arrays import MISSING, Bools, Floats
from labelmill.data.dataset import Labels

# Deciding a row costs the square of this.
_MOST_SETS = 1000
_STEPS = 30
# The penalty on the squared tilts. It keeps them finite where no mix of sets fits the scores.
_STIFFNESS = 0.02


@dataclass(frozen=True, eq=False)
class KnownSets:
    """The commonest label sets of the training rows.

    Attributes
    ----------
    sets : bool array of shape (n_sets, n_labels)
    weights : array of shape (n_sets,)
    novelty : float
        The chance that a new row has none of them: by Good and Turing's rule, the share of the
        training rows that would have none if they had been left out.
    most_labels : int
        How many labels a training row has, or may have, at most.
    """

    sets: Bools
    weights: Floats
    novelty: float
    most_labels: int

    @classmethod
    def of(cls, labels: Labels) -> "KnownSets":
        """Count the rows that have no missing label, of which there must be one."""
        whole = (labels.values != MISSING).all(axis=1)
        relevant, most = labels.relevant[whole], int((labels.values != 0).sum(axis=1).max())
        packed = np.packbits(relevant, axis=1)
        _, firsts, places = np.unique(packed, axis=0, return_index=True, return_inverse=True)
        weights = np.bincount(places.ravel(), labels.weights[whole]).astype(float)
        # Ties go by order of appearance, which favours no label.
        kept = np.lexsort((firsts, -weights))[:_MOST_SETS]
        recurring = kept[np.bincount(places.ravel())[kept] > 1]
        novelty = 1 - weights[recurring].sum() / weights.sum()
        return cls(relevant[firsts[kept]], weights[kept], max(0.0, float(novelty)), most)

    def chances(self, scores: Floats) -> Floats:
        """Return each row's distribution over the sets: shape (n_rows, n_sets).

        Of the distributions that give each label about its score, it is the nearest to the
        training frequencies, so that labels which go together there still do. Such a one multiplies
        a set's weight by a factor for each of its labels. The factors' logarithms, or *tilts*,
        minimise a convex loss; each row descends that with a step length of its own.
        """
        from scipy.sparse import csr_array

        members = csr_array(self.sets, dtype=float)

        def tried(tilts: Floats) -> tuple[Floats, Floats]:
            logs = members @ tilts + np.log(self.weights)[:, None]
            top = logs.max(axis=0)
            chances = np.exp(logs - top)
            totals = chances.sum(axis=0)
            loss = top + np.log(totals) + (tilts * (_STIFFNESS / 2 * tilts - wanted)).sum(axis=0)
            return chances / totals, loss

        # With a column for each row, the sparse products run over contiguous memory.
        wanted = np.ascontiguousarray(scores.T)
        tilts, lengths = np.zeros(wanted.shape), np.full(len(scores), 0.5)
        chances, loss = tried(tilts)
        for _ in range(_STEPS):
            found = members.T @ chances
            curvature = np.maximum(found * (1 - found), wanted * (1 - wanted)) + _STIFFNESS
            moved = tilts + lengths * (wanted - found - _STIFFNESS * tilts) / curvature
            new_chances, new_loss = tried(moved)
            fell = new_loss < loss - 1e-9
            for kept, new in ((tilts, moved), (chances, new_chances), (loss, new_loss)):
                np.copyto(kept, new, where=fell)
            lengths *= np.where(fell, 1.2, 0.5)
        return chances.T
