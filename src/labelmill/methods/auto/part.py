"""What the models that `auto` blends have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from labelmill.arrays import MISSING, Floats, Ints
from labelmill.data.dataset import Labels
from labelmill.data.size import Size
from labelmill.methods.auto.examples import Examples, Rows
from labelmill.parallel import mapped


class Part(ABC):
    """A fitted model of each label's probability."""

    @abstractmethod
    def scores(self, rows: Rows) -> Floats:
        """Return estimates of shape (n_rows, n_labels), which may stray outside [0, 1]."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A part, its name and settings in words, and its held-out scores of the checked rows."""

    part: Part
    name: str
    settings: str
    held_out: Floats


def squared_error(scores: Floats, labels: Labels) -> float:
    """Return the mean over the rows of the squared errors of their known labels, summed."""
    squares = (scores.clip(0, 1) - labels.values) ** 2 * (labels.values != MISSING)
    return float(np.average(squares.sum(axis=1), weights=labels.weights))


def is_sparse(size: Size) -> bool:
    return size.entries < size.rows * size.columns


class Recipe(ABC):
    """How to fit one part, and at what cost. Subclasses are frozen dataclasses."""

    @abstractmethod
    def seconds(self, size: Size) -> float:
        """Return the CPU time that fitting is expected to take."""

    @abstractmethod
    def cheaper(self) -> "Recipe | None":
        """Return a recipe of about half the cost, or None if that would be of no use."""

    @abstractmethod
    def fit(self, examples: Examples) -> Trial:
        """Fit the part, and score the checked rows."""


@dataclass(frozen=True, eq=False)
class FoldMean(Part):
    """The mean of models that each left out one fold. None is fitted again on all rows."""

    members: tuple[Part, ...]

    def scores(self, rows: Rows) -> Floats:
        return np.sum([member.scores(rows) for member in self.members], axis=0) / len(self.members)


class FoldRecipe(Recipe):
    """A recipe with no short cut to held-out scores, so that it is fitted once a fold."""

    @abstractmethod
    def fit_rows(self, examples: Examples, rows: Ints, seed: int) -> Part:
        """Fit one model to some of the rows."""

    def fit_folds(self, examples: Examples, name: str, settings: str) -> Trial:
        splits = examples.splits()

        def fitted(fold: int) -> Part:
            return self.fit_rows(examples, splits[fold][0], examples.seed * len(splits) + fold)

        members = mapped(fitted, range(len(splits)))
        held_out = np.empty((examples.n_checked, len(examples.labels.columns)))
        for member, (_, held) in zip(members, splits, strict=True):
            held_out[held] = member.scores(examples.rows.take(held))
        return Trial(FoldMean(tuple(members)), name, f"{len(members)} × {settings}", held_out)
