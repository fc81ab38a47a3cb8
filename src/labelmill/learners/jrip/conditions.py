"""Conditions and rules: the rows that they cover, and the gain by which conditions compete."""

import math
from typing import NamedTuple

from labelmill.arrays import Bits
from labelmill.compiled import step
from labelmill.learners.jrip.bitsets import EMPTY_WORD, FULL_WORD, bit_of, both, filled, word_of
from labelmill.learners.jrip.entries import Entries

_LOG_OF_TWO = math.log(2)


class Condition(NamedTuple):
    """``low <= value <= high``, which a missing value fails. A numeric one has an infinite end."""

    column: int
    low: float
    high: float


class Rule(NamedTuple):
    """Conditions, and all the training rows that meet them."""

    conditions: list[Condition]
    rows: Bits


class Candidate(NamedTuple):
    """A condition, its gain, and the weights of the positives and of all rows that it keeps."""

    condition: Condition
    gain: float
    positives: float
    total: float


@step
def no_candidate() -> Candidate:
    """Return the candidate that any gain above 0 beats."""
    return Candidate(Condition(-1, 0.0, 0.0), 0.0, 0.0, 0.0)


@step
def log2(value: float) -> float:
    """Take the logarithm as Weka does; `math.log2` rounds otherwise, and so breaks other ties."""
    return math.log(value) / _LOG_OF_TWO


@step
def purity(positives: float, total: float) -> float:
    """Return the smoothed share of positives."""
    return (positives + 1) / (total + 1)


@step
def better(
    best: Candidate, condition: Condition, positives: float, total: float, log_purity: float
) -> Candidate:
    """Score a condition against the `log_purity` before it; on a tie, `best` stays."""
    gain = positives * (log2(purity(positives, total)) - log_purity)
    return Candidate(condition, gain, positives, total) if gain > best.gain else best


@step
def rows_meeting(entries: Entries, condition: Condition) -> Bits:
    column, low, high = condition
    zero_meets = low <= 0 <= high
    rows = filled(entries.n_rows, FULL_WORD if zero_meets else EMPTY_WORD)
    for entry in range(entries.starts[column], entries.starts[column + 1]):
        if (low <= entries.values[entry] <= high) != zero_meets:
            rows[word_of(entries.rows[entry])] ^= bit_of(entries.rows[entry])
    return rows


@step
def empty_rule(n_rows: int) -> Rule:
    """Return the rule with no conditions, which covers every row."""
    # numba infers a list's type from an item.
    return Rule([no_candidate().condition][:0], filled(n_rows, FULL_WORD))


@step
def with_condition(entries: Entries, rule: Rule, condition: Condition) -> Rule:
    conditions = rule.conditions.copy()
    conditions.append(condition)
    return Rule(conditions, both(rule.rows, rows_meeting(entries, condition)))
