"""Clus's `hierarchical` column, read as tags: a row has its classes and all their ancestors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labelmill.data.data_file import DataFile
from labelmill.errors import shown

#: What stands between a row's classes.
SEPARATOR = "@"


def with_ancestors(file: DataFile, name: str) -> DataFile:
    """Return the file with each list of classes in that column completed."""
    index, parents = file.names.index(name), _parents(file.hierarchies[name])
    columns, texts = list(file.table.columns), []
    for code, text in enumerate(columns[index].values or ()):
        waiting, found = list(filter(None, text.split(SEPARATOR))), set()
        while waiting:
            if (node := waiting.pop()) not in parents:
                row = int(np.argmax(file.cells(index) == code))
                raise file.fault(
                    row, f"column {name!r} has {shown(node)}, which it does not declare."
                )
            if node not in found:
                found.add(node)
                waiting.extend(parents[node])
        texts.append(SEPARATOR.join(sorted(found - {"root"})))
    columns[index] = replace(columns[index], values=tuple(texts))
    return replace(file, table=replace(file.table, columns=tuple(columns)))


def _parents(declared: Sequence[str]) -> dict[str, set[str]]:
    """A graph declares its edges as parent/child, from `root`. A tree declares whole paths."""
    parents: dict[str, set[str]] = defaultdict(set)
    is_graph = all(one.count("/") == 1 for one in declared) and any(
        one.startswith("root/") for one in declared
    )
    for path in declared:
        if is_graph:
            parent, child = path.split("/")
            parents[child].add(parent)
            parents.setdefault(parent, set())
            continue
        while path:
            parent = path.rpartition("/")[0]
            parents[path].update(filter(None, [parent]))
            path = parent
    return dict(parents)
