"""All the jobs of a study. Entries that mean the same thing share theirs."""

import json
import platform
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from labelmill.components import components_in, to_spec
from labelmill.data.catalogue import CatalogueFile
from labelmill.errors import InputError
from labelmill.evaluation.scoring import Scoring
from labelmill.files import sha256_of, slug, write_text
from labelmill.learners.base import Learner
from labelmill.learners.registry import LEARNERS
from labelmill.methods.base import Method
from labelmill.methods.registry import METHODS
from labelmill.pipeline.jobs import Job, digest, installed_version, keyed_job, versions
from labelmill.report.page import template_text
from labelmill.study.datasets import DataSource
from labelmill.study.study import Study


class Plan:
    """The jobs of a study, by stage and name.

    Attributes
    ----------
    report : Job
        The last job, which depends on all others.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.jobs: dict[str, dict[str, Job]] = defaultdict(dict)
        self._manifests: dict[str, str] = {}
        self._checksums: dict[str, dict[str, str]] = {}
        cells: list[dict[str, str]] = []
        figures = {}
        for source in study.datasets:
            own_cells = self._cells(source)
            figures[source.title] = self._plot(source, own_cells).output("figures")
            cells += own_cells
        self.report = self._report(cells, figures)

    def write_manifests(self) -> None:
        """Write the lists of cells, which can be too long for a command line."""
        for path, text in self._manifests.items():
            if not Path(path).exists():
                write_text(Path(path), text)

    def _add(self, job: Job) -> Job:
        return self.jobs[job.stage].setdefault(job.name, job)

    def _job(
        self, stage: str, name: str, inputs: Mapping[str, Sequence[str]], **options: Any
    ) -> Job:
        return self._add(keyed_job(stage, name, inputs, options))

    def _cells(self, source: DataSource) -> list[dict[str, str]]:
        parse = self._parse(source)
        name = _slug_of(source)
        labels = {"labels": [parse.output("labels.pkl")]}
        split = self._job("split", name, labels, split=self.study.split.component.simplest())
        folds = {"folds": [split.output("folds.pkl")]}
        labels, rows = labels | folds, {"features": [parse.output("features.pkl")]} | folds
        cells = []
        for method_entry in self.study.methods:
            method = method_entry.component.simplest()
            tables = [
                self._job("transform", f"{name}.{way.slug}", labels, transformation=way)
                for way in method.transformations()
            ]
            training = rows | labels | {"tables": [job.output("tables.pkl") for job in tables]}
            for learner_entry in self.study.learners:
                learner = learner_entry.component
                cell = f"{name}.{slug(METHODS.name_of(method))}.{slug(learner_entry.name)}"
                fit = self._fit(cell, training, method, learner)
                predict = self._job("predict", cell, rows | {"model": [fit.output("model.pkl")]})
                answers = labels | {"answers": [predict.output("answers.pkl")]}
                score = self._job("score", cell, answers, scoring=self._scoring(method))
                cells.append(
                    {
                        "dataset": source.title,
                        "method": method_entry.title,
                        "learner": learner_entry.title,
                        "metrics": score.output("metrics.json"),
                        "model": fit.output("model.txt"),
                    }
                )
        return cells

    def _parse(self, source: DataSource) -> Job:
        paths, checksums = [], {}
        for role, file in sorted(source.files.items()):
            if isinstance(file, CatalogueFile):
                paths.append(self._download(file))
                checksums[role] = file.sha256
            else:
                paths.append(str(file))
                checksums[role] = _checksum(file)
        self._checksums[source.title] = checksums
        reading = {"labels": source.labels, "ignore": source.ignore, "encoding": source.encoding}
        return self._job(
            "parse", _slug_of(source), {"files": paths}, checksums=checksums, reading=reading
        )

    def _download(self, file: CatalogueFile) -> str:
        """Add a download, whose key is its content alone: no edit to code fetches it again."""
        name = f"{slug(file.name)}-{file.sha256[:16]}"
        return self._add(Job("download", name, {}, json.dumps(asdict(file)))).output(file.name)

    def _fit(
        self, cell: str, inputs: Mapping[str, Sequence[str]], method: Method, learner: Learner
    ) -> Job:
        compiled = [
            self._job("compile", LEARNERS.name_of(part), {}, learner=type(part)()).output("done")
            for part in components_in(learner)
            if "numba" in part.libraries
        ]
        return self._job(
            "fit", cell, {**inputs, "kernels": compiled}, method=method, learner=learner
        )

    def _scoring(self, method: Method) -> Scoring:
        study = self.study
        as_sets = study.conventions == "meka" and method.meka_scores_sets
        metrics = tuple(sorted(study.metrics))
        return Scoring(study.threshold.component, study.conventions, metrics, as_sets)

    def _plot(self, source: DataSource, cells: list[dict[str, str]]) -> Job:
        scores = [{key: cell[key] for key in cell if key != "model"} for cell in cells]
        manifest = self._manifest(metrics=self.study.metrics, cells=scores)
        inputs = {"manifest": [manifest], "scores": [cell["metrics"] for cell in cells]}
        return self._job("plot", _slug_of(source), inputs)

    def _report(self, cells: list[dict[str, str]], figures: dict[str, str]) -> Job:
        study = self.study
        manifest = self._manifest(
            study=study.resolved() | {"provenance": self._provenance()},
            metrics=study.metrics,
            claims=study.claims,
            credits={
                source.title: source.entry.credit for source in study.datasets if source.entry
            },
            cells=cells,
            figures=figures,
            template=digest(template_text()),
        )
        inputs = {
            "manifest": [manifest],
            "figures": list(figures.values()),
            "scores": [cell["metrics"] for cell in cells],
            "models": [cell["model"] for cell in cells],
        }
        return self._job("report", slug(study.name), inputs)

    def _provenance(self) -> dict[str, Any]:
        parts = list(components_in([*self.study.methods, *self.study.learners]))
        packages = {name: installed_version(name) for name in ("labelmill", "snakemake")}
        for stage in ("parse", "fit", "plot"):
            packages |= versions(stage, parts)
        packages["python"] = platform.python_version()
        return {"versions": packages, "sha256": self._checksums}

    def _manifest(self, **content: Any) -> str:
        text = json.dumps(to_spec(content))
        path = f"cache/manifest/{digest(text)}.json"
        self._manifests[path] = text
        return path


def _slug_of(source: DataSource) -> str:
    return slug(source.entry.name if source.entry else source.files["data"].name.partition(".")[0])


def _checksum(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
