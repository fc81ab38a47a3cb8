"""Write a data set's statistics, and warnings about its split."""

from pathlib import Path

from labelmill.data.dataset import Dataset
from labelmill.data.profile import profile_of
from labelmill.data.split_checks import split_warnings
from labelmill.pipeline.script import run
from labelmill.pipeline.storage import load, save


def describe(features: Path, labels: Path, layout: Path, folds: Path, output: Path) -> None:
    dataset = Dataset(load(features), load(labels), *load(layout))
    save(output, (profile_of(dataset), [*dataset.notes, *split_warnings(dataset, load(folds))]))


if __name__ == "__main__":
    run(describe)
