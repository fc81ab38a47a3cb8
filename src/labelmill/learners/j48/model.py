"""The trees that J48 fitted."""

from dataclasses import dataclass

from labelmill.data.features import Column, Features
from labelmill.learners.base import Model, Prediction
from labelmill.learners.j48.forest import Forest
from labelmill.learners.j48.predicting import predict
from labelmill.learners.j48.printing import tree_text


@dataclass(frozen=True, eq=False)
class J48Model(Model):
    """One tree for each target, with the names that it takes to print them."""

    forest: Forest
    laplace: bool
    columns: tuple[Column, ...]
    class_names: tuple[tuple[str, ...], ...]

    def predict(self, features: Features) -> list[Prediction]:
        n_classes = [len(names) for names in self.class_names]
        predictions = predict(self.forest, n_classes, self.laplace, features)
        for prediction, count in zip(predictions, n_classes, strict=True):
            if count == 1:
                prediction.probabilities.fill(1.0)
        return predictions

    def describe(self) -> list[str]:
        return [
            tree_text(self.forest, root, self.columns, names)
            for root, names in zip(self.forest.roots.tolist(), self.class_names, strict=True)
        ]
