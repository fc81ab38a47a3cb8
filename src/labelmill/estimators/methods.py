"""The multi-label methods' estimators."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from labelmill.arrays import Floats, Ints
from labelmill.estimators.answers import read_labels
from labelmill.estimators.base import ComponentEstimator, as_learner
from labelmill.learners.base import Learner
from labelmill.learners.scikit.logistic import Logistic
from labelmill.learners.scikit.notices import each_warning_once
from labelmill.methods.base import Labelling, MultiLabelModel


class MethodEstimator(ComponentEstimator):
    """A multi-label classifier.

    Attributes
    ----------
    label_names_ : tuple of str
        The columns of Y if it was a DataFrame; otherwise y0, y1, ...
    classes_ : array of shape (n_labels, 2)
        0 and 1, for each label.
    n_features_in_ : int
    feature_names_in_ : array of shape (n_features_in_,)
        Only after a fit to a DataFrame.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the labels.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            A DataFrame's categorical, string and boolean columns are nominal. NaN is missing.
        y : array, sparse matrix or DataFrame of shape (n_rows, n_labels)
            0 or 1, or NaN for a label that is unknown.
        sample_weight : array of shape (n_rows,), optional
        """
        method, learners = self._component(), self._learners()
        features = self._training_features(X, y)
        labels = read_labels(y, sample_weight, len(features))
        with each_warning_once():
            self.model_: MultiLabelModel = method.fit(features, labels, *learners)
        self.label_names_ = labels.names
        self.classes_ = np.tile([0, 1], (len(labels.names), 1))
        return self

    def predict(self, X: Any) -> Ints:
        """Return the method's own label sets, as 0 and 1 of shape (n_rows, n_labels)."""
        return self._labelling(X).sets.astype(np.int64)

    def predict_proba(self, X: Any) -> Floats:
        """Return the scores that rank the labels, of shape (n_rows, n_labels)."""
        return self._labelling(X).scores

    def describe(self) -> str:
        """Return the fitted model as a person would read it."""
        check_is_fitted(self)
        return self.model_.describe()

    def _learners(self) -> tuple[Learner, ...]:
        """Return what the method's `fit` takes after the data."""
        return ()

    def _labelling(self, X: Any) -> Labelling:
        features = self._features(X)
        return self.model_.predict(features)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label, tags.classifier_tags.multi_class = True, False
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags


class TableMethodEstimator(MethodEstimator):
    """A multi-label classifier that hands single-label tables to a `learner`."""

    learner: Any

    def _learners(self) -> tuple[Learner, ...]:
        return (Logistic() if self.learner is None else as_learner(self.learner),)
