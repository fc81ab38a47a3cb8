"""RIPPER's outermost loop: the classes in turn, rarest first, on the rows that are still left."""

import numpy as np

from labelmill.arrays import MISSING, Floats, Ints
from labelmill.compiled import kernel, step
from labelmill.java.tolerance import EPSILON
from labelmill.learners.jrip.bins import Index
from labelmill.learners.jrip.bitsets import EMPTY_WORD, bit_of, filled, members, set_of, word_of
from labelmill.learners.jrip.compiled_java import quicksort, random
from labelmill.learners.jrip.conditions import Condition, empty_rule
from labelmill.learners.jrip.description_length import Coding
from labelmill.learners.jrip.one_class import Options, Stage, learn_class
from labelmill.learners.jrip.sample import Dealer, Sample, compacted, outside, reordered, tally


@kernel
def learn_rules(
    index: Index,
    classes: Ints,
    weights: Floats,
    class_weights: Floats,
    options: Options,
    n_conditions: float,
    state: int,
) -> tuple[list[tuple[int, list[Condition]]], Ints]:
    """Learn one target's rule list.

    Parameters
    ----------
    index : Index
    classes : int64 array of shape (n_rows,)
        Rows whose class is MISSING are left out.
    weights : float64 array of shape (n_rows,), or empty if all weights are 1
    class_weights : float64 array of shape (n_classes,)
    options : Options
    n_conditions : float
        The number of conditions that the rows allow.
    state : int
        The random generator.

    Returns
    -------
    rules : list of (class, conditions)
        The last is the default rule.
    owners : int64 array of shape (n_rows,)
        The first rule that covers each row of known class.
    """
    n_rows, n_classes = len(classes), len(class_weights)
    class_seed, state = random.draw(state)
    class_order = _rarest_first(class_weights, class_seed)
    ranks = _rank_rows(classes, class_order)
    dealer = Dealer(ranks, n_classes, options.folds, np.full(1, state))
    order = _known_rows(classes)
    sample = Sample(set_of(order, n_rows), order, filled(n_rows, EMPTY_WORD), weights)
    learnt, owners = [], np.zeros(n_rows, dtype=np.int64)
    for rank in range(n_classes - 1):
        sample = _with_positives(sample, ranks, rank)
        empty = tally(sample, filled(n_rows, EMPTY_WORD))
        if empty.false_negatives <= EPSILON:
            continue
        share = _class_share(class_weights, class_order, rank)
        coding = Coding(n_conditions, share, options.check_error_rate)
        rules, order = learn_class(index, Stage(options, dealer, coding, empty), sample)
        for rule in rules:
            learnt.append((class_order[rank], rule.conditions))
            sample = outside(sample, rule.rows)
            for row in members(sample.rows, sample.order):
                owners[row] = len(learnt)
        sample = compacted(reordered(sample, order))
    learnt.append((class_order[-1], empty_rule(n_rows).conditions))
    return learnt, owners


@step
def _rarest_first(class_weights: Floats, seed: int) -> Ints:
    """Order the classes by weight; chance, and then the unstable sort, settle ties."""
    order, keys = np.empty(len(class_weights), dtype=np.int64), np.empty(len(class_weights))
    for at in range(len(order)):
        order[at] = at
    random.shuffle(random.seeded(seed), order)
    for at in range(len(order)):
        keys[at] = class_weights[order[at]]
    quicksort.sort_together(keys, order)
    return order


@step
def _rank_rows(classes: Ints, class_order: Ints) -> Ints:
    class_ranks = np.empty(len(class_order), dtype=np.int64)
    for rank in range(len(class_order)):
        class_ranks[class_order[rank]] = rank
    ranks = np.empty(len(classes), dtype=np.int64)
    for row in range(len(classes)):
        ranks[row] = MISSING if classes[row] == MISSING else class_ranks[classes[row]]
    return ranks


@step
def _known_rows(classes: Ints) -> Ints:
    rows, size = np.empty(len(classes), dtype=np.int64), 0
    for row in range(len(classes)):
        rows[size] = row
        size += classes[row] != MISSING
    return rows[:size]


@step
def _with_positives(sample: Sample, ranks: Ints, rank: int) -> Sample:
    positives = filled(len(ranks), EMPTY_WORD)
    for row in range(len(ranks)):
        if ranks[row] == rank:
            positives[word_of(row)] |= bit_of(row)
    return Sample(sample.rows, sample.order, positives, sample.weights)


@step
def _class_share(class_weights: Floats, class_order: Ints, rank: int) -> float:
    total = 0.0
    for later in range(rank, len(class_order)):
        total += class_weights[class_order[later]]
    return class_weights[class_order[rank]] / total
