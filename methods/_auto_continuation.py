"""Self-training that began on samples of two large domains, and goes on with all their rows."""

from dataclasses import replace

import numpy as np

from da_bench.numerics.arrays import (
    Codes,
    Matrix,
    class_sizes,
    class_sums,
    l2,
    one_hot,
    onto_sphere,
    squared_norms,
)

from . import _self_training_steps as steps
from ._auto_regions import Regions
from ._auto_transductive import GuidedSelfTraining, View, mixed, prior_for_a_dominant_class
from .self_training import SelfTraining

_PASSES = 3


class Continuation(SelfTraining):
    """A few more passes, whose time is linear in the rows.

    Neighbours are sought by region. Linear ridge regression takes the place of the kernel, but only
    where neighbours are far apart and the classes are round.
    """

    #: The run on the samples, and its soft labels for the first target rows. `continued` sets them.
    _run: GuidedSelfTraining
    _first_memberships: Matrix

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        run, C, rng = self._run, self.n_classes_, np.random.default_rng(0)
        memberships, labels = np.zeros((len(Xt), C)), one_hot(ys, C)
        memberships[: len(self._first_memberships)] = self._first_memberships
        Xs, Xt, basis = self._fit_axes(Xs, Xt)
        metric, shares = steps.Metric(Xs, ys, Xt, C), class_sizes(ys, C) / len(ys)
        say_of_ridge = run.early_say_of_kernel**3
        for _ in range(_PASSES):
            self.whitening_ = metric.whitening(memberships, run.gap_weight)
            Zs, Zt = l2(Xs @ self.whitening_), l2(Xt @ self.whitening_)
            regions = Regions.of(Zt, rng)
            distances, to_source = regions.class_distances(Zs, ys, run.last_trust_ * run.hub_weight)
            centroids = run._centroids(l2(class_sums(Zs, ys, C)), Zt, memberships, 1.0)
            by_ridge = _left_out_scores(basis, np.vstack([labels, memberships]), shares)
            by_ridge = steps.standardized(by_ridge[len(ys) :])
            raw = steps.class_scores(Zt, centroids, distances)
            raw = mixed(raw, by_ridge, run.kernel_weight * say_of_ridge)

            around = regions.neighborhood(None, run.graph_neighbors)
            scores = steps.smoothed_along(around, raw, to_source, run.anchor_floor)[0]
            scores = mixed(scores, by_ridge, run.late_kernel_weight * say_of_ridge)
            logits = scores / run.temperature + prior_for_a_dominant_class(shares)
            memberships = steps.balanced(logits, shares, run.last_trust_ * run.largest_bias)
        self.regions_ = Regions.of(np.vstack([Zt, Zs]), rng)
        self.rows_, self.probabilities_ = self.regions_.rows, np.vstack([memberships, labels])
        codes: Codes = memberships.argmax(axis=1)
        return codes

    def _fit_axes(self, Xs: Matrix, Xt: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        """Both domains on as many principal axes as the run had, and a basis for the ridge."""
        run, dim = self._run, self._run.subspace_.dim
        self.input_height_, self.height_ = run.input_height_, run.height_
        domains = [onto_sphere(X, self.input_height_) for X in (Xs, Xt)]
        subspace = run._principal_subspace(max(dim, 200), *domains)
        self.subspace_ = subspace._replace(axes=subspace.axes[:, :dim].copy())
        basis = np.vstack([subspace.project(X) for X in domains])
        Z = onto_sphere(basis[:, :dim], self.height_)
        scatters = squared_norms(basis.T)
        basis /= np.sqrt(scatters + 0.1 * scatters.mean() + 1e-12)
        return Z[: len(Xs)], Z[len(Xs) :], basis

    def _nearest_fitted_rows(self, Z: Matrix) -> steps.Neighborhood:
        return self.regions_.neighborhood(Z, GuidedSelfTraining.graph_neighbors)


def continued(view: View, Xs: Matrix, ys: Codes, Xt: Matrix, n_sampled: int) -> View:
    """The view after more passes. It was fitted on the first `n_sampled` rows of `Xt`."""
    assert isinstance(view.model, GuidedSelfTraining)
    model = Continuation()
    model._run, model._first_memberships = view.model, view.model.probabilities_[:n_sampled]
    model.fit(*view.squashed(Xs, ys, Xt))
    del model._run, model._first_memberships
    return replace(view, model=model)


def _left_out_scores(basis: Matrix, memberships: Matrix, shares: Matrix) -> Matrix:
    """Ridge regression's scores for each row, without that row's own soft label."""
    centred = memberships - memberships.sum(axis=1, keepdims=True) * shares
    scores: Matrix = basis @ (basis.T @ centred) - squared_norms(basis)[:, None] * centred
    return scores
