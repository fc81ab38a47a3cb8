"""How large a data set is, in the few numbers that decide what learning it costs."""

from dataclasses import dataclass

from labelmill.data.dataset import Dataset
from labelmill.data.features import Compressed


@dataclass(frozen=True)
class Size:
    """`entries` are the stored feature values, and `sets` the distinct label sets."""

    rows: int
    columns: int
    entries: int
    labels: int
    sets: int
    cardinality: float

    @classmethod
    def of(cls, dataset: Dataset) -> "Size":
        features, labels, matrix = dataset.features, dataset.labels, dataset.features.matrix
        entries = len(matrix.values) if isinstance(matrix, Compressed) else matrix.size
        n_sets = len(set(labels.sets()))
        shape = len(labels), len(features.columns)
        return cls(*shape, entries, len(labels.columns), n_sets, labels.cardinality)
