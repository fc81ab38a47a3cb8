"""The numbered lines of a text file, compressed or not."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from labelmill.data.limits import MAX_LINE_LENGTH
from labelmill.errors import InputError

_OPENERS: dict[str, Callable[..., IO[str]]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
    ".xz": lzma.open,
}


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped, each with its number.

    Bytes that the encoding lacks become surrogates, so that they do no harm in a comment. Pass
    the text that matters to `require_decoded`.
    """
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path.name}, line {number}: "
                        f"longer than the limit of {MAX_LINE_LENGTH:,} characters."
                    )
                if stripped := line.strip():
                    yield number, stripped
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path.name} cannot be read: {error}") from error


def require_decoded(text: str) -> None:
    """Refuse text that was read in the wrong encoding."""
    if any(character == "\0" or "\udc80" <= character <= "\udcff" for character in text):
        raise InputError(
            "the text is not in the expected encoding. Save the file as UTF-8, or give the data "
            "set an `encoding` such as cp1252 or utf-16."
        )
