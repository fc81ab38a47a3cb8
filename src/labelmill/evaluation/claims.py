"""Claims that a study makes, checked against its numbers cell by cell."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, TypeAlias

from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.results import Cell, Results

Verdict: TypeAlias = Literal["holds", "fails", "not tested"]

# Equal values can differ in their last bits when their terms are summed in another order.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Claim:
    """That each of `subjects` is better than, or the same as, each of `rivals`.

    Attributes
    ----------
    axis : {"method", "learner"}
        What the subjects and rivals are. They are compared with all else equal.
    datasets, metrics, alongside : tuple of str
        Where the claim applies. `alongside` holds titles of the other axis.
    """

    text: str
    relation: Literal["better", "same"]
    axis: Literal["method", "learner"]
    subjects: tuple[str, ...]
    rivals: tuple[str, ...]
    datasets: tuple[str, ...]
    metrics: tuple[str, ...]
    alongside: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """One instance of a claim. A value is NaN where the study has none."""

    dataset: str
    alongside: str
    metric: str
    subject: str
    rival: str
    subject_value: float
    rival_value: float
    verdict: Verdict


@dataclass(frozen=True)
class CheckedClaim:
    claim: Claim
    comparisons: list[Comparison]

    def count(self, verdict: Verdict) -> int:
        return sum(comparison.verdict == verdict for comparison in self.comparisons)

    @property
    def verdict(self) -> str:
        if self.count("fails"):
            return "fails in part" if self.count("holds") else "fails"
        if self.count("holds"):
            return "holds where tested" if self.count("not tested") else "holds"
        return "not tested"


def check(claim: Claim, results: Results) -> CheckedClaim:
    return CheckedClaim(claim, list(_comparisons(claim, results)))


def _comparisons(claim: Claim, results: Results) -> Iterator[Comparison]:
    for dataset, alongside, subject, rival, metric in product(
        claim.datasets, claim.alongside, claim.subjects, claim.rivals, claim.metrics
    ):
        ours, theirs = (
            _value(results, _cell(claim, dataset, title, alongside), metric)
            for title in (subject, rival)
        )
        verdict = _verdict(claim, METRICS[metric].merit(ours - theirs))
        yield Comparison(dataset, alongside, metric, subject, rival, ours, theirs, verdict)


def _cell(claim: Claim, dataset: str, title: str, alongside: str) -> Cell:
    if claim.axis == "method":
        return Cell(dataset, title, alongside)
    return Cell(dataset, alongside, title)


def _value(results: Results, cell: Cell, metric: str) -> float:
    if cell in results.folds and metric in results.metrics:
        return results.mean(cell, metric)
    return math.nan


def _verdict(claim: Claim, lead: float) -> Verdict:
    if math.isnan(lead):
        return "not tested"
    holds = lead > _ROUNDING if claim.relation == "better" else abs(lead) <= _ROUNDING
    return "holds" if holds else "fails"
