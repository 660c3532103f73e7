"""A benchmark for unsupervised domain adaptation."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# In a checkout, methods/ and conf/ lie beside this package; a wheel has them inside it.
if not (Path(__file__).parent / "methods").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from da_bench.data.catalog import load_domains as load_domains
    from da_bench.data.catalog import register_dataset as register_dataset
    from da_bench.embedding import EmbeddingMethod as EmbeddingMethod
    from da_bench.estimators import register_estimator as register_estimator
    from da_bench.experiment.search import select as select
    from da_bench.method import DAMethod as DAMethod
    from da_bench.numerics.reuse import sharing as sharing
    from da_bench.params import parameters as parameters
    from da_bench.pipeline import DAPipeline as DAPipeline
    from da_bench.registry import get_method as get_method
    from da_bench.registry import list_methods as list_methods
    from da_bench.registry import register as register

# Imported on demand, so that `--help` does not wait for scikit-learn.
_HOMES = {
    "DAMethod": "method",
    "DAPipeline": "pipeline",
    "EmbeddingMethod": "embedding",
    "get_method": "registry",
    "list_methods": "registry",
    "load_domains": "data.catalog",
    "parameters": "params",
    "register": "registry",
    "register_dataset": "data.catalog",
    "register_estimator": "estimators",
    "select": "experiment.search",
    "sharing": "numerics.reuse",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
