"""Choose a node's test among all columns."""

import math
from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats
from labelmill.compiled import inlined, step
from labelmill.learners.j48.arithmetic import beats, count_up_to, reaches
from labelmill.learners.j48.census import Census, RowFacts, note_rows, side_minimum, take_census
from labelmill.learners.j48.flag_search import FlagSums, new_flag_sums, offer_flags, sum_flags
from labelmill.learners.j48.index import Index, Sorted
from labelmill.learners.j48.known import Groups, Known, leave_out, put_back
from labelmill.learners.j48.nodes import EACH_VALUE, ONE_VALUE, THRESHOLD
from labelmill.learners.j48.nominal_search import offer_each_value, offer_one_value
from labelmill.learners.j48.numeric_search import offer_cut, tabulate_steps
from labelmill.learners.j48.offers import NOBODY, OFFER, Offers, choose, no_offer, record
from labelmill.learners.j48.problem import Bag, Classes, Settings
from labelmill.learners.j48.samples import Sample


class Workspace(NamedTuple):
    """Arrays that the search reuses from node to node."""

    offers: Offers
    flag_sums: FlagSums
    facts: RowFacts


@inlined
def new_workspace(index: Index) -> Workspace:
    n_rows = len(index.n_sorted)
    return Workspace(
        np.empty(len(index.averaged), OFFER),
        new_flag_sums(len(index.flags.columns)),
        RowFacts(np.empty(n_rows, np.uint32), np.empty(n_rows, np.float64)),
    )


@inlined
def choose_test(
    node: np.void,
    bag: Bag,
    sample: Sample,
    index: Index,
    classes: Classes,
    settings: Settings,
    workspace: Workspace,
) -> None:
    """Give a leaf its best test, if it has any. Its children are for the caller to make."""
    offers, flag_sums, facts = workspace
    census = take_census(bag, classes)
    n_flag_offers = n_sorted_offers = 0
    if len(index.flags.columns):
        sum_flags(flag_sums, bag, sample, census, index, classes)
        n_flag_offers = offer_flags(offers, flag_sums, census, index, settings)
    if len(sample.sorted.columns):
        note_rows(facts, bag, census)
        n_sorted_offers = _offer_sorted(
            offers[n_flag_offers:], sample.sorted, census, facts, index, settings
        )
    winner = choose(offers[: n_flag_offers + n_sorted_offers], n_flag_offers, index.averaged)
    if winner != NOBODY:
        _set_test(node, offers[winner], index, settings)


@step
def _offer_sorted(
    offers: Offers,
    entries: Sorted,
    census: Census,
    facts: RowFacts,
    index: Index,
    settings: Settings,
) -> int:
    """Record the offers of the sorted columns, and return their number."""
    table, min_rows, n_groups = index.table, settings.min_rows, len(census.totals)
    groups = Groups(
        facts, census.totals.copy(), np.zeros(n_groups, np.float64), np.empty(n_groups, np.float64)
    )
    steps = tabulate_steps(census, min_rows, table)
    drops = np.empty(census.n_rows, np.float64)
    n_offers = 0
    for at in range(len(entries.columns)):
        column, start, stop = entries.columns[at], entries.starts[at], entries.starts[at + 1]
        end = _end_of_known(entries.values, start, stop)
        # One side of any test holds only entries, so too few of them rule the column out.
        most_apart = float(end - start) if census.is_unweighted or end == start else math.inf
        if not reaches(most_apart, min_rows):
            continue
        rows, values = entries.rows[start:end], entries.values[start:end]
        missing = entries.rows[end:stop]
        known_weight = census.weight - leave_out(groups, missing)
        known = Known(census.n_rows - len(missing), known_weight, census.weight)

        offer = no_offer()
        if not index.columns.n_values[column]:
            minimum = side_minimum(known_weight, census.n_classes, min_rows)
            if reaches(most_apart, minimum) and not beats(2 * minimum, float(known.n_rows)):
                offer = offer_cut(
                    rows, values, known, minimum, groups, steps, drops, settings, table
                )
        elif settings.binary_splits:
            offer = offer_one_value(rows, values, known, groups, min_rows, table)
        else:
            offer = offer_each_value(rows, values, known, groups, min_rows, table)
        put_back(groups, missing, census.totals)
        if offer.is_made:
            record(offers[n_offers], column, offer)
            n_offers += 1
    return n_offers


@step
def _end_of_known(values: Floats, start: int, stop: int) -> int:
    while stop > start and math.isnan(values[stop - 1]):
        stop -= 1
    return stop


@step
def _set_test(node: np.void, offer: np.void, index: Index, settings: Settings) -> None:
    column = offer["column"]
    node["column"], node["value"], node["n_children"] = column, offer["value"], 2
    if not index.columns.n_values[column]:
        node["kind"] = THRESHOLD
        node["value"] = _value_in_table(index.sorted, column, offer["value"], len(index.n_sorted))
    elif settings.binary_splits:
        node["kind"] = ONE_VALUE
    else:
        node["kind"], node["n_children"] = EACH_VALUE, index.columns.n_values[column]


@step
def _value_in_table(entries: Sorted, column: int, cut: float, n_rows: int) -> float:
    """Return the column's greatest value up to `cut`, among all rows of the training table."""
    values = entries.values[entries.starts[column] : entries.starts[column + 1]]
    if not len(values):
        # A flag, which offers its lower value.
        return cut
    count = count_up_to(values, cut)
    greatest = values[count - 1] if count else -math.inf
    has_zeros = len(values) < n_rows
    return 0.0 if has_zeros and greatest < 0 <= cut else greatest
