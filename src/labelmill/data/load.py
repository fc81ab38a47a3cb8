"""Load a data set from its files."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelmill.arrays import Ints
from labelmill.data import libsvm
from labelmill.data.arff_reader import read_arff
from labelmill.data.data_file import DataFile
from labelmill.data.dataset import Dataset, Layout
from labelmill.data.features import Features
from labelmill.data.reading import Reading
from labelmill.data.roles import Roles, names_in_xml
from labelmill.data.tasks import taxonomy_files
from labelmill.data.tasks.labels import labels_of
from labelmill.errors import InputError


def load_dataset(
    data: Path,
    test: Path | None = None,
    labels: Path | None = None,
    reading: Reading | None = None,
    *,
    valid: Path | None = None,
    hierarchy: Path | None = None,
) -> Dataset:
    """Load a data set's files, which are named as in the catalogue.

    Parameters
    ----------
    data, valid, test : Path
        All rows, or the training rows; further training rows; and the test rows.
    labels : Path
        Mulan's XML.
    hierarchy : Path
        A table of parents and children.
    """
    reading = reading or Reading()
    if labels is not None and reading.targets is None:
        reading = replace(reading, labels=names_in_xml(labels))
    paths = [path for path in (data, valid, test) if path is not None]
    for path in paths:
        if reading.format_of(path) != reading.format_of(data):
            raise InputError(f"{data.name} and {path.name} must have the same format.")
    files, reading, notes = _read(paths, reading)
    file = DataFile.stacked(files)
    roles = Roles.of(file.name, file.names, reading, file.relation)
    found, label_notes = labels_of(file, roles, reading, labels, hierarchy)
    features = _features(file, roles)
    n_train = None if test is None else len(file.table) - len(files[-1].table)
    groups = _groups(file, *roles.group) if roles.group else None
    inputs = tuple(column.without_texts() for column in features.columns)
    return Dataset(
        features,
        replace(found, n_given_train=n_train, groups=groups),
        Layout(inputs, next((file.names[at] for at in roles.id), None), reading.dates),
        (*notes, *label_notes),
    )


def _read(paths: Sequence[Path], reading: Reading) -> tuple[list[DataFile], Reading, list[str]]:
    """Return the tables, the options that apply to them, and notes on what was assumed."""
    match reading.format_of(paths[0]):
        case "arff":
            files = [read_arff(path, reading.encoding) for path in paths]
            name = reading.tags or next(iter(files[0].hierarchies), "")
            if name in files[0].hierarchies and not reading.names_other_labels:
                reading = replace(reading, tags=name, tag_separator=taxonomy_files.CLUS_SEPARATOR)
            return files, reading, []
        case "libsvm":
            files = libsvm.read_libsvm(paths, reading.encoding)
            tags, candidates = (None, libsvm.TAGS) if reading.candidates else (libsvm.TAGS, None)
            return files, replace(reading, tags=tags, candidates=candidates, tag_separator=","), []
        case _:
            from labelmill.data.sheets.load import load_sheets

            return load_sheets(paths, reading)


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
