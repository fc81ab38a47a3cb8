"""Fit any method, whether or not it takes a learner."""

from collections.abc import Sequence

import numpy as np

from labelmill.data.dataset import Labels
from labelmill.data.features import Features
from labelmill.learners.base import Learner
from labelmill.learners.warm_up import warm_up
from labelmill.methods.base import AdaptedMethod, Method, MultiLabelModel, TableMethod
from labelmill.methods.tables import Table


def fit_method(
    method: Method,
    learner: Learner | None,
    features: Features,
    labels: Labels,
    tables: Sequence[Table],
) -> MultiLabelModel:
    if isinstance(method, AdaptedMethod):
        return method.fit(features, labels)
    assert isinstance(method, TableMethod)
    assert learner is not None
    return method.fit_tables(features, labels, tables, learner)


def load_code(component: Method | Learner) -> None:
    """Import a component's libraries and load its kernels, by fitting a tiny table."""
    if check := getattr(component, "check", None):
        # Code from outside might refuse a tiny table; checking it imports it.
        check()
    elif not component.libraries:
        return
    elif isinstance(component, Learner):
        warm_up(type(component)())
    elif isinstance(component, AdaptedMethod):
        rows = np.arange(24)
        features = Features.of(np.column_stack([rows, rows % 2]).astype(float))
        labels = Labels.of(np.column_stack([rows >= 15, rows % 2]))
        type(component)().fit(features, labels).predict(features)
