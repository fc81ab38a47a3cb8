"""Load a data set from its files."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from labelmill.arrays import Ints
from labelmill.data.arff_reader import DEFAULT_ENCODING, ArffFile, read_arff
from labelmill.data.dataset import Dataset, Labels
from labelmill.data.features import Column, Features
from labelmill.data.label_columns import LabelChoice, indices_of_names, label_indices, read_labels
from labelmill.errors import InputError, listing


def load_dataset(
    path: Path,
    test: Path | None = None,
    labels: LabelChoice = None,
    *,
    ignore: Sequence[str] = (),
    group: str | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> Dataset:
    """Load one ARFF file, or a training file followed by a test file.

    Parameters
    ----------
    labels : int, Path, list of str or None
        MEKA's count, Mulan's XML file, or column names. None reads `-C` from the relation's name.
    ignore : list of str
        Columns that are neither features nor labels.
    group : str or None
        A column whose value tells which rows belong together. It is not a feature.
    """
    files = [read_arff(part, encoding) for part in (path, test) if part is not None]
    first = files[0]
    _require_same_columns(first, files[-1])
    label_at = label_indices(first, labels)
    ignored = indices_of_names(first, ignore, "`ignore` names the")
    group_at = indices_of_names(first, [group] if group else [], "`group` names the")
    feature_at = np.setdiff1d(np.arange(len(first.table.columns)), [*label_at, *ignored, *group_at])
    label_at = np.setdiff1d(label_at, ignored)
    if not len(feature_at) or not len(label_at):
        raise InputError(f"{first.name}: at least one feature and one label must remain.")
    for index in sorted(first.header.string_columns.keys() & feature_at.tolist()):
        raise InputError(
            f"{first.name}: column {first.table.columns[index].name!r} is a string; features are "
            "numeric, nominal or dates. List it under the data set's `ignore`."
        )
    parts = [read_labels(file, label_at) for file in files]
    return Dataset(
        Features.stacked([file.table.take_columns(feature_at) for file in files]),
        Labels(
            parts[0].columns,
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.weights for part in parts]),
            None if test is None else len(first.table),
            _groups([file.table.take_columns(group_at) for file in files]) if group else None,
        ),
    )


def _groups(parts: Sequence[Features]) -> Ints:
    """Number the values of a column. A row with none is a group by itself."""
    numbers: dict[object, int] = {}
    groups = []
    for part in parts:
        [column] = part.columns
        for value in part.dense()[:, 0].tolist():
            key = "" if math.isnan(value) else column.values[int(value)] if column.values else value
            groups.append(numbers.setdefault(object() if key == "" else key, len(numbers)))
    return np.array(groups)


def _require_same_columns(train: ArffFile, test: ArffFile) -> None:
    pairs = zip_longest(_declared(train), _declared(test))
    for number, (in_train, in_test) in enumerate(pairs, 1):
        if in_train != in_test:
            raise InputError(
                f"column {number} is {_declaration(in_train)} in {train.name}, "
                f"but {_declaration(in_test)} in {test.name}. The two headers must agree."
            )


def _declared(file: ArffFile) -> list[Column]:
    return [Column(one.name, text=True) if one.text else one for one in file.table.columns]


def _declaration(column: Column | None) -> str:
    if column is None:
        return "absent"
    kind = "string" if column.text else listing(column.values) if column.values else "numeric"
    return f"{column.name!r} ({kind})"
