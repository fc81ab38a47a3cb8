"""Find the header among the first rows of a grid, and read the rows below it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from labelmill.data.data_file import Origin
from labelmill.data.roles import plain_name
from labelmill.data.sheets.sheet import Sheet, batch_size, cells_of
from labelmill.errors import InputError, shown

#: How many rows are searched for the header.
SAMPLE_ROWS = 100
#: Starts the name that a column gets if its header cell is empty.
UNNAMED = "unnamed column "
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_SUM = re.compile(r"[\W\d]+")


class Record(NamedTuple):
    """A row that is not blank, and the number of the line that it starts on."""

    number: int
    cells: list[str]

    def hits(self, names: Collection[str]) -> int:
        """Count how many of the plain `names` it holds."""
        return len({plain_name(cell) for cell in self.cells}.intersection(names))

    @property
    def n_filled(self) -> int:
        # pandas and R leave the first name empty, above the row numbers.
        return 1 + sum(bool(cell.strip()) for cell in self.cells[1:])


def header_among(sample: Sequence[Record], wanted: Collection[str], line: int | None) -> int:
    """Return the index of the header: the first row with the wanted names, or else a full one."""
    if line is not None:
        return next((at for at, one in enumerate(sample) if one.number >= line), len(sample) - 1)
    hits = [record.hits(wanted) for record in sample]
    candidates = [at for at, count in enumerate(hits) if count == max(hits)]
    usual = np.quantile([record.n_filled for record in sample], 0.75, method="higher")
    full = (at for at in candidates if sample[at].n_filled >= usual)
    return next(full, candidates[0])


def sheets_below_header(
    name: str,
    records: Iterator[Record],
    wanted: Collection[str],
    line: int | None,
    separator: str | None = None,
) -> Iterator[Sheet]:
    """Yield the rows in batches. A grid with no `separator` is a workbook's."""
    unit = "line" if separator else "row"
    if not (sample := list(islice(records, SAMPLE_ROWS + (line or 0)))):
        return
    at = header_among(sample, wanted, line)
    header = sample[at]
    names = _names(header.cells, f"{name}, {unit} {header.number}: ", trusted=line is not None)
    # Files that were joined repeat their header.
    rows: Iterator[Record] = (
        one for one in chain(sample[at + 1 :], records) if one.cells != header.cells
    )
    rows = _without_totals(rows)
    width = max(at + 1 for at, cell in enumerate(header.cells) if cell.strip())
    while batch := list(islice(rows, batch_size(len(names)))):
        for number, cells in batch:
            if len(cells) < width or any(map(str.strip, cells[len(names) :])):
                raise InputError(
                    f"{name}, {unit} {number}: found {len(cells)} cells; expected {width}, as in "
                    f"the header on {unit} {header.number}. Put a cell that holds {separator!r} "
                    "in double quotes. If the header or the separator is another, set `header` "
                    "or `separator`."
                )
            cells.extend([""] * (len(names) - len(cells)))
        columns = zip(*(cells[: len(names)] for _, cells in batch), strict=True)
        origin = Origin(name, np.array([number for number, _ in batch]), unit)
        yield Sheet((origin,), dict(zip(names, map(cells_of, columns), strict=True)), separator)


def _without_totals(records: Iterator[Record]) -> Iterator[Record]:
    """Leave out a last row that says "Total" and holds nothing else but numbers."""
    if (last := next(records, None)) is None:
        return
    for record in records:
        yield last
        last = record
    title, *sums = (cell.strip() for cell in last.cells if cell.strip())
    if not (_TOTAL.fullmatch(title) and sums and all(map(_SUM.fullmatch, sums))):
        yield last


def _names(cells: Sequence[str], place: str, trusted: bool) -> list[str]:
    names = [" ".join(cell.split()) or f"{UNNAMED}{at}" for at, cell in enumerate(cells, 1)]
    advice = "A table needs a row of column names; if that is another, set `header` to its number."
    for name in names:
        if re.fullmatch(r"[-+]?\d*[.,]\d+", name) and not trusted:
            raise InputError(f"{place}found {shown(name)} where a name should be. {advice}")
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        raise InputError(f"{place}{count} columns have the name {shown(name)}. {advice}")
    return names
