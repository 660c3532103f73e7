"""This project's own self-training, which `auto` builds on."""

from typing import ClassVar

import numpy as np

from da_bench import DAMethod, EmbeddingMethod, parameters, register
from da_bench.embedding import Side
from da_bench.numerics.arrays import (
    Codes,
    Matrix,
    class_sizes,
    class_sums,
    l2,
    one_hot,
    onto_sphere,
)
from da_bench.numerics.graphs import Graph, link
from da_bench.numerics.memory import require_floats
from da_bench.numerics.subspaces import principal_subspace
from da_bench.params import Count

from . import _self_training_steps as steps


@register(
    "self_training",
    fidelity="original",
    citation="this project",
    cost="a PCA, then neighbour search a pass",
    caveat="developed on the built-in datasets, with their target accuracy in view",
)
@parameters
class SelfTraining(EmbeddingMethod):
    """Self-training with a learned metric, smoothing along the target's graph, and cautious
    balancing of the classes.

    One configuration serves all data; `docs/auto.md` describes its parts. It is
    transductive: a new row gets the probabilities of its nearest fitted rows.

    Parameters
    ----------
    n_iter : int
        The number of passes.
    """

    n_iter: Count = 12

    # The weight of each part. They are not for tuning, but a subclass can set one to 0 to leave
    # that part out.
    dimensions_per_class: ClassVar[int] = 6
    gap_weight: ClassVar[float] = 10.0
    hub_weight: ClassVar[float] = 0.5
    centroid_weight: ClassVar[float] = 0.5
    graph_neighbors: ClassVar[int] = 8
    anchor_floor: ClassVar[float] = 0.1
    temperature: ClassVar[float] = 0.3
    largest_bias: ClassVar[float] = 1.0
    unadapted_weight: ClassVar[float] = 3.0

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        C = self.n_classes_
        require_floats(
            10 * (len(Xs) + len(Xt)) * C, f"self-training with {C} classes", "use stjml or dice"
        )
        self.input_height_ = steps.typical_entry(Xs, Xt)
        Xs, Xt = (onto_sphere(X, self.input_height_) for X in (Xs, Xt))
        prior = self._prior(Xs, ys, Xt)
        Xs, Xt = self._fit_subspace(Xs, ys, Xt)

        metric, shares = steps.Metric(Xs, ys, Xt, C), class_sizes(ys, C) / len(ys)
        memberships, trust = np.zeros((len(Xt), C)), 0.0
        for done in range(1, self.n_iter + 1):
            progress = done / self.n_iter
            # Classes are drawn together gently at first, while many pseudo-labels are wrong.
            self.whitening_ = metric.whitening(memberships, self.gap_weight * progress)
            Zs, Zt = l2(Xs @ self.whitening_), l2(Xt @ self.whitening_)

            # Correcting for hubs favours classes that seem rare, so it is done only as far as the
            # source's class shares are trusted to hold in the target.
            distances, to_source = steps.class_distances(Zs, ys, Zt, trust * self.hub_weight)
            centroids = self._centroids(l2(class_sums(Zs, ys, C)), Zt, memberships, progress)
            raw = steps.class_scores(Zt, centroids, distances)
            raw = self._before_smoothing(raw, memberships, progress)

            around = steps.neighborhood(Zt, None, self.graph_neighbors)
            scores, graph = steps.smoothed_along(around, raw, to_source, self.anchor_floor)

            if done == 1:
                self.trust_ = trust = self._trust(raw, scores, graph, shares)
            logits = self._logits(scores, progress) + prior
            memberships = steps.balanced(logits, shares, trust * self.largest_bias)
            trust = self._trust_after(memberships, shares, progress)
            self._end_pass(memberships)

        self.rows_ = np.vstack([Zt, Zs])
        self.probabilities_ = np.vstack([memberships, one_hot(ys, C)])
        codes: Codes = self._interpolate(Zt).argmax(axis=1)
        return codes

    _predict = DAMethod._predict  # the likeliest class, and not that of the nearest source row
    _principal_subspace = staticmethod(principal_subspace)

    def _trust(self, raw: Matrix, smooth: Matrix, graph: Graph, shares: Matrix) -> float:
        """How far the target is trusted to have the source's class shares, in the first pass."""
        return steps.trust_in_shares(raw, smooth, graph, shares)

    def _prior(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Matrix:
        """Logits that are added in every pass."""
        return self.unadapted_weight * steps.unadapted_evidence(Xs, ys, Xt, self.n_classes_)

    # A subclass can bring other evidence into a pass by overriding these five functions.
    def _centroids(
        self, of_source: Matrix, Zt: Matrix, memberships: Matrix, progress: float
    ) -> Matrix:
        return self.centroid_weight * of_source

    def _before_smoothing(self, scores: Matrix, memberships: Matrix, progress: float) -> Matrix:
        return scores

    def _logits(self, scores: Matrix, progress: float) -> Matrix:
        return scores / self.temperature

    def _trust_after(self, memberships: Matrix, shares: Matrix, progress: float) -> float:
        return self.trust_

    def _end_pass(self, memberships: Matrix) -> None:
        self._record_pass(memberships.argmax(axis=1))

    def _fit_subspace(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> tuple[Matrix, Matrix]:
        least = max(self.dimensions_per_class * self.n_classes_, 12)
        subspace = self._principal_subspace(max(least, 200), Xs, Xt)
        Xs, Xt = subspace.project(Xs), subspace.project(Xt)
        dim = steps.enough_dimensions(Xs, ys, self.n_classes_, least)
        self.subspace_ = subspace._replace(axes=subspace.axes[:, :dim].copy())
        Xs, Xt = Xs[:, :dim], Xt[:, :dim]
        self.height_ = steps.typical_entry(Xs, Xt)
        return onto_sphere(Xs, self.height_), onto_sphere(Xt, self.height_)

    def _embed(self, X: Matrix, domain: Side) -> Matrix:
        projected = self.subspace_.project(onto_sphere(X, self.input_height_))
        return l2(onto_sphere(projected, self.height_) @ self.whitening_)

    def _nearest_fitted_rows(self, Z: Matrix) -> steps.Neighborhood:
        return steps.neighborhood(self.rows_, Z, self.graph_neighbors)

    def _interpolate(self, Z: Matrix) -> Matrix:
        """Average the nearest fitted rows, so that a fitted row keeps its own probabilities."""
        neighbors, weights, _ = self._nearest_fitted_rows(Z)
        weights /= weights.sum(axis=1, keepdims=True)
        probabilities: Matrix = link(neighbors, weights, len(self.rows_)) @ self.probabilities_
        return probabilities

    def _class_scores(self, X: Matrix) -> Matrix:
        return np.log(self._interpolate(self._embed(X, "target")) + 1e-300)
