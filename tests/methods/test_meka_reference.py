"""Tables and metrics equal those that MEKA gave."""

import pytest

from labelmill.data.splits import Given, Holdout
from labelmill.evaluation.scoring import Scoring
from labelmill.evaluation.thresholds import PCut1
from labelmill.learners.registry import LEARNERS
from labelmill.methods.registry import METHODS
from tests import reference

SPLITS = {"60/40": Holdout(0.6, shuffle=False), "train/test": Given()}
RUNS = [
    run
    for run in reference.runs("meka")
    if run["method"] in ("BR", "LC", "PS")
    and run["split"] in SPLITS
    and run["dataset"] in reference.DATASETS
    and "-threshold" not in run["method_options"]
]
TABLES = {
    key: rows for key, rows in reference.training_tables("meka").items() if key[1] in ("LC", "PS")
}


@pytest.mark.parametrize("run", RUNS, ids=reference.run_id)
def test_metrics_equal_mekas(public, run):
    dataset = public.load(reference.DATASETS[run["dataset"]])
    [(train, test)] = SPLITS[run["split"]].divide(dataset.labels)
    method = METHODS.load(run["method"])(**reference.pruning(run["method_options"]))
    training = dataset.labels.take(train)
    model = method.fit(dataset.features.take(train), training, LEARNERS.load(run["learner"])())
    scoring = Scoring(PCut1(), "meka", tuple(run["metrics"]), method.meka_scores_sets)
    answer = model.predict(dataset.features.take(test))
    measured = scoring.measure(scoring.outcome(answer, training, dataset.labels.take(test)))
    values = {name: one.value for name, one in measured.items()}
    assert values == pytest.approx(run["metrics"], rel=0, abs=1e-9)


@pytest.mark.parametrize("key", TABLES, ids="-".join)
def test_training_table_equals_mekas(public, key):
    name, method, options = key
    labels = public.load(reference.DATASETS[name]).labels
    [fold] = SPLITS["train/test" if labels.n_given_train else "60/40"].divide(labels)
    [transformation] = METHODS.load(method)(**reference.pruning(options)).transformations()
    [table] = transformation.tables(labels.take(fold.train))
    ours = [
        (row, index, table.meaning.sets[index])
        for row, index in zip(table.rows, table.target.classes, strict=True)
    ]
    assert ours == [
        (int(row["source_row"]), int(row["class_index"]), tuple(map(int, row["class"].split())))
        for row in TABLES[key]
    ]
