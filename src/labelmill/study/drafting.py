"""Draft a study for a user's file: what its columns are for, and what is worth trying on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from labelmill.data.dataset import Dataset
from labelmill.data.profile import RARELY_UNLABELLED
from labelmill.data.reading import Reading
from labelmill.data.structure import Task
from labelmill.data.tags import look_like_paths
from labelmill.data.tasks.declared import take_hierarchy_file, with_declared_task
from labelmill.data.terms import has_text
from labelmill.errors import InputError
from labelmill.evaluation.thresholds import Threshold
from labelmill.files import slug
from labelmill.methods.auto.method import Auto
from labelmill.study.datasets import DataSource

# A label with fewer rows than there are folds cannot be tested in each.
_FEWEST_ROWS = 5
# Past this many rows times labels, one split of the quick methods takes a minute by itself.
_MOST_CELLS_FOR_FOLDS = 300_000
_PRUNING = {"prune": 2, "subsets": 2}
#: For one fit of auto: among five folds, and on one split. Either way it takes about a minute.
_BUDGETS = ("10s", "60s")
#: What auto is compared with. Large data gets only the first.
_METHODS: dict[Task, list[Any]] = {
    "multi-label": ["BR", {"name": "PS", **_PRUNING, "as": "PS"}],
    "hierarchical": ["top-down", "HMC-forest"],
    "multi-target": ["CR", {"name": "NSR", **_PRUNING, "as": "NSR"}],
    "multiple-label": ["PL-kNN", "EM", "select-random"],
}
_METRICS: dict[Task, list[str]] = {
    "multi-label": ["accuracy", "f1_micro", "f1_macro", "exact_match", "hamming_loss"],
    "hierarchical": ["hierarchical_f1", "auprc_micro", "exact_match"],
    "multi-target": ["exact_match", "hamming_loss"],
    "multiple-label": ["accuracy", "f1_macro"],
}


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
    for key in ("labels", "targets"):
        match options.get(key):
            case [str(name)] if key == "labels" and name.lower().endswith(".xml"):
                files["labels"] = Path(options.pop(key)[0])
            case [str(count)] if count.lstrip("-").isdecimal():
                options[key] = int(count)
    files |= take_hierarchy_file(options)
    reading, remarks = Reading(**options), list[str]()
    if reading.format_of(path) not in ("arff", "libsvm"):
        from labelmill.data.sheets.guessing import guess_roles
        from labelmill.data.sheets.load import whole_sheet

        reading, remarks = guess_roles(whole_sheet(path, reading), reading)
    elif (
        not (reading.tags or reading.names_other_labels)
        and (xml := path.with_name(f"{title}.xml")).is_file()
    ):
        files.setdefault("labels", xml)
    found = _read(DataSource(title, files, with_declared_task(files, reading)), remarks)
    is_open = found.source.reading.task == "multi-label" and not reading.hierarchy
    if is_open and look_like_paths(found.dataset.labels.names):
        remarks.append("The labels look like paths. If they form no hierarchy, set it to `flat`.")
        return _with(found, hierarchy="paths")
    return found


def without_rare_labels(found: Guess) -> Guess:
    counts = found.dataset.labels.relevant.sum(axis=0)
    if counts.min() >= _FEWEST_ROWS or (counts >= _FEWEST_ROWS).sum() < 2:
        return found
    is_optional = found.source.reading.task in Threshold.tasks
    return _with(found, min_count=_FEWEST_ROWS) if is_optional else found


def _with(found: Guess, **options: Any) -> Guess:
    reading = replace(found.source.reading, **options)
    return _read(replace(found.source, reading=reading), found.remarks)


def _read(source: DataSource, remarks: list[str]) -> Guess:
    return Guess(source, source.load(), remarks)


def study_text(found: Guess, folder: Path) -> str:
    """Return a study file that is to stand in `folder`."""
    labels, features, task = found.dataset.labels, found.dataset.features, found.source.reading.task
    is_large = labels.values.size > _MOST_CELLS_FOR_FOLDS
    always_labelled = bool((~labels.relevant.any(axis=1)).mean() < RARELY_UNLABELLED)
    threshold = "at-least-one" if always_labelled and task in Threshold.tasks else "native"
    methods = _METHODS[task][: 1 if is_large else None]
    # Short texts need a weaker penalty than Logistic's default, which leaves most rows untagged.
    logistic = {"name": "Logistic", "cost": 10, "as": "Logistic"}
    is_words = has_text(features.columns) or features.is_sparse
    learners = ["SVM", logistic] if is_words else ["J48", logistic]
    # auto has forests of its own, and a forest for each label would take longer than all the rest.
    if task in Auto.tasks:
        methods.insert(0, {"name": "auto", "budget": _BUDGETS[is_large], "as": "auto"})
    elif not (is_words or is_large):
        learners.append("RandomForest")
    folds = {"kind": "cv", "folds": min(5, len(labels))}
    sections: dict[str, dict[str, Any]] = {
        "Results go to results/NAME.": {"name": slug(found.source.title)},
        "Columns that are not named here are features.": {
            "datasets": [found.source.resolved(folder)]
        },
        "`labelmill list` shows all of these. A larger `budget` for a fit may make auto better.": {
            "methods": methods,
            "learners": learners,
        },
        "How scores become labels. Add `tuned` to search for a cut, at four times the cost.": {
            "thresholds": [threshold]
        },
        "How the rows are divided for testing.": {
            "split": {"kind": "holdout", "train": 0.8} if is_large else folds
        },
        "The first metric decides which cell `labelmill predict` uses.": {
            "metrics": _METRICS[task]
        },
    }
    return "\n".join(f"# {comment}\n{_as_yaml(keys)}" for comment, keys in sections.items())


def _as_yaml(keys: Mapping[str, Any]) -> str:
    # Left to itself, PyYAML puts a mapping of plain values in braces.
    style = False if keys.keys() & {"name", "datasets"} else None
    return yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True, default_flow_style=style)
