"""Write a cell's model for each fold, and the first of them as a person would read it."""

from pathlib import Path

from labelmill.files import write_text
from labelmill.learners.base import Learner
from labelmill.methods.base import TableMethod
from labelmill.pipeline.script import logger, run
from labelmill.pipeline.storage import load, save


def fit(
    method: TableMethod,
    learner: Learner,
    features: Path,
    labels: Path,
    folds: Path,
    tables: list[Path],
    model: Path,
    text: Path,
) -> None:
    all_features, all_labels, transformed = load(features), load(labels), list(map(load, tables))
    models = []
    for number, (train, _) in enumerate(load(folds)):
        own = [table for by_fold in transformed for table in by_fold[number]]
        logger.info("Fold %d: %d tables", number, len(own))
        models.append(
            method.fit_tables(all_features.take(train), all_labels.take(train), own, learner)
        )
    write_text(text, models[0].describe())
    save(model, models)


if __name__ == "__main__":
    run(fit)
