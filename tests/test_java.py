"""Java's generator and hash and Weka's sort, against values that they are known to give."""

import subprocess
import sys

import numpy as np
import pytest

from labelmill.java.hashing import string_hash
from labelmill.java.quicksort import sort_order
from labelmill.java.random import draw, draw_below, seeded, shuffled


def test_raw_draws_are_signed_32_bit_integers():
    state = seeded(1)
    for expected in (-1155869325, 431529176, 1761283695):
        value, state = draw(state)
        assert value == expected


def test_bounded_draws_match_java_for_powers_of_two_and_other_bounds():
    state = seeded(1)
    for bound, expected in ((10, 5), (100, 88), (1021, 759), (16, 6), (2, 0)):
        value, state = draw_below(state, bound)
        assert value == expected


def test_a_seed_may_be_negative():
    value, state = draw(seeded(-7))
    assert (value, draw_below(state, 1000)[0]) == (1155869324, 297)


def test_a_draw_from_the_incomplete_last_run_is_repeated():
    # Seed 1's first 31 bits are 1569548985, beyond the bound; its next are half of 431529176.
    assert draw_below(seeded(1), 2**30 + 1)[0] == 215764588


@pytest.mark.parametrize(
    ("seed", "order"), [(0, [4, 8, 9, 6, 3, 5, 2, 1, 7, 0]), (1, [6, 9, 7, 8, 4, 2, 0, 3, 1, 5])]
)
def test_shuffle_gives_wekas_order(seed, order):
    assert shuffled(10, seed).tolist() == order


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", 0),
        ("1,0.5,?", 1843441807),
        ("{0 1,7 1}", -1442568453),
        ("\N{GRINNING FACE}", 31 * 0xD83D + 0xDE00),
    ],
)
def test_string_hash_folds_utf16_units_into_a_signed_integer(text, expected):
    assert string_hash(text) == expected


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ([], []),
        ([1] * 6, [0, 3, 2, 1, 4, 5]),
        ([1] * 7, [0, 4, 5, 3, 1, 2, 6]),
        ([1] * 8, [0, 5, 4, 3, 2, 1, 6, 7]),
        ([0, 1, 0, 0, 1, 0], [0, 3, 2, 5, 4, 1]),
        ([2, 1, 2, 1, 3, 1, 2, 1, 1], [8, 3, 5, 1, 7, 6, 0, 2, 4]),
    ],
)
def test_equal_keys_land_where_weka_puts_them(keys, order):
    assert sort_order(np.array(keys)).tolist() == order


def test_sort_order_sorts_any_keys():
    random = np.random.default_rng(0)
    for size in range(60):
        keys = random.integers(0, 20, size)
        order = sort_order(keys)
        assert sorted(order) == list(range(size))
        assert keys[order].tolist() == sorted(keys)


def test_java_modules_do_not_import_numba():
    modules = "labelmill.java.hashing, labelmill.java.quicksort, labelmill.java.random"
    code = f"import sys, {modules}; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
