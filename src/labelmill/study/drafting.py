"""Draft a study for a user's file: what its columns are for, and what is worth trying on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from labelmill.data.dataset import Dataset
from labelmill.data.load import load_dataset
from labelmill.data.reading import Reading
from labelmill.data.terms import has_text
from labelmill.errors import InputError
from labelmill.files import slug
from labelmill.study.datasets import DataSource

# A label with fewer rows than there are folds cannot be tested in each.
_FEWEST_ROWS = 5
# Past this many rows times labels, one split of the quick methods takes a minute by itself.
_MOST_CELLS_FOR_FOLDS = 300_000
# Below this share of rows with no label, those are taken for oversights.
_RARELY = 0.05


@dataclass(frozen=True, eq=False)
class Guess:
    """A file's data set, how it was read, and what the user should check."""

    source: DataSource
    dataset: Dataset
    remarks: list[str]


def guess(path: Path, options: Mapping[str, Any]) -> Guess:
    """Read a file with the given options of a data set, and guess the others."""
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    options, files = dict(options), {"data": path}
    title = path.name.partition(".")[0] or path.name
    match options.get("labels"):
        case [str(name)] if name.lower().endswith(".xml"):
            files["labels"] = Path(options.pop("labels")[0])
        case [str(count)] if count.lstrip("-").isdecimal():
            options["labels"] = int(count)
    reading, remarks = Reading(**options), list[str]()
    if reading.format_of(path) not in ("arff", "libsvm"):
        from labelmill.data.sheets.guessing import guess_roles
        from labelmill.data.sheets.load import whole_sheet

        reading, remarks = guess_roles(whole_sheet(path, reading), reading)
    elif not (reading.labels or reading.tags) and (xml := path.with_name(f"{title}.xml")).is_file():
        files.setdefault("labels", xml)
    dataset = load_dataset(path, None, files.get("labels"), reading)
    return Guess(DataSource(title, files, reading), dataset, remarks)


def without_rare_labels(found: Guess) -> Guess:
    counts, source = found.dataset.labels.relevant.sum(axis=0), found.source
    if counts.min() >= _FEWEST_ROWS or (counts >= _FEWEST_ROWS).sum() < 2:
        return found
    reading = replace(source.reading, min_count=_FEWEST_ROWS)
    paths = {role: path for role, path in source.files.items() if isinstance(path, Path)}
    dataset = load_dataset(paths["data"], None, paths.get("labels"), reading)
    return Guess(replace(source, reading=reading), dataset, found.remarks)


def study_text(found: Guess, folder: Path) -> str:
    """Return a study file that is to stand in `folder`."""
    labels, features = found.dataset.labels, found.dataset.features
    is_large = labels.values.size > _MOST_CELLS_FOR_FOLDS
    always_labelled = bool((~labels.relevant.any(axis=1)).mean() < _RARELY)
    tuned = {"name": "tuned", "at_least_one": always_labelled, "as": "tuned"}
    # Short texts need a weaker penalty than Logistic's default, which leaves most rows untagged.
    logistic = {"name": "Logistic", "cost": 10, "as": "Logistic"}
    is_words = has_text(features.columns) or features.is_sparse
    learners = ["SVM", logistic] if is_words else ["J48", logistic, "RandomForest"]
    pruned_sets = {"name": "PS", "prune": 2, "subsets": 2, "as": "PS"}
    folds = {"kind": "cv", "folds": min(5, len(labels))}
    sections: dict[str, dict[str, Any]] = {
        "Results go to results/NAME.": {"name": slug(found.source.title)},
        "Columns that are not named here are features.": {
            "datasets": [found.source.resolved(folder)]
        },
        "Each method is tried with each learner. `labelmill list` shows them all.": {
            "methods": ["BR"] if is_large else ["BR", pruned_sets],
            "learners": learners[:2] if is_large else learners,
        },
        "How scores become labels.": {
            "thresholds": ["at-least-one" if always_labelled else "native", tuned]
        },
        "How the rows are divided for testing.": {
            "split": {"kind": "holdout", "train": 0.8} if is_large else folds
        },
        "The first metric decides which cell `labelmill predict` uses.": {
            "metrics": ["accuracy", "f1_micro", "f1_macro", "exact_match", "hamming_loss"]
        },
    }
    return "\n".join(f"# {comment}\n{_as_yaml(keys)}" for comment, keys in sections.items())


def _as_yaml(keys: Mapping[str, Any]) -> str:
    # Left to itself, PyYAML puts a mapping of plain values in braces.
    style = False if keys.keys() & {"name", "datasets"} else None
    return yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True, default_flow_style=style)
