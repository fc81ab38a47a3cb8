"""All the jobs of a study."""

import json
import platform
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labelmill.components import components_in, reference_of, to_spec
from labelmill.evaluation.ranks import FEWEST_DATASETS
from labelmill.files import slug, write_text
from labelmill.pipeline.cell_jobs import DatasetJobs, JobSet
from labelmill.pipeline.jobs import Job, digest, installed_version, versions
from labelmill.report.templates import templates
from labelmill.study.entries import Entry
from labelmill.study.study import Study


class Plan:
    """The jobs of a study.

    Attributes
    ----------
    listing : dict
        What the report is made from, with the path of each cached file that it reads.
    report : Job
        The last job, which depends on all others.
    """

    def __init__(self, study: Study) -> None:
        self.study, self.job_set = study, JobSet()
        self.jobs = self.job_set.by_stage
        self._manifests: dict[str, str] = {}
        planners = [DatasetJobs(self.job_set, study, source) for source in study.datasets]
        cells: list[dict[str, Any]] = []
        datasets = {}
        for planner in planners:
            own_cells, source = list(planner.cells()), planner.source
            cells += own_cells
            datasets[source.title] = {
                "labels": planner.labels,
                "folds": planner.folds,
                "description": planner.description(),
                "figures": self._plot(planner.name, own_cells),
                "credit": source.entry.credit if source.entry else None,
            }
        self.listing: dict[str, Any] = {
            "study": study.resolved() | {"provenance": self._provenance(planners)},
            "metrics": study.metrics,
            "thresholds": {entry.title: entry.component for entry in study.thresholds},
            "claims": study.claims,
            "references": {entry.name: reference_of(entry.component) for entry in self._used()},
            "cells": cells,
            "datasets": datasets,
            "overview": self._plot("ranks", cells) if len(planners) >= FEWEST_DATASETS else None,
            "templates": digest(templates()),
        }
        self.report = self._report()

    def write_manifests(self) -> None:
        """Write the lists of cells, which can be too long for a command line."""
        for path, text in self._manifests.items():
            if not Path(path).exists():
                write_text(Path(path), text)

    def _plot(self, name: str, cells: list[dict[str, Any]]) -> str:
        drawn = [{key: cell[key] for key in ("cell", "scores")} for cell in cells]
        manifest = self._manifest({"metrics": self.study.metrics, "cells": drawn})
        inputs = {"manifest": [manifest], "scores": _distinct(cell["scores"] for cell in cells)}
        return self.job_set.keyed("plot", name, inputs).output("figures")

    def _report(self) -> Job:
        cells, datasets = self.listing["cells"], self.listing["datasets"].values()
        read = ("labels", "folds", "description", "figures")
        inputs = {
            "manifest": [self._manifest(self.listing)],
            "scores": _distinct(cell["scores"] for cell in cells),
            "models": _distinct(path for cell in cells for path in cell["models"]),
            "datasets": _distinct(dataset[key] for dataset in datasets for key in read),
            "overview": _distinct(filter(None, [self.listing["overview"]])),
        }
        return self.job_set.keyed("report", slug(self.study.name), inputs)

    def _used(self) -> list[Entry[Any]]:
        learners = [learner for _, learner in self.study.pairings() if learner]
        return [*self.study.methods, *learners]

    def _provenance(self, planners: list[DatasetJobs]) -> dict[str, Any]:
        entries = [*self._used(), self.study.split]
        parts = list(components_in([entry.component for entry in entries]))
        packages = {name: installed_version(name) for name in ("labelmill", "snakemake")}
        for stage in ("parse", "fit", "plot"):
            packages |= versions(stage, parts)
        packages["python"] = platform.python_version()
        checksums = {planner.source.title: planner.checksums for planner in planners}
        modules = {
            module: origin
            for part in parts
            if hasattr(part, "path")
            for module, origin in self.job_set.origins(part.path).items()
        }
        return {"versions": packages, "sha256": checksums, "modules": modules}

    def _manifest(self, content: dict[str, Any]) -> str:
        text = json.dumps(to_spec(content))
        path = f"cache/manifest/{digest(text)}.json"
        self._manifests[path] = text
        return path


def _distinct(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(paths))
