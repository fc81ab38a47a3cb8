"""Score the tests of a sorted nominal column. Rows with its first value have no entries."""

from labelmill.arrays import Floats, Indices
from labelmill.compiled import step
from labelmill.learners.j48.arithmetic import beats, mixing, reaches, x_log_x
from labelmill.learners.j48.known import Groups, Known
from labelmill.learners.j48.offers import Offer, gain_of, no_offer, ratio_of


@step
def offer_each_value(
    rows: Indices, values: Floats, known: Known, groups: Groups, min_rows: float, table: Floats
) -> Offer:
    """Offer one branch for each value, if two of them reach `min_rows`."""
    listed, _, class_mixing = _set_apart(rows, groups, table)
    first_value = known.weight - listed
    information = x_log_x(known.weight, table) - x_log_x(first_value, table)
    n_large = int(reaches(first_value, min_rows))
    start = 0
    while start < len(rows):
        stop = _end_of_run(values, start)
        weight, own_terms, _ = _set_apart(rows[start:stop], groups, table)
        information -= x_log_x(weight, table)
        class_mixing -= own_terms
        n_large += reaches(weight, min_rows)
        start = stop
    if n_large < 2:
        return no_offer()
    return _offer(information, class_mixing, 0.0, known, table)


@step
def offer_one_value(
    rows: Indices, values: Floats, known: Known, groups: Groups, min_rows: float, table: Floats
) -> Offer:
    """Offer the value that is best tested against all others, by gain ratio."""
    best = no_offer()
    # Setting all entries apart is the test for the first value.
    value, start, stop, following = 0.0, 0, len(rows), 0
    while True:
        weight, own_terms, other_terms = _set_apart(rows[start:stop], groups, table)
        if reaches(min(weight, known.weight - weight), min_rows):
            information = mixing(weight, known.weight, table)
            offer = _offer(information, other_terms - own_terms, value, known, table)
            if beats(offer.ratio, best.ratio):
                best = offer
            elif not best.is_made:
                # It cannot win, but its gain of 0 lowers the average.
                best = Offer(True, 0.0, 0.0, value)
        if following == len(rows):
            return best
        start, stop = following, _end_of_run(values, following)
        value, following = values[start], stop


@step
def _offer(
    information: float, class_mixing: float, value: float, known: Known, table: Floats
) -> Offer:
    gain = gain_of(information - class_mixing, known.weight, known.node_weight)
    information += mixing(known.weight, known.node_weight, table)
    return Offer(True, gain, ratio_of(gain, information, known.node_weight), value)


@step
def _end_of_run(values: Floats, start: int) -> int:
    stop = start + 1
    while stop < len(values) and values[stop] == values[start]:
        stop += 1
    return stop


@step
def _set_apart(rows: Indices, groups: Groups, table: Floats) -> tuple[float, float, float]:
    """Return the rows' weight, Σ f(a) and Σ f(w) − f(w − a), where they hold a of a class's w."""
    facts, apart = groups.facts, groups.apart
    for row in rows:
        apart[facts.groups[row]] += facts.weights[row]
    weight = own_terms = other_terms = 0.0
    for row in rows:
        group = facts.groups[row]
        if apart[group]:
            total = groups.known[group]
            weight += apart[group]
            own_terms += x_log_x(apart[group], table)
            other_terms += x_log_x(total, table) - x_log_x(total - apart[group], table)
            apart[group] = 0.0
    return weight, own_terms, other_terms
