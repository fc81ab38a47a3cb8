"""The order in which MEKA and Mulan list label sets as classes.

It is the order of a Java hash table. Learners break ties by class index, so it changes results.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from labelmill.data.dataset import LabelSet

Key = TypeVar("Key", bound=Hashable)

# A Java hash table starts with 16 slots, and doubles when it is more than three quarters full.
_FEWEST_SLOTS = 16
_FULLEST = 0.75


def table_order(keys: Iterable[Key], hash_of: Callable[[Key], int]) -> list[Key]:
    """Return the distinct keys by slot, and within a slot by first appearance."""
    distinct = list(dict.fromkeys(keys))
    n_slots = _FEWEST_SLOTS
    while len(distinct) > _FULLEST * n_slots:
        n_slots *= 2

    def slot(key: Key) -> int:
        unsigned = hash_of(key) % 2**32
        return (unsigned ^ (unsigned >> 16)) % n_slots

    return sorted(distinct, key=slot)


def label_set_hash(labels: LabelSet) -> int:
    """Return Java's hash of an array of integers."""
    value = 1
    for label in labels:
        value = (31 * value + label) % 2**32
    return value
