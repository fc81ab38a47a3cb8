"""The unstable sort whose order of equal keys shows in Weka's and MEKA's results.

It is the textbook median-of-three quicksort, with no insertion sort for short ranges. All but
`sort_order` keep to the Python that numba compiles, so kernels run this same code.
"""

from typing import TypeAlias

import numpy as np

from labelmill.arrays import Floats, Ints

Keys: TypeAlias = Floats | list[float]
Items: TypeAlias = Ints | list[int]


def sort_order(keys: Floats | Ints) -> Ints:
    """Return the indices that put `keys`, which hold no NaN, in ascending order."""
    order = list(range(len(keys)))
    sort_together(keys.astype(np.float64).tolist(), order)
    return np.array(order, dtype=np.int64)


def sort_together(keys: Keys, items: Items) -> None:
    """Sort `keys` in place, and move each of `items` with its key."""
    waiting = [(0, len(keys) - 1)]
    while waiting:
        first, last = waiting.pop()
        while last - first > 2:
            pivot = partition(keys, items, first, last)
            waiting.append((pivot + 1, last))
            last = pivot - 1
        if last - first == 2:
            order_three(keys, items, first, last)
        elif last - first == 1 and keys[first] > keys[last]:
            swap(keys, items, first, last)


def partition(keys: Keys, items: Items, first: int, last: int) -> int:
    """Part a range of four or more around its median of three, and return that pivot's place."""
    swap(keys, items, order_three(keys, items, first, last), last - 1)
    pivot = keys[last - 1]
    left, right = first, last - 1
    while True:
        left += 1
        while keys[left] < pivot:
            left += 1
        right -= 1
        while keys[right] > pivot:
            right -= 1
        if left >= right:
            break
        swap(keys, items, left, right)
    swap(keys, items, left, last - 1)
    return left


def order_three(keys: Keys, items: Items, first: int, last: int) -> int:
    """Order the first, middle and last keys of a range, and return the middle's place."""
    middle = (first + last) // 2
    if keys[first] > keys[middle]:
        swap(keys, items, first, middle)
    if keys[first] > keys[last]:
        swap(keys, items, first, last)
    if keys[middle] > keys[last]:
        swap(keys, items, middle, last)
    return middle


def swap(keys: Keys, items: Items, one: int, other: int) -> None:
    keys[one], keys[other] = keys[other], keys[one]
    items[one], items[other] = items[other], items[one]
