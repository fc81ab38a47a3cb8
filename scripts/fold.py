"""Write the model of the one fold that the output is named after. The cell's `fit` collects it."""

from pathlib import Path

from labelmill.learners.base import Learner
from labelmill.methods.base import Method
from labelmill.pipeline.folds import FoldFitter
from labelmill.pipeline.foreign_code import admit
from labelmill.pipeline.script import limited, run
from labelmill.pipeline.storage import save


def fit_fold(
    method: Method,
    learner: Learner | None,
    outside: dict[str, str],
    time_limit: float | None,
    features: Path,
    labels: Path,
    folds: Path,
    tables: list[Path],
    output: Path,
) -> None:
    admit(outside)
    fitter = FoldFitter(method, learner, features, labels, folds, tables)
    with limited(time_limit):
        save(output, fitter.one(int(output.stem)))


if __name__ == "__main__":
    run(fit_fold)
