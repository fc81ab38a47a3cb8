"""Metrics of predicted label sets."""

from typing import Literal, TypeAlias

import numpy as np

from labelmill.evaluation.outcome import Measured, Outcome, note_on

Ratio: TypeAlias = Literal["precision", "recall", "f1"]
Average: TypeAlias = Literal["example", "micro", "macro"]


def accuracy(outcome: Outcome) -> Measured:
    """Return the mean Jaccard index of a row's two sets. Two empty sets score 1."""
    both = (outcome.truth & outcome.sets).sum(axis=1)
    either = (outcome.truth | outcome.sets).sum(axis=1)
    return Measured(float(np.where(either > 0, both / np.maximum(either, 1), 1).mean()))


def hamming_loss(outcome: Outcome) -> Measured:
    """Return the mean share of a row's known labels that are wrong."""
    wrong = (outcome.truth != outcome.sets).sum(axis=1)
    return Measured(float((wrong / outcome.known.sum(axis=1)).mean()))


def exact_match(outcome: Outcome) -> Measured:
    """Return the share of rows with every known label right."""
    return Measured(float((outcome.truth == outcome.sets).all(axis=1).mean()))


def retrieval(outcome: Outcome, ratio: Ratio, average: Average) -> Measured:
    """Return precision, recall or F1: by row, by label, or over all cells pooled.

    0/0 counts as 0, as in scikit-learn and MEKA, and the note says how often. Mulan counts it as
    1 where nothing is either true or predicted.
    """
    truth, sets = outcome.truth, outcome.sets
    if average == "macro":
        scored = outcome.known.any(axis=0)
        truth, sets = truth.T[scored], sets.T[scored]
    elif average == "micro":
        truth, sets = truth.reshape(1, -1), sets.reshape(1, -1)
    hits, true, predicted = (truth & sets).sum(axis=1), truth.sum(axis=1), sets.sum(axis=1)
    divisor = {"precision": predicted, "recall": true, "f1": (true + predicted) / 2}[ratio]
    void = divisor == 0
    values = hits / np.where(void, 1, divisor)
    counted = "counted as 0"
    if outcome.conventions == "mulan":
        values[true + predicted == 0] = 1
        counted = "counted as 1 if both sets are empty, else as 0"
    if average == "micro":
        return Measured(float(values[0]), f"0/0, {counted}" if void[0] else "")
    unit = "rows" if average == "example" else "labels"
    return Measured(float(values.mean()), note_on(void, unit, f"give 0/0, {counted}"))
