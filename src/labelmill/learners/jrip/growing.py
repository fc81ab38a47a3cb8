"""Growing one rule, condition by condition, and pruning it back."""

from labelmill.compiled import step
from labelmill.java.tolerance import EPSILON
from labelmill.learners.jrip.binned_search import best_by_bins
from labelmill.learners.jrip.bins import Index
from labelmill.learners.jrip.conditions import Rule, empty_rule, purity, with_condition
from labelmill.learners.jrip.entries import Entries
from labelmill.learners.jrip.sample import Sample, compacted, reordered, tally, within
from labelmill.learners.jrip.weighted_search import best_by_weights


@step
def grow(index: Index, sample: Sample, rule: Rule, min_weight: float) -> Rule:
    """Add the condition of greatest gain until the rule is pure or none is good enough.

    The sample must be compacted, and the rule must cover it. If its rows have weights, the first
    search sorts its order in place.
    """
    counts = tally(sample, rule.rows)
    hits, total = counts.true_positives, counts.covered
    if total <= EPSILON:
        return rule
    while 1 - purity(hits, total) > EPSILON:
        if len(sample.weights):
            best, order = best_by_weights(index.entries, sample, rule.conditions, hits, total)
        else:
            best = best_by_bins(index, sample.rows, sample.positives, hits, total)
            # Counts of whole rows do not depend on their order, so none is kept.
            order = sample.order[:0]
        if best.gain <= 0 or min_weight - best.positives > EPSILON:
            break
        rule = with_condition(index.entries, rule, best.condition)
        sample = compacted(reordered(within(sample, rule.rows), order))
        hits, total = best.positives, best.total
    return rule


@step
def prune(entries: Entries, sample: Sample, rule: Rule, by_accuracy: bool) -> Rule:
    """Return the best prefix of a rule, the shortest on a tie.

    A prefix scores its smoothed precision or, `by_accuracy`, the share of the sample that it gets
    right. As in Weka, the empty prefix always scores its precision.
    """
    best = prefix = empty_rule(entries.n_rows)
    counts = tally(sample, prefix.rows)
    total = counts.covered
    if total <= EPSILON:
        return rule
    best_score = (counts.true_positives + 1) / (total + 2)
    for condition in rule.conditions:
        prefix = with_condition(entries, prefix, condition)
        counts = tally(sample, prefix.rows, counts.true_negatives)
        sample = within(sample, prefix.rows)
        if by_accuracy:
            score = (counts.true_positives + counts.true_negatives) / total
        else:
            score = (counts.true_positives + 1) / (counts.covered + 2)
        if score > best_score:
            best, best_score = prefix, score
    return best
