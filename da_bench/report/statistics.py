"""Which differences are real. Scores have a row a method and a column a task."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from da_bench.numerics.arrays import Matrix

LEVEL = 0.05
_DIGITS = 9  # equal accuracies must tie, whatever the order in which they were summed


def mean_ranks(scores: Matrix) -> Matrix:
    """Each method's rank, averaged over tasks; 1 is best, and ties share their ranks."""
    ranks: Matrix = stats.rankdata(-scores.round(_DIGITS), axis=0).mean(axis=1)
    return ranks


def wilcoxon(differences: Matrix) -> float:
    """The two-sided signed-rank p-value. Tasks with no difference are dropped."""
    rounded = differences.round(_DIGITS)
    if not len(rounded := rounded[rounded != 0]):
        return 1.0
    return float(stats.wilcoxon(rounded, method="exact" if len(rounded) <= 50 else "auto").pvalue)


def holm(p_values: Matrix) -> Matrix:
    """P-values adjusted for their number by Holm's step-down rule."""
    order = np.argsort(p_values)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1.0)[np.argsort(order)]


def against_leader(scores: Matrix) -> Matrix:
    """Holm-adjusted Wilcoxon p-values of each later method against the first."""
    return holm(np.array([wilcoxon(scores[0] - other) for other in scores[1:]]))


@dataclass(frozen=True)
class CriticalDifference:
    """Nemenyi's least significant gap in mean rank, and the spans of ranks that lie within it."""

    gap: float
    cliques: list[tuple[float, float]]


def critical_difference(ranks: Matrix, n_tasks: int) -> CriticalDifference:
    """After Demsar, JMLR 2006."""
    k, ordered = len(ranks), np.sort(ranks)
    quantile = stats.studentized_range.ppf(1 - LEVEL, k, np.inf)
    gap = float(quantile * np.sqrt(k * (k + 1) / (12 * n_tasks)))
    reach = np.searchsorted(ordered, ordered + gap) - 1
    maximal = [i for i in range(k) if reach[i] > i and (i == 0 or reach[i] > reach[i - 1])]
    return CriticalDifference(gap, [(float(ordered[i]), float(ordered[reach[i]])) for i in maximal])
