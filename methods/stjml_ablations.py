"""STJML with one part left out. The part's parameter is pinned, so no setting can bring it back."""

from dataclasses import field
from functools import partial

from da_bench import parameters, register

from .stjml import CITATION, STJML

ablation = partial(register, fidelity="follows_reference", citation=CITATION, ablation_of="stjml")


@ablation("stjml_s")
@parameters
class STJMLWithoutSubspace(STJML):
    """STJML without the PCA."""

    subspace_dim: None = field(default=None, init=False)


@ablation("stjml_w")
@parameters
class STJMLWithoutReweighting(STJML):
    """STJML without re-weighting of source rows."""

    reweight: bool = field(default=False, init=False)


@ablation("stjml_m")
@parameters
class STJMLWithoutMarginal(STJML):
    """STJML without the marginal MMD."""

    delta: float = field(default=1.0, init=False)


@ablation("stjml_c")
@parameters
class STJMLWithoutConditional(STJML):
    """STJML without the class-conditional MMD."""

    delta: float = field(default=0.0, init=False)


@ablation("stjml_l")
@parameters
class STJMLWithoutLaplacian(STJML):
    """STJML without the Laplacian."""

    eta: float = field(default=0.0, init=False)
