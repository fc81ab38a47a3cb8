"""Compare systems across data sets by their ranks, as Demšar (2006) advises."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelmill.arrays import Floats
from labelmill.evaluation.metrics import METRICS
from labelmill.evaluation.results import Cell, Results, System
from labelmill.evaluation.significance import ALPHA, holm

#: With fewer, Friedman's approximation is poor, and Wilcoxon's test can find nothing.
FEWEST_DATASETS = 5
# Values that agree to this many decimals are tied.
_DECIMALS = 12


class Ranked(NamedTuple):
    """A system's mean rank, and the p-values of its tests against the reference system."""

    mean_rank: float
    p_nemenyi: float = math.nan
    p_wilcoxon: float = math.nan
    p_holm: float = math.nan


@dataclass(frozen=True)
class Ranks:
    """The systems that have a value on every data set, best first. NaN stands for no test.

    Attributes
    ----------
    reference : System
        The baseline, or else the best.
    critical_difference : float
        Nemenyi's: the least difference of mean ranks that is significant.
    """

    n_datasets: int
    systems: dict[System, Ranked]
    reference: System
    p_friedman: float = math.nan
    critical_difference: float = math.nan

    @property
    def tested(self) -> bool:
        return self.n_datasets >= FEWEST_DATASETS

    @property
    def differ(self) -> bool:
        return self.p_friedman < ALPHA

    def level_with_best(self) -> list[System]:
        """Return the other systems that are within the critical difference of the best."""
        best, *others = self.systems
        limit = self.systems[best].mean_rank + self.critical_difference
        return [one for one in others if not self.differ or self.systems[one].mean_rank < limit]


def rank_systems(results: Results, metric: str, baseline: System | None = None) -> Ranks | None:
    """Rank by one metric. None with only one data set, or one system to rank."""
    columns = {
        system: [results.mean(Cell(dataset, *system), metric) for dataset in results.datasets]
        for system in dict.fromkeys(cell.system for cell in results.cells)
    }
    systems = [system for system, values in columns.items() if not np.isnan(values).any()]
    if len(results.datasets) < 2 or len(systems) < 2:
        return None
    merits = METRICS[metric].sign * np.array([columns[system] for system in systems]).T
    return ranks_of(merits, systems, baseline)


def ranks_of(merits: Floats, systems: list[System], baseline: System | None = None) -> Ranks:
    """Rank a table of shape (n_datasets, n_systems) in which larger is better."""
    merits = merits.round(_DECIMALS)
    places = np.array([_places(-row) for row in merits])
    means = places.mean(axis=0)
    order = np.argsort(means, kind="stable")
    reference = systems.index(baseline) if baseline in systems else int(order[0])
    if len(merits) < FEWEST_DATASETS:
        ranked = {systems[at]: Ranked(float(means[at])) for at in order}
        return Ranks(len(merits), ranked, systems[reference])
    critical, nemenyi = _nemenyi(means, reference, len(merits))
    wilcoxon = [
        math.nan if at == reference else _wilcoxon(column - merits[:, reference])
        for at, column in enumerate(merits.T)
    ]
    rows = np.column_stack([means, nemenyi, wilcoxon, holm(wilcoxon)]).tolist()
    ranked = {systems[at]: Ranked(*rows[at]) for at in order}
    return Ranks(len(merits), ranked, systems[reference], _friedman(places), critical)


def _places(values: Floats) -> Floats:
    """Rank from 1, ties sharing their mean. Importing scipy's would outlast a small report."""
    ascending = np.sort(values)
    return (ascending.searchsorted(values) + ascending.searchsorted(values, "right") + 1) / 2


def _friedman(places: Floats) -> float:
    from scipy import stats

    if np.ptp(places) == 0:
        return 1.0
    if places.shape[1] == 2:
        # For two systems Friedman's test is the sign test, which scipy has under that name only.
        wins, losses = (int((places[:, side] == 1).sum()) for side in (0, 1))
        return float(stats.binomtest(wins, wins + losses).pvalue)
    return float(stats.friedmanchisquare(*places.T).pvalue)


def _nemenyi(means: Floats, reference: int, n_datasets: int) -> tuple[float, Floats]:
    from scipy.stats import studentized_range

    count = len(means)
    error = math.sqrt(count * (count + 1) / (12 * n_datasets))
    p_values = studentized_range.sf(np.abs(means - means[reference]) / error, count, np.inf)
    p_values[reference] = math.nan
    return float(studentized_range.ppf(1 - ALPHA, count, np.inf)) * error, p_values


def _wilcoxon(differences: Floats) -> float:
    from scipy import stats

    # Zeros are dropped here: given any, scipy would switch to a slow or an approximate method.
    differences = differences.round(_DECIMALS)
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) > 1 else 1.0
