"""Write a cell's label sets and scores for the test rows of each fold."""

from pathlib import Path

from labelmill.pipeline.script import run
from labelmill.pipeline.storage import load, save


def predict(model: Path, features: Path, folds: Path, output: Path) -> None:
    all_features = load(features)
    pairs = zip(load(model), load(folds), strict=True)
    save(output, [fitted.predict(all_features.take(fold.test)) for fitted, fold in pairs])


if __name__ == "__main__":
    run(predict)
