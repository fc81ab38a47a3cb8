"""The jobs that take one data set from its files to its cells' scores."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from labelmill.components import components_in
from labelmill.data.catalogue import CatalogueFile
from labelmill.data.splits import Nested
from labelmill.errors import InputError
from labelmill.evaluation.scoring import Scoring
from labelmill.evaluation.thresholds import Tuned
from labelmill.files import sha256_of, slug
from labelmill.learners.base import Learner
from labelmill.learners.registry import LEARNERS
from labelmill.learners.zero_r import ZeroR
from labelmill.methods.base import Method, TableMethod
from labelmill.methods.registry import METHODS
from labelmill.outside import origins
from labelmill.pipeline.jobs import Job, keyed_job
from labelmill.study.datasets import DataSource
from labelmill.study.entries import Candidate, Entry
from labelmill.study.study import Study


class JobSet:
    """Jobs by stage and name. Entries that mean the same thing share theirs."""

    def __init__(self) -> None:
        self.by_stage: dict[str, dict[str, Job]] = defaultdict(dict)
        self.origins = cache(origins)

    def add(self, job: Job) -> Job:
        return self.by_stage[job.stage].setdefault(job.name, job)

    def keyed(
        self, stage: str, name: str, inputs: Mapping[str, Sequence[str]], **options: Any
    ) -> Job:
        unkeyed = {key: options.pop(key) for key in ("time_limit",) if key in options}
        return self.add(keyed_job(stage, name, inputs, options, unkeyed))

    def maker_of(self, path: str) -> Job | None:
        _, stage, name, *_ = path.split("/")
        return self.by_stage[stage].get(name)


class _Learnt(NamedTuple):
    name: str
    answers: str
    text: str


class DatasetJobs:
    """Plans one data set's jobs into a `JobSet`."""

    def __init__(self, jobs: JobSet, study: Study, source: DataSource) -> None:
        self.jobs, self.study, self.source = jobs, study, source
        file_name = source.files["data"].name.partition(".")[0]
        self.name = slug(source.entry.name if source.entry else file_name)
        self.checksums = {role: _checksum(file) for role, file in sorted(source.files.items())}
        paths = [self._path_of(source.files[role]) for role in self.checksums]
        parse = jobs.keyed(
            "parse", self.name, {"files": paths}, checksums=self.checksums, reading=source.reading
        )
        self.features, self.labels = parse.output("features.pkl"), parse.output("labels.pkl")
        self._split = study.split.component.simplest()

    @cached_property
    def folds(self) -> str:
        job = self.jobs.keyed("split", self.name, {"labels": [self.labels]}, split=self._split)
        return job.output("folds.pkl")

    @cached_property
    def inner_folds(self) -> str:
        nested = Nested(self._split, self.study.tuning.split)
        job = self.jobs.keyed(
            "split", f"{self.name}.inner", {"labels": [self.labels]}, split=nested
        )
        return job.output("folds.pkl")

    def description(self) -> str:
        inputs = {"features": [self.features], "labels": [self.labels], "folds": [self.folds]}
        return self.jobs.keyed("describe", self.name, inputs).output("description.pkl")

    def cells(self) -> Iterator[dict[str, Any]]:
        """Yield what the manifest lists of each cell."""
        for method, learner in self.study.pairings():
            yield from self._cells_of(method, learner)

    def _cells_of(
        self, method: Entry[Method], learner: Entry[Learner] | None
    ) -> Iterator[dict[str, Any]]:
        study = self.study
        learners: Sequence[Candidate[Any]] = (
            learner.candidates if learner else [Candidate(None, {})]
        )
        settings = list(product(method.candidates, learners))
        pairs = [(one.component.simplest(), other.component) for one, other in settings]
        outer = [self._learn(*pair, self.folds) for pair in pairs]
        for threshold in study.thresholds:
            inputs = {
                "labels": [self.labels],
                "folds": [self.folds],
                "inner_folds": [],
                "inner": [],
            }
            inputs["answers"] = [learnt.answers for learnt in outer]
            if len(pairs) > 1 or isinstance(threshold.component, Tuned):
                inputs["inner_folds"] = [self.inner_folds]
                inputs["inner"] = [self._learn(*pair, self.inner_folds).answers for pair in pairs]
            scoring = Scoring(
                threshold.component,
                study.conventions,
                tuple(sorted(study.metrics)),
                study.conventions == "meka" and method.component.meka_scores_sets,
                study.tuning.metric if len(pairs) > 1 else None,
            )
            score = self.jobs.keyed("score", outer[0].name, inputs, scoring=scoring)
            yield {
                "cell": [
                    self.source.title,
                    method.title,
                    learner.title if learner else "",
                    threshold.title,
                ],
                "scores": score.output("scores.pkl"),
                "models": [learnt.text for learnt in outer],
                "tuned": [_tuned(*setting) for setting in settings],
                "blind": isinstance(pairs[0][1], ZeroR),
            }

    def _learn(self, method: Method, learner: Learner | None, folds: str) -> _Learnt:
        jobs = self.jobs
        start = self.name if folds == self.folds else f"{self.name}.inner"
        names = [METHODS.name_of(method), *([LEARNERS.name_of(learner)] if learner else [])]
        name = ".".join([start, *map(slug, names)])
        labels = {"labels": [self.labels], "folds": [folds]}
        tables = [
            jobs.keyed("transform", f"{start}.{way.slug}", labels, transformation=way)
            for way in (method.transformations() if isinstance(method, TableMethod) else ())
        ]
        parts = list(components_in([method, learner]))
        outside = {
            module: origin
            for part in parts
            if hasattr(part, "path")
            for module, origin in jobs.origins(part.path).items()
        }
        shared = {"outside": outside, "time_limit": self.study.time_limit}
        rows = {"features": [self.features], "folds": [folds]}
        inputs = rows | labels | {"tables": [job.output("tables.pkl") for job in tables]}
        inputs["kernels"] = [
            jobs.keyed("compile", type(part).__name__, {}, component=type(part)()).output("done")
            for part in parts
            if "numba" in part.libraries and not hasattr(part, "path")
        ]
        fit = jobs.keyed("fit", name, inputs, method=method, learner=learner, **shared)
        predict = jobs.keyed("predict", name, rows | {"model": [fit.output("model.pkl")]}, **shared)
        return _Learnt(name, predict.output("answers.pkl"), fit.output("model.txt"))

    def _path_of(self, file: CatalogueFile | Path) -> str:
        if isinstance(file, Path):
            return str(file)
        # A download's key is its content alone: no edit to code fetches it again.
        job = Job("download", download_name(file), {}, json.dumps(asdict(file)))
        return self.jobs.add(job).output(file.name)


def download_name(file: CatalogueFile) -> str:
    return f"{slug(file.name)}-{file.sha256[:16]}"


def _tuned(method: Candidate[Any], learner: Candidate[Any]) -> dict[str, Any]:
    both = method.tuned.keys() & learner.tuned.keys()
    return method.tuned | {
        f"learner's {key}" if key in both else key: value for key, value in learner.tuned.items()
    }


def _checksum(file: CatalogueFile | Path) -> str:
    try:
        return sha256_of(file) if isinstance(file, Path) else file.sha256
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
