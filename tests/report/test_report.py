"""What the results folder says, and that users' text stays text in it."""

import html
import re
import statistics

import pytest

from labelmill.evaluation.results import Cell
from labelmill.report.charts.bars import bar_chart
from labelmill.report.charts.critical_difference import alike_runs
from tests.evaluation import fold_scores, results_of
from tests.report import LABEL, LEARNER, METHOD


def test_page_opens_with_the_best_cell_and_the_terminal_ends_with_it(awkward):
    project, run = awkward
    rows = [row for row in project.table("summary.csv") if row["metric"] == "accuracy"]
    best = max(rows, key=lambda row: float(row["mean"]))
    title = f"{best['method'].lstrip(chr(39))} + {LEARNER} [{best['threshold']}]"
    page = html.unescape(project.result("report.html").read_text())
    assert page.partition("<strong>")[2].startswith(title)
    assert f"{float(best['mean']):.4f}  {title}" in run.output
    assert run.output.rstrip().endswith(str(project.result("report.html")))


@pytest.mark.parametrize(
    "words",
    [
        "The threshold pcut1 uses the test rows' scores",
        "have the same features as a training row",
        "Some test rows are left with no label",
        "the corrected resampled t-test",
        "beat the baseline, LC + ZeroR [native]",
    ],
)
def test_page_says(awkward, words):
    assert words in html.unescape(awkward[0].result("report.html").read_text())


def test_summary_is_that_of_the_folds(awkward):
    project, _ = awkward
    keys = ("method", "learner", "threshold", "metric")
    for row in project.table("summary.csv"):
        own = [one for one in project.table() if all(one[key] == row[key] for key in keys)]
        values = [float(one["value"]) for one in own]
        assert [one["fold"] for one in own] == list("01234")
        assert float(row["mean"]) == pytest.approx(statistics.mean(values), abs=1e-15)
        assert float(row["std"]) == pytest.approx(statistics.stdev(values))
        assert float(row["low"]) <= float(row["pooled"]) <= float(row["high"])


def test_names_stay_text_and_files_stay_in_the_folder(awkward):
    project, _ = awkward
    page = project.result("report.html").read_text()
    assert "&lt;script&gt;x" in page
    assert not any(text in page for text in ("<script>x", "<b>", LABEL))
    assert {row["method"] for row in project.table()} == {f"'{METHOD}", "LC"}
    assert project.table("labels.csv")[0]["label"] == f"'{LABEL}"
    assert METHOD in project.result("figures/script-x-script_accuracy.svg").read_text()
    assert project.result("figures/script-x-script_accuracy.pdf").read_bytes().startswith(b"%PDF")
    latex = project.result("tables/script-x-script.tex").read_text()
    assert r"=SUM(A1) \$\textbackslash{}bad\$ & \_50\% off" in latex
    assert r"| \_50% off |" in project.result("tables/script-x-script.md").read_text()


def test_figure_draws_the_values_and_marks_the_better_direction():
    values = {"A": [0.2, 0.3, 0.4], "B": [float("nan")] * 3}
    scores = {
        Cell("data", method, LEARNER, "native"): fold_scores(hamming_loss=own)
        for method, own in values.items()
    }
    axes = bar_chart(results_of(scores), "hamming_loss")
    assert axes.patches[0].get_width() == pytest.approx(0.3)
    assert [text.get_text() for text in axes.texts] == ["0.300", "undefined"]
    assert "lower is better" in axes.get_xlabel()
    assert [text.get_text().strip() for text in axes.get_legend().texts] == [LEARNER]


def test_bars_of_the_rank_diagram_join_only_ranks_within_the_critical_difference():
    assert alike_runs([1, 1.5, 2.2, 2.4, 4], critical=1) == [(1, 1.5), (1.5, 2.4)]


def test_sentences_do_not_run_together(awkward):
    page = awkward[0].result("report.html").read_text()
    prose = re.sub(r"<(script|style|pre|svg)\b.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert not re.findall(r"\d\.[A-Z][a-z]+", prose)
