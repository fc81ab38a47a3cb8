"""Time BR over the RBF SVM beside scikit-learn's MultiOutputClassifier(SVC()).

Run ``python -m benchmarks.rbf_svm``. It prints CPU seconds on one thread for a fit to the training
file plus a prediction of the test file, and fails unless labelmill is 5 times faster with the same
predictions.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.multioutput import MultiOutputClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from labelmill import BinaryRelevance, RbfSVM, load_dataset

DATASETS = ("mulan/scene", "mulan/enron")
LEAST_SPEED_UP = 5
REPEATS = 3


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = run()
    return time.process_time() - start, result


def compare(name: str) -> tuple[float, float, int]:
    """Return the peer's best time, ours, and the number of predicted cells that differ."""
    data = load_dataset(name)
    X = data.X.to_numpy() if hasattr(data.X, "to_numpy") else data.X
    X_train, X_test, Y = X[: data.n_train], X[data.n_train :], data.train.Y.to_numpy()
    # SVC refuses a label that never varies.
    Y = Y[:, Y.min(axis=0) < Y.max(axis=0)]
    peer, ours = MultiOutputClassifier(SVC()), BinaryRelevance(RbfSVM(scaling="none"))
    peer_times, our_times = [], []
    for _ in range(REPEATS):
        peer_time, expected = timed(lambda: peer.fit(X_train, Y).predict(X_test))
        our_time, found = timed(lambda: ours.fit(X_train, Y).predict(X_test))
        peer_times.append(peer_time)
        our_times.append(our_time)
    return min(peer_times), min(our_times), int(np.sum(expected != found))


def main() -> int:
    print("| Data set | scikit-learn (s) | labelmill (s) | Speed-up | Cells that differ |")
    print("|---|---:|---:|---:|---:|")
    missed = []
    for name in DATASETS:
        with threadpool_limits(1):
            peer, ours, n_different = compare(name)
        print(f"| {name} | {peer:.2f} | {ours:.2f} | {peer / ours:.1f}× | {n_different} |")
        if peer / ours < LEAST_SPEED_UP or n_different:
            missed.append(name)
    if missed:
        goal = f"{LEAST_SPEED_UP}× with the same predictions"
        print(f"Missed {goal} on {', '.join(missed)}.", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
