"""The metrics that a study can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from labelmill.evaluation import ranking_metrics as ranking
from labelmill.evaluation import set_metrics as sets
from labelmill.evaluation.outcome import Measured, Outcome


@dataclass(frozen=True)
class Metric:
    title: str
    compute: Callable[[Outcome], Measured]
    lower_is_better: bool = False

    @property
    def direction(self) -> str:
        return "↓ lower is better" if self.lower_is_better else "↑ higher is better"

    def measure(self, outcome: Outcome) -> Measured:
        if not len(outcome.truth):
            return Measured.undefined("no test row has a known label")
        return self.compute(outcome)

    def merit(self, value: float) -> float:
        """Return a number that is larger the better `value` is."""
        return -value if self.lower_is_better else value


def _retrieval(title: str, ratio: sets.Ratio, average: sets.Average) -> Metric:
    return Metric(title, partial(sets.retrieval, ratio=ratio, average=average))


METRICS = {
    "accuracy": Metric("Accuracy", sets.accuracy),
    "hamming_loss": Metric("Hamming loss", sets.hamming_loss, lower_is_better=True),
    "exact_match": Metric("Exact match", sets.exact_match),
    "precision": _retrieval("Precision", "precision", "example"),
    "recall": _retrieval("Recall", "recall", "example"),
    "f1": _retrieval("F1", "f1", "example"),
    "precision_micro": _retrieval("Micro precision", "precision", "micro"),
    "recall_micro": _retrieval("Micro recall", "recall", "micro"),
    "f1_micro": _retrieval("Micro F1", "f1", "micro"),
    "precision_macro": _retrieval("Macro precision", "precision", "macro"),
    "recall_macro": _retrieval("Macro recall", "recall", "macro"),
    "f1_macro": _retrieval("Macro F1", "f1", "macro"),
    "one_error": Metric("One-error", ranking.one_error, lower_is_better=True),
    "coverage": Metric("Coverage", ranking.coverage, lower_is_better=True),
    "ranking_loss": Metric("Ranking loss", ranking.ranking_loss, lower_is_better=True),
    "average_precision": Metric("Average precision", ranking.average_precision),
    "auc_micro": Metric("Micro AUC", ranking.auc_micro),
    "auc_macro": Metric("Macro AUC", ranking.auc_macro),
    "auprc_micro": Metric("Micro AUPRC", ranking.auprc_micro),
}
