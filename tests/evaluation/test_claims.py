from dataclasses import replace

import pytest

from labelmill.evaluation.claims import Claim, check
from labelmill.evaluation.outcome import Measured
from labelmill.evaluation.results import Cell, Results

METRICS = ("accuracy", "hamming_loss")
VALUES = {
    ("A", "tree"): (0.6, 0.1),
    ("B", "tree"): (0.5, 0.2),
    ("A", "rules"): (0.4, 0.3),
    ("B", "rules"): (0.4, 0.3),
}
RESULTS = Results(
    METRICS,
    {
        Cell("data", *key): [dict(zip(METRICS, map(Measured, values), strict=True))]
        for key, values in VALUES.items()
    },
)
CLAIM = Claim("", "better", "method", ("A",), ("B",), ("data",), METRICS, ("tree",))


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "holds"),
        ({"subjects": ("B",), "rivals": ("A",)}, "fails"),
        ({"alongside": ("tree", "rules")}, "fails in part"),
        ({"relation": "same"}, "fails"),
        ({"relation": "same", "alongside": ("rules",)}, "holds"),
        ({"rivals": ("C",)}, "not tested"),
        ({"metrics": ("accuracy", "f1")}, "holds where tested"),
        (
            {"axis": "learner", "subjects": ("tree",), "rivals": ("rules",), "alongside": ("B",)},
            "holds",
        ),
    ],
)
def test_verdict_follows_the_numbers(changes, verdict):
    assert check(replace(CLAIM, **changes), RESULTS).verdict == verdict
