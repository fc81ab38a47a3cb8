"""Thresholds: ways to turn a method's answer into the label sets that are scored."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from labelmill.arrays import Bools, Floats
from labelmill.data.dataset import Labels
from labelmill.methods.base import Labelling
from labelmill.registry import Registry

THRESHOLDS = Registry(
    "threshold",
    {
        "native": "labelmill.evaluation.thresholds:Native",
        "pcut1": "labelmill.evaluation.thresholds:PCut1",
        "fixed": "labelmill.evaluation.thresholds:Fixed",
    },
)

# MEKA's floor, which keeps a score of 0 from ever being predicted.
_LOWEST_CUT = 0.00001


class Threshold(ABC):
    """A decision rule. Subclasses are frozen dataclasses of their options."""

    @abstractmethod
    def sets(self, answer: Labelling, training: Labels) -> Bools:
        """Return the predicted labels, of shape (n_rows, n_labels)."""


@dataclass(frozen=True)
class Native(Threshold):
    """The method's own label sets."""

    def sets(self, answer: Labelling, training: Labels) -> Bools:
        return answer.sets


@dataclass(frozen=True)
class Fixed(Threshold):
    """Every label whose score is at least a given number.

    Parameters
    ----------
    value : float
    """

    value: float = 0.5

    def sets(self, answer: Labelling, training: Labels) -> Bools:
        return answer.scores >= self.value


@dataclass(frozen=True)
class PCut1(Threshold):
    """MEKA's default: the one cut that gives test rows as many labels as training rows have.

    It looks at the scores of all test rows, though never at their labels.
    """

    def sets(self, answer: Labelling, training: Labels) -> Bools:
        return answer.scores >= proportional_cut(answer.scores, training.cardinality)


def proportional_cut(scores: Floats, cardinality: float) -> float:
    """Return MEKA's PCut1 for scores of shape (n_rows, n_labels).

    MEKA's two slips are kept, since published numbers contain them: the cut lies one place too
    high, and its upper neighbour is never taken from among the lowest n_rows - 1 scores.
    """
    ascending = np.sort(scores, axis=None)
    wanted = math.floor(cardinality * len(scores) + 0.5)
    lower = max(ascending.size - max(wanted, 2), 0)
    upper = min(max(lower + 1, len(scores) - 1), ascending.size - 1)
    return max(float(ascending[lower] + ascending[upper]) / 2, _LOWEST_CUT)
