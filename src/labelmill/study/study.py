"""A study, checked and with every name resolved."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args

from annotated_types import Ge, Lt

from labelmill.data.splits import SPLITS, Given, Split
from labelmill.evaluation.claims import Claim
from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.outcome import Conventions
from labelmill.evaluation.thresholds import THRESHOLDS, Threshold
from labelmill.files import slug
from labelmill.learners.base import Learner
from labelmill.learners.registry import LEARNERS
from labelmill.methods.base import Method
from labelmill.methods.registry import METHODS
from labelmill.study.claims import read_claim, resolved_claim
from labelmill.study.datasets import DataSource, read_source
from labelmill.study.entries import Entry, read_entry, read_value, require_distinct
from labelmill.study.node import Node, read_yaml

DEFAULTS: dict[str, Any] = {
    "seed": 1,
    "methods": ["BR", "LC"],
    "learners": ["NaiveBayes", "J48"],
    "split": "holdout",
    "threshold": "native",
    "conventions": "textbook",
    "metrics": ["accuracy", "hamming_loss", "exact_match"],
    "claims": [],
}
# A resolved study ends with its `provenance`, which is for people to read.
_KEYS = ("name", "datasets", *DEFAULTS, "provenance")

Titled = TypeVar("Titled", bound=DataSource | Entry[Any])


@dataclass(frozen=True)
class Study:
    name: str
    seed: int
    datasets: list[DataSource]
    methods: list[Entry[Method]]
    learners: list[Entry[Learner]]
    split: Entry[Split]
    threshold: Entry[Threshold]
    conventions: Conventions
    metrics: tuple[str, ...]
    claims: list[Claim]

    def resolved(self) -> dict[str, Any]:
        """Return a study file's content that means the same, with every default spelt out."""
        return {
            "name": self.name,
            "seed": self.seed,
            "datasets": [source.resolved() for source in self.datasets],
            "methods": [entry.resolved() | {"as": entry.title} for entry in self.methods],
            "learners": [entry.resolved() | {"as": entry.title} for entry in self.learners],
            "split": self.split.resolved("kind"),
            "threshold": self.threshold.resolved(),
            "conventions": self.conventions,
            "metrics": self.metrics,
            "claims": [resolved_claim(claim) for claim in self.claims],
        }


def load_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Read a study file. `overrides` are top-level keys from the command line."""
    given = _top_level(path.absolute(), overrides or {})
    seed = read_value(given["seed"], Annotated[int, Ge(0), Lt(2**31)])
    datasets = _read_list(given["datasets"], read_source)
    methods = _read_list(given["methods"], lambda node: read_entry(node, METHODS, seed))
    learners = _read_list(given["learners"], lambda node: read_entry(node, LEARNERS, seed))
    metrics = [node.one_of("metric", METRICS) for node in _entries(given["metrics"])]
    titles = {
        "datasets": [source.title for source in datasets],
        "methods": [entry.title for entry in methods],
        "learners": [entry.title for entry in learners],
        "metrics": list(dict.fromkeys(metrics)),
    }
    return Study(
        _read_name(given["name"]),
        seed,
        datasets,
        methods,
        learners,
        _read_split(given["split"], seed, datasets),
        _read_threshold(given["threshold"], seed),
        cast(Conventions, given["conventions"].one_of("conventions", get_args(Conventions))),
        tuple(titles["metrics"]),
        [read_claim(node, titles) for node in given["claims"].items()],
    )


def _top_level(path: Path, overrides: Mapping[str, Any]) -> dict[str, Node]:
    root = read_yaml(path)
    given = {} if root.value is None else root.fields(_KEYS)
    given |= Node(overrides, path, "--config").fields(_KEYS)
    if "datasets" not in given:
        raise replace(root, syntax=None).error(
            "a study needs `datasets`, as in `datasets: [demo]`."
        )
    for key, value in {"name": slug(path.stem), **DEFAULTS}.items():
        if key not in given or given[key].value is None:
            given[key] = Node(value, path, key)
    return given


def _entries(node: Node) -> list[Node]:
    if node.value in (None, []):
        raise node.mismatch("at least one entry")
    return node.items()


def _read_list(node: Node, read: Callable[[Node], Titled]) -> list[Titled]:
    entries = [read(item) for item in _entries(node)]
    require_distinct(node.items(), [entry.title for entry in entries])
    return entries


def _read_name(node: Node) -> str:
    if not re.fullmatch(r"\w[\w .+-]{0,79}", node.text()):
        raise node.mismatch("a folder's name: up to 80 letters, digits, spaces and . _ + -")
    return node.text()


def _read_split(node: Node, seed: int, datasets: list[DataSource]) -> Entry[Split]:
    split = read_entry(node, SPLITS, seed, name_key="kind")
    if isinstance(split.component, Given):
        for source in datasets:
            if "test" not in source.files:
                raise node.error(
                    f"`given` needs a training and a test file, but {source.title!r} is one file."
                )
    return split


def _read_threshold(node: Node, seed: int) -> Entry[Threshold]:
    if not isinstance(node.value, Mapping) and re.fullmatch(r"[-+]?[\d.][\d.eE+-]*", node.text()):
        entry = read_entry(node.holding({"name": "fixed", "value": node.value}), THRESHOLDS, seed)
        return replace(entry, title=node.text())
    return read_entry(node, THRESHOLDS, seed)
