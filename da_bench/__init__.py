"""A benchmark for unsupervised domain adaptation."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"


class _CheckoutFinder:
    """In a checkout, `methods/` and `conf/` lie beside this package; a wheel has them inside it."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in ("da_bench.conf", "da_bench.methods"):
            return None
        return PathFinder.find_spec(name, [str(Path(__file__).parent.parent)])


if not (Path(__file__).parent / "methods").is_dir():
    sys.meta_path.insert(0, _CheckoutFinder)

if TYPE_CHECKING:
    from da_bench.core.errors import InputError as InputError
    from da_bench.core.estimators import register_estimator as register_estimator
    from da_bench.core.method import DAMethod as DAMethod
    from da_bench.core.problem import EncodedProblem as EncodedProblem
    from da_bench.core.registry import get_method as get_method
    from da_bench.core.registry import list_methods as list_methods
    from da_bench.core.registry import register as register
    from da_bench.core.scores import classifier_scores as classifier_scores
    from da_bench.core.tags import Tags as Tags
    from da_bench.datasets.catalog import load_domains as load_domains
    from da_bench.datasets.catalog import register_dataset as register_dataset
    from da_bench.embedding import EmbeddingMethod as EmbeddingMethod
    from da_bench.evaluation.search import select as select
    from da_bench.model.pipeline import DAPipeline as DAPipeline
    from da_bench.numerics.reuse import sharing as sharing
    from da_bench.params import parameters as parameters
    from da_bench.report.tidy import load_results as load_results

# Imported on demand, so that `--help` does not wait for scikit-learn.
_HOMES = {
    "DAMethod": "core.method",
    "DAPipeline": "model.pipeline",
    "EmbeddingMethod": "embedding",
    "EncodedProblem": "core.problem",
    "InputError": "core.errors",
    "Tags": "core.tags",
    "classifier_scores": "core.scores",
    "get_method": "core.registry",
    "list_methods": "core.registry",
    "load_domains": "datasets.catalog",
    "load_results": "report.tidy",
    "parameters": "params",
    "register": "core.registry",
    "register_dataset": "datasets.catalog",
    "register_estimator": "core.estimators",
    "select": "evaluation.search",
    "sharing": "numerics.reuse",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
