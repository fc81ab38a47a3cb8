"""Metrics of the order in which scores put the labels.

Tied scores all take the worst of their ranks, as in scikit-learn. Mulan instead ranks the later
label higher, and MEKA's ranking loss leaves ties to an unstable sort.
"""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Bools, Floats, Ints
from labelmill.evaluation.outcome import Measured, Outcome, note_on
from labelmill.java.quicksort import sort_order


class _Ranking(NamedTuple):
    """Each row's labels from the highest score down.

    `rank` counts the labels that score at least as much as each, and `hits` the relevant ones
    among them.
    """

    relevant: Bools
    rank: Ints
    hits: Ints


def one_error(outcome: Outcome) -> Measured:
    """Return the share of rows whose top label is known to be irrelevant. The first wins a tie."""
    top = _comparable_scores(outcome).argmax(axis=1)
    rows = np.arange(len(top))
    wrong = outcome.known[rows, top] & ~outcome.truth[rows, top]
    empty = ~outcome.truth.any(axis=1)
    return Measured(float(wrong.mean()), note_on(empty, "rows", "have no label, counted as errors"))


def coverage(outcome: Outcome) -> Measured:
    """Return the mean number of steps from the top label down to the last relevant one."""
    relevant, rank, _ = _by_row(outcome, _comparable_scores(outcome))
    steps = np.where(relevant, rank - 1, 0).max(axis=1)
    note = note_on(~relevant.any(axis=1), "rows", "have no label, counted as 0")
    return Measured(float(steps.mean()), note)


def ranking_loss(outcome: Outcome) -> Measured:
    """Return the mean share of (relevant, irrelevant) pairs that are in the wrong order."""
    by_meka = outcome.conventions == "meka"
    scores = _places_in_meka(outcome) if by_meka else _comparable_scores(outcome)
    relevant, rank, hits = _by_row(outcome, scores)
    pairs = relevant.sum(axis=1) * (outcome.known & ~outcome.truth).sum(axis=1)
    wrong = np.where(relevant, rank - hits, 0).sum(axis=1)
    note = note_on(pairs == 0, "rows", "have no label or all of them, counted as 0")
    return Measured(float((wrong / np.maximum(pairs, 1)).mean()), note)


def average_precision(outcome: Outcome) -> Measured:
    """Return the mean over rows of the precision at each relevant label."""
    ranking = _by_row(outcome, _comparable_scores(outcome))
    values, empty = _average_precisions(ranking), ~ranking.relevant.any(axis=1)
    if outcome.conventions != "mulan":
        note = note_on(empty, "rows", "have no label, counted as 1")
        return Measured(float(np.where(empty, 1, values).mean()), note)
    if empty.all():
        return Measured.undefined("no test row has a label")
    return Measured(float(values[~empty].mean()), note_on(empty, "rows", "have no label, left out"))


def auprc_micro(outcome: Outcome) -> Measured:
    """Return the average precision of all cells pooled."""
    if not outcome.truth.any():
        return Measured.undefined("no test row has a label")
    pooled = _ranking(outcome.truth[outcome.known][None], outcome.scores[outcome.known][None])
    return Measured(float(_average_precisions(pooled)[0]))


def auc_micro(outcome: Outcome) -> Measured:
    """Return the area under the ROC curve of all cells pooled."""
    area = _roc_area(outcome.truth[outcome.known], outcome.scores[outcome.known])
    return Measured.undefined("all test labels are alike") if np.isnan(area) else Measured(area)


def auc_macro(outcome: Outcome) -> Measured:
    """Return the mean area under the ROC curve of the labels that have one."""
    labels = zip(outcome.truth.T, outcome.scores.T, outcome.known.T, strict=True)
    areas = np.array([_roc_area(truth[known], scores[known]) for truth, scores, known in labels])
    if (void := np.isnan(areas)).all():
        return Measured.undefined("every label is constant in the test rows")
    note = note_on(void, "labels", "are constant in the test rows, left out")
    return Measured(float(areas[~void].mean()), note)


def _roc_area(truth: Bools, scores: Floats) -> float:
    """Return the chance that a relevant cell outscores an irrelevant one, a tie counting half."""
    positives, negatives = scores[truth], np.sort(scores[~truth])
    if not positives.size or not negatives.size:
        return np.nan
    below, up_to = (negatives.searchsorted(positives, side).sum() for side in ("left", "right"))
    return float((below + up_to) / (2 * positives.size * negatives.size))


def _average_precisions(ranking: _Ranking) -> Floats:
    precisions = np.where(ranking.relevant, ranking.hits / ranking.rank, 0)
    return precisions.sum(axis=1) / np.maximum(ranking.relevant.sum(axis=1), 1)


def _comparable_scores(outcome: Outcome) -> Floats:
    if outcome.conventions == "mulan":
        return outcome.scores.argsort(axis=1, kind="stable").argsort(axis=1).astype(float)
    return outcome.scores


def _places_in_meka(outcome: Outcome) -> Floats:
    places = np.zeros_like(outcome.scores)
    for row, (scores, known) in enumerate(zip(outcome.scores, outcome.known, strict=True)):
        places[row, known] = np.argsort(sort_order(scores[known]))
    return places


def _by_row(outcome: Outcome, scores: Floats) -> _Ranking:
    # At the very bottom, an unknown label changes no rank that counts.
    return _ranking(outcome.truth, np.where(outcome.known, scores, -np.inf))


def _ranking(truth: Bools, scores: Floats) -> _Ranking:
    order = np.argsort(-scores, axis=1)
    relevant, scores = np.take_along_axis(truth, order, 1), np.take_along_axis(scores, order, 1)
    width = scores.shape[1]
    ends_a_tie = np.column_stack([scores[:, :-1] != scores[:, 1:], np.ones(len(scores), bool)])
    ends = np.where(ends_a_tie, np.arange(width), width)
    last_tied = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    hits = np.take_along_axis(relevant.cumsum(axis=1), last_tied, 1)
    return _Ranking(relevant, last_tied + 1, hits)
