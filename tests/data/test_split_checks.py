from labelmill.data.dataset import Dataset
from labelmill.data.features import Features
from labelmill.data.split_checks import split_warnings
from labelmill.data.splits import Holdout
from tests.methods import labels_of


def warnings_of(values, sets):
    dataset = Dataset(Features.of([[value] for value in values]), labels_of(sets))
    return split_warnings(dataset, Holdout(0.5, shuffle=False).divide(dataset.labels))


def test_sound_split_gets_no_warning():
    assert warnings_of([1, 2, 3, 4], [{0}, {1}, {1}, {0}]) == []


def test_absent_labels_repeated_rows_and_unseen_sets_are_named():
    training, test, repeated, unseen = warnings_of([1, 2, 2, 4], [{0}, {1}, {1}, {2}])
    assert training.startswith("No training row has the label 'y2'")
    assert test.startswith("No test row has the label 'y0'")
    assert repeated.startswith("1 of 2 (50.0%) test rows have the same features")
    assert unseen.startswith("1 of 2 (50.0%) test rows have a label set that no training row")
