"""The rules for one class: building the list, and optimising it.

The loops are inlined because numba optimises all of a function's callees again with it, and these
call the whole search.
"""

import math
from typing import NamedTuple

from labelmill.arrays import Ints
from labelmill.compiled import inlined, step
from labelmill.java.tolerance import EPSILON
from labelmill.learners.jrip.bins import Index
from labelmill.learners.jrip.bitsets import overlap
from labelmill.learners.jrip.conditions import Rule, empty_rule
from labelmill.learners.jrip.description_length import (
    WORST_ERROR_RATE,
    Coding,
    appended,
    data_length,
    outlook,
    outlook_with,
    reduced,
    theory_length,
)
from labelmill.learners.jrip.growing import grow, prune
from labelmill.learners.jrip.sample import (
    Counts,
    Dealer,
    Sample,
    compacted,
    deal,
    outside,
    reordered,
    split,
    tally,
    within,
)

# Cohen stops adding rules once the list is this many bits longer than the shortest so far.
_MOST_SURPLUS = 64.0


class Options(NamedTuple):
    """The learner's options, as the kernels take them."""

    folds: int
    min_weight: float
    optimizations: int
    check_error_rate: bool
    unpruned: bool


class Stage(NamedTuple):
    """What stays fixed while one class is learnt. `empty` holds the totals of the empty list."""

    options: Options
    dealer: Dealer
    coding: Coding
    empty: Counts


class Progress(NamedTuple):
    """A pass so far: its rules, their totals, the rows left, and their order for a split."""

    rules: list[Rule]
    totals: Counts
    left: Sample
    incoming: Ints


@inlined
def learn_class(index: Index, stage: Stage, sample: Sample) -> tuple[list[Rule], Ints]:
    """Return the class's rules, and the order of rows that the next class starts from.

    Each pass revisits the rules that there are and adds more. The first, which finds none, builds.
    """
    options = stage.options
    # numba infers a list's type from an item.
    rules = [empty_rule(index.entries.n_rows)][:0]
    order = sample.order
    for number in range(1 if options.unpruned else 1 + options.optimizations):
        progress = _revisit_rules(index, stage, rules, sample)
        rules, last_order = _add_rules(index, stage, progress, number == 0)
        if number > 0:
            rules = reduced(stage.coding, stage.empty, sample, rules)
        elif options.unpruned or (options.optimizations == 0 and len(rules) > 0):
            order = last_order
    return rules, order


@inlined
def _revisit_rules(index: Index, stage: Stage, rules: list[Rule], sample: Sample) -> Progress:
    """Let each rule that still covers a row compete with two variants."""
    settled, totals, incoming = rules[:0], stage.empty, sample.order
    for position in range(len(rules)):
        rule, later = rules[position], rules[position + 1 :]
        if totals.false_negatives <= EPSILON:
            # Weka drops only the first of the rules that no positive is left for.
            settled.extend(later)
            break
        dealt = deal(stage.dealer, reordered(sample, incoming))
        incoming = dealt.order
        if overlap(sample.rows, rule.rows):
            rule, incoming = _best_variant(index, stage, totals, dealt, rule, later), sample.order
        settled.append(rule)
        totals, sample = appended(totals, tally(sample, rule.rows)), outside(sample, rule.rows)
    return Progress(settled, totals, sample, incoming)


@inlined
def _best_variant(
    index: Index, stage: Stage, totals: Counts, dealt: Sample, rule: Rule, later: list[Rule]
) -> Rule:
    """Return the shortest of a rule, its revision and its replacement; the first on a tie."""
    grow_rows, prune_rows = split(stage.dealer, dealt)
    for later_rule in later:
        prune_rows = outside(prune_rows, later_rule.rows)
    min_weight = stage.options.min_weight
    replacement = grow(index, grow_rows, empty_rule(index.entries.n_rows), min_weight)
    revision = grow(index, compacted(within(grow_rows, rule.rows)), rule, min_weight)

    baseline = outlook(stage.coding, totals, dealt, later)
    best, shortest = rule, outlook_with(stage.coding, totals, dealt, rule, later) - baseline
    for grown in (revision, replacement):
        variant = prune(index.entries, prune_rows, grown, by_accuracy=True)
        length = outlook_with(stage.coding, totals, dealt, variant, later) - baseline
        if length < shortest:
            best, shortest = variant, length
    return best


@inlined
def _add_rules(
    index: Index, stage: Stage, progress: Progress, building: bool
) -> tuple[list[Rule], Ints]:
    """Add rules until no positive is left or one is rejected; also return the rows' last order."""
    options, dealer, coding, empty = stage
    rules, totals, sample, incoming = progress
    length = shortest = data_length(coding, empty)
    while totals.false_negatives > EPSILON:
        rule = empty_rule(index.entries.n_rows)
        if options.unpruned:
            sample = compacted(sample)
            rule = grow(index, sample, rule, options.min_weight)
        else:
            dealt = deal(dealer, reordered(sample, incoming))
            if building and len(rules) == 0:
                sample = dealt
            grow_rows, prune_rows = split(dealer, dealt)
            rule = grow(index, grow_rows, rule, options.min_weight)
            rule = prune(index.entries, prune_rows, rule, by_accuracy=False)
        own = tally(sample, rule.rows)
        before, totals = data_length(coding, totals), appended(totals, own)
        length += data_length(coding, totals) + theory_length(coding, rule) - before
        shortest = min(shortest, length)
        if _is_rejected(coding, own, length, shortest):
            break
        rules.append(rule)
        sample, incoming = outside(sample, rule.rows), sample.order
    return rules, sample.order


@step
def _is_rejected(coding: Coding, own: Counts, length: float, shortest: float) -> bool:
    return (
        not math.isfinite(length)
        or length > shortest + _MOST_SURPLUS
        or own.true_positives <= EPSILON
        or (coding.check_error_rate and own.false_positives / own.covered >= WORST_ERROR_RATE)
    )
