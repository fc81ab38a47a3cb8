"""The metrics that a study can name."""

from labelmill.data.structure import ALL_TASKS
from labelmill.evaluation import ranking_metrics as ranking
from labelmill.evaluation import set_metrics as sets
from labelmill.evaluation.curve_metrics import CurveMetric, precision_recall_area, roc_area
from labelmill.evaluation.outcome import Metric
from labelmill.evaluation.ranking_metrics import RankingMetric
from labelmill.evaluation.set_metrics import SetMetric

#: The metrics that depend on a threshold.
SET_METRICS = {
    "accuracy": SetMetric("Accuracy", sets.jaccard, tasks=ALL_TASKS),
    "hamming_loss": SetMetric("Hamming loss", sets.hamming, lower_is_better=True, tasks=ALL_TASKS),
    "exact_match": SetMetric("Exact match", sets.exact, tasks=ALL_TASKS),
    "precision": SetMetric("Precision", sets.precision),
    "recall": SetMetric("Recall", sets.recall),
    "f1": SetMetric("F1", sets.f1),
    "precision_micro": SetMetric("Micro precision", sets.precision, "micro"),
    "recall_micro": SetMetric("Micro recall", sets.recall, "micro"),
    "f1_micro": SetMetric("Micro F1", sets.f1, "micro"),
    "precision_macro": SetMetric("Macro precision", sets.precision, "macro"),
    "recall_macro": SetMetric("Macro recall", sets.recall, "macro"),
    "f1_macro": SetMetric("Macro F1", sets.f1, "macro"),
    # Both sets hold all their labels' ancestors, so Kiritchenko's measures are the micro ones.
    **{
        f"hierarchical_{name.lower()}": SetMetric(
            f"Hierarchical {name}", ratio, "micro", tasks=("hierarchical",)
        )
        for name, ratio in (("precision", sets.precision), ("recall", sets.recall), ("F1", sets.f1))
    },
}

METRICS: dict[str, Metric] = {
    **SET_METRICS,
    "one_error": RankingMetric("One-error", ranking.one_error, lower_is_better=True),
    "coverage": RankingMetric("Coverage", ranking.coverage, lower_is_better=True, unbounded=True),
    "ranking_loss": RankingMetric("Ranking loss", ranking.ranking_loss, lower_is_better=True),
    "average_precision": RankingMetric("Average precision", ranking.average_precision),
    "auc_micro": CurveMetric("Micro AUC", roc_area),
    "auc_macro": CurveMetric("Macro AUC", roc_area, by_label=True),
    "auprc_micro": CurveMetric("Micro AUPRC", precision_recall_area),
}
