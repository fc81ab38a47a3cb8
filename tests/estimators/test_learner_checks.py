"""scikit-learn's own estimator checks, for every registered learner."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import labelmill
from labelmill.learners.registry import LEARNERS

WEIGHT_IS_REPETITION = (
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
)
WHY_NOT = {
    "NaiveBayes": "as in Weka, a weightless row's values still set the column's precision",
    "JRip": "whole rows are drawn for growing or for pruning",
    "kNN": "k counts rows, whatever their weight",
    "Perceptron": "one large step is not several small ones",
    "SVM": "the solver stops at a tolerance, by a path that depends on the rows",
    "SVM-RBF": "the solver stops at a tolerance, by a path that depends on the rows",
    "RandomForest": "the resamples are random",
    "calibrated": "whole rows are dealt into the folds",
}
#: The checks that an algorithm cannot meet, and why.
EXCUSED = {name: dict.fromkeys(WEIGHT_IS_REPETITION, why) for name, why in WHY_NOT.items()} | {
    "ZeroR": {"check_classifiers_train": "it ignores the features, so its accuracy is poor"}
}
QUICK = {"RandomForest": {"trees": 5}}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", list(LEARNERS))
def test_learner_passes_scikit_learns_checks(name):
    estimator = getattr(labelmill, LEARNERS.load(name).__name__)(**QUICK.get(name, {}))
    results = check_estimator(estimator, expected_failed_checks=EXCUSED.get(name), on_fail=None)
    assert len(results) > 50
    assert not {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
