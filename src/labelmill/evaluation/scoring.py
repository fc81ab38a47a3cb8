"""Score a method's answer for one fold."""

from dataclasses import dataclass

from labelmill.data.dataset import Labels
from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.outcome import Conventions, Measured, Outcome
from labelmill.evaluation.thresholds import Threshold
from labelmill.methods.base import Labelling


@dataclass(frozen=True)
class Scoring:
    """All that decides a cell's numbers once its predictions are made.

    Attributes
    ----------
    sets_as_scores : bool
        Whether the method's 0/1 label sets take the place of its scores, as MEKA has it for some.
    """

    threshold: Threshold
    conventions: Conventions
    metrics: tuple[str, ...]
    sets_as_scores: bool = False

    def outcome(self, answer: Labelling, training: Labels, test: Labels) -> Outcome:
        if self.sets_as_scores:
            answer = Labelling(answer.sets, answer.sets.astype(float))
        sets = self.threshold.sets(answer, training)
        return Outcome.of(test.values, sets, answer.scores, self.conventions)

    def measure(self, outcome: Outcome) -> dict[str, Measured]:
        return {name: METRICS[name].measure(outcome) for name in self.metrics}
