"""Targets, hierarchies and candidates, from a table to predictions."""

import pandas as pd

from labelmill import load_model
from tests.workflow import LAST_STAGES, Project

PLACES = ["land/forest", "land/desert", "sea/reef"]


def test_each_task_runs_to_a_report_and_to_new_rows(tmp_path, command):
    kinds = pd.Series(range(90)) % 3
    frame = pd.DataFrame({"x": kinds * 10.0, "size": kinds.map(dict(enumerate(["=S", "M", "L"])))})
    frame["place"] = kinds.map(dict(enumerate(PLACES)))
    frame["maybe"] = [f"{PLACES[row % 3]};{PLACES[row // 3 % 3]}" for row in range(90)]
    frame.to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "new.csv").write_text("x\n0\n20\n")
    roles = {
        "targets": {"targets": ["size", "place"], "ignore": "maybe"},
        "paths": {"tags": "place", "hierarchy": "paths", "ignore": ["maybe", "size"]},
        "candidates": {"candidates": "maybe", "truth": "place", "ignore": "size"},
    }
    datasets = [{"name": name, "path": "d.csv", **own} for name, own in roles.items()]
    project = Project(tmp_path, datasets=datasets, methods="CR", learners="NaiveBayes")
    project.study |= {"split": "holdout", "metrics": "accuracy"}
    project.run()
    assert set(project.values().values()) == {1}
    assert [row["target"] for row in project.table("targets.csv")] == ["size", "place"]
    assert [(row["depth"], row["f1"]) for row in project.table("depths.csv")] == [
        ("1", "1.0"),
        ("2", "1.0"),
    ]
    page = project.result("report.html").read_text()
    assert page.count("<h3>Accuracy by target") == page.count("<h3>Micro F1 by depth") == 1
    assert project.run(consistency="lift").jobs == {"score": 1, **LAST_STAGES}

    for name in ("targets", "paths"):
        run = command(project, "save", "results/study", "--dataset", name, "-o", f"{name}.model")
        assert run.status == 0, run.output
    lines = command(project, "predict", "targets.model", "new.csv").output.splitlines()
    assert lines[0].startswith("labels,size,place,size==S,")
    assert lines[1].startswith("size==S;place=land/forest,'=S,land/forest,")
    paths = load_model(tmp_path / "paths.model").predict(tmp_path / "new.csv").labels
    assert paths.tolist() == [["land", "land/forest"], ["sea", "sea/reef"]]
