"""Time methods beside their Python peers: `python -m benchmarks.peers [PART]`.

A time is the least CPU time, on one thread, of fitting a data set's training file and predicting
its test file. Both sides go through their scikit-learn interfaces. Needs the extra `benchmarks`.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import labelmill
from benchmarks.measuring import Table, run_parts, timed

DATASETS = ("mulan/scene", "mulan/enron")
_REPEATS = 7


def ml_knn() -> None:
    from skmultilearn.adapt import MLkNN

    _compare("ML-kNN: scikit-multilearn-ng", lambda _: MLkNN(k=10), labelmill.MLkNN(k=10), 10)


def rakel() -> None:
    from skmultilearn.ensemble import RakelO

    def peer(n_labels: int) -> Any:
        return RakelO(GaussianNB(), 2 * n_labels, 3, [True, True])

    _compare("RAkEL: scikit-multilearn-ng", peer, labelmill.RAkEL(labelmill.NaiveBayes()), 3)


def rbf_svm() -> None:
    ours = labelmill.BinaryRelevance(labelmill.RbfSVM(scaling="none"))
    _compare(
        "BR, RBF SVM: scikit-learn", lambda _: MultiOutputClassifier(SVC()), ours, 5, same=True
    )


def pairs() -> None:
    train = labelmill.load_dataset("mulan/enron").train
    model = labelmill.CalibratedLabelRanking(labelmill.J48())
    seconds, _ = timed(lambda: model.fit(train.X, train.Y), _REPEATS)
    table = Table("Cell", "Fit, s", "Target")
    table.row("CLR, J48, enron", f"{seconds:.2f}", "10 s", met=seconds < 10)


def _compare(
    title: str, peer: Callable[[int], Any], ours: Any, target: int, *, same: bool = False
) -> None:
    table = Table(title, "Peer, s", "labelmill, s", "Ratio", "Cells that differ", "Target")
    for name in DATASETS:
        data = labelmill.load_dataset(name)
        X = sparse.csr_matrix(data.X) if sparse.issparse(data.X) else data.X.to_numpy()
        Y = data.train.Y.to_numpy()
        # SVC refuses a label that never varies.
        Y = Y[:, Y.min(axis=0) < Y.max(axis=0)]
        # The peer gets the faster of a sparse table and a dense one.
        forms = [X, X.toarray()] if sparse.issparse(X) else [X]
        runs = [timed(partial(_answer, peer(Y.shape[1]), form, Y), _REPEATS) for form in forms]
        theirs, expected = min(runs, key=lambda run: run[0])
        seconds, found = timed(partial(_answer, ours, X, Y), _REPEATS)
        n_different = int(np.sum(expected != found)) if same else 0
        figures = f"{theirs:.2f}", f"{seconds:.3f}", f"{theirs / seconds:.1f}×"
        met = theirs / seconds >= target and not n_different
        table.row(name, *figures, n_different if same else "", f"{target}×", met=met)


def _answer(estimator: Any, X: Any, Y: Any) -> Any:
    # The peer draws its subsets from the global generator.
    np.random.seed(1)  # noqa: NPY002
    estimator.fit(X[: len(Y)], Y)
    return estimator.predict(X[len(Y) :])


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        run_parts(ml_knn, rakel, rbf_svm, pairs)
