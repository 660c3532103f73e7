"""A partial reconstruction of Discriminative and Geometry-Aware Domain Adaptation."""

from da_bench import parameters, register

from .cdda import CDDA, CITATION
from .ga_da import GADA


@register("dga_da", fidelity="reconstructed", citation=CITATION, cost="n x n solve a pass")
@parameters
class DGADA(GADA, CDDA):
    """The projection of CDDA with the label propagation of GA-DA.

    It has the parameters of both, and is transductive: a new row gets the label of the nearest
    fitted target row.
    """
