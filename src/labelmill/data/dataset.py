"""A multi-label data set in memory."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from labelmill.arrays import Bools, Floats, Ints
from labelmill.data.features import Column, Features

#: The indices of some labels, ascending.
LabelSet: TypeAlias = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Labels:
    """The labels of some rows.

    Attributes
    ----------
    columns : tuple of Column
        Each has two values: the file's word for "irrelevant", then its word for "relevant".
    values : int8 array of shape (n_rows, n_labels)
        0, 1 or MISSING.
    weights : float64 array of shape (n_rows,)
        What each row counts for in training.
    n_given_train : int or None
        For a data set that comes as a training file and a test file, the number of rows of the
        former, which come first.
    """

    columns: tuple[Column, ...]
    values: Ints
    weights: Floats
    n_given_train: int | None = None

    @classmethod
    def of(cls, values: Ints | Bools, names: tuple[str, ...] | None = None) -> "Labels":
        """Wrap a matrix that came from no file. Names default to y0, y1, ..."""
        values = np.asarray(values, dtype=np.int8)
        names = names or tuple(f"y{index}" for index in range(values.shape[1]))
        return cls(tuple(Column(name, ("0", "1")) for name in names), values, np.ones(len(values)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def relevant(self) -> Bools:
        """Which labels each row has. A missing one counts as irrelevant."""
        return self.values == 1

    @property
    def cardinality(self) -> float:
        """The mean number of labels that a row has."""
        return int(self.relevant.sum()) / len(self)

    def sets(self) -> list[LabelSet]:
        """Return each row's label set."""
        return [tuple(np.flatnonzero(row).tolist()) for row in self.relevant]

    def take(self, rows: Ints) -> "Labels":
        return Labels(self.columns, self.values[rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows with features and labels."""

    features: Features
    labels: Labels
