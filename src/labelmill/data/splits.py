"""Ways to divide a data set's rows into training and test rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Gt

from labelmill.arrays import Ints
from labelmill.data.dataset import Labels
from labelmill.errors import InputError
from labelmill.java.random import shuffled
from labelmill.registry import Registry

SPLITS = Registry(
    "kind of split",
    {"holdout": "labelmill.data.splits:Holdout", "given": "labelmill.data.splits:Given"},
)


class Fold(NamedTuple):
    """Row indices. Their order matters to some learners."""

    train: Ints
    test: Ints


class Split(ABC):
    """A way to make folds. Subclasses are frozen dataclasses of their options."""

    def simplest(self) -> "Split":
        """Return the same split without the options that change nothing."""
        return self

    @abstractmethod
    def folds(self, labels: Labels) -> list[Fold]:
        """Divide the rows of a data set."""


@dataclass(frozen=True)
class Holdout(Split):
    """The first rows train and the rest test.

    Parameters
    ----------
    train : float
        Below 1, the share of rows that train, rounded down. Otherwise their number.
    shuffle : bool
        Whether to shuffle the rows first, as MEKA's -R does.
    seed : int
        MEKA's -s.
    """

    train: Annotated[float, Gt(0)] = 0.6
    shuffle: bool = True
    seed: int = 1

    def __post_init__(self) -> None:
        if self.train == 1 or (self.train > 1 and self.train % 1):
            raise InputError(
                f"`train` is {self.train:g}; expected a share below 1, or a whole number of rows."
            )

    def simplest(self) -> Split:
        return self if self.shuffle else replace(self, seed=0)

    def folds(self, labels: Labels) -> list[Fold]:
        n_rows = len(labels)
        # In floating point, 0.57 of 100 rows would round down to 56.
        n_train = int(Fraction(str(self.train)) * n_rows if self.train < 1 else self.train)
        if not 0 < n_train < n_rows:
            raise InputError(
                f"`train: {self.train:g}` takes {n_train} of the {n_rows} rows for training; "
                "each side of the split needs at least one."
            )
        order = shuffled(n_rows, self.seed) if self.shuffle else np.arange(n_rows)
        return [Fold(order[:n_train], order[n_train:])]


@dataclass(frozen=True)
class Given(Split):
    """The data set's own training file and test file."""

    def folds(self, labels: Labels) -> list[Fold]:
        if (n_train := labels.n_given_train) is None:
            raise InputError("the `given` split needs a data set with a training and a test file.")
        return [Fold(np.arange(n_train), np.arange(n_train, len(labels)))]
