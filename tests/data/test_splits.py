from dataclasses import replace

import numpy as np
import pytest

from labelmill.data.dataset import Labels
from labelmill.data.splits import CrossValidation, Given, Holdout, Nested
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


def skewed(seed, n=300):
    return Labels.of(np.random.default_rng(seed).random((n, 5)) < [0.5, 0.3, 0.1, 0.05, 0.03])


def unevenness(labels, folds):
    """The most by which two folds' test rows differ in their count of a label."""
    return np.ptp([labels.relevant[fold.test].sum(axis=0) for fold in folds], axis=0).max()


def test_plain_folds_are_mekas():
    folds = CrossValidation(3, stratify=False, shuffle=False).divide(rows(8))
    assert [fold.test.tolist() for fold in folds] == [[0, 1, 2], [3, 4, 5], [6, 7]]
    assert folds[1].train.tolist() == [0, 1, 2, 6, 7]


@pytest.mark.parametrize("seed", range(3))
def test_each_repeat_tests_every_row_once_and_evens_out_the_labels(seed):
    labels = skewed(seed)
    folds = CrossValidation(5, repeats=2, seed=seed).divide(labels)
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([fold.test for fold in repeat])) == list(range(300))
        assert unevenness(labels, repeat) <= 1
    assert all(sorted(np.concatenate(fold)) == list(range(300)) for fold in folds)
    assert set(folds[0].test) != set(folds[5].test)
    assert folds[0].test.tolist() == CrossValidation(5, seed=seed).divide(labels)[0].test.tolist()


def test_folds_do_not_depend_on_the_order_of_the_labels():
    labels = Labels.of(np.random.default_rng(0).permuted(np.tile([[1], [0]], (20, 4)), axis=0))
    folds, others = (
        CrossValidation().divide(one) for one in (labels, labels.take_columns((3, 1, 0, 2)))
    )
    assert [fold.test.tolist() for fold in folds] == [fold.test.tolist() for fold in others]


@pytest.mark.parametrize(
    "split", [CrossValidation(), Holdout(), Nested(Holdout(), CrossValidation(3))], ids=repr
)
def test_no_group_straddles_a_fold(split):
    groups = np.random.default_rng(0).integers(60, size=300)
    for train, test in split.divide(replace(skewed(0), groups=groups)):
        assert len(test)
        assert not set(groups[train]) & set(groups[test])


def test_groups_are_stratified_as_far_as_they_allow():
    labels = replace(skewed(0), groups=np.arange(300) // 3)
    even, plain = (CrossValidation(stratify=on).divide(labels) for on in (True, False))
    assert unevenness(labels, even) < unevenness(labels, plain) / 2


def test_inner_folds_hold_only_training_rows():
    labels, outer = skewed(0), CrossValidation(2)
    inner = Nested(outer, CrossValidation(3)).divide(labels)
    for at, fold in enumerate(outer.divide(labels)):
        assert all(
            set(np.concatenate(one)) == set(fold.train) for one in inner[3 * at : 3 * at + 3]
        )


def test_too_few_groups_are_refused():
    with pytest.raises(InputError, match="2 groups are too few"):
        CrossValidation().divide(replace(rows(10), groups=np.arange(10) % 2))
