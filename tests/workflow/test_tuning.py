"""Sweeps, tunes and thresholds compute only what is new, and read no test label."""

from labelmill.pipeline.storage import load_each
from tests.workflow import LAST_STAGES, toy_arff


def nearest(k):
    return [{"name": "kNN", "k": k}]


def test_new_value_of_a_sweep_or_a_tune_computes_only_itself(finished):
    finished.study["methods"] = ["BR"]
    finished.run(learners=nearest([1, 5]))
    one_cell = {"fit": 1, "predict": 1, "score": 1, **LAST_STAGES}
    assert finished.run(learners=nearest([1, 5, 9])).jobs == one_cell
    swept = finished.values()

    run = finished.run(learners=nearest({"tune": [1, 5]}))
    assert run.cells("fit") == ["toy-1.inner.BR.kNN"] * 2
    assert finished.run(learners=nearest({"tune": [1, 5, 9]})).jobs == one_cell
    [choice] = finished.table("choices.csv")
    tuned = finished.values()["toy", "BR", "kNN(k=tune[1, 5, 9])", "accuracy"]
    assert tuned == swept["toy", "BR", f"kNN(k={choice['value']})", "accuracy"]

    run = finished.run(learners=nearest({"tune": [1, 5, 9]}), thresholds=["native", "tuned", 0.3])
    assert run.jobs == {"score": 2, **LAST_STAGES}
    assert {row["threshold"] for row in finished.table()} == {"native", "tuned", "0.3"}


def test_test_labels_change_no_score_threshold_or_tuned_value(fresh):
    fresh.study |= {"methods": ["BR"], "learners": nearest({"tune": [1, 7]})}
    fresh.study["thresholds"] = ["pcut1", {"name": "tuned", "per_label": True}]
    fresh.run()
    choices, values = fresh.table("choices.csv"), fresh.values()

    lines = toy_arff().splitlines()
    fresh.data.write_text("\n".join([*lines[:-24], *(f"1,0,?{line[5:]}" for line in lines[-24:])]))
    fresh.run()
    assert fresh.values() != values
    assert fresh.table("choices.csv") == choices
    answers = [
        b"".join(run.product.scores.tobytes() for run in load_each(path))
        for path in fresh.folder.glob("cache/predict/*/answers.pkl")
    ]
    assert (len(answers), len(set(answers))) == (8, 4)
