"""Description lengths, in bits: what a list of rules and its errors would cost to transmit.

The arithmetic keeps Weka's order, and its NaN for 0 × log 0: no comparison with NaN holds.
"""

import math
from typing import NamedTuple

from labelmill.compiled import step
from labelmill.java.tolerance import EPSILON
from labelmill.learners.jrip.conditions import Rule, log2
from labelmill.learners.jrip.sample import Counts, Sample, outside, tally

#: A rule with this share of errors is dropped, if error rates are checked.
WORST_ERROR_RATE = 0.5
# Cohen halves the length of a rule, to allow for attributes that are redundant.
_REDUNDANCY = 0.5


class Coding(NamedTuple):
    """What sender and receiver agree on beforehand.

    Attributes
    ----------
    n_conditions : float
        The number of conditions that a rule could choose from.
    class_share : float
        The class's share of the weight of itself and all later classes. It is taken for the share
        of false positives among errors.
    check_error_rate : bool
    """

    n_conditions: float
    class_share: float
    check_error_rate: bool


@step
def _subset_length(size: float, chosen: float, chance: float) -> float:
    """Return the bits that name `chosen` of `size` items, each chosen with this `chance`."""
    length = -chosen * log2(chance) if chance > EPSILON else 0.0
    return length - (size - chosen) * log2(1 - chance)


@step
def theory_length(coding: Coding, rule: Rule) -> float:
    """Return the length of a rule: how many conditions it has, in Rissanen's code, and which."""
    size = float(len(rule.conditions))
    if size == 0:
        return 0.0
    length = log2(size)
    if size > 1:
        length += 2 * log2(length)
    length += _subset_length(coding.n_conditions, size, size / coding.n_conditions)
    return _REDUNDANCY * length


@step
def data_length(coding: Coding, totals: Counts) -> float:
    """Return the length of a list's errors."""
    covered, uncovered, _, false_positives, _, misses = totals
    errors = false_positives + misses
    covered_length = uncovered_length = 0.0
    if covered - uncovered > EPSILON:
        expected = coding.class_share * errors
        covered_length = _subset_length(covered, false_positives, expected / covered)
        if uncovered > EPSILON:
            uncovered_length = _subset_length(uncovered, misses, misses / uncovered)
    else:
        expected = (1 - coding.class_share) * errors
        uncovered_length = _subset_length(uncovered, misses, expected / uncovered)
        if covered > EPSILON:
            covered_length = _subset_length(covered, false_positives, false_positives / covered)
    return log2(covered + uncovered + 1) + covered_length + uncovered_length


@step
def appended(totals: Counts, own: Counts) -> Counts:
    """Return a list's totals with one more rule, counted on the rows that the list left."""
    return Counts(
        totals.covered + own.covered,
        own.uncovered,
        totals.true_positives + own.true_positives,
        totals.false_positives + own.false_positives,
        own.true_negatives,
        own.false_negatives,
    )


@step
def _removed(totals: Counts, own: Counts) -> Counts:
    return Counts(
        totals.covered - own.covered,
        totals.uncovered + own.covered,
        totals.true_positives - own.true_positives,
        totals.false_positives - own.false_positives,
        totals.true_negatives + own.false_positives,
        totals.false_negatives + own.true_positives,
    )


@step
def _count_in_turn(
    totals: Counts, sample: Sample, rules: list[Rule]
) -> tuple[Counts, list[Counts]]:
    """Return the totals with `rules` appended, and the own counts of each."""
    own_counts = []
    for rule in rules:
        own = tally(sample, rule.rows)
        own_counts.append(own)
        totals, sample = appended(totals, own), outside(sample, rule.rows)
    return totals, own_counts


@step
def _dispose(coding: Coding, totals: Counts, rule: Rule, own: Counts) -> tuple[Counts, float]:
    """Return the totals without a rule and the length saved; NaN if the rule is to stay."""
    rest = _removed(totals, own)
    saving = data_length(coding, totals) + theory_length(coding, rule) - data_length(coding, rest)
    error_rate = own.false_positives / own.covered
    if -saving < EPSILON or (coding.check_error_rate and WORST_ERROR_RATE - error_rate < EPSILON):
        return rest, saving
    return totals, math.nan


@step
def outlook(coding: Coding, totals: Counts, sample: Sample, later: list[Rule]) -> float:
    """Return the length to expect once the `later` rules, or those worth keeping, are appended.

    `totals` are those of the rules so far, and `sample` holds the rows that they leave.
    """
    totals, own_counts = _count_in_turn(totals, sample, later)
    savings = 0.0
    for at in range(len(later)):
        totals, saving = _dispose(coding, totals, later[at], own_counts[at])
        if not math.isnan(saving):
            savings += saving
    return data_length(coding, totals) - savings


@step
def outlook_with(
    coding: Coding, totals: Counts, sample: Sample, rule: Rule, later: list[Rule]
) -> float:
    """Return the outlook with `rule` before the `later` ones, its own length included."""
    totals = appended(totals, tally(sample, rule.rows))
    return outlook(coding, totals, outside(sample, rule.rows), later) + theory_length(coding, rule)


@step
def reduced(coding: Coding, empty: Counts, sample: Sample, rules: list[Rule]) -> list[Rule]:
    """Return the rules that pay for themselves, testing the last one first."""
    totals, own_counts = _count_in_turn(empty, sample, rules)
    kept = []
    for at in range(len(rules) - 1, -1, -1):
        totals, saving = _dispose(coding, totals, rules[at], own_counts[at])
        if math.isnan(saving):
            kept.append(rules[at])
    return kept[::-1]
