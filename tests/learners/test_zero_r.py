"""ZeroR on hand-worked tables."""

from numpy.testing import assert_allclose

from labelmill.arrays import MISSING
from labelmill.learners.zero_r import ZeroR
from tests.random_tables import answer, fit


def test_probabilities_are_laplace_estimates_of_the_known_weights():
    model = fit(ZeroR(), [[0]] * 4, [0, 1, 1, MISSING], weights=[4, 1, 2, 9], names="abc")
    prediction = answer(model, [[0], [7]])
    assert_allclose(prediction.probabilities, [[0.5, 0.4, 0.1]] * 2)
    assert prediction.classes.tolist() == [0, 0]


def test_a_tie_goes_to_the_first_class():
    assert answer(fit(ZeroR(), [[0]] * 2, [2, 1], names="abc"), [[0]]).classes.tolist() == [1]


def test_printed_model_names_the_class():
    model = fit(ZeroR(), [[0]] * 3, [1, 1, 0])
    assert model.describe() == ["Always predicts yes, with probability 0.6.\n"]
