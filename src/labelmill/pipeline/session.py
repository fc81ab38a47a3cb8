"""A run from its start to its closing words: the side of the Snakefile that is not rules."""

import os
import shutil
import sys
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from labelmill.pipeline import batches, locks
from labelmill.pipeline.agenda import Agenda
from labelmill.pipeline.jobs import KeyParts
from labelmill.pipeline.plan import Plan
from labelmill.pipeline.records import Record
from labelmill.pipeline.script import START_VARIABLE
from labelmill.study.study import load_study


class Session:
    """The run of a study.

    Two `overrides` are for commands that need less than the report: `refit`, the number of a cell
    whose model of all rows to make, and `want`, paths in the cache joined by commas.
    """

    def __init__(self, study_file: Path, overrides: Mapping[str, Any]) -> None:
        overrides = dict(overrides)
        refit, want = overrides.pop("refit", None), overrides.pop("want", None)
        self._planned_at, self.started = time.time(), 0.0
        self.plan = plan = Plan(load_study(study_file, overrides))
        if refit is None:
            targets = want.split(",") if want else list(plan.report.inputs["scores"])
        else:
            targets = [plan.refit(plan.cells[int(refit)])]
        reports = refit is None and want is None
        self._record_name = plan.study.name + ("" if reports else f"@{'part' if want else refit}")
        self._anchor = os.path.relpath(study_file)
        folder = plan.study.results_folder
        self.agenda = Agenda(plan.jobs, targets, plan.report, folder, reports)

    def begin(self) -> None:
        """Take the folder, and clear away what an earlier run or a fault left half done."""
        locks.take_folder()
        # A file's time can lag the clock by a tick.
        self.started = time.time() - 0.05
        os.environ[START_VARIABLE] = str(self._planned_at)
        shutil.rmtree(batches.FOLDER, ignore_errors=True)
        self.agenda.remove_damaged()
        self.plan.write_manifests()
        agenda = self.agenda
        jobs = agenda.jobs if agenda.reports else agenda.jobs.behind(agenda.targets).values()
        used = {job.folder: job.key_parts for job in jobs}
        used |= dict.fromkeys(self.plan.manifests, KeyParts())
        Record(self._anchor, used).write(self._record_name)

    @cached_property
    def first_batches(self) -> list[str]:
        return self._batcher.preparation()

    @cached_property
    def last_batches(self) -> list[str]:
        """These are planned once the first have ended, when the data sets' sizes are known."""
        return self._batcher.rest()

    def close(self, *, failed: bool) -> None:
        if words := self._closing_words(failed):
            print(words.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))

    def _closing_words(self, failed: bool) -> str:
        agenda = self.agenda
        if failed:
            from labelmill.pipeline.salvage import explain_failures, salvage

            try:
                if agenda.reports:
                    return salvage(self.plan, agenda.results, self.started)
                return explain_failures(agenda.jobs, self.started)
            except OSError as error:
                return f"Error: {error}. What was finished is kept."
        if not (agenda.reports and agenda.marker.exists()):
            return ""
        leaderboard = (agenda.results / "leaderboard.txt").read_text(encoding="utf-8")
        return f"\n{leaderboard}\nReport: {(agenda.results / 'report.html').absolute()}"

    @cached_property
    def _batcher(self) -> batches.Batcher:
        return batches.Batcher(self.agenda, self.plan.study.batch_seconds, str(int(self.started)))
