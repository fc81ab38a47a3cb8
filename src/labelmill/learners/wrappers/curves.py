"""Rising curves from a class's scores to its probabilities."""

from dataclasses import dataclass

import numpy as np

from labelmill.arrays import Bools, Floats

# Scores nearer than this to 0 or 1 are not told apart.
_EDGE = 1e-15
# Log-odds beyond about this size are compressed, or a few certain answers would decide the fit.
_LINEAR_UP_TO = 8.0
_NEWTON_STEPS = 100
_HALVINGS = 30


@dataclass(frozen=True)
class Sigmoid:
    """A logistic curve over a score's log-odds, fitted as by Platt (1999)."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, scores: Floats, hits: Bools, weights: Floats) -> "Sigmoid":
        # Platt's goals stop short of 0 and 1, which keeps the fit finite on separable rows.
        n_hits, n_misses = weights[hits].sum(), weights[~hits].sum()
        goals = np.where(hits, (n_hits + 1) / (n_hits + 2), 1 / (n_misses + 2))
        design = np.column_stack([_log_odds(scores), np.ones(len(scores))])
        share = np.average(goals, weights=weights)
        flat = np.array([0.0, np.log(share / (1 - share))])

        def loss(line: Floats) -> float:
            values = design @ line
            return float(weights @ (np.logaddexp(0, values) - goals * values))

        line = flat
        for _ in range(_NEWTON_STEPS):
            fitted = _logistic(design @ line)
            hessian = design.T * (weights * fitted * (1 - fitted)) @ design
            step = np.linalg.lstsq(hessian, design.T @ (weights * (fitted - goals)))[0]
            trials, to_beat = (line - step / 2**times for times in range(_HALVINGS)), loss(line)
            better = next((trial for trial in trials if loss(trial) < to_beat), None)
            if better is None:
                break
            line = better
        # Scores that mislead are ignored, never turned upside down.
        slope, intercept = line if line[0] > 0 else flat
        return cls(float(slope), float(intercept))

    def apply(self, scores: Floats) -> Floats:
        return _logistic(self.slope * _log_odds(scores) + self.intercept)

    def text(self) -> str:
        return f"sigmoid of slope {self.slope:.4g} and intercept {self.intercept:+.4g}"


@dataclass(frozen=True, eq=False)
class Isotonic:
    """The rising curve of least squared error, as straight lines between some points."""

    scores: Floats
    probabilities: Floats

    @classmethod
    def fit(cls, scores: Floats, hits: Bools, weights: Floats) -> "Isotonic":
        from scipy.optimize import isotonic_regression

        distinct, places = np.unique(scores, return_inverse=True)
        totals = np.bincount(places, weights)
        result = isotonic_regression(np.bincount(places, weights * hits) / totals, weights=totals)
        corners = np.union1d(result.blocks[:-1], result.blocks[1:] - 1)
        return cls(distinct[corners], np.clip(result.x[corners], 0, 1))

    def apply(self, scores: Floats) -> Floats:
        return np.interp(scores, self.scores, self.probabilities)

    def text(self) -> str:
        return f"isotonic curve of {len(np.unique(self.probabilities))} levels"


def _log_odds(scores: Floats) -> Floats:
    scores = np.clip(scores, _EDGE, 1 - _EDGE)
    return _LINEAR_UP_TO * np.arcsinh(np.log(scores / (1 - scores)) / _LINEAR_UP_TO)


def _logistic(values: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -values))
