"""Write each fold's training tables: row indices, classes and weights, without the features."""

from pathlib import Path

from labelmill.methods.tables import Transformation
from labelmill.pipeline.script import logger, run
from labelmill.pipeline.storage import load, save


def transform(transformation: Transformation, labels: Path, folds: Path, output: Path) -> None:
    all_labels = load(labels)
    tables = [transformation.tables(all_labels.take(fold.train)) for fold in load(folds)]
    logger.info("%d tables in %d folds", sum(map(len, tables)), len(tables))
    save(output, tables)


if __name__ == "__main__":
    run(transform)
