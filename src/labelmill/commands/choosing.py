"""Pick a cell of a study by its titles and its results, and get its model of all rows."""

import csv
import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path

from labelmill.commands.workflow import make
from labelmill.errors import InputError, listing, unknown
from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.results import Cell
from labelmill.outside import use_own_modules
from labelmill.pipeline.agenda import is_finished
from labelmill.pipeline.plan import Plan
from labelmill.pipeline.storage import load
from labelmill.predicting.tagger import Tagger
from labelmill.report.tables import csv_cell
from labelmill.study.node import matching, read_yaml
from labelmill.study.study import load_study


def titled(cells: Sequence[Cell], titles: Mapping[str, str | None]) -> list[Cell]:
    """Return the cells with the given titles. A title's options, in brackets, may be left off."""
    for field, typed in titles.items():
        if typed is not None:
            known = dict.fromkeys(getattr(cell, field) for cell in cells)
            found = [title for title in known if matching(typed, [title.partition("(")[0]])]
            if not (found := [exact] if (exact := matching(typed, known)) else found):
                raise InputError(unknown(field, typed, filter(None, known)))
            cells = [cell for cell in cells if getattr(cell, field) in found]
    return list(cells)


def require_one(cells: Sequence[Cell], field: str) -> None:
    if len(titles := dict.fromkeys(getattr(cell, field) for cell in cells)) > 1:
        raise InputError(f"the study has several: give --{field} one of {listing(titles)}.")


def refitted(results: Path, titles: Mapping[str, str]) -> Tagger:
    """Return the best of the cells with these titles, fitted to all rows."""
    if not (results / "study.yaml").is_file() or not (results / "summary.csv").is_file():
        raise InputError(f"{results} is no results folder. `labelmill run` writes results/NAME.")
    results = (
        results.absolute() if results.absolute().parent.name == "results" else results.resolve()
    )
    # The cache is beside the folder `results`.
    with chdir(results.parents[1] if results.parent.name == "results" else Path.cwd()):
        plan = Plan(load_study(results / "study.yaml"))
        cells = titled(plan.cells, titles)
        require_one(cells, "dataset")
        cell = _best(cells, results / "summary.csv", plan.study.metrics[0])
        _warn_of_new_data(plan, cell.dataset, results / "study.yaml")
        path = plan.refit(cell)
        if plan.jobs.behind([path], is_finished):
            flags = ["--config", f"refit={plan.cells.index(cell)}"]
            make(results / "study.yaml", flags, "the model of all rows")
        use_own_modules()
        return load(Path(path))


def _best(cells: Sequence[Cell], summary: Path, metric: str) -> Cell:
    with summary.open(encoding="utf-8-sig", newline="") as file:
        means = {
            tuple(row.get(field) for field in Cell._fields): float(row["mean"])
            for row in csv.DictReader(file)
            if row.get("metric") == metric and row.get("mean")
        }
    values = {cell: means[key] for cell in cells if (key := tuple(map(csv_cell, cell))) in means}
    if not values:
        raise InputError(
            f"{summary} has no value of {metric} for such a cell. Run the study again."
        )
    best = max(values, key=lambda cell: METRICS[metric].merit(values[cell]))
    system = " + ".join(filter(None, [best.method, best.learner]))
    _say(f"Using {system}, threshold {best.threshold} ({metric} {values[best]:.3f} in the study).")
    return best


def _warn_of_new_data(plan: Plan, dataset: str, study: Path) -> None:
    studied = read_yaml(study).value.get("provenance", {}).get("sha256", {}).get(dataset)
    if studied != plan.planners[dataset].checksums:
        _say("The data has changed since the study ran. The model is fitted to today's rows.")


def _say(message: str) -> None:
    print(message, file=sys.stderr)
