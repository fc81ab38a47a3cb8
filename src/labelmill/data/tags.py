"""Read a column that lists each row's labels."""

import ast
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from labelmill.arrays import MISSING
from labelmill.data.data_file import DataFile
from labelmill.data.dataset import Labels
from labelmill.data.features import Column
from labelmill.data.label_columns import blank_labels
from labelmill.data.roles import plain_name
from labelmill.errors import InputError, listing, shown

_SEPARATORS = (";", "|", ",", "\n")
#: The least likely to be part of a name comes first.
_LEVEL_SEPARATORS = ("::", "->", ">", "\\", "/")
_BRACKETS = ("[]", "{}")
# What programs write in place of an empty cell.
_NO_TAGS = {"nan", "null", "n/a", "#n/a", "-"}
_MOST_NAMED = 10


def read_tags(
    file: DataFile, index: int, separator: str | None, min_count: int
) -> tuple[Labels, list[str]]:
    """Return the labels in alphabetical order, and notes on how they were read.

    A row whose cell is empty has no label; one whose cell is `?` has only unknown ones.
    """
    column, cells = file.table.columns[index], file.cells(index)
    if column.values is None:
        raise InputError(
            f"{file.name}: the column {column.name!r} holds numbers; expected lists of tags."
        )
    known = ~np.isnan(cells)
    codes = cells[known].astype(np.int64)
    if separator is None:
        separator = _only_separator(file, index)
    lists = [split_tags(text, separator) for text in column.values]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for tags, count in zip(lists, np.bincount(codes, minlength=len(lists)).tolist(), strict=True):
        for key, tag in {plain_name(tag): tag for tag in tags if count}.items():
            spellings[key][tag] += count
    if not spellings:
        raise InputError(f"{file.name}: the column {column.name!r} holds no tag.")
    keys = sorted((key for key, own in spellings.items() if own.total() >= min_count), key=_order)
    places = {key: place for place, key in enumerate(keys)}
    values = blank_labels(file, len(keys))
    held = [[places[key] for key in map(plain_name, tags) if key in places] for tags in lists]
    for row, code in zip(np.flatnonzero(known).tolist(), codes.tolist(), strict=True):
        values[row, held[code]] = 1
    values[~known] = MISSING
    names = {key: max(sorted(own), key=own.__getitem__) for key, own in spellings.items()}
    labels = Labels(tuple(Column(names[key], ("0", "1")) for key in keys), values, file.weights)
    merged = [
        f"{' and '.join(repr(tag) for tag in own if tag != names[key])} into {names[key]!r}"
        for key, own in spellings.items()
        if len(own) > 1
    ]
    notes = [f"Tags that differ only in letter case or spaces were merged: {listing(merged)}."]
    rare = [names[key] for key in spellings if key not in places]
    return labels, notes * bool(merged) + dropped_note(rare, min_count)


def dropped_note(names: Sequence[str], min_count: int) -> list[str]:
    dropped = listing(map(repr, names), _MOST_NAMED)
    return [f"Labels with fewer than {min_count} rows were dropped: {dropped}."] * bool(names)


def split_tags(text: str, separator: str) -> list[str]:
    """Split at the separator, or read a list as JSON, Python or PostgreSQL writes it."""
    text = text.strip()
    parts = _listed(text) if _is_list(text) else text.split(separator)
    tags = (" ".join(part.split()) for part in parts)
    return [] if text.casefold() in _NO_TAGS else [tag for tag in tags if tag]


def separators_in(texts: Sequence[str]) -> list[str]:
    """Return the separators that occur outside lists, the likeliest first."""
    plain = [text.strip() for text in texts if not _is_list(text.strip())]
    return [one for one in _SEPARATORS if any(one in text for text in plain)]


def level_separator_in(names: Sequence[str]) -> str:
    """Return the separator of a path's steps that most of the names hold."""
    return max(_LEVEL_SEPARATORS, key=lambda one: sum(one in name for name in names))


def look_like_paths(names: Sequence[str]) -> bool:
    """Whether most names have steps, and some share their first: unlike "I/O" and "TCP/IP"."""
    separator = level_separator_in(names)
    paths = [name for name in names if separator in name]
    firsts = {plain_name(name.partition(separator)[0]) for name in paths}
    return 2 * len(paths) >= len(names) and len(firsts) < len(paths)


def _only_separator(file: DataFile, index: int) -> str:
    column = file.table.columns[index]
    texts = column.values or ()
    first, *others = separators_in(texts) or [_SEPARATORS[0]]
    whole = {plain_name(tag) for text in texts for tag in split_tags(text, first)}
    for other in others:
        for code, text in enumerate(texts):
            # "Health, safety" is one tag, unless its parts are tags too.
            mixed = [] if _is_list(text.strip()) else split_tags(text, first)
            if any(other in text and _joins(tag, other, whole) for tag in mixed):
                raise file.fault(
                    int((file.cells(index) == code).argmax()),
                    f"column {column.name!r} is {shown(text)}, with {other!r} between tags, but "
                    f"other rows have {first!r}. Use one throughout, or set `tag_separator`.",
                )
    return first


def _joins(tag: str, separator: str, tags: set[str]) -> bool:
    parts = split_tags(tag, separator.replace("\n", " "))
    return len(parts) > 1 and all(plain_name(part) in tags for part in parts)


def _is_list(text: str) -> bool:
    return text[:1] + text[-1:] in _BRACKETS and not re.search(r"\]\s*[;|,]\s*\[", text)


def _listed(text: str) -> list[str]:
    # numpy prints an array with no commas, which Python would read as one string.
    spaced = re.sub(r"'\s+'", "', '", text)
    for parse, source in ((json.loads, text), (ast.literal_eval, spaced)):
        try:
            return [str(item) for item in parse(source) if item is not None]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return [part.strip(" '\"") for part in re.split("[,;|]", text[1:-1])]


def _order(key: str) -> tuple[int, str]:
    """Put numbers in their own order, and words after them."""
    return (len(key) if key.isdecimal() else 2**31, key)
