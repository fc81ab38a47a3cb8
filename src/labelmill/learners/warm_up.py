"""Compile a learner's kernels ahead of the jobs that need them."""

import numpy as np

from labelmill.data.features import Features
from labelmill.data.target import Target
from labelmill.learners.base import Learner


def warm_up(learner: Learner) -> None:
    """Fit and predict a tiny table, with whole and with fractional weights."""
    rows = np.arange(24)
    features = Features.of(np.column_stack([rows, rows % 2]).astype(float))
    classes = (rows >= 15).astype(np.int32)
    for weights in (np.ones(len(rows)), 1 + rows / 7):
        learner.fit(features, [Target("class", ("0", "1"), classes, weights)]).predict(features)
