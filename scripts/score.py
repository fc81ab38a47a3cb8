"""Write a cell's metrics for each fold."""

import json
from pathlib import Path

from labelmill.evaluation.scoring import Scoring
from labelmill.files import write_text
from labelmill.pipeline.script import run
from labelmill.pipeline.storage import load


def score(scoring: Scoring, answers: Path, labels: Path, folds: Path, output: Path) -> None:
    truth = load(labels)
    outcomes = (
        scoring.outcome(answer, truth.take(fold.train), truth.take(fold.test))
        for answer, fold in zip(load(answers), load(folds), strict=True)
    )
    write_text(output, json.dumps([scoring.measure(outcome) for outcome in outcomes]))


if __name__ == "__main__":
    run(score)
