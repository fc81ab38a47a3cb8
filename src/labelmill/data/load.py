"""Load a data set from its files."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelmill.arrays import Ints
from labelmill.data import clus, libsvm
from labelmill.data.arff_reader import read_arff
from labelmill.data.data_file import DataFile
from labelmill.data.dataset import Dataset, Labels, Layout
from labelmill.data.features import Features
from labelmill.data.label_columns import read_labels
from labelmill.data.reading import Reading
from labelmill.data.roles import Roles, names_in_xml
from labelmill.data.tags import dropped_note, read_tags
from labelmill.errors import InputError


def load_dataset(
    path: Path, test: Path | None = None, xml: Path | None = None, reading: Reading | None = None
) -> Dataset:
    """Load one file, or a training file and then a test file. `xml` is Mulan's list of labels."""
    reading = reading or Reading()
    if xml is not None:
        reading = replace(reading, labels=names_in_xml(xml))
    paths = [path] if test is None else [path, test]
    if len({reading.format_of(one) for one in paths}) > 1:
        raise InputError(f"{path.name} and {paths[-1].name} must have the same format.")
    files, reading, notes = _read(paths, reading)
    file = DataFile.stacked(files)
    roles = Roles.of(file.name, file.names, reading, file.relation)
    labels, label_notes = _labels(file, roles, reading)
    features = _features(file, roles)
    n_train = None if test is None else len(files[0].table)
    groups = _groups(file, *roles.group) if roles.group else None
    inputs = tuple(column.without_texts() for column in features.columns)
    return Dataset(
        features,
        replace(labels, n_given_train=n_train, groups=groups),
        Layout(inputs, next((file.names[at] for at in roles.id), None), reading.dates),
        (*notes, *label_notes),
    )


def _read(paths: Sequence[Path], reading: Reading) -> tuple[list[DataFile], Reading, list[str]]:
    """Return the tables, the options that apply to them, and notes on what was assumed."""
    match reading.format_of(paths[0]):
        case "arff":
            return _read_arff(paths, reading)
        case "libsvm":
            files = libsvm.read_libsvm(paths, reading.encoding)
            return files, replace(reading, tags=libsvm.TAGS, tag_separator=","), []
        case _:
            from labelmill.data.sheets.load import load_sheets

            return load_sheets(paths, reading)


def _read_arff(
    paths: Sequence[Path], reading: Reading
) -> tuple[list[DataFile], Reading, list[str]]:
    files = [read_arff(path, reading.encoding) for path in paths]
    name = reading.tags or next(iter(files[0].hierarchies), "")
    if reading.labels is not None or not all(name in file.hierarchies for file in files):
        return files, reading, []
    return (
        [clus.with_ancestors(file, name) for file in files],
        replace(reading, tags=name, tag_separator=clus.SEPARATOR),
        [f"The hierarchy {name!r} was read as flat labels: classes and their ancestors."],
    )


def _labels(file: DataFile, roles: Roles, reading: Reading) -> tuple[Labels, list[str]]:
    if roles.tags:
        labels, notes = read_tags(file, roles.tags[0], reading.tag_separator, reading.min_count)
    else:
        labels = read_labels(file, roles.labels)
        is_kept = labels.relevant.sum(axis=0) >= reading.min_count
        notes = dropped_note(np.array(labels.names)[~is_kept].tolist(), reading.min_count)
        labels = labels.take_columns(tuple(np.flatnonzero(is_kept))) if notes else labels
    if not labels.columns:
        raise InputError(f"{file.name}: no label has the `min_count` of {reading.min_count} rows.")
    return labels, notes


def _features(file: DataFile, roles: Roles) -> Features:
    columns = list(file.table.columns)
    for index in (*roles.text, *roles.categorical):
        if columns[index].values is None:
            raise InputError(
                f"{file.name} declares {columns[index].name!r} as {columns[index].type_name}, "
                "so it cannot be `text` or `categorical`."
            )
        columns[index] = replace(columns[index], kind="text" if index in roles.text else "plain")
    return replace(file.table, columns=tuple(columns)).take_columns(np.array(roles.features))


def _groups(file: DataFile, index: int) -> Ints:
    """Number the values of a column. A row with none is a group by itself."""
    numbers: dict[object, int] = {}
    texts, groups = file.table.columns[index].values, []
    for value in file.cells(index).tolist():
        key = "" if math.isnan(value) else texts[int(value)] if texts else value
        groups.append(numbers.setdefault(object() if key == "" else key, len(numbers)))
    return np.array(groups)
