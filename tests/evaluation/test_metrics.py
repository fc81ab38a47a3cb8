import math
import warnings
from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sklearn

from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.outcome import Outcome


def measure(name, truth, sets=None, scores=None, conventions="textbook"):
    truth = np.array(truth)
    sets = np.array(truth if sets is None else sets) == 1
    scores = np.array(sets if scores is None else scores, dtype=float)
    return METRICS[name].measure(Outcome.of(truth, sets, scores, conventions))


BY_SETS = {
    "accuracy": partial(sklearn.jaccard_score, average="samples", zero_division=1),
    "hamming_loss": sklearn.hamming_loss,
    "exact_match": sklearn.accuracy_score,
    **{
        ratio + suffix: partial(getattr(sklearn, f"{ratio}_score"), average=average)
        for ratio in ("precision", "recall", "f1")
        for suffix, average in {"": "samples", "_micro": "micro", "_macro": "macro"}.items()
    },
}
BY_SCORES = {
    "ranking_loss": sklearn.label_ranking_loss,
    "average_precision": sklearn.label_ranking_average_precision_score,
    "auc_micro": partial(sklearn.roc_auc_score, average="micro"),
    "auc_macro": partial(sklearn.roc_auc_score, average="macro"),
    "auprc_micro": partial(sklearn.average_precision_score, average="micro"),
}


@pytest.mark.parametrize("seed", range(8))
def test_textbook_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    shape = (40, random.integers(2, 8))
    truth, sets = (random.random((2, *shape)) < [[[0.4]], [[0.05 * seed]]]).astype(int)
    scores = random.random(shape).round(1 + seed % 2)
    with warnings.catch_warnings(action="ignore"):
        expected = {name: peer(truth, sets) for name, peer in BY_SETS.items()}
    expected |= {name: peer(truth, scores) for name, peer in BY_SCORES.items()}
    ours = {name: measure(name, truth, sets, scores).value for name in expected}
    assert ours == pytest.approx(expected, abs=1e-12)

    labelled = truth.any(axis=1)
    truth, scores = truth[labelled], scores[labelled]
    ours = measure("coverage", truth, scores=scores).value
    assert ours == pytest.approx(sklearn.coverage_error(truth, scores) - 1)


def test_two_empty_sets_agree():
    truth, sets = [[1, 1, 0], [0, 0, 0], [1, 0, 0]], [[1, 0, 1], [0, 0, 0], [0, 0, 0]]
    assert measure("accuracy", truth, sets).value == pytest.approx((1 / 3 + 1 + 0) / 3)
    assert measure("hamming_loss", truth, sets).value == pytest.approx(3 / 9)
    assert measure("exact_match", truth, sets).value == pytest.approx(1 / 3)


def test_missing_labels_leave_their_row():
    truth, sets = [[1, -1, 0], [-1, -1, -1], [0, 0, 1]], [[1, 1, 1], [1, 1, 1], [0, 0, 1]]
    assert measure("accuracy", truth, sets).value == (0.5 + 1) / 2
    assert measure("hamming_loss", truth, sets).value == (0.5 + 0) / 2
    assert measure("coverage", [[-1, 0, 1]], scores=[[0.9, 0.8, 0.7]]).value == 1


@pytest.mark.parametrize(("conventions", "value"), [("textbook", 0.5), ("meka", 0.5), ("mulan", 1)])
def test_zero_over_zero_is_noted(conventions, value):
    measured = measure("f1_macro", [[1, 0]], conventions=conventions)
    assert measured.value == value
    assert measured.note.startswith("1 of 2 labels give 0/0")


def test_what_is_undefined_is_not_a_number():
    for name, truth in [("auc_macro", [[1, 0]]), ("auprc_micro", [[0, 0]]), ("f1", [[-1, -1]])]:
        measured = measure(name, truth)
        assert math.isnan(measured.value)
        assert measured.note.startswith("undefined")


def test_macro_auc_leaves_out_a_constant_label_and_says_so():
    measured = measure("auc_macro", [[1, 0], [0, 0]], scores=[[0.9, 0.5], [0.1, 0.5]])
    assert measured == (1, "1 of 2 labels are constant in the test rows, left out")


def test_each_convention_breaks_ties_its_own_way():
    tied = {"truth": [[0, 1, 0, 0, 0, 0]], "scores": [[0.5] * 6]}
    assert measure("ranking_loss", **tied).value == 1
    # MEKA's sort leaves six equal scores in the ascending order 0 3 2 1 4 5.
    assert measure("ranking_loss", **tied, conventions="meka").value == 2 / 5
    assert measure("ranking_loss", **tied, conventions="mulan").value == 4 / 5
    assert measure("one_error", [[1, 0]], scores=[[1, 1]]).value == 0
    assert measure("one_error", [[1, 0]], scores=[[1, 1]], conventions="mulan").value == 1
