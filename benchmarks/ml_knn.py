"""Time ML-kNN beside scikit-multilearn-ng's: fit plus predict, on the data sets' given splits.

Run `python -m benchmarks.ml_knn`. It prints a Markdown table, and exits with 1 if labelmill is
under ten times as fast on any data set. Times are CPU seconds on one thread, the best of several
runs taken in turns. The peer gets the faster of a dense and a sparse table.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scipy.sparse import csr_matrix

from labelmill.arrays import Bools
from labelmill.data.catalogue import find_entry
from labelmill.data.dataset import Dataset, Labels
from labelmill.data.download import fetch
from labelmill.data.features import Features
from labelmill.data.load import load_dataset
from labelmill.data.splits import Given
from labelmill.methods.adapted.ml_knn import MLkNN

DATASETS = ("mulan/scene", "mulan/enron")
TARGET_RATIO = 10
_REPEATS = 5
_K = 10


def main() -> int:
    try:
        peer = import_module("skmultilearn.adapt").MLkNN
    except ImportError as error:
        sys.exit(f"{error}. Install the peer: pip install --no-deps scikit-multilearn-ng==0.0.8")
    print("| data set | scikit-multilearn-ng (s) | labelmill (s) | ratio | target |")
    print("|---|---:|---:|---:|---|")
    ratios = []
    with import_module("threadpoolctl").threadpool_limits(1):
        for name in DATASETS:
            theirs, ours = _times(peer, _load(name))
            ratios.append(theirs / ours)
            verdict = f"{TARGET_RATIO}×, {'met' if ratios[-1] >= TARGET_RATIO else 'missed'}"
            print(f"| {name} | {theirs:.3f} | {ours:.3f} | {ratios[-1]:.1f}× | {verdict} |")
    return int(min(ratios) < TARGET_RATIO)


def _load(name: str) -> Dataset:
    with TemporaryDirectory() as folder:
        files = find_entry(name).files
        paths = {role: Path(folder, file.path) for role, file in files.items()}
        for role, file in files.items():
            fetch(file, paths[role])
        return load_dataset(paths["data"], paths["test"], paths["labels"])


def _times(peer: Any, dataset: Dataset) -> tuple[float, float]:
    """Return the peer's time, then ours."""
    [fold] = Given().divide(dataset.labels)
    train, test = dataset.features.take(fold.train), dataset.features.take(fold.test)
    labels = dataset.labels.take(fold.train)
    dense = (train.dense(), test.dense())
    runs: list[Callable[[], object]] = [
        partial(_run_ours, train, test, labels),
        partial(_run_peer, peer, *dense, labels),
    ]
    if train.is_sparse:
        runs.append(partial(_run_peer, peer, csr_matrix(dense[0]), csr_matrix(dense[1]), labels))
    turns = [[_cpu_seconds(run) for run in runs] for _ in range(_REPEATS)]
    ours, *theirs = map(min, zip(*turns, strict=True))
    return min(theirs), ours


def _run_ours(train: Features, test: Features, labels: Labels) -> Bools:
    # New wrappers, so that no run finds what an earlier one cached.
    train, test = (Features.of(part.matrix, part.columns) for part in (train, test))
    return MLkNN(k=_K).fit(train, labels).predict(test).sets


def _run_peer(peer: Any, train: Any, test: Any, labels: Labels) -> Any:
    return peer(k=_K).fit(train, labels.values.astype(int)).predict(test)


def _cpu_seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


if __name__ == "__main__":
    sys.exit(main())
