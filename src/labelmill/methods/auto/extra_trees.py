"""Extremely randomised trees, which find thresholds and interactions among idle columns."""

from dataclasses import dataclass, replace

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.data.size import Size
from labelmill.methods.adapted.clustering.forest import Forest, Growth, grow_forest
from labelmill.methods.auto.examples import Examples, Rows
from labelmill.methods.auto.part import FoldRecipe, Part, Trial

_TREES, _FEWEST_TREES = 60, 10
_COLUMN_SHARE = 0.3
_FEWEST_ROWS = 1000


@dataclass(frozen=True, eq=False)
class ExtraTrees(Part):
    """The mean of the label frequencies in a row's leaves."""

    forest: Forest

    def scores(self, rows: Rows) -> Floats:
        return self.forest.scores(rows.features)


@dataclass(frozen=True)
class TreesRecipe(FoldRecipe):
    """So many `trees` a fold, each on at most `n_rows` rows."""

    n_rows: int
    trees: int = _TREES
    min_rows: int = 2
    share: float = _COLUMN_SHARE
    random_cuts: bool = True

    def seconds(self, size: Size) -> float:
        return 1.0

    def cheaper(self) -> "TreesRecipe | None":
        if self.trees >= 2 * _FEWEST_TREES:
            return replace(self, trees=self.trees // 2)
        return replace(self, n_rows=self.n_rows // 2) if self.n_rows >= 2 * _FEWEST_ROWS else None

    def fit(self, examples: Examples) -> Trial:
        return self.fit_folds(examples, "extra trees", f"{self.trees} trees")

    def fit_rows(self, examples: Examples, rows: Ints, seed: int) -> ExtraTrees:
        features, labels = examples.rows.features.take(rows), examples.labels.take(rows)
        share = min(1.0, self.n_rows / len(rows))
        growth = Growth(
            self.trees,
            self.share,
            self.min_rows,
            self.random_cuts,
            not self.random_cuts,
            row_share=share,
            seed=seed,
        )
        importances = np.ones(len(labels.columns))
        return ExtraTrees(grow_forest(features, labels.values, importances, labels.weights, growth))
