import numpy as np
import pytest

from labelmill.evaluation.scoring import Scoring
from labelmill.evaluation.thresholds import Fixed, Native, PCut1, proportional_cut
from labelmill.methods.base import Labelling
from tests.methods import labels_of

SCORES = np.array([[0.9, 0.2, 0.6], [0.1, 0.7, 0.4]])
ANSWER = Labelling(np.array([[0, 1, 0], [0, 0, 0]], dtype=bool), SCORES)
TRAINING = labels_of([{0}, {1, 2}])


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [
        (Native(), [[0, 1, 0], [0, 0, 0]]),
        (Fixed(0.6), [[1, 0, 1], [0, 1, 0]]),
        (PCut1(), [[1, 0, 0], [0, 1, 0]]),
    ],
)
def test_threshold_makes_the_sets(threshold, expected):
    assert threshold.sets(ANSWER, TRAINING).tolist() == expected


@pytest.mark.parametrize(
    ("scores", "cardinality", "cut"),
    [
        (SCORES, 1.5, 0.65),
        (SCORES, 0, 0.8),
        (SCORES, 3, 0.15),
        (SCORES * 0, 1, 1e-5),
        ([[0.3]], 1, 0.3),
    ],
)
def test_proportional_cut_is_mekas(scores, cardinality, cut):
    assert proportional_cut(np.array(scores), cardinality) == pytest.approx(cut)


def test_sets_can_take_the_place_of_scores():
    scoring = Scoring(Fixed(0.5), "meka", (), sets_as_scores=True)
    assert scoring.outcome(ANSWER, TRAINING, TRAINING).sets.tolist() == ANSWER.sets.tolist()
