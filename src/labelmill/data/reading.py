"""How to read a data set's files: what its columns are for, and how they are spelt."""

import codecs
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Literal, TypeAlias

from annotated_types import Ge

from labelmill.data.text import COMPRESSIONS
from labelmill.errors import InputError, listing, shown

Format: TypeAlias = Literal["arff", "csv", "excel", "parquet", "jsonl", "libsvm"]
DateOrder: TypeAlias = Literal["dmy", "mdy"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "arff": (".arff",),
    "csv": (".csv", ".tsv", ".tab", ".txt"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "libsvm": (".svm", ".libsvm", ".svmlight"),
}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """How a file is written. What is None is found out from the file, unless that is ambiguous.

    Parameters
    ----------
    format : {"arff", "csv", "excel", "parquet", "jsonl", "libsvm"}
        The kind of file, where its name does not tell.
    encoding : str
        The text encoding, such as cp1252 or utf-16.
    separator : str
        The character between a CSV file's cells.
    quoted : bool
        Whether double quotes enclose cells in a CSV file, and are not just text.
    header : int
        The line, or a sheet's row, that holds the column names.
    sheet : str
        The name of the sheet in a workbook.
    decimal : {".", ","}
        The decimal mark.
    dates : {"dmy", "mdy"}
        Whether 01/02/2024 starts with the day or the month.
    """

    format: Format | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    quoted: bool = True
    header: Annotated[int, Ge(1)] | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(
                f"`encoding` is {shown(self.encoding)}; "
                "expected a text encoding, such as utf-8, cp1252 or utf-16."
            ) from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
        if self.separator is not None:
            separator = _SEPARATOR_NAMES.get(self.separator.lower(), self.separator)
            if len(separator) != 1 or separator in '"\r\n':
                raise InputError(
                    f"`separator` is {shown(separator)}; expected one character, or tab."
                )
            object.__setattr__(self, "separator", separator)

    def format_of(self, path: PurePath) -> Format:
        suffixes = [one for one in map(str.lower, path.suffixes) if one not in COMPRESSIONS]
        # A bare .zip or .gz most often holds a CSV file.
        suffix = suffixes[-1] if suffixes else ".csv" * bool(path.suffix)
        found = self.format or next((key for key, own in _SUFFIXES.items() if suffix in own), None)
        if found is None:
            raise InputError(
                f"the name {path.name} does not tell the file's format. "
                f"Set `format` to one of {listing(_SUFFIXES)}."
            )
        return found


@dataclass(frozen=True, kw_only=True)
class Reading(Spelling):
    """What a data set's columns are for. Those that are not named here are features.

    Parameters
    ----------
    labels : int or list of str
        The yes-or-no columns: MEKA's count (the first n, or the last n if negative), or names.
    tags : str
        Instead, the one column that lists each row's labels.
    tag_separator : str
        What stands between two tags.
    min_count : int
        Labels that fewer rows have are dropped.
    text, categorical : list of str
        Columns of free text, and of categories.
    id : str
        The column that names a row in predictions.
    group : str
        A column whose value tells which rows belong together.
    ignore : list of str
        Columns to leave out.
    """

    labels: int | tuple[str, ...] | None = None
    tags: str | None = None
    tag_separator: str | None = None
    min_count: Annotated[int, Ge(0)] = 0
    text: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    id: str | None = None
    group: str | None = None
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tags is not None and self.labels is not None:
            raise InputError("a data set has `labels` or `tags`, but not both.")
        for key in ("labels", "text", "categorical", "ignore"):
            names = getattr(self, key)
            if isinstance(names, str | list | tuple):
                names = [names] if isinstance(names, str) else names
                object.__setattr__(self, key, tuple(sorted(set(names))))

    @property
    def named(self) -> list[str]:
        """The columns that the options name."""
        labels = self.labels if isinstance(self.labels, tuple) else ()
        single = filter(None, (self.tags, self.id, self.group))
        return [*labels, *single, *self.text, *self.categorical, *self.ignore]
