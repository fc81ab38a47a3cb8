"""Find the label columns of a file, and read which of their values means "relevant"."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import numpy as np

from labelmill.arrays import MISSING, Ints
from labelmill.data.arff_reader import ArffFile
from labelmill.data.dataset import Labels
from labelmill.data.features import Column
from labelmill.data.limits import MAX_LABEL_CELLS
from labelmill.errors import InputError, listing, unknown

#: MEKA's count (the first n columns, or the last n if negative), Mulan's XML file, or the names.
#: None takes the count from the `-C` of the relation's name.
LabelChoice: TypeAlias = int | Path | Sequence[str] | None

_IRRELEVANT_WORDS = {"0", "0.0", "-1", "false", "f", "no", "n", "absent", "negative", "neg"}
_RELEVANT_WORDS = {"1", "1.0", "+1", "true", "t", "yes", "y", "present", "positive", "pos"}
_HOW_TO_CHOOSE = (
    "Give the data set `labels`: a count (6 for the first six columns, -6 for the last six), "
    "a Mulan XML file, or a list of column names."
)


def label_indices(file: ArffFile, choice: LabelChoice) -> Ints:
    """Return the indices of the label columns, in the file's order."""
    if choice is None:
        choice = _count_in_relation(file)
    if isinstance(choice, Path):
        return indices_of_names(file, _names_in_xml(choice), f"{choice.name} names the")
    if not isinstance(choice, int):
        return indices_of_names(file, choice, "`labels` names the")
    width = len(file.table.columns)
    if not 0 < abs(choice) < width:
        raise InputError(
            f"{file.name}: the label count is {choice}; with {width} columns, "
            f"expected 1 to {width - 1}, or its negative for the last columns."
        )
    return np.arange(choice) if choice > 0 else np.arange(width + choice, width)


def indices_of_names(file: ArffFile, names: Sequence[str], source: str) -> Ints:
    """Return the indices of the named columns, ascending."""
    places = {column.name: index for index, column in enumerate(file.table.columns)}
    for name in names:
        if name not in places:
            raise InputError(f"{file.name}: {source} {unknown('column', name, places)}")
    return np.unique(np.array([places[name] for name in names], dtype=np.int64))


def read_labels(file: ArffFile, indices: Ints) -> Labels:
    """Read the given columns as labels."""
    if len(file.table) * len(indices) > MAX_LABEL_CELLS:
        raise InputError(
            f"{file.name}: {len(file.table):,} rows × {len(indices):,} labels is more than "
            f"the limit of {MAX_LABEL_CELLS:,}."
        )
    columns = []
    values = np.empty((len(file.table), len(indices)), dtype=np.int8)
    for place, index in enumerate(indices):
        column, values[:, place] = _read_label(file, int(index))
        columns.append(column)
    return Labels(tuple(columns), values, file.weights)


def _read_label(file: ArffFile, index: int) -> tuple[Column, Ints]:
    column = file.table.columns[index]
    if index in file.header.string_columns:
        raise InputError(f"{file.name}: label {column.name!r} is a string; expected {{0,1}}.")
    [cells] = file.table.dense_columns(np.array([index]))
    known = ~np.isnan(cells)
    if column.values is None:
        words, relevant = ("0", "1"), cells == 1
        if (wrong := known & ~relevant & (cells != 0)).any():
            row = int(wrong.argmax())
            raise file.fault(row, f"label {column.name!r} is {cells[row]:g}; expected 0 or 1.")
    else:
        words = _irrelevant_and_relevant(file, column.name, column.values)
        relevant = np.isin(cells, np.flatnonzero(np.array(column.values) == words[1]))
    return Column(column.name, words), np.where(known, relevant, MISSING)


def _irrelevant_and_relevant(file: ArffFile, name: str, values: tuple[str, ...]) -> tuple[str, str]:
    irrelevant = [value for value in values if value.casefold() in _IRRELEVANT_WORDS]
    relevant = [value for value in values if value.casefold() in _RELEVANT_WORDS]
    if len(irrelevant) > 1 or len(relevant) > 1 or len(irrelevant + relevant) < len(values):
        raise InputError(
            f"{file.name}: label {name!r} declares the values {listing(values)}; "
            "expected 0 and 1, no and yes, or false and true."
        )
    return (irrelevant or ["0"])[0], (relevant or ["1"])[0]


def _count_in_relation(file: ArffFile) -> int:
    options = (file.header.relation or "").partition(":")[2]
    if not (found := re.search(r"(?:^|\s)-C\s+([+-]?[0-9]{1,9})", options)):
        raise InputError(
            f"{file.name}: its @relation has no `-C` to say which columns are labels. "
            + _HOW_TO_CHOOSE
        )
    # Weka appends each filter that it applies to the relation's name, and leaves `-C` as it was.
    if re.search(r"weka\.filters\.\w+\.attribute\.(Remove|Reorder)\b", options):
        raise InputError(
            f"{file.name}: its @relation says `-C {found[1]}`, but also that columns were since "
            f"removed or moved. {_HOW_TO_CHOOSE}"
        )
    return int(found[1])


def _names_in_xml(path: Path) -> list[str]:
    try:
        elements = ElementTree.parse(path).iterfind(".//{*}label")
    except (OSError, ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as XML: {error}") from error
    if not (names := [element.get("name", "") for element in elements]):
        raise InputError(f'{path.name} names no label; expected <label name="..."> elements.')
    return names
