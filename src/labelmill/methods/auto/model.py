"""What `auto` fits: parts, their blend and a decision rule."""

from dataclasses import dataclass

import numpy as np

from labelmill.arrays import batches
from labelmill.data.features import Features
from labelmill.learners.scikit.encoding import Encoder
from labelmill.methods.auto.blending import Blend
from labelmill.methods.auto.examples import Rows
from labelmill.methods.auto.kernel_ridge import MOST_ROWS
from labelmill.methods.auto.part import Part
from labelmill.methods.auto.rules import DecisionRule
from labelmill.methods.auto.threads import one_thread
from labelmill.methods.base import Labelling, MultiLabelModel


@dataclass(frozen=True)
class Choice:
    """A part that was tried, with its share of the blend and its held-out squared error a row."""

    name: str
    settings: str
    share: float
    error: float


@dataclass(frozen=True)
class Account:
    """What was tried, and the `estimate` of the metric with this `title` on the checked rows."""

    choices: tuple[Choice, ...]
    title: str
    estimate: float
    n_checked: int


@dataclass(frozen=True, eq=False)
class AutoModel(MultiLabelModel):
    """The parts that have a weight in the blend, and the rule that decides on its scores."""

    encoder: Encoder
    parts: tuple[Part, ...]
    blend: Blend
    rule: DecisionRule
    account: Account

    def predict(self, features: Features) -> Labelling:
        n_labels = len(self.blend.frequencies)
        answer = Labelling(
            np.empty((len(features), n_labels), bool), np.empty((len(features), n_labels))
        )
        with one_thread():
            # A row needs its distances, and a dozen numbers for each label.
            for batch in batches(len(features), MOST_ROWS + 12 * n_labels):
                rows = Rows.of(features.take(np.arange(batch.start, batch.stop)), self.encoder)
                scores = [part.scores(rows) for part in self.parts]
                frequencies = np.tile(self.blend.frequencies, (len(rows), 1))
                answer.scores[batch] = self.blend.probabilities(scores, frequencies)
                answer.sets[batch] = self.rule.sets(answer.scores[batch])
        return answer

    def describe(self) -> str:
        account = self.account
        choices = sorted(account.choices, key=lambda choice: -choice.share)
        blended = ", ".join(f"{one.share:.0%} {one.name}" for one in choices if one.share >= 0.005)
        width = max(len(choice.name) for choice in choices)
        lines = [
            f"A blend of {blended} predicts {self.rule.describe()}; "
            f"its {account.title} on {account.n_checked} held-out rows is {account.estimate:.3f}.",
            "",
            f"{'Part':{width}}  Weight  Squared error  Settings",
            *(
                f"{one.name:{width}}  {one.share:6.1%}  {one.error:13.4f}  {one.settings}".rstrip()
                for one in choices
            ),
        ]
        return "\n".join(lines) + "\n"
