"""What can be scored without looking at the features."""

from collections.abc import Sequence

import numpy as np

from labelmill.data.dataset import Labels
from labelmill.data.features import Features
from labelmill.data.splits import Fold
from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.outcome import Conventions, Outcome
from labelmill.evaluation.thresholds import Evidence, Threshold
from labelmill.learners.zero_r import ZeroR
from labelmill.methods.base import Labelling, TableMethod
from labelmill.methods.binary_relevance import BinaryRelevance
from labelmill.methods.class_relevance import ClassRelevance
from labelmill.methods.constraint import Constraint
from labelmill.methods.label_powerset import LabelPowerset


def zero_r_values(
    labels: Labels,
    folds: Sequence[Fold],
    thresholds: Sequence[Threshold],
    metric: str,
    conventions: Conventions,
) -> list[float]:
    """Return for each threshold the better mean of BR (or CR) and LC over ZeroR."""
    values = np.zeros((2, len(thresholds), len(folds)))
    independent = ClassRelevance() if labels.structure.targets else BinaryRelevance()
    measure = METRICS[metric].measure
    for way, method in enumerate((independent, LabelPowerset())):
        for number, fold in enumerate(folds):
            training, test = labels.take(fold.train), labels.truth(fold.test)
            constraint = Constraint.of(training)
            one = constraint(_constant_answer(method, training, conventions))
            answer, seen = _repeated(one, len(test)), _repeated(one, len(training))
            evidence = Evidence(training, answer.scores, seen.scores, conventions)
            for at, threshold in enumerate(thresholds):
                sets = threshold.rule(evidence).applied(answer, constraint).sets
                outcome = Outcome.of(test.values, sets, answer.scores, conventions)
                values[way, at, number] = measure(outcome.by_target(test.structure)).value
    means = np.ma.masked_invalid(values).mean(axis=2).filled(np.nan)
    return [max(pair, key=METRICS[metric].merit) for pair in means.T.tolist()]


def _constant_answer(method: TableMethod, training: Labels, conventions: Conventions) -> Labelling:
    blank = Features.of(np.zeros((len(training), 1)))
    answer = method.fit(blank, training, ZeroR()).predict(blank.take(np.array([0])))
    return answer.as_scored(conventions == "meka" and method.meka_scores_sets)


def _repeated(answer: Labelling, n_rows: int) -> Labelling:
    return Labelling(answer.sets.repeat(n_rows, axis=0), answer.scores.repeat(n_rows, axis=0))
