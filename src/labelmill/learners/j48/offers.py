"""The tests that columns offer at a node, and the choice between them."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelmill.arrays import Bools
from labelmill.compiled import step
from labelmill.learners.j48.arithmetic import beats, is_zero
from labelmill.learners.j48.constants import GAIN_SLACK

NOBODY = -1

OFFER = np.dtype(
    [("column", np.int64), ("gain", np.float64), ("ratio", np.float64), ("value", np.float64)]
)
Offers: TypeAlias = NDArray[np.void]


class Offer(NamedTuple):
    """A column's best test. `value` is where to cut, or the nominal value to single out."""

    is_made: bool
    gain: float
    ratio: float
    value: float


@step
def no_offer() -> Offer:
    return Offer(False, 0.0, 0.0, 0.0)


@step
def gain_of(drop: float, known_weight: float, weight: float) -> float:
    """Turn a drop in the impurity of the rows with a known value into a gain."""
    return 0.0 if is_zero(drop * known_weight / weight) else drop / weight


@step
def ratio_of(gain: float, split_information: float, weight: float) -> float:
    return 0.0 if is_zero(split_information) else gain * weight / split_information


@step
def record(slot: np.void, column: int, offer: Offer) -> None:
    slot["column"], slot["value"] = column, offer.value
    slot["gain"], slot["ratio"] = offer.gain, offer.ratio


@step
def choose(offers: Offers, n_first: int, averaged: Bools) -> int:
    """Return the offer with the best gain ratio among those of at least average gain, or NOBODY.

    Near-ties go to the earlier column. `offers` is two runs, each in column order, of which the
    first has length `n_first`.
    """
    total, count = 0.0, 0
    for offer in offers:
        if averaged[offer["column"]]:
            total += offer["gain"]
            count += 1
    if not count:
        return NOBODY
    least_gain = total / count - GAIN_SLACK

    winner, best_ratio = NOBODY, 0.0
    first, second = 0, n_first
    for _ in range(len(offers)):
        if second == len(offers) or (
            first < n_first and offers[first]["column"] < offers[second]["column"]
        ):
            at, first = first, first + 1
        else:
            at, second = second, second + 1
        if beats(offers[at]["ratio"], best_ratio) and offers[at]["gain"] >= least_gain:
            winner, best_ratio = at, offers[at]["ratio"]
    return winner
