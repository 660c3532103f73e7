"""The blend of `auto`: a weighted mean of models, its members, that learn from the source alone."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import clone
from threadpoolctl import ThreadpoolController

from da_bench.numerics.arrays import Codes, Matrix, nonzero
from da_bench.numerics.classifiers import boosted_trees
from da_bench.numerics.logistic import TunedLogistic, cross_validated_C
from da_bench.numerics.progress import stage
from da_bench.numerics.sampling import stratified_folds

from ._auto_columns import filled
from ._auto_kernel import KernelRidge, fit_kernel_ridge

#: Beyond this many columns times classes, the kernel is the only member; the rest would be slow.
_LARGEST_PROBLEM = 4000
_LARGEST_FOR_BOOSTING = 1500
#: On fewer rows, boosting adds time and nothing to the forest.
_BOOSTING_ROWS = 200
#: A tree stores a number for each leaf and class. Larger leaves keep those below this many.
_TREE_CELLS = 40_000
#: A source is large if it has more than this many times the sample's rows. Its members are then
#: fitted once, with the sample held out, and each extra tree draws only that many rows.
_SAMPLES_IN_A_LARGE_SOURCE = 4
#: The kernel sees little of a large source, so logistic regression joins it up to this size.
_LARGEST_FOR_LOGISTIC = 20_000
#: On fewer rows, boosting's threads gain little, and on busy cores they cost minutes of waiting.
_ROWS_FOR_THREADS = 100_000


@dataclass(frozen=True)
class Kernel:
    """Kernel ridge regression, with its scores turned into probabilities."""

    ridge: KernelRidge
    sharpness: float

    def predict_proba(self, Z: Matrix) -> Matrix:
        probabilities: Matrix = softmax(self.sharpness * self.ridge.scores(filled(Z)), axis=1)
        return probabilities


@dataclass(frozen=True)
class Average:
    """The mean of classifiers that all know every class."""

    classifiers: list[Any]
    takes_gaps: bool = False

    def predict_proba(self, Z: Matrix) -> Matrix:
        rows = Z if self.takes_gaps else filled(Z)
        with _threads_for(len(rows)):
            mean: Matrix = np.mean([each.predict_proba(rows) for each in self.classifiers], axis=0)
        return mean


@dataclass(frozen=True)
class Blend:
    """Fitted members by name, and their weights."""

    kernel: Kernel
    others: dict[str, Average]
    weights: dict[str, float]

    def predict_proba(self, Z: Matrix) -> Matrix:
        total = self.weights["kernel"] * self.kernel.predict_proba(Z)
        for name, member in self.others.items():
            total += self.weights[name] * member.predict_proba(Z)
        return total


def fit_blend(Z: Matrix, codes: Codes, sample: Codes, seed: int) -> tuple[Blend, Matrix, Matrix]:
    """The blend, its held-out probabilities for the rows of `sample`, and those of its kernel.

    The rows must be shuffled. The kernel's cost is cubic, so it learns from `sample` alone.
    """
    stage("source-only model: kernel")
    ridge, scores = fit_kernel_ridge(filled(Z[sample]), codes[sample], int(codes.max()) + 1)
    kernel = Kernel(ridge, _sharpness(scores, codes[sample]))
    others, held_out = {}, {"kernel": softmax(kernel.sharpness * scores, axis=1)}
    kernel_error = float(np.mean(scores.argmax(axis=1) != codes[sample]))
    with _threads_for(len(Z)):
        for name, member, probabilities in _other_members(Z, codes, sample, kernel_error, seed):
            others[name], held_out[name] = member, probabilities
    stacked = np.stack(list(held_out.values()))
    weights = _mixture_weights(stacked[:, np.arange(len(sample)), codes[sample]])
    blend = Blend(kernel, others, dict(zip(held_out, weights.tolist(), strict=True)))
    return blend, np.tensordot(weights, stacked, axes=1), held_out["kernel"]


def _other_members(
    Z: Matrix, codes: Codes, sample: Codes, kernel_error: float, seed: int
) -> Iterator[tuple[str, Average, Matrix]]:
    """The name and model of each member that suits the data, and its held-out probabilities."""
    n_classes, most_drawn = int(codes.max()) + 1, _SAMPLES_IN_A_LARGE_SOURCE * len(sample)
    is_large, size = len(Z) > most_drawn, Z.shape[1] * n_classes
    folds = [_without_sample(codes, sample)] if is_large else stratified_folds(codes, 4)
    if not folds or size > (_LARGEST_FOR_LOGISTIC if is_large else _LARGEST_PROBLEM):
        return
    rows = filled(Z)

    def cross_fitted(unfitted: Any, X: Matrix) -> tuple[Average, Matrix]:
        fitted, held_out = [], np.full((len(X), n_classes), 1 / n_classes)
        for train, test in folds:
            fitted.append(clone(unfitted).fit(X[train], codes[train]))
            held_out[test] = fitted[-1].predict_proba(X[test])
        return Average(fitted, takes_gaps=X is not rows), held_out[sample]

    stage("source-only model: logistic regression")
    yield "logistic", *cross_fitted(TunedLogistic(cross_validated_C(rows, codes)), rows)
    if size > _LARGEST_PROBLEM:
        return
    stage("source-only model: extra trees")
    forest = _forest(min(len(Z), most_drawn), Z.shape[1], n_classes, seed)
    if is_large:
        member, held_out = cross_fitted(
            forest.set_params(max_samples=min(most_drawn, len(folds[0][0]))), rows
        )
        forest_error = np.mean(held_out.argmax(axis=1) != codes[sample])
    else:
        out_of_bag = _fit_with_out_of_bag(forest, rows, codes)
        member, held_out = Average([forest]), out_of_bag[sample]
        forest_error = np.mean(out_of_bag.argmax(axis=1) != codes)
    yield "forest", member, held_out

    # Where single columns say little, as in learned features, boosting is slow and never wins.
    # Nor can it improve on a forest that makes no mistake.
    promising = forest_error > 0 and (Z.shape[1] <= 100 or forest_error < kernel_error + 0.01)
    if size <= _LARGEST_FOR_BOOSTING and len(Z) >= _BOOSTING_ROWS and promising:
        stage("source-only model: boosted trees")
        # scikit-learn cannot bin a column of gaps, which a fold could make of a sparse one.
        with_gaps = np.where(np.isnan(Z).mean(axis=0) > 0.5, rows, Z)
        yield "boosting", *cross_fitted(_boosting(len(Z), Z.shape[1], seed), with_gaps)


def _without_sample(codes: Codes, sample: Codes) -> tuple[Codes, Codes]:
    """Rows to train on, and rows to hold out: the sample, but for classes with no other row."""
    outside = np.delete(codes, sample)
    held_out = sample[np.isin(codes[sample], outside)]
    return np.delete(np.arange(len(codes)), held_out), held_out


def _threads_for(n_rows: int) -> AbstractContextManager[Any]:
    """Hold boosting, which uses OpenMP, to one thread unless the rows are many."""
    limit: AbstractContextManager[Any] = _openmp().limit(
        limits=1 if n_rows < _ROWS_FOR_THREADS else None
    )
    return limit


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def _boosting(n_rows: int, n_columns: int, seed: int) -> Any:
    return boosted_trees(
        n_rows,
        n_columns,
        max_iter=int(np.clip(1.4 * np.sqrt(n_rows), 30, 150)),
        max_leaf_nodes=16 if n_rows < 5000 else 31,
        max_depth=6 if n_rows < 5000 else None,
        min_samples_leaf=10,
        l2_regularization=1.0,
        random_state=seed,
    )


def _forest(n_rows: int, n_columns: int, n_classes: int, seed: int) -> Any:
    from sklearn.ensemble import ExtraTreesClassifier

    return ExtraTreesClassifier(
        int(np.clip(n_rows // 4, 32, 100)),
        min_samples_leaf=max(1 + (n_rows >= 20 * n_classes), n_rows * n_classes // _TREE_CELLS),
        max_features=1 / 3 if n_columns < 50 else "sqrt",
        bootstrap=True,
        random_state=seed,
    )


def _fit_with_out_of_bag(forest: Any, rows: Matrix, codes: Codes) -> Matrix:
    """Fit the forest, and return each row's probabilities from the trees that did not draw it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some inputs do not have OOB|The number of unique")
        forest.set_params(oob_score=True).fit(rows, codes)
    out_of_bag: Matrix = forest.oob_decision_function_
    del forest.oob_decision_function_
    out_of_bag[~out_of_bag.any(axis=1)] = 1 / out_of_bag.shape[1]  # every tree drew these rows
    return out_of_bag


def _sharpness(scores: Matrix, codes: Codes) -> float:
    """The factor of least log loss. A weak prior keeps it finite when no row is wrong."""

    def loss(logarithm: float) -> float:
        factor = np.exp(logarithm)
        own = log_softmax(factor * scores, axis=1)[np.arange(len(codes)), codes]
        return float(0.2 * factor - own.sum())

    return float(np.exp(minimize_scalar(loss, bounds=(0, 5), method="bounded").x))


def _mixture_weights(likelihoods: Matrix) -> Matrix:
    """The likeliest weights of the members (rows), by EM with a prior of five rows for each."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(100):
        joint = weights[:, None] * (likelihoods + 1e-4)
        counts = (joint / nonzero(joint.sum(axis=0))).sum(axis=1) + 5
        weights = counts / counts.sum()
    return weights
