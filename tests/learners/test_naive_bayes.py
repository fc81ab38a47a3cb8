"""NaiveBayes on hand-worked tables."""

from statistics import NormalDist

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

from labelmill.data.features import Column
from labelmill.learners.naive_bayes.learner import NaiveBayes
from labelmill.learners.naive_bayes.normal import apply_normal_distribution
from tests.random_tables import answer, fit

SMALL = {
    "rows": [[0, 0], [0, 2], [1, 4], [1, 4], [np.nan, 4]],
    "classes": [0, 0, 1, 1, 1],
    "columns": (Column("colour", ("red", "green", "blue")), Column("size")),
}
PRIORS = np.array([3 / 7, 4 / 7])


def assert_proportional(prediction, scores):
    assert_allclose(prediction.probabilities, [scores / scores.sum()])


def test_a_row_with_no_known_value_gets_the_priors():
    assert_proportional(answer(fit(NaiveBayes(), **SMALL), [[np.nan, np.nan]]), PRIORS)


def test_a_nominal_factor_is_a_laplace_estimate_among_known_values():
    prediction = answer(fit(NaiveBayes(), **SMALL), [[0, np.nan]])
    assert_proportional(prediction, PRIORS * [3 / 5, 1 / 5])


def test_a_numeric_factor_is_the_normal_mass_of_the_values_step():
    # Sizes are 2 apart, so 2.9 stands for 1 to 3. A constant class deviates by a sixth of a step.
    masses = [curve.cdf(3) - curve.cdf(1) for curve in (NormalDist(1, 1), NormalDist(4, 2 / 6))]
    assert_proportional(answer(fit(NaiveBayes(), **SMALL), [[np.nan, 2.9]]), PRIORS * masses)


def test_a_small_model_is_printed_whole():
    assert fit(NaiveBayes(), **SMALL).describe() == [
        "Class no: prior 0.4286\n"
        "  colour: red (2), green (0), blue (0)\n"
        "  size: mean 1, deviation 1\n"
        "Class yes: prior 0.5714\n"
        "  colour: red (0), green (2), blue (0)\n"
        "  size: mean 4, deviation 0.33333\n"
    ]


def test_a_large_model_is_printed_as_its_most_telling_columns():
    rows = np.zeros((4, 600))
    rows[2:, 77] = 1
    [text] = fit(NaiveBayes(), rows, [0, 0, 1, 1]).describe()
    assert text.splitlines()[:3] == [
        "An excerpt: for each class, the most telling of 600 columns.",
        "Class no: prior 0.5",
        "  x77: mean 0, deviation 0.16667",
    ]


@pytest.mark.parametrize("n_columns", [200, 2000])
@pytest.mark.parametrize("value", [0, 5], ids=["overflow", "underflow"])
def test_many_constant_columns_leave_the_priors(n_columns, value):
    model = fit(NaiveBayes(), np.zeros((5, n_columns)), SMALL["classes"])
    assert_proportional(answer(model, np.full((1, n_columns), value)), PRIORS)


def test_values_too_large_to_square_give_finite_probabilities():
    rows = [[1e308, 0], [-1e308, 0], [1e200, 1], [0, 1]]
    probabilities = answer(fit(NaiveBayes(), rows, [0, 0, 1, 1]), rows).probabilities
    assert_allclose(probabilities.sum(axis=1), 1)


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="expected 2 columns, got 1"):
        answer(fit(NaiveBayes(), **SMALL), [[0]])


def test_normal_distribution_equals_scipys():
    arguments = np.linspace(-36, 10, 5001)
    values = arguments.copy()
    apply_normal_distribution(values)
    assert_allclose(values, ndtr(arguments), rtol=1e-12)
