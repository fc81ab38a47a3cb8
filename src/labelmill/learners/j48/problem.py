"""What the kernels are told about one target and the learner's options."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from labelmill.arrays import MISSING, Floats, Indices
from labelmill.data.target import Target


class Confidence(NamedTuple):
    """The confidence of pruning, and the normal deviate that has so much in its upper tail."""

    tail: float
    deviate: float


class Settings(NamedTuple):
    """J48's options."""

    min_rows: float
    binary_splits: bool
    mdl_correction: bool
    collapse: bool
    prune: bool
    subtree_raising: bool
    confidence: Confidence


class Bag(NamedTuple):
    """The rows at a node, and what each weighs there."""

    rows: Indices
    weights: Floats


class Classes(NamedTuple):
    """The class of each row of the table, and one counter a class, all 0 between uses."""

    of_row: Indices
    counters: Floats


def confidence_and_deviate(confidence: float) -> Confidence:
    """Return the confidence and its normal deviate. Weka holds C and 1 − C as float32."""
    one, single = np.float32(1), np.float32(confidence)
    # Rounding can make the level 0 or 1, where the deviate is infinite.
    level = np.clip(one - single, np.finfo(np.float32).tiny, np.nextafter(one, np.float32(0)))
    return Confidence(float(single), NormalDist().inv_cdf(float(level)))


def root_bag(target: Target) -> Bag:
    """Return the rows of known class, grouped by class. Dividing a bag keeps them so."""
    rows = np.flatnonzero(target.classes != MISSING)
    # numpy sorts narrow integers by radix.
    classes = target.classes[rows].astype(np.min_scalar_type(target.n_classes))
    rows = rows[np.argsort(classes, kind="stable")]
    return Bag(rows.astype(np.uint32), target.weights[rows].astype(np.float64))


def classes_of(target: Target) -> Classes:
    return Classes(target.classes.astype(np.uint32), np.zeros(target.n_classes))
