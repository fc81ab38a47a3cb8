"""Read columns of several values each as the targets of a multi-target problem."""

from collections.abc import Sequence

import numpy as np

from labelmill.arrays import MISSING, Ints
from labelmill.data.data_file import DataFile
from labelmill.data.dataset import Labels
from labelmill.data.features import Column
from labelmill.data.label_columns import require_room


def read_targets(file: DataFile, indices: Sequence[int]) -> Labels:
    columns, classes = zip(*(read_classes(file, index) for index in indices), strict=True)
    require_room(file, sum(len(column.values or ()) for column in columns))
    return Labels.of_targets(columns, np.column_stack(classes), file.weights)


def read_classes(file: DataFile, index: int) -> tuple[Column, Ints]:
    """Return a column as a nominal one, and each row's value in it, or MISSING."""
    column, cells = file.table.columns[index], file.cells(index)
    known, classes = ~np.isnan(cells), np.full(len(cells), MISSING, dtype=np.int32)
    if column.type_name == "nominal":
        classes[known] = cells[known]
        return column, classes
    if column.values is None:
        for row in np.flatnonzero(known & (cells != np.rint(cells)))[:1]:
            raise file.fault(
                row, f"column {column.name!r} is {cells[row]:g}; expected a class, not a quantity."
            )
        numbers, classes[known] = np.unique(cells[known], return_inverse=True)
        values = tuple(f"{number:.0f}" for number in numbers)
    else:
        texts = np.array([*column.values, ""], dtype=object)[np.where(known, cells, -1).astype(int)]
        words, classes[texts != ""] = np.unique(texts[texts != ""], return_inverse=True)
        values = tuple(words)
    return Column(column.name, values or ("?",)), classes
