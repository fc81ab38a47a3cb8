"""`java.util.Random`, the generator that the Java API documentation specifies.

A generator is its state, a 48-bit integer: each function takes one and returns the next. All but
`shuffled` keep to the Python that numba compiles, so kernels run this same code. Called from
Python, they need Python integers: numpy's warn of the overflow that the generator relies on.
"""

import numpy as np

from labelmill.arrays import Ints

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_STATE_MASK = (1 << 48) - 1
_INT_LIMIT = 1 << 31


def seeded(seed: int) -> int:
    """Return the state of `new Random(seed)`."""
    return (seed ^ _MULTIPLIER) & _STATE_MASK


def advanced(state: int) -> int:
    return (state * _MULTIPLIER + _INCREMENT) & _STATE_MASK


def draw(state: int) -> tuple[int, int]:
    """Return `nextInt()`, a signed 32-bit integer, and the next state."""
    state = advanced(state)
    return ((state >> 16) ^ _INT_LIMIT) - _INT_LIMIT, state


def draw_below(state: int, bound: int) -> tuple[int, int]:
    """Return `nextInt(bound)`, from 0 to `bound` - 1, and the next state."""
    while True:
        state = advanced(state)
        bits = state >> 17
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31, state
        value = bits % bound
        # The last run of `bound` numbers is incomplete, and would favour small values.
        if bits - value + bound <= _INT_LIMIT:
            return value, state


def shuffle(state: int, items: Ints | list[int]) -> int:
    """Shuffle in place, by Fisher-Yates from the back, and return the next state."""
    for last in range(len(items) - 1, 0, -1):
        other, state = draw_below(state, last + 1)
        items[last], items[other] = items[other], items[last]
    return state


def shuffled(n: int, seed: int) -> Ints:
    """Return 0 to `n` - 1 in the order that Weka's `randomize(new Random(seed))` gives."""
    order = list(range(n))
    shuffle(seeded(int(seed)), order)
    return np.array(order, dtype=np.int64)
