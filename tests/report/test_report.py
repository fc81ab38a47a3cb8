"""Users' text stays text in tables, figures and the page."""

import csv
import io
import math

from labelmill.evaluation.claims import Claim
from labelmill.evaluation.outcome import Measured
from labelmill.evaluation.results import Cell, Results
from labelmill.report.figures import bar_chart, save_figures
from labelmill.report.folder import write_results
from labelmill.report.tables import metrics_csv

DATASET, METHOD, LEARNER = "../<script>x</script>", "=SUM(A1) $\\bad$", "_50% off"
RESULTS = Results(
    ("hamming_loss",),
    {
        Cell(DATASET, METHOD, LEARNER): [{"hamming_loss": Measured(0.1 + 0.2)}],
        Cell(DATASET, "BR", LEARNER): [{"hamming_loss": Measured.undefined("no rows")}],
    },
)


def test_csv_has_full_precision_no_formula_and_no_made_up_value():
    first, second = csv.DictReader(io.StringIO(metrics_csv(RESULTS)))
    assert (first["method"], float(first["value"])) == (f"'{METHOD}", 0.1 + 0.2)
    assert (second["value"], second["note"]) == ("", "undefined: no rows")


def test_figure_draws_the_values_and_marks_the_better_direction():
    [axes] = bar_chart(RESULTS, DATASET, "hamming_loss").axes
    assert math.isclose(axes.patches[0].get_width(), 0.3)
    assert [text.get_text() for text in axes.texts] == ["0.300", "undefined"]
    assert "lower is better" in axes.get_xlabel()
    assert [text.get_text().strip() for text in axes.get_legend().texts] == [LEARNER]


def test_titles_stay_text_and_files_stay_in_the_folder(tmp_path):
    figures, folder = tmp_path / "plots", tmp_path / "results"
    figures.mkdir()
    save_figures(RESULTS, DATASET, figures)
    assert METHOD in (figures / "hamming_loss.svg").read_text()

    study = {"name": "s", "split": {"kind": "given"}, "threshold": {}, "conventions": "meka"}
    claim = Claim(
        "<b>", "same", "method", (METHOD,), ("BR",), (DATASET,), RESULTS.metrics, (LEARNER,)
    )
    write_results(folder, study, {}, RESULTS, [claim], {DATASET: figures}, {})
    page = (folder / "report.html").read_text()
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page
    assert "<b>" not in page
    assert sorted(path.suffix for path in (folder / "figures").iterdir()) == [".png", ".svg"]
