"""Sets of rows as arrays of 64-bit words, so that counting them takes one instruction a word."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from labelmill.arrays import Bits, Ints
from labelmill.compiled import step

WORD_SIZE = 64
EMPTY_WORD = np.uint64(0)
FULL_WORD = ~EMPTY_WORD
# numba turns arithmetic that mixes uint64 with a plain integer into floating point.
ONE = np.uint64(1)


def _population_count(typing_context: Any, word: Any) -> tuple[Any, Callable[..., Any]]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


#: The number of bits set in a word.
count_bits: Callable[[np.uint64], int] = intrinsic(_population_count)


@step
def lowest_bit(word: np.uint64) -> int:
    return count_bits(~word & (word - ONE))


@step
def word_of(row: int) -> np.uint64:
    return np.uint64(row) // np.uint64(WORD_SIZE)


@step
def bit_of(row: int) -> np.uint64:
    return ONE << (np.uint64(row) % np.uint64(WORD_SIZE))


@step
def has(rows: Bits, row: int) -> bool:
    return rows[word_of(row)] & bit_of(row) != 0


@step
def filled(n_rows: int, word: np.uint64) -> Bits:
    """Return a set for `n_rows` rows that repeats one word, even past the last row."""
    rows = np.empty((n_rows + WORD_SIZE - 1) // WORD_SIZE, dtype=np.uint64)
    for at in range(len(rows)):
        rows[at] = word
    return rows


@step
def set_of(listed: Ints, n_rows: int) -> Bits:
    rows = filled(n_rows, EMPTY_WORD)
    for row in listed:
        rows[word_of(row)] |= bit_of(row)
    return rows


@step
def both(rows: Bits, others: Bits) -> Bits:
    result = np.empty(len(rows), dtype=np.uint64)
    for at in range(len(rows)):
        result[at] = rows[at] & others[at]
    return result


@step
def without(rows: Bits, others: Bits) -> Bits:
    result = np.empty(len(rows), dtype=np.uint64)
    for at in range(len(rows)):
        result[at] = rows[at] & ~others[at]
    return result


@step
def overlap(rows: Bits, others: Bits) -> bool:
    shared = EMPTY_WORD
    for at in range(len(rows)):
        shared |= rows[at] & others[at]
    return bool(shared)


@step
def members(rows: Bits, order: Ints) -> Ints:
    """Return those of `order` that are among `rows`."""
    kept = np.empty(len(order), dtype=np.int64)
    size = 0
    for row in order:
        # Writing first and counting after leaves no branch for the processor to mispredict.
        kept[size] = row
        size += has(rows, row)
    return kept[:size]
