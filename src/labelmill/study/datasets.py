"""Resolve a study's data sets: entries of the catalogue, or the user's own files."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labelmill.data.arff_reader import DEFAULT_ENCODING
from labelmill.data.catalogue import CatalogueEntry, CatalogueFile, find_entry
from labelmill.errors import InputError
from labelmill.study.node import Node

_KEYS = ("name", "as", "path", "train", "test", "labels", "ignore", "group", "encoding")


@dataclass(frozen=True)
class DataSource:
    """Where a data set is, and how to read it.

    Attributes
    ----------
    files : dict
        The file `data`, and perhaps `test` and `labels` (Mulan's XML).
    labels : int, tuple of str or None
        MEKA's count or the columns' names, where no XML file says which they are.
    """

    title: str
    files: Mapping[str, CatalogueFile | Path]
    entry: CatalogueEntry | None = None
    labels: int | tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    group: str | None = None
    encoding: str = DEFAULT_ENCODING

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `load_dataset`."""
        return {key: getattr(self, key) for key in ("labels", "ignore", "group", "encoding")}

    def resolved(self) -> dict[str, Any]:
        """Return the entry as a study file would have it, from any folder."""
        if self.entry:
            return {
                "name": self.entry.name,
                "as": self.title,
                "ignore": self.ignore,
                "group": self.group,
            }
        keys = {"data": "train" if "test" in self.files else "path"}
        paths = {keys.get(role, role): str(path) for role, path in self.files.items()}
        return {"name": self.title, **self.reading, **paths}


def read_source(node: Node) -> DataSource:
    given = node.fields(_KEYS) if isinstance(node.value, Mapping) else {"name": node}
    given = {key: field for key, field in given.items() if field.value not in (None, [])}
    ignore = _names(given["ignore"]) if "ignore" in given else ()
    group = given["group"].text() if "group" in given else None
    title = next((given[key].text() for key in ("as", "name") if key in given), None)
    if not given.keys() & {"path", "train", "test"}:
        entry = _catalogue_entry(node, given)
        return DataSource(title or entry.name, entry.files, entry, ignore=ignore, group=group)

    files = _own_files(node, given)
    labels: int | tuple[str, ...] | None = None
    if choice := given.get("labels"):
        if type(choice.value) is int:
            labels = choice.value
        elif isinstance(choice.value, list):
            labels = _names(choice)
        elif choice.text().lower().endswith(".xml"):
            files["labels"] = choice.existing_file()
        else:
            raise choice.mismatch("a count, a Mulan XML file, or a list of columns in brackets")
    encoding = _encoding(given["encoding"]) if "encoding" in given else DEFAULT_ENCODING
    title = title or files["data"].name.partition(".")[0]
    return DataSource(title, files, None, labels, ignore, group, encoding)


def _catalogue_entry(node: Node, given: dict[str, Node]) -> CatalogueEntry:
    if "name" not in given or given.keys() & {"labels", "encoding"}:
        raise node.error("a data set of your own needs `path`, or `train` and `test`.")
    name = given["name"]
    try:
        entry = find_entry(name.text())
    except InputError as error:
        if "." in name.text():
            raise name.error(f"write a file of your own as {{path: {name.text()}}}.") from None
        raise name.error(str(error)) from None
    if entry.task != "multi-label":
        raise name.error(f"{entry.name} is {entry.task}; the methods need yes-or-no labels.")
    return entry


def _own_files(node: Node, given: dict[str, Node]) -> dict[str, Path]:
    keys = [key for key in ("path", "train", "test") if key in given]
    if keys not in (["path"], ["train", "test"]):
        raise node.error(f"found {' and '.join(keys)}; expected `path`, or `train` and `test`.")
    return {"test" if key == "test" else "data": given[key].existing_file() for key in keys}


def _names(node: Node) -> tuple[str, ...]:
    return tuple(sorted({item.text() for item in node.items()}))


def _encoding(node: Node) -> str:
    try:
        "".encode(node.text())
        name = codecs.lookup(node.text()).name
    except LookupError:
        raise node.mismatch("a text encoding, such as utf-8, cp1252 or utf-16") from None
    return DEFAULT_ENCODING if name == "utf-8" else name
