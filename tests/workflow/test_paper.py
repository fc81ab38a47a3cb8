"""The bare command reproduces the paper's study."""

import pytest

from tests import reference


def test_paper_matches_meka_and_its_claims_are_checked(paper):
    project, run = paper
    assert run.status == 0, run.output

    expected = {
        (reference.DATASETS[row["dataset"]], method, row["learner"], metric): row["metrics"][metric]
        for row in reference.runs("meka")
        if row["dataset"] in ("Scene", "Enron")
        for method in (["BR"] if row["method"] == "BR" else ["LC", "PS"])
        for metric in ("accuracy", "hamming_loss", "exact_match")
    }
    assert len(expected) == 24 * 3
    assert project.values("paper") == pytest.approx(expected, rel=0, abs=1e-9)
    assert run.jobs["fit"] == 16
    for extension in ("png", "svg"):
        assert len(list(project.result("figures", "paper").glob(f"*.{extension}"))) == 6

    claims = project.table("claims.csv", "paper")
    failed = [row for row in claims if row["by_value"] != "holds"]
    assert len(claims) == 24 + 48 + 12
    assert {row["claim"] for row in failed} == {
        "LC and PS beat BR on both data sets, by all three measures."
    }
    assert ("meka/enron", "BR + J48", "accuracy") in {
        (row["dataset"], row["rival"], row["metric"]) for row in failed
    }
