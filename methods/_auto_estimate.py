"""How well `auto` expects to have done, and probabilities that agree with that."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from da_bench.numerics.arrays import Matrix

#: The fitted constants; `scripts/study_auto.py` refits them with each dataset left out.
KERNEL_DOUBT_WEIGHT, UPHEAVAL_WEIGHT, MARGIN = 0.85, 1.1, 0.6
#: An estimate has this much error, in units of `Signs.fragility`, even if nothing was adapted.
_LEAST_FRAGILITY = 0.3


class Signs(NamedTuple):
    """What the estimate of the accuracy rests on.

    Attributes
    ----------
    confidence : float
        The mean probability of the chosen labels, by the members that decided them.
    kernel_doubt : float
        Self-training is sure of itself even when it is wrong. This is how far a kernel doubts each
        of its labels, given the labels of all other rows.
    upheaval : float
        The share of labels that adapting changed, times the gap between the class shares of the
        domains. Both are large when classes have been matched wrongly.
    fragility : float
        How easily self-training could have ended elsewhere. It is high if its two runs disagree,
        or if the source has few rows of each class. It widens the interval and moves no estimate.
    """

    confidence: float
    kernel_doubt: float
    upheaval: float
    fragility: float

    def accuracy(self, n_classes: int) -> float:
        """The accuracy to expect, which is never put below that of a random guess."""
        discount = KERNEL_DOUBT_WEIGHT * self.kernel_doubt + UPHEAVAL_WEIGHT * self.upheaval
        return float(np.clip(self.confidence - discount, 1 / n_classes, 0.999))


def own_error(fragility: float) -> float:
    """How far the estimate may be off, in units of `MARGIN`, apart from counting few rows."""
    return _LEAST_FRAGILITY + fragility


def interval(
    accuracy: float, n_rows: int, fragility: float, margin: float = MARGIN
) -> tuple[float, float]:
    """The estimate's own error and that of counting few rows both shrink towards 0% and 100%."""
    error = margin * own_error(fragility) + n_rows**-0.5
    reach = float(error * np.sqrt(accuracy * (1 - accuracy)))
    return max(accuracy - reach, 0.0), min(accuracy + reach, 1.0)


def sharpened(probabilities: Matrix, power: float) -> Matrix:
    """Class scores for the probabilities raised to a power, which changes no label."""
    scores: Matrix = power * np.log(probabilities + 1e-12)
    return scores


def power_for(probabilities: Matrix, confidence: float) -> float:
    """The power that gives the probabilities this mean confidence, within bounds."""

    def excess(power: float) -> float:
        return float(softmax(sharpened(probabilities, power), 1).max(axis=1).mean()) - confidence

    least, most = 0.1, 3.0
    if excess(least) >= 0:
        return least
    return most if excess(most) <= 0 else float(brentq(excess, least, most, xtol=1e-3))
