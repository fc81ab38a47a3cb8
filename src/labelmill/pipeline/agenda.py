"""What one Snakemake process is to make, and what it must know of each job."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labelmill.files import sha256_of
from labelmill.pipeline.estimates import Needs, needs_of
from labelmill.pipeline.jobs import Job, JobSet
from labelmill.pipeline.receipts import is_whole

# Snakemake takes milliseconds over each job that it hears of, finished or not.
_MOST_LISTED = 200
#: Inputs that a job finds through its manifest, and not on its command line.
_LISTS = ("scores", "models")


@dataclass(frozen=True, eq=False)
class Agenda:
    """Jobs, and which of their outputs are wanted.

    Attributes
    ----------
    targets : list of str
        Files in the cache.
    report, results
        The job that fills the results folder, which is wanted too if `reports`.
    """

    jobs: JobSet
    targets: Sequence[str]
    report: Job
    results: Path
    reports: bool

    @property
    def marker(self) -> Path:
        """The file among the results that says which plan they are from."""
        return self.results / f".key-{self.report.name}"

    @cached_property
    def pending(self) -> dict[str, Job]:
        """The jobs before the report that had yet to run when first asked, each by an output."""
        return self.unfinished()

    def unfinished(self) -> dict[str, Job]:
        needed = self.report.needed if self.reports and not self.marker.exists() else []
        return self.jobs.behind([*self.targets, *needed], is_finished)

    def remove_damaged(self) -> None:
        """Delete what jobs left unfinished, and what has since lost a file or a part of one."""
        for job in self.jobs:
            if Path(job.folder).exists() and not is_finished(job):
                shutil.rmtree(job.folder)

    def listed(self, paths: Sequence[str]) -> list[str]:
        """Return which of a long list of files Snakemake need hear of."""
        return [path for path in paths if len(paths) <= _MOST_LISTED or not Path(path).exists()]

    def inputs_of(self, job: Job, *, every: bool) -> dict[str, list[str]]:
        """A finished job has none, or Snakemake would redo it whenever it remade one of them."""
        if not every and job is not self.report and is_finished(job):
            return {}
        may_skip = not every and "manifest" in job.inputs
        return {
            name: self.listed(paths) if may_skip and name in _LISTS else paths
            for name, paths in job.cached_inputs.items()
        }

    def threads_of(self, job: Job, cores: int) -> int:
        """Where there are fewer cells to fit than cores, each gets several."""
        if job.stage not in ("fit", "predict"):
            return 1
        return needs(job).threads(spare=cores // self._n_fits)

    @cached_property
    def _n_fits(self) -> int:
        return max(1, sum(job.stage == "fit" for job in self.pending.values()))


def needs(job: Job) -> Needs:
    return needs_of(job.stage, job.workload, sum(map(len, job.inputs.values())))


def is_finished(job: Job) -> bool:
    if job.stage != "download":
        return is_whole(Path(job.folder))
    # A download has no receipt, since a user may put it in place. Parsing checks its content.
    file = json.loads(job.options)
    path = Path(job.output(Path(file["path"]).name))
    if file["size"] is None:
        return path.exists() and sha256_of(path) == file["sha256"]
    return path.exists() and path.stat().st_size == file["size"]
