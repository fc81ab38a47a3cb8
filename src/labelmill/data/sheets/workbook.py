"""Read a sheet of an Excel or OpenDocument workbook."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from labelmill.data.reading import Spelling
from labelmill.data.roles import plain_name
from labelmill.data.sheets.header import SAMPLE_ROWS, Record, sheets_below_header
from labelmill.data.sheets.sheet import Sheet, cell_text
from labelmill.data.text import opened
from labelmill.errors import InputError, listing, unknown


def workbook_sheets(path: Path, spelling: Spelling, wanted: Collection[str]) -> Iterator[Sheet]:
    records = workbook_records(path, spelling, wanted)
    return sheets_below_header(path.name, records, wanted, spelling.header)


def workbook_records(path: Path, spelling: Spelling, wanted: Collection[str]) -> Iterator[Record]:
    try:
        with opened(path) as file:
            book = CalamineWorkbook.from_filelike(file)
        title = _named(path, book, spelling.sheet) if spelling.sheet else _only(path, book, wanted)
        yield from _records(book, title)
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from error


def _named(path: Path, book: CalamineWorkbook, typed: str) -> str:
    for title in book.sheet_names:
        if plain_name(title) == plain_name(typed):
            return title
    raise InputError(f"{path.name}: {unknown('sheet', typed, book.sheet_names)}")


def _only(path: Path, book: CalamineWorkbook, wanted: Collection[str]) -> str:
    """Return the one visible sheet that has rows and the wanted columns."""
    titles = [
        one.name
        for one in book.sheets_metadata
        if one.visible == SheetVisibleEnum.Visible and one.typ == SheetTypeEnum.WorkSheet
    ]
    if len(titles) > 1:
        samples = {title: list(islice(_records(book, title), SAMPLE_ROWS)) for title in titles}
        merits = {
            title: (max((one.hits(wanted) for one in sample), default=-1), _is_table(sample))
            for title, sample in samples.items()
        }
        titles = [title for title in titles if merits[title] == max(merits.values())]
    if len(titles) != 1:
        raise InputError(
            f"{path.name} has the sheets {listing(book.sheet_names)}. Set `sheet` to one of them."
        )
    return titles[0]


def _is_table(sample: Sequence[Record]) -> bool:
    """Tell rows of data from a page of notes."""
    return sum(record.n_filled > 1 for record in sample) > 1


def _records(book: CalamineWorkbook, title: str) -> Iterator[Record]:
    sheet = book.get_sheet_by_name(title)
    first = sheet.start[0] + 1 if sheet.start else 1
    for number, row in enumerate(sheet.to_python(), first):
        if any(map(str.strip, cells := list(map(cell_text, row)))):
            yield Record(number, cells)
