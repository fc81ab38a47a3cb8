"""Find features that give a label away, as a column filled in after the tagging does."""

from collections.abc import Iterator

import numpy as np

from labelmill.arrays import Bools, Floats, Ints
from labelmill.data.dataset import Dataset
from labelmill.data.features import Column
from labelmill.data.roles import plain_name
from labelmill.errors import listing

# With fewer rows on either side, a perfect match could be chance.
_FEWEST_ROWS = 10
_NEARLY_ALL = 0.98
# A sample shows a leak as well as all rows do. Wider tables are words, not a person's columns.
_MOST_ROWS, _MOST_COLUMNS, _MOST_LABELS = 20_000, 500, 200


def leak_warnings(dataset: Dataset) -> Iterator[str]:
    rows = np.arange(0, len(dataset.labels), len(dataset.labels) // _MOST_ROWS + 1)
    features, relevant = dataset.features.take(rows), dataset.labels.relevant[rows]
    counts = relevant.sum(axis=0)
    tested = np.flatnonzero(np.minimum(counts, len(rows) - counts) >= _FEWEST_ROWS)
    tested = tested[np.argsort(-counts[tested], kind="stable")[:_MOST_LABELS]]
    for at, column in enumerate(features.columns[:_MOST_COLUMNS]):
        cells = features.dense_columns(np.array([at]))[0]
        _, codes = np.unique(cells, return_inverse=True)
        given_away = [
            repr(name)
            for name, has in ((dataset.labels.names[label], relevant[:, label]) for label in tested)
            if _gives_away(column, cells, codes, name, has)
        ]
        if given_away:
            yield (
                f"Column {column.name!r} gives away {listing(given_away, 5)}. If new rows will not "
                "have it filled in, list it under `ignore`, or the scores will be too good."
            )


def _gives_away(column: Column, cells: Floats, codes: Ints, label: str, has: Bools) -> bool:
    if _matches(_by_fellows(codes, has), has) or _matches(~np.isnan(cells), has):
        return True
    if column.values is None:
        # One cut parts the rows that have the label from the others.
        order = np.argsort(cells, kind="stable")
        ends = (order[: has.sum()], order[-has.sum() :])
        return any(
            has[end].mean() >= _NEARLY_ALL and _matches(np.isin(codes, codes[end]), has)
            for end in ends
        )
    name = plain_name(label)
    if column.kind == "text":
        names_it = [name in text.casefold() for text in column.values]
    else:
        names_it = [name == plain_name(value) for value in column.values]
    named = np.array([*names_it, False])[np.nan_to_num(cells, nan=-1).astype(int)]
    if column.kind == "text":
        return _matches(named, has)
    # Such as a column for the main tag.
    return bool(named.sum() >= _FEWEST_ROWS and has[named].mean() >= _NEARLY_ALL)


def _by_fellows(codes: Ints, has: Bools) -> Bools:
    """Guess each row's label from the other rows with its value."""
    fellows = np.bincount(codes)[codes] - 1
    return 2 * (np.bincount(codes, has)[codes] - has) > fellows


def _matches(guess: Bools, has: Bools) -> bool:
    """Whether the F1 is nearly 1 for the rarer of the label and its absence."""
    if has.mean() > 0.5:
        guess, has = ~guess, ~has
    return bool(2 * (guess & has).sum() >= _NEARLY_ALL * (guess.sum() + has.sum()))
