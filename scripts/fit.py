"""Write a cell's model for each fold, and the first of them as a person would read it."""

import time
from collections.abc import Iterator
from pathlib import Path

from labelmill.components import components_in
from labelmill.evaluation.runs import Run, noticing
from labelmill.files import write_text
from labelmill.learners.base import Learner
from labelmill.methods.base import Method, MultiLabelModel
from labelmill.methods.fitting import fit_method, load_code
from labelmill.pipeline.foreign_code import admit
from labelmill.pipeline.script import limited, logger, run
from labelmill.pipeline.storage import load, load_each, save_each


def fit(
    method: Method,
    learner: Learner | None,
    outside: dict[str, str],
    time_limit: float | None,
    features: Path,
    labels: Path,
    folds: Path,
    tables: list[Path],
    model: Path,
    text: Path,
) -> None:
    def models() -> Iterator[Run[MultiLabelModel]]:
        all_features, all_labels = load(features), load(labels)
        inputs = zip(load(folds), *map(load_each, tables), strict=True)
        for number, ((train, _), *transformed) in enumerate(inputs):
            own = [table for one in transformed for table in one.product]
            training = all_features.take(train), all_labels.take(train)
            start = time.process_time()
            with noticing() as notices:
                fitted = fit_method(method, learner, *training, own)
            seconds = time.process_time() - start
            logger.info("Fold %d: %.3f s", number, seconds)
            if number == 0:
                write_text(text, fitted.describe())
            earlier = [notice for one in transformed for notice in one.notices]
            yield Run(fitted, (*earlier, *notices), seconds)

    admit(outside)
    # Loading code is no part of a model's cost.
    with noticing():
        for component in components_in([method, learner]):
            load_code(component)
    with limited(time_limit):
        save_each(model, models())


if __name__ == "__main__":
    run(fit)
