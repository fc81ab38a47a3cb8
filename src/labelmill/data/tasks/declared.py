"""Find the task that ARFF and XML files declare, without reading any row."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from labelmill.data.arff_reader import read_header
from labelmill.data.label_columns import is_yes_or_no
from labelmill.data.reading import HIERARCHY_WORDS, Reading
from labelmill.data.roles import Roles, labels_in_xml, names_in_xml
from labelmill.errors import InputError, listing, shown


def take_hierarchy_file(options: dict[str, Any]) -> dict[str, Path]:
    """Return any file that `hierarchy` names, and leave in its place what `Reading` takes."""
    if (given := options.get("hierarchy")) is None:
        return {}
    if str(given).lower() in HIERARCHY_WORDS:
        options["hierarchy"] = str(given).lower()
        return {}
    if not isinstance(given, str | os.PathLike) or not (path := Path(given).expanduser()).is_file():
        raise InputError(
            f"`hierarchy` is {shown(str(given))}; expected {listing(HIERARCHY_WORDS)}, or a file."
        )
    options["hierarchy"] = "declared"
    return {"hierarchy": path}


def with_declared_task(paths: Mapping[str, Path], reading: Reading) -> Reading:
    """Add to the options what the files say of targets or a hierarchy, unless they say so too."""
    if reading.task != "multi-label" or reading.hierarchy:
        return reading
    # Reading the whole file reports any fault, and then only this data set fails.
    with suppress(InputError):
        xml = paths.get("labels")
        if "hierarchy" in paths or (xml and any(parent for parent, _ in labels_in_xml(xml))):
            return replace(reading, hierarchy="declared")
        if "data" in paths and reading.format_of(paths["data"]) == "arff":
            return _as_in_header(paths["data"], xml, reading)
    return reading


def _as_in_header(path: Path, xml: Path | None, reading: Reading) -> Reading:
    header = read_header(path, reading.encoding)
    if reading.labels is None and not xml and header.hierarchies:
        is_used = reading.tags is None or reading.tags in header.hierarchies
        return replace(reading, hierarchy="declared") if is_used else reading
    named = replace(reading, labels=names_in_xml(xml)) if xml else reading
    roles = Roles.of(path.name, [one.name for one in header.columns], named, header.relation)
    columns = [header.columns[index] for index in roles.labels]
    if all(is_yes_or_no(column.values or ()) for column in columns):
        return reading
    return replace(reading, labels=None, targets=tuple(column.name for column in columns))
