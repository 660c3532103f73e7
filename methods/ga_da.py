"""A partial reconstruction of Geometry-Aware Domain Adaptation."""

import numpy as np

from da_bench import parameters, register
from da_bench.numerics.arrays import Codes, Matrix, one_hot
from da_bench.numerics.graphs import propagate
from da_bench.numerics.memory import require_square
from da_bench.numerics.neighbors import NeighborClassifier
from da_bench.params import BelowOne, Count, Positive

from .cdda import CITATION
from .jda import JDA


@register("ga_da", fidelity="reconstructed", citation=CITATION, cost="n x n solve a pass")
@parameters
class GADA(JDA):
    """JDA whose pseudo-labels are smoothed over a dense graph of the embedded rows.

    It is transductive: a new row gets the label of the nearest fitted target row.

    Parameters
    ----------
    graph_gamma : float
        The graph's weights are exp(-graph_gamma |z - z'|^2).
    alpha : float in [0, 1)
        How far labels spread; 0 gives JDA. It and `graph_gamma` are the values of DICE's authors,
        and must be tuned together. The other parameters are those of `JDA`.
    """

    n_components: Count = 20
    graph_gamma: Positive = 10.0
    alpha: BelowOne = 0.8

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        require_square(len(Xs) + len(Xt), 1.2, "use jda or cdda, which lack the dense graph")
        return super()._fit(Xs, ys, Xt)

    def _label_stacked(self, Z: Matrix, ys: Codes) -> Codes:
        seeds = one_hot(np.concatenate([ys, super()._label_stacked(Z, ys)]), self.n_classes_)
        codes: Codes = propagate(Z, seeds, self.graph_gamma, self.alpha)[len(ys) :].argmax(axis=1)
        self.classifier_ = NeighborClassifier(Z[len(ys) :], codes)
        return codes
