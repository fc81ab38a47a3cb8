"""Class relevance: one model for each target."""

from dataclasses import dataclass

from labelmill.data.structure import ALL_TASKS
from labelmill.methods.base import Labelling
from labelmill.methods.binary_relevance import TargetTables
from labelmill.methods.independent import Answers, Batch, IndependentTables
from labelmill.methods.tables import Transformation


@dataclass(frozen=True)
class ClassRelevance(IndependentTables):
    """One multi-class model for each target, blind to the other targets.

    It predicts each target's most probable value, the first on a tie. A value's score is its
    probability. On yes-or-no labels it is BR, except that a tie means no.

    References
    ----------
    Read, Reutemann, Pfahringer and Holmes (2016). MEKA: a multi-label/multi-target extension to
    Weka. Journal of Machine Learning Research 17.
    """

    tasks = ALL_TASKS

    def transformations(self) -> tuple[Transformation, ...]:
        return (TargetTables(),)

    def combine(self, answers: Answers, batch: Batch) -> Labelling:
        whole = Labelling.blank(batch.shape)
        for meaning, prediction in answers:
            whole.set_target(meaning, prediction.probabilities)
        return whole
