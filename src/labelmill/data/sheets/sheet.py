"""Rows of named cells, each held as text."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelmill.arrays import Ints
from labelmill.data.data_file import Origin, fault_at
from labelmill.data.limits import BATCH_ROWS, MAX_ROWS, MAX_STORED_VALUES
from labelmill.data.roles import Finder
from labelmill.errors import InputError

#: One column: an Arrow array of text, with no null and no surrounding spaces.
Cells: TypeAlias = Any

# A batch of a wide table has fewer rows, since Python holds a cell in some 60 bytes.
_BATCH_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """Some rows of a table. `separator` is that of a CSV file."""

    origins: tuple[Origin, ...]
    columns: dict[str, Cells]
    separator: str | None = None

    @classmethod
    def stacked(cls, parts: Iterable["Sheet"]) -> "Sheet":
        """Join batches by their columns' names. A column that one lacks is empty there."""
        sheets, n_rows = [], 0
        for sheet in parts:
            sheets.append(sheet)
            n_rows += len(sheet)
            if n_rows > MAX_ROWS or n_rows * len(sheet.columns) > MAX_STORED_VALUES:
                raise InputError(
                    f"{sheet.name} has more than the limit of {MAX_ROWS:,} rows, "
                    f"or of {MAX_STORED_VALUES:,} cells."
                )
        names = dict.fromkeys(name for sheet in sheets for name in sheet.columns)
        columns = {name: pa.concat_arrays([one.cells(name) for one in sheets]) for name in names}
        origins = tuple(origin for sheet in sheets for origin in sheet.origins)
        return cls(origins, columns, sheets[0].separator)

    def __len__(self) -> int:
        return sum(len(origin.numbers) for origin in self.origins)

    @property
    def name(self) -> str:
        return self.origins[0].name

    @cached_property
    def names(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.name, self.names)

    def cells(self, name: str) -> Cells:
        return self.columns[name] if name in self.columns else cells_of([""] * len(self))

    def named(self, names: Iterable[str], asker: str) -> "Sheet":
        """Return the named columns, under that spelling of their names."""
        found = {name: self.names[self.finder.find(name, asker)] for name in names}
        return replace(self, columns={name: self.columns[own] for name, own in found.items()})

    def fault(self, row: int, message: str) -> InputError:
        return fault_at(self.origins, row, message)


def batch_size(width: int) -> int:
    return max(1, min(BATCH_ROWS, _BATCH_CELLS // max(width, 1)))


def with_rows(name: str, sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    """Pass batches on, and refuse a file that has none."""
    sheet = None
    for sheet in sheets:
        yield sheet
    if sheet is None:
        raise InputError(f"{name} has no rows of data.")


def cells_of(texts: Sequence[str] | Cells) -> Cells:
    array = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
    return pc.utf8_trim_whitespace(array.cast(pa.large_string()).fill_null(""))


def distinct(cells: Cells) -> tuple[list[str], Ints]:
    """Return the distinct texts, and for each cell the index of its own."""
    coded = cells.dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.int64)


def cell_text(value: object) -> str:
    """Spell a typed value so that it is read back the same."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float():
            return "" if math.isnan(value) else repr(value).removesuffix(".0")
        case date() | time():
            return value.isoformat()
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
