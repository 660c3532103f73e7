"""A reconstruction of Scatter Component Analysis."""

import numpy as np

from da_bench import EmbeddingMethod, parameters, register
from da_bench.embedding import Side
from da_bench.numerics.arrays import Codes, Matrix, add_to_diagonal, nonzero
from da_bench.numerics.eigen import Pencil
from da_bench.numerics.kernels import KernelExpansion, squared_distances
from da_bench.numerics.memory import require_square
from da_bench.numerics.scatter import between_class, within_class
from da_bench.params import Count, Fraction, NonNegative


@register(
    "sca",
    fidelity="reconstructed",
    citation="Ghifary et al., IEEE TPAMI 2017",
    cost="one n x n eigenproblem",
)
@parameters
class SCA(EmbeddingMethod):
    """In an RBF space, raise total and between-class scatter against domain and class scatter.

    It follows a third party's code; the authors tuned each task, and their values are unknown.

    Parameters
    ----------
    n_components : int
    beta : float in [0, 1]
        Weight of the between-class against the total scatter. The first is a sum and the second
        a mean, so useful values are tiny.
    delta : float
        Weight of the scatter between the domains.
    """

    n_components: Count = 10
    beta: Fraction = 0.001
    delta: NonNegative = 1.0

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        ns, n = len(Xs), len(Xs) + len(Xt)
        require_square(n, 7, "use tca or dice with kernel=rbf and n_landmarks")
        X = np.vstack([Xs, Xt])
        K = squared_distances(X, X)
        gamma = 1 / (float(np.median(K[np.tri(n, k=-1, dtype=bool)])) or float(K.max()) or 1.0)
        np.exp(np.multiply(K, -gamma, out=K), out=K)
        column_means = K.mean(axis=0)
        K -= column_means
        K -= K.mean(axis=1, keepdims=True)

        spread = K.T @ K
        spread *= (1 - self.beta) / n
        spread += self.beta * between_class(K[:ns], ys, self.n_classes_)
        cost = add_to_diagonal(within_class(K[:ns], ys, self.n_classes_), 1e-5)
        cost += K
        gap = np.sqrt(self.delta) * (K[:ns].mean(axis=0) - K[ns:].mean(axis=0))
        cost += np.outer(gap, gap)
        values, B = Pencil(spread, cost).largest(self.n_components)
        self._cap("n_components", len(values))

        B = (B - B.mean(axis=0)) / nonzero(np.sqrt(values))  # centring B centres a new row's kernel
        self.projection_, self.offset_ = KernelExpansion(B, X, "rbf", gamma), column_means @ B
        return self._label_stacked(K @ B, ys)

    def _embed(self, X: Matrix, domain: Side) -> Matrix:
        Z: Matrix = self.projection_(X) - self.offset_
        return Z
