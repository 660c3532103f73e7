"""Pooled principal components."""

from da_bench import EmbeddingMethod, parameters, register
from da_bench.embedding import Side
from da_bench.numerics.arrays import Codes, Matrix
from da_bench.numerics.subspaces import principal_subspace
from da_bench.params import Count


@register("pca", fidelity="verified", citation="Pearson 1901", cost="one m x m eigenproblem")
@parameters
class PCA(EmbeddingMethod):
    """1-NN on the principal components of both domains together.

    Parameters
    ----------
    n_components : int
        Components kept. They are not whitened.
    """

    n_components: Count = 30

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        self.subspace_ = principal_subspace(self.n_components, Xs, Xt)
        self._cap("n_components", self.subspace_.dim)
        return self._embed_and_label(Xs, ys, Xt)

    def _embed(self, X: Matrix, domain: Side) -> Matrix:
        return self.subspace_.project(X)
