"""Score the one test that each two-valued column has."""

from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats, Indices
from labelmill.compiled import step
from labelmill.learners.j48.arithmetic import beats, reaches, x_log_x
from labelmill.learners.j48.census import Census, side_minimum
from labelmill.learners.j48.index import Flags, Index
from labelmill.learners.j48.offers import Offer, Offers, gain_of, ratio_of, record
from labelmill.learners.j48.problem import Bag, Classes, Settings
from labelmill.learners.j48.routing import part
from labelmill.learners.j48.samples import NO_TALLY, Sample


class FlagSums(NamedTuple):
    """Sums over a node's classes, one for each flag; all 0 between nodes.

    Attributes
    ----------
    weights
        The weight of the rows that raise the flag.
    class_mixing
        The summed mixing of the classes.
    counts, met
        Room to count one class, and to list the flags that it raises.
    """

    weights: Floats
    class_mixing: Floats
    counts: Floats
    met: Indices


@step
def new_flag_sums(n_flags: int) -> FlagSums:
    return FlagSums(
        np.zeros(n_flags, np.float64),
        np.zeros(n_flags, np.float64),
        np.zeros(n_flags, np.float64),
        np.empty(n_flags + 1, np.uint32),
    )


@step
def sum_flags(
    sums: FlagSums, bag: Bag, sample: Sample, census: Census, index: Index, classes: Classes
) -> None:
    """Fill `sums` for a node, class by class."""
    for group in range(len(census.totals)):
        members = part(bag, census.starts[group], census.starts[group + 1])
        tally = sample.tally_of_class[classes.of_row[members.rows[0]]]
        if tally != NO_TALLY and _outnumber_flags(members.rows, index.flags):
            _add_tally(sums, sample.tallies[tally], census.totals[group], index.table)
        else:
            _add_rows(sums, members, census.totals[group], index.flags, index.table)


@step
def offer_flags(
    offers: Offers, sums: FlagSums, census: Census, index: Index, settings: Settings
) -> int:
    """Record the flags' offers, clear `sums`, and return the number of offers."""
    weight, table, n_values = census.weight, index.table, index.columns.n_values
    numeric_minimum = side_minimum(weight, census.n_classes, settings.min_rows)
    can_cut = not beats(2 * numeric_minimum, float(census.n_rows))
    whole = x_log_x(weight, table)
    n_offers = 0
    for flag in range(len(sums.weights)):
        side = sums.weights[flag]
        smaller_side = min(side, weight - side)
        if not reaches(smaller_side, settings.min_rows):
            continue
        column = index.flags.columns[flag]
        is_numeric = n_values[np.uint64(column)] == 0
        if is_numeric and not (can_cut and reaches(smaller_side, numeric_minimum)):
            continue
        information = whole - x_log_x(side, table) - x_log_x(weight - side, table)
        gain = gain_of(information - sums.class_mixing[flag], weight, weight)
        ratio = ratio_of(gain, information, weight)
        if is_numeric and not beats(gain, 0.0):
            continue
        if settings.binary_splits and not is_numeric and not beats(ratio, 0.0):
            gain = ratio = 0.0
        record(offers[n_offers], column, Offer(True, gain, ratio, index.flags.lower[flag]))
        n_offers += 1
    sums.weights.fill(0.0)
    sums.class_mixing.fill(0.0)
    return n_offers


@step
def _outnumber_flags(rows: Indices, flags: Flags) -> bool:
    """Return whether the rows have more entries than there are flags."""
    n_entries = 0
    for row in rows:
        n_entries += flags.starts[row + 1] - flags.starts[row]
        if n_entries > len(flags.columns):
            break
    return n_entries > len(flags.columns)


@step
def _add_tally(sums: FlagSums, tally: Floats, total: float, table: Floats) -> None:
    whole = x_log_x(total, table)
    for flag in range(len(tally)):
        count = tally[flag]
        sums.weights[flag] += count
        sums.class_mixing[flag] += whole - x_log_x(count, table) - x_log_x(total - count, table)


@step
def _add_rows(sums: FlagSums, members: Bag, total: float, flags: Flags, table: Floats) -> None:
    counts, met = sums.counts, sums.met
    n_met = 0
    for at in range(len(members.rows)):
        row, weight = members.rows[at], members.weights[at]
        if weight > 0:
            for entry in range(flags.starts[row], flags.starts[row + 1]):
                flag = flags.raised[np.uint64(entry)]
                met[np.uint64(n_met)] = flag
                n_met += counts[flag] == 0
                counts[flag] += weight
    whole = x_log_x(total, table)
    for at in range(n_met):
        flag = met[at]
        count, counts[flag] = counts[flag], 0.0
        sums.weights[flag] += count
        sums.class_mixing[flag] += whole - x_log_x(count, table) - x_log_x(total - count, table)
