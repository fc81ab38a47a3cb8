"""Rising curves from a class's scores to its probabilities."""

from dataclasses import dataclass

import numpy as np

from labelmill.arrays import Bools, Floats

# Scores nearer than this to 0 or 1 are not told apart.
_EDGE = 1e-15
# A sigmoid is fitted with each of these as its `reach`, and the best is kept.
_REACHES = (0.25, 2.0, 16.0)
_NEWTON_STEPS = 100
_HALVINGS = 30


@dataclass(frozen=True)
class Sigmoid:
    """A logistic curve over a score's log-odds, fitted as by Platt (1999).

    Log-odds beyond about `reach` are compressed first. Otherwise the few wrong answers that a tree
    or naive Bayes gives with certainty would flatten the whole curve.
    """

    slope: float
    intercept: float
    reach: float

    @classmethod
    def fit(cls, scores: Floats, hits: Bools, weights: Floats) -> "Sigmoid":
        # Platt's goals stop short of 0 and 1, which keeps the fit finite on separable rows.
        n_hits, n_misses = weights[hits].sum(), weights[~hits].sum()
        goals = np.where(hits, (n_hits + 1) / (n_hits + 2), 1 / (n_misses + 2))
        fits = [(*_best_line(_log_odds(scores, one), goals, weights), one) for one in _REACHES]
        _, slope, intercept, reach = min(fits)
        return cls(slope, intercept, reach)

    def apply(self, scores: Floats) -> Floats:
        return _logistic(self.slope * _log_odds(scores, self.reach) + self.intercept)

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


def _best_line(values: Floats, goals: Floats, weights: Floats) -> tuple[float, float, float]:
    """Return the least logistic loss, its slope and its intercept, by Newton's method."""
    design = np.column_stack([values, np.ones(len(values))])
    share = np.average(goals, weights=weights)
    flat = np.array([0.0, np.log(share / (1 - share))])

    def loss(line: Floats) -> float:
        log_odds = design @ line
        return float(weights @ (np.logaddexp(0, log_odds) - goals * log_odds))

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
    line = line if line[0] > 0 else flat
    return loss(line), float(line[0]), float(line[1])


def _log_odds(scores: Floats, reach: float) -> Floats:
    scores = np.clip(scores, _EDGE, 1 - _EDGE)
    return reach * np.arcsinh(np.log(scores / (1 - scores)) / reach)


def _logistic(values: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -values))
