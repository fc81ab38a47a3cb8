"""Load a data set from its files."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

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
    encoding: str = DEFAULT_ENCODING,
) -> Dataset:
    """Load one ARFF file, or a training file followed by a test file.

    Parameters
    ----------
    labels : int, Path, list of str or None
        MEKA's count, Mulan's XML file, or column names. None reads `-C` from the relation's name.
    ignore : list of str
        Columns that are neither features nor labels.
    """
    files = [read_arff(part, encoding) for part in (path, test) if part is not None]
    first = files[0]
    _require_same_columns(first, files[-1])
    label_at = label_indices(first, labels)
    ignored = indices_of_names(first, ignore, "`ignore` names the")
    feature_at = np.setdiff1d(np.arange(len(first.table.columns)), [*label_at, *ignored])
    label_at = np.setdiff1d(label_at, ignored)
    if not len(feature_at) or not len(label_at):
        raise InputError(f"{first.name}: at least one feature and one label must remain.")
    for index in sorted(first.header.string_columns.intersection(feature_at.tolist())):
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
        ),
    )


def _require_same_columns(train: ArffFile, test: ArffFile) -> None:
    pairs = zip_longest(train.table.columns, test.table.columns)
    for number, (in_train, in_test) in enumerate(pairs, 1):
        if in_train != in_test:
            raise InputError(
                f"column {number} is {_declaration(in_train)} in {train.name}, "
                f"but {_declaration(in_test)} in {test.name}. The two headers must agree."
            )


def _declaration(column: Column | None) -> str:
    if column is None:
        return "absent"
    return f"{column.name!r} ({listing(column.values) if column.values else 'numeric'})"
