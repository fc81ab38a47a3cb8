"""The few lines with which a run ends in the terminal."""

from collections.abc import Iterator

from labelmill.evaluation.metrics import METRICS
from labelmill.report.answer import answer_across
from labelmill.report.content import Report
from labelmill.report.wording import duration, in_sentence, number, one_line

_MOST_CELLS = 15
_MOST_DATASETS = 8
_MARKS = {"equal": "=", "within noise": "~"}


def leaderboard(report: Report) -> str:
    results, metric = report.results, report.results.metrics[0]
    shown = results.datasets[:_MOST_DATASETS]
    better = "lower" if METRICS[metric].lower_is_better else "higher"
    lines = [f"Best by {in_sentence(metric)} ({better} is better; = ties, ~ is within noise):"]
    for dataset in shown:
        lines.extend(_best_on(report, dataset, metric, min(5, _MOST_CELLS // len(shown))))
    if hidden := len(results.datasets) - len(shown):
        lines.append(f"  and {hidden} more data sets")
    if (ranks := report.ranks.get(metric)) and ranks.tested:
        lines.append("".join(answer_across(report, metric, ranks)))
    return "".join(f"{one_line(line)}\n" for line in lines)


def _best_on(report: Report, dataset: str, metric: str, count: int) -> Iterator[str]:
    results = report.results
    if (standing := report.against_best.get((dataset, metric))) is None:
        yield f"  {dataset}: no value"
        return
    yield f"  {dataset}" + (f" ({standing.shortage})" if standing.shortage else "")
    cells = [standing.reference, *standing.others][:count]
    untested = [] if standing.shortage else standing.found("not tested")
    width = max(len(results.title(cell)) for cell in cells)
    for cell in cells:
        mark = _MARKS.get(standing.others[cell].finding, " ") if cell in standing.others else " "
        yield (
            f"  {mark} {number(results.mean(cell, metric))}  {results.title(cell):{width}}"
            f"  fit {duration(results.scores[cell].fit_seconds)}"
            + "  (not tested)"
            * (cell in untested)
        )
