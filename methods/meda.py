"""Manifold Embedded Distribution Alignment."""

from da_bench import parameters, register
from da_bench.numerics.arrays import Matrix, l2
from da_bench.numerics.mmd import Groups
from da_bench.params import Count, Fraction

from .artl import ARTL
from .gfk import flow_factor


@register(
    "meda",
    fidelity="verified",
    citation="Wang et al., ACM Multimedia 2018",
    cost="a PCA a domain, one n x n factorisation",
)
@parameters
class MEDA(ARTL):
    """ARTL on GFK's features, with BDA's balance.

    Parameters
    ----------
    n_components : int
        Dimension of GFK's subspaces.
    mu : float in [0, 1]
        Weight of the class-conditional term. The author estimates it with a stochastic SVM; this
        fixed value gives his SURF cells. The other parameters are those of `ARTL`.
    """

    n_components: Count = 20
    mu: Fraction = 0.8

    def _fit_features(self, Xs: Matrix, Xt: Matrix) -> None:
        self.factor_ = flow_factor(self.n_components, Xs, Xt)
        self._cap("n_components", self.factor_.shape[1] // 2)

    def _features(self, X: Matrix) -> Matrix:
        return l2(X @ self.factor_)

    def _contrasts(self, groups: Groups) -> Matrix:
        return groups.joint(self.mu)
