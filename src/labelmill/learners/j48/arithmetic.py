"""Tolerant comparisons, and the terms that information gain is made of.

Write f(x) = x·log₂x. Setting a part of weight a apart from a whole of weight w takes
``mixing(a, w) = f(w) − f(a) − f(w − a)`` bits. The *drop* in impurity that a two-way test brings
is the mixing of the weights of its sides, less the sum of each class's own mixing. A class that
lies wholly on one side adds nothing, so a search need only visit the classes of the smaller side.
"""

import math

import numpy as np

from labelmill.arrays import Floats
from labelmill.compiled import step
from labelmill.java.tolerance import EPSILON


@step
def beats(a: float, b: float) -> bool:
    return a - b > EPSILON


@step
def reaches(a: float, b: float) -> bool:
    return b - a < EPSILON


@step
def is_zero(a: float) -> bool:
    return abs(a) < EPSILON


@step
def x_log_x(x: float, table: Floats) -> float:
    """Return x·log₂x, from the table where it can."""
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(len(table)):
        return table[np.uint64(whole)]
    return x * math.log2(x) if x >= EPSILON else 0.0


@step
def mixing(part: float, whole: float, table: Floats) -> float:
    return x_log_x(whole, table) - x_log_x(part, table) - x_log_x(whole - part, table)


@step
def count_up_to(ascending: Floats, limit: float) -> int:
    """Return how many of some sorted values are at most `limit`. NaN sorts last."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] <= limit:
            low = middle + 1
        else:
            high = middle
    return low
