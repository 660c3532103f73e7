"""The built-in methods. Any other file in this folder is loaded as a plugin."""

from .artl import ARTL
from .auto import Auto
from .bda import BDA
from .cdda import CDDA
from .cdml import CDML
from .coral import CORAL
from .dga_da import DGADA
from .dicd import DICD
from .dice import DICE
from .emfs import EMFS
from .ga_da import GADA
from .gfk import GFK
from .ils import ILS
from .jda import JDA
from .jgsa import JGSA
from .kufda import KUFDA
from .ldada import LDADA
from .meda import MEDA
from .nn import NN
from .pca import PCA
from .rtml import RTML
from .sa import SA
from .sca import SCA
from .spl import SPL
from .stjml import STJML
from .stjml_ablations import (
    STJMLWithoutConditional,
    STJMLWithoutLaplacian,
    STJMLWithoutMarginal,
    STJMLWithoutReweighting,
    STJMLWithoutSubspace,
)
from .svm import SVM
from .tca import TCA
from .tda_al import TDAAL
from .tjm import TJM

__all__ = [
    "ARTL",
    "BDA",
    "CDDA",
    "CDML",
    "CORAL",
    "DGADA",
    "DICD",
    "DICE",
    "EMFS",
    "GADA",
    "GFK",
    "ILS",
    "JDA",
    "JGSA",
    "KUFDA",
    "LDADA",
    "MEDA",
    "NN",
    "PCA",
    "RTML",
    "SA",
    "SCA",
    "SPL",
    "STJML",
    "SVM",
    "TCA",
    "TDAAL",
    "TJM",
    "Auto",
    "STJMLWithoutConditional",
    "STJMLWithoutLaplacian",
    "STJMLWithoutMarginal",
    "STJMLWithoutReweighting",
    "STJMLWithoutSubspace",
]
