"""The adapting part of `auto`: self-training that also listens to kernel ridge regression."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from da_bench.embedding import Side
from da_bench.numerics.arrays import Codes, Matrix, class_means, class_sizes, l2
from da_bench.numerics.graphs import Graph
from da_bench.numerics.neighbors import nearest
from da_bench.numerics.subspaces import Subspace, principal_subspace

from . import _self_training_steps as steps
from ._auto_columns import Scaling, filled
from ._auto_kernel import TransductiveRidge
from ._auto_shares import share_gap
from ._auto_weights import passed
from .self_training import SelfTraining


class Passes(NamedTuple):
    """The target's soft labels after each pass, and the kernel's scores given the last of them.

    For the mean of two runs, `disagreement` is the share of rows that they label differently.
    """

    memberships: Matrix
    kernel_scores: Matrix
    disagreement: float = 0.0

    def averaged_with(self, other: "Passes") -> "Passes":
        own, its = (run.memberships[-1].argmax(axis=1) for run in (self, other))
        return Passes(
            (self.memberships + other.memberships) / 2,
            (self.kernel_scores + other.kernel_scores) / 2,
            float(np.mean(own != its)),
        )


class GuidedSelfTraining(SelfTraining):
    """Self-training that also scores the classes by kernel ridge regression.

    Nearest rows can follow a class far along a thin curve, but they say little where all rows are
    far apart. For a kernel it is the other way round. So the kernel counts from the first pass to
    the degree that neighbours are distant, and otherwise only at the end.

    Attributes
    ----------
    sparseness_ : float
        From 0 to 1, how far apart neighbouring target rows are.
    roundness_ : float
        From 0 to 1, how well centroids classify the source, compared with nearest rows.
    trust_, last_trust_ : float
        From 0 to 1, how far the source's class shares were trusted to hold in the target, in the
        first pass and after the last.
    """

    largest_bias: ClassVar[float] = 1.5
    graph_neighbors: ClassVar[int] = 5
    kernel_weight: ClassVar[float] = 0.65
    late_kernel_weight: ClassVar[float] = 0.25
    #: From this mean distance to the nearest row on, the kernel has its full weight in every pass.
    distant: ClassVar[float] = 0.5
    target_centroid_weight: ClassVar[float] = 4.0
    early_temperature: ClassVar[float] = 0.25
    #: If balancing leaves this gap between the class shares, half of the trust in them is lost.
    stubborn_gap: ClassVar[float] = 0.18

    def fit_passes(self, Xs: Matrix, ys: Codes, Xt: Matrix, most_trust: float) -> Passes:
        """Fit, and hand over what is too large to keep in the model."""
        self._most_trust = most_trust
        self._history: list[Matrix] = []
        self._ridge = TransductiveRidge(Xs, ys, Xt, int(ys.max()) + 1)
        self.fit(Xs, ys, Xt)
        kernel_scores = self._ridge.scores(self._history[-1]) + self._ridge.shares
        passes = Passes(np.stack(self._history), kernel_scores)
        del self._history, self._ridge, self._kernel_scores
        return passes

    def _prior(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Matrix:
        self.sparseness_ = min(_distance_to_neighbors(Xt) / self.distant, 1.0)
        self.roundness_ = 1 - passed(_excess_errors_of_centroids(Xs, ys), 0.75)
        shares = class_sizes(ys, self.n_classes_) / len(ys)
        return np.asarray(super()._prior(Xs, ys, Xt) + prior_for_a_dominant_class(shares))

    @property
    def early_say_of_kernel(self) -> float:
        """From 0 to 1. It is high if neighbours are far apart and the classes are round."""
        return float(self.sparseness_ ** (2 - self.roundness_))

    @staticmethod
    def _principal_subspace(k: int | None, *domains: Matrix) -> Subspace:
        """For many columns, randomised axes take a fraction of the time and serve as well."""
        if k is None or min(domains[0].shape[1], sum(map(len, domains))) < 3 * k:
            return principal_subspace(k, *domains)
        pooled = np.vstack(domains)
        mean = pooled.mean(axis=0)
        centred = (pooled - mean).astype(np.float32)
        _, lengths, axes = randomized_svd(centred, k, n_oversamples=30, n_iter=3, random_state=0)
        return Subspace(mean, axes.T.astype(np.float64), lengths.astype(np.float64) ** 2)

    def _centroids(
        self, of_source: Matrix, Zt: Matrix, memberships: Matrix, progress: float
    ) -> Matrix:
        """Round classes are also drawn to their centroids in the target, once those are known."""
        weight = self.target_centroid_weight * self.roundness_ * (1 - self.sparseness_)
        of_target = l2(memberships.T @ Zt + of_source)
        return self.centroid_weight * of_source + weight * progress**2 * of_target

    def _before_smoothing(self, scores: Matrix, memberships: Matrix, progress: float) -> Matrix:
        self._kernel_scores = steps.standardized(self._ridge.scores(memberships))
        at_first = self.early_say_of_kernel
        say = at_first + (1 - at_first) * progress**20
        return mixed(scores, self._kernel_scores, self.kernel_weight * say)

    def _logits(self, scores: Matrix, progress: float) -> Matrix:
        # Soft labels early on keep a wrong match of two classes from setting.
        temperature = self.temperature + self.early_temperature * (1 - progress)
        say = self.late_kernel_weight * progress**20
        return mixed(scores, self._kernel_scores, say) / temperature

    def _trust(self, raw: Matrix, smooth: Matrix, graph: Graph, shares: Matrix) -> float:
        return min(super()._trust(raw, smooth, graph, shares), self._most_trust)

    def _trust_after(self, memberships: Matrix, shares: Matrix, progress: float) -> float:
        """In a noisy target, the first pass cannot tell absent classes from mistakes.

        Balancing mends mistakes within a few passes, so a gap that outlasts them is a true one.
        """
        self.last_trust_ = self.trust_
        if progress >= 0.5:
            n_rows, n_classes = memberships.shape
            found = class_sizes(memberships.argmax(axis=1), n_classes) / n_rows
            by_chance = 0.3 * np.sqrt(n_classes / n_rows)
            self.last_trust_ *= 1 - passed(share_gap(found, shares) - by_chance, self.stubborn_gap)
        return self.last_trust_

    def _end_pass(self, memberships: Matrix) -> None:
        self._history.append(memberships.astype(np.float32))


def mixed(scores: Matrix, others: Matrix, weight_of_others: float) -> Matrix:
    """A weighted mean of two sets of standardised scores, standardised again."""
    return steps.standardized((1 - weight_of_others) * scores + weight_of_others * others)


def prior_for_a_dominant_class(shares: Matrix) -> Matrix:
    """Logits that make up for standardised scores, which forget that one class has most rows."""
    logits: Matrix = np.clip(4 * (shares.max() - 0.5), 0, 1) * np.log(shares)
    return logits


def _distance_to_neighbors(X: Matrix) -> float:
    """One minus the cosine between a centred row and its nearest neighbour, on average."""
    return float(steps.neighborhood(l2(X - X.mean(axis=0)), None, 1)[2].mean())


def _excess_errors_of_centroids(X: Matrix, codes: Codes) -> float:
    """How many more errors the nearest centroid makes than the nearest row, relatively.

    Two points are added to each, so that a ratio of two trifling errors is not large.
    """
    by_centroid = nearest(class_means(X, codes, int(codes.max()) + 1), X)[:, 0]
    by_neighbor = codes[nearest(X)[:, 0]]
    return float(
        (np.mean(by_centroid != codes) + 0.02) / (np.mean(by_neighbor != codes) + 0.02) - 1
    )


class CompactSelfTraining(GuidedSelfTraining):
    """The same in half as many dimensions, so that the two views make different mistakes."""

    dimensions_per_class: ClassVar[int] = 3


@dataclass(frozen=True)
class Squashing:
    """Scales and centres rows, and draws in long tails, which would decide who is a neighbour."""

    scaling: Scaling
    medians: Matrix
    means: Matrix

    @classmethod
    def fit(cls, scaling: Scaling, X: Matrix) -> Self:
        medians = np.median(filled(scaling(X)), axis=0)
        return cls(scaling, medians, cls(scaling, medians, np.zeros(1))(X).mean(axis=0))

    def __call__(self, X: Matrix) -> Matrix:
        squashed: Matrix = np.arcsinh(2 * (filled(self.scaling(X)) - self.medians))
        return squashed - self.means


@dataclass(frozen=True)
class View:
    """One run of self-training, with the scaling of each domain that it works on."""

    source: Squashing
    target: Squashing
    model: SelfTraining

    def squashed(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> tuple[Matrix, Codes, Matrix]:
        """The arguments for fitting the model."""
        return self.source(Xs), ys, self.target(Xt)

    def fit(self, Xs: Matrix, ys: Codes, Xt: Matrix, most_trust: float = 1.0) -> Passes:
        """`most_trust` limits the trust that the target has the source's class shares."""
        assert isinstance(self.model, GuidedSelfTraining)
        return self.model.fit_passes(*self.squashed(Xs, ys, Xt), most_trust)

    def predict_proba(self, X: Matrix) -> Matrix:
        return self.model.predict_proba(self.target(X))

    def transform(self, X: Matrix, domain: Side) -> Matrix:
        squashing = self.source if domain == "source" else self.target
        return self.model.transform(squashing(X), domain)
