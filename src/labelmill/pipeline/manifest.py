"""Read a study's results through the list of cells that its plan wrote."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labelmill.evaluation.outcome import Measured
from labelmill.evaluation.results import Cell, Results
from labelmill.pipeline.storage import load_json


def cell_of(listed: Mapping[str, str]) -> Cell:
    return Cell(*(listed[field] for field in Cell._fields))


def results_of(manifest: Mapping[str, Any]) -> Results:
    folds = {
        cell_of(listed): [
            {metric: Measured(*measured) for metric, measured in fold.items()}
            for fold in load_json(Path(listed["metrics"]))
        ]
        for listed in manifest["cells"]
    }
    return Results(manifest["metrics"], folds)
