"""Read any kind of sheet."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from labelmill.data.reading import SUFFIXES, Spelling
from labelmill.data.roles import plain_name
from labelmill.data.sheets.delimited import delimited_records, delimited_sheets
from labelmill.data.sheets.header import Record
from labelmill.data.sheets.records import json_sheets, parquet_sheets
from labelmill.data.sheets.sheet import Sheet, with_rows
from labelmill.data.sheets.workbook import workbook_records, workbook_sheets


def read_sheets(path: Path, spelling: Spelling, expected: Iterable[str] = ()) -> Iterator[Sheet]:
    """Yield a file's rows in batches. The `expected` names help to find the header."""
    wanted = set(map(plain_name, expected))
    match spelling.format_of(path):
        case "excel":
            sheets = workbook_sheets(path, spelling, wanted)
        case "parquet":
            sheets = parquet_sheets(path)
        case "jsonl":
            sheets = json_sheets(path, spelling.encoding)
        case _:
            sheets = delimited_sheets(path, spelling, wanted)
    return with_rows(path.name, sheets)


def read_records(
    path: Path, spelling: Spelling, wanted: Collection[str]
) -> tuple[Iterator[Record], str]:
    """Return all rows of a workbook or a text file that may lack a header, and what is numbered."""
    if path.suffix.lower() in SUFFIXES["excel"]:
        return workbook_records(path, spelling, wanted), "row"
    return delimited_records(path, spelling, wanted)[0], "line"
