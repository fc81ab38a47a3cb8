"""Write a cell's metrics for each fold, with all that the statistics and the report need."""

from pathlib import Path

from labelmill.evaluation.scoring import Candidate, Scoring
from labelmill.pipeline.script import run
from labelmill.pipeline.storage import load, load_each, save


def score(
    scoring: Scoring,
    labels: Path,
    folds: Path,
    answers: list[Path],
    inner_folds: list[Path],
    inner: list[Path],
    output: Path,
) -> None:
    candidates = [
        Candidate(load_each(path), load_each(inner[at]) if inner else iter(()))
        for at, path in enumerate(answers)
    ]
    save(output, scoring.score(load(labels), load(folds), candidates, *map(load, inner_folds)))


if __name__ == "__main__":
    run(score)
