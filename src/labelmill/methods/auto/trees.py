"""Forests of multi-label trees, which find thresholds and interactions among idle columns."""

import math
from dataclasses import dataclass, replace

import numpy as np

from labelmill.arrays import Floats, Ints
from labelmill.data.size import Size
from labelmill.methods.adapted.clustering.forest import Forest, Growth, grow_forest
from labelmill.methods.auto.examples import Examples, Rows, fold_counts
from labelmill.methods.auto.part import FoldRecipe, Part, Trial, is_sparse

_MOST_TREES, _FEWEST_TREES = 60, 10
_FEWEST_ROWS = 1000
_LEAF_ROWS = 2
# A node tries this share of the columns. Trying more than so many costs time and gains nothing.
_COLUMN_SHARE, _MOST_TRIED = 0.3, 64
_MOST_BYTES = 120e6


@dataclass(frozen=True, eq=False)
class Trees(Part):
    """The mean of the label frequencies in a row's leaves."""

    forest: Forest

    def scores(self, rows: Rows) -> Floats:
        return self.forest.scores(rows.features)


@dataclass(frozen=True)
class TreesRecipe(FoldRecipe):
    """So many `trees` a fold, each on at most `n_rows` rows.

    With `random_cuts` they are extra trees, whose scores are smooth. Without, they are a random
    forest, which finds a sharp threshold exactly.
    """

    trees: int
    n_rows: int
    random_cuts: bool

    @classmethod
    def of(cls, size: Size, random_cuts: bool) -> "TreesRecipe":
        """Return the largest forests that are small enough to keep."""
        # A tree has about a node for each row, and its leaves list the rows' labels.
        n_planted = int(_MOST_BYTES / (40 + 12 * size.cardinality) / fold_counts(size.rows)[1])
        most = _MOST_TREES if random_cuts else _MOST_TREES // 2
        # With few rows, the error lies in the rows and more trees do not lower it.
        trees = max(_FEWEST_TREES, min(most, size.rows // 2, n_planted // size.rows))
        return cls(trees, min(size.rows, n_planted // trees), random_cuts)

    def seconds(self, size: Size) -> float:
        n_tried = _column_share(size.columns) * size.columns
        a_level = n_tried * (7e-9 + 2e-9 * size.cardinality**0.8) * (1 if self.random_cuts else 2)
        if is_sparse(size):
            a_level = (1.5e-6 + 1.5e-8 * size.entries / size.rows) * (0.5 + size.cardinality / 20)
            # Tests of rare words peel off few rows, so large trees are lopsided.
            a_level *= (self.n_rows / 20_000) ** 0.3
        a_tree = 3e-4 + self.n_rows * math.log2(self.n_rows) * a_level
        return fold_counts(size.rows)[1] * self.trees * a_tree

    def cheaper(self) -> "TreesRecipe | None":
        if self.trees >= 2 * _FEWEST_TREES:
            return replace(self, trees=self.trees // 2)
        return replace(self, n_rows=self.n_rows // 2) if self.n_rows >= 2 * _FEWEST_ROWS else None

    def fit(self, examples: Examples) -> Trial:
        name = "extra trees" if self.random_cuts else "random forest"
        return self.fit_folds(examples, name, f"{self.trees} trees")

    def fit_rows(self, examples: Examples, rows: Ints, seed: int) -> Trees:
        features, labels = examples.rows.features.take(rows), examples.labels.take(rows)
        growth = Growth(
            self.trees,
            _column_share(len(features.columns)),
            _LEAF_ROWS,
            self.random_cuts,
            bootstrap=not self.random_cuts,
            row_share=min(1.0, self.n_rows / len(rows)),
            seed=seed,
        )
        importances = np.ones(len(labels.columns))
        return Trees(grow_forest(features, labels.values, importances, labels.weights, growth))


def _column_share(n_columns: int) -> float:
    return min(_COLUMN_SHARE, _MOST_TRIED / max(n_columns, 1))
