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
from labelmill.data.dataset import Dataset, Labels, Layout
from labelmill.data.features import Features
from labelmill.data.label_columns import read_labels
from labelmill.data.reading import Reading
from labelmill.data.roles import Roles, names_in_xml
from labelmill.data.structure import FLAT
from labelmill.data.tags import dropped_note, level_separator_in, read_tags
from labelmill.data.tasks import taxonomy_files
from labelmill.data.tasks.candidates import read_candidates
from labelmill.data.tasks.targets import read_targets
from labelmill.data.tasks.taxonomy import Taxonomy, with_ancestors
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
    taxonomy = _declared_taxonomy(file, reading, labels, hierarchy)
    found, label_notes = _labels(file, roles, reading, taxonomy)
    if not found.columns:
        raise InputError(f"{file.name}: no label has the `min_count` of {reading.min_count} rows.")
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
            key = "tags" if reading.candidates is None else "candidates"
            return files, replace(reading, tag_separator=",", **{key: libsvm.TAGS}), []  # type: ignore[arg-type]
        case _:
            from labelmill.data.sheets.load import load_sheets

            return load_sheets(paths, reading)


def _declared_taxonomy(
    file: DataFile, reading: Reading, xml: Path | None, table: Path | None
) -> Taxonomy | None:
    if table is not None:
        return taxonomy_files.listed_taxonomy(table, reading.encoding)
    if reading.tags and reading.tags in file.hierarchies:
        return taxonomy_files.clus_taxonomy(file.name, file.hierarchies[reading.tags])
    if reading.hierarchy != "declared":
        return None
    if xml is None:
        raise InputError(
            f"{file.name} declares no hierarchy. Set `hierarchy` to `paths` if labels are written "
            "like science/physics, or to a file of parents and children."
        )
    return taxonomy_files.xml_taxonomy(xml)


def _labels(
    file: DataFile, roles: Roles, reading: Reading, taxonomy: Taxonomy | None
) -> tuple[Labels, list[str]]:
    if reading.task == "multi-target":
        return read_targets(file, roles.labels), []
    if reading.task == "multiple-label":
        return read_candidates(file, roles, reading)
    if taxonomy is None and reading.task == "multi-label":
        labels, notes = _flat_labels(file, roles, reading, reading.min_count)
        if not reading.hierarchy and level_separator_in(labels.names):
            notes.append(
                "The labels look like paths, but were read as flat. See `hierarchy: paths`."
            )
        return labels, notes
    labels, notes = _flat_labels(file, roles, reading, min_count=0)
    taxonomy = taxonomy or _taxonomy_of_paths(file, labels, reading)
    # A root is a name that no column and no path has.
    has_root = bool(roles.tags) and taxonomy.separator is None
    labels, more = with_ancestors(file, labels, taxonomy, reading.min_count, has_root)
    if reading.task == "multi-label":
        labels = replace(labels, structure=FLAT)
        more.append("The hierarchy was read as flat labels: classes and their ancestors.")
    return labels, notes + more


def _flat_labels(
    file: DataFile, roles: Roles, reading: Reading, min_count: int
) -> tuple[Labels, list[str]]:
    if roles.tags:
        return read_tags(file, roles.tags[0], reading.tag_separator, min_count)
    labels = read_labels(file, roles.labels)
    is_kept = labels.relevant.sum(axis=0) >= min_count
    notes = dropped_note(np.array(labels.names)[~is_kept].tolist(), min_count)
    return labels.take_columns(tuple(np.flatnonzero(is_kept))) if notes else labels, notes


def _taxonomy_of_paths(file: DataFile, labels: Labels, reading: Reading) -> Taxonomy:
    separator = reading.level_separator or level_separator_in(labels.names) or "/"
    if not any(separator in name for name in labels.names):
        raise InputError(
            f"{file.name}: `hierarchy` is `paths`, but no label, such as {labels.names[0]!r}, "
            f"has {separator!r} between its steps. Set `level_separator` to what does."
        )
    return Taxonomy.of_paths(file.name, labels.names, separator)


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
