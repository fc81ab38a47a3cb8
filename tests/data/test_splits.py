from dataclasses import replace

import numpy as np
import pytest

from labelmill.data.dataset import Labels
from labelmill.data.splits import Given, Holdout
from labelmill.errors import InputError


def rows(n):
    return Labels.of(np.zeros((n, 1)))


@pytest.mark.parametrize(
    ("n", "train", "n_train"), [(2407, 0.6, 1444), (323, 0.6, 193), (100, 0.57, 57), (100, 30, 30)]
)
def test_holdout_rounds_down_and_keeps_the_order(n, train, n_train):
    [fold] = Holdout(train, shuffle=False).divide(rows(n))
    assert fold.train.tolist() == list(range(n_train))
    assert fold.test.tolist() == list(range(n_train, n))


def test_shuffle_is_mekas():
    [fold] = Holdout(0.6, seed=1).divide(rows(10))
    assert (fold.train.tolist(), fold.test.tolist()) == ([6, 9, 7, 8, 4, 2], [0, 3, 1, 5])


@pytest.mark.parametrize("train", [0.01, 10])
def test_empty_side_is_refused(train):
    with pytest.raises(InputError, match="each side of the split needs at least one"):
        Holdout(train).divide(rows(10))


def test_given_split_follows_the_files():
    [fold] = Given().divide(replace(rows(5), n_given_train=3))
    assert (fold.train.tolist(), fold.test.tolist()) == ([0, 1, 2], [3, 4])
