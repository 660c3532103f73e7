"""The committee of `auto`, which decides without target labels whether to adapt and how."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from da_bench import DAMethod, EmbeddingMethod, Tags, parameters
from da_bench.embedding import Side
from da_bench.numerics.arrays import Codes, Matrix, class_sizes
from da_bench.numerics.memory import require_floats
from da_bench.numerics.progress import stage
from da_bench.numerics.row_blocks import row_blocks
from da_bench.numerics.sampling import first_rows_by_class
from da_bench.params import Count, Seed

from . import _auto_columns as columns
from . import _auto_estimate as estimate
from ._auto_continuation import continued
from ._auto_shares import share_factors, share_gap, with_target_shares
from ._auto_supervised import fit_blend
from ._auto_transductive import CompactSelfTraining, GuidedSelfTraining, Passes, Squashing, View
from ._auto_weights import Evidence, Thresholds, weigh

#: The models whose time grows faster than the rows learn from about this many of each domain.
_SAMPLE_ROWS = 4000
#: Self-training goes on beyond its samples if a domain has this many times their rows.
_WORTH_CONTINUING = 1.25
#: It then takes at most this many rows of each domain.
_MOST_CONTINUED_ROWS = 100_000
#: No model learns from more cells of a domain than this, since each makes several copies.
_MOST_CELLS = 2**25
#: For a larger target the labels of each pass are not kept, since they would take much memory.
_MOST_ROWS_WITH_PASSES = 50_000


class Opinions(NamedTuple):
    """The probabilities that each part of the committee gives to some rows."""

    unmoved: Matrix
    moved: Matrix
    self_trained: Matrix


@parameters
class Committee(EmbeddingMethod):
    """What `auto` fits on one source and an unlabelled target. `Auto` describes its attributes."""

    tags = Tags(raw_columns=True)

    n_iter: Count = 12
    random_state: Seed = 0

    _predict = DAMethod._predict  # the likeliest class, and not that of the nearest source row

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        C = self.n_classes_
        most_rows = max(_MOST_CELLS // max(Xs.shape[1], 4 * C), _SAMPLE_ROWS)
        floats = 20 * (min(len(Xs), most_rows) + min(len(Xt), most_rows)) * C + 4 * len(Xt) * C
        require_floats(floats, f"auto with {C} classes", "use stjml or dice")
        # The shuffle ignores what the rows hold, so that one changed cell leaves the folds alone.
        rng = np.random.default_rng(self.random_state)
        order, target_order = rng.permutation(len(Xs)), rng.permutation(len(Xt))
        order = order[first_rows_by_class(ys[order], most_rows)]
        Xs, ys = Xs[order], ys[order]
        in_source, in_target = first_rows_by_class(ys, _SAMPLE_ROWS), target_order[:_SAMPLE_ROWS]
        source, labels, target = Xs[in_source], ys[in_source], Xt[in_target]

        summary, pooled = columns.Summary.of(Xs), columns.Summary.of(np.vstack([source, target]))
        # Columns that share a unit are scaled together, and only measured ones can be moved.
        shared, measured = columns.sharing_a_unit(summary), ~pooled.two_valued
        self.unmoved_ = columns.standardising(summary, shared)
        self.blend_, held_out, by_kernel = fit_blend(
            self.unmoved_(Xs), ys, in_source, self.random_state
        )
        self.source_accuracy_ = _accuracy(held_out, labels)
        source_only = self.blend_.predict_proba(self.unmoved_(target))

        Zs, Zt = (columns.filled(self.unmoved_(X)) for X in (source, target))
        self.share_factors_ = share_factors(Zs, labels, Zt, held_out, source_only)
        self.evidence_ = Evidence(
            displacement=columns.displacement(Zs, labels, Zt, measured),
            doubt_ratio=_doubt(source_only) / _doubt(held_out),
            n_alike=int(shared.sum()),
            kernel_deficit=self.source_accuracy_ - _accuracy(by_kernel, labels),
            rows_per_class=len(Xt) / C,
        )
        self.weights_ = weigh(self.evidence_, Thresholds())
        passes = self._adapt(source, labels, target, pooled, shared)
        is_moved = measured & ~shared & (self.weights_.unmoved < 0.5)
        self.moved_features_ = np.flatnonzero(is_moved & columns.differ(self.unmoved_, self.moved_))

        opinions = self._opinions(target, source_only)
        self._estimate_accuracy(opinions, source_only, passes, class_sizes(ys, C))

        # The estimate was calibrated on runs without further passes, so it is made before them.
        in_reach = target_order[:most_rows]
        if passes and max(len(Xs), len(in_reach)) > _WORTH_CONTINUING * _SAMPLE_ROWS:
            self._continue(Xs, ys, Xt[in_reach[:_MOST_CONTINUED_ROWS]])
            opinions = self._opinions(target, source_only)
        votes = self.weights_.vote(*opinions)
        self.power_ = estimate.power_for(votes, self.estimated_accuracy_)
        self.target_shares_ = softmax(estimate.sharpened(votes, self.power_), axis=1).mean(axis=0)
        self.target_probabilities_ = self._probabilities_of_target(Xt, in_target, votes)
        codes: Codes = self.target_probabilities_.argmax(axis=1)
        if len(Xt) <= _MOST_ROWS_WITH_PASSES:
            self._record_passes(codes, in_target, opinions, passes)
        return codes

    def _record_passes(
        self, codes: Codes, sampled: Codes, opinions: Opinions, passes: Passes | None
    ) -> None:
        """Keep the labels that the committee would give after each pass of self-training."""
        for done in range(self.n_iter - 1):
            earlier = codes.copy()
            if passes:
                votes = self.weights_.vote(*opinions[:2], passes.memberships[done])
                earlier[sampled] = votes.argmax(axis=1)
            self._record_pass(earlier)
        self._record_pass(codes)

    def _adapt(
        self, Xs: Matrix, ys: Codes, Xt: Matrix, pooled: columns.Summary, shared: NDArray[np.bool_]
    ) -> Passes | None:
        """Self-train on domains that are scaled alike, move the target, and self-train again."""

        def moved_onto(goal: Matrix) -> columns.Scaling:
            scalings = [columns.standardising(columns.Summary.of(X), shared) for X in (goal, Xt)]
            return columns.moving(self.unmoved_, scalings[0], scalings[1], ~pooled.two_valued)

        both = Squashing.fit(columns.standardising(pooled, shared), np.vstack([Xs, Xt]))
        first_run = CompactSelfTraining(n_iter=self.n_iter)
        self.views_ = [View(both, both, first_run)]
        self._postponed_rows = None
        if not self.weights_.self_training:  # then only `transform` needs the first run
            self.moved_, self._postponed_rows = moved_onto(Xs), (Xs, ys, Xt)
            return None
        stage("self-training, first run")
        first = self.views_[0].fit(Xs, ys, Xt)

        # The less self-training trusts the source's class shares, the more its own ones count.
        belief = self.weights_.clustered * (1 - first_run.trust_)
        goal = with_target_shares(Xs, ys, first.memberships[-1], belief)
        self.moved_ = moved_onto(goal)
        stage("self-training, second run")
        apart = Squashing.fit(self.unmoved_, goal), Squashing.fit(self.moved_, Xt)
        self.views_.append(View(*apart, GuidedSelfTraining(n_iter=self.n_iter)))
        # Moving the target spreads it over all classes, and so hides that some are absent.
        return first.averaged_with(self.views_[1].fit(Xs, ys, Xt, first_run.last_trust_))

    def _continue(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> None:
        """Let both runs of self-training go on with more rows. `Xt` starts with its sample."""
        stage("self-training beyond the sample")
        in_source = first_rows_by_class(ys, _MOST_CONTINUED_ROWS)
        rows = Xs[in_source], ys[in_source], Xt
        self.views_ = [continued(view, *rows, min(len(Xt), _SAMPLE_ROWS)) for view in self.views_]

    def _fitted_views(self) -> list[View]:
        """The runs of self-training. One that `fit` has postponed is made now."""
        if self._postponed_rows and not self.views_[0].model.__sklearn_is_fitted__():
            self.views_[0].fit(*self._postponed_rows)
        return self.views_

    def _estimate_accuracy(
        self, opinions: Opinions, source_only: Matrix, passes: Passes | None, sizes: Matrix
    ) -> None:
        """Estimate the accuracy with and without adapting. `sizes` count the source's rows."""
        committee, clustered = self.weights_.vote(*opinions), self.weights_.clustered
        rows, codes = np.arange(len(committee)), committee.argmax(axis=1)
        deciding = (1 - clustered) * committee + clustered * opinions.self_trained
        kernel_doubt = fragility = 0.0
        if passes:
            by_kernel = softmax(self.blend_.kernel.sharpness * passes.kernel_scores, axis=1)
            kernel_doubt = clustered * (1 - float(by_kernel[rows, codes].mean()))
            fragility = clustered * (passes.disagreement + float(sizes.mean()) ** -0.5)
        changed = 1 - _accuracy(source_only * self.share_factors_, codes)
        self.signs_ = estimate.Signs(
            confidence=float(deciding[rows, codes].mean()),
            kernel_doubt=kernel_doubt,
            upheaval=changed * share_gap(committee.mean(axis=0), sizes / sizes.sum()),
            fragility=fragility,
        )
        self.estimated_accuracy_ = self.signs_.accuracy(self.n_classes_)
        self.accuracy_interval_ = estimate.interval(self.estimated_accuracy_, len(rows), fragility)
        support = committee[rows, source_only.argmax(axis=1)].sum() / committee[rows, codes].sum()
        self.source_only_accuracy_ = self.estimated_accuracy_ * float(support)

    def _probabilities_of_target(self, Xt: Matrix, sampled: Codes, votes: Matrix) -> Matrix:
        """The rows outside the sample, for which there are no `votes` yet, count as new rows."""
        probabilities = np.empty((len(Xt), self.n_classes_))
        probabilities[sampled] = softmax(estimate.sharpened(votes, self.power_), axis=1)
        others = np.delete(np.arange(len(Xt)), sampled)
        for span in row_blocks(len(others), Xt.shape[1]) if len(others) else ():
            stage(f"{len(sampled) + span.start:,} of {len(Xt):,} rows labelled")
            probabilities[others[span]] = self._probabilities(Xt[others[span]])
        return probabilities

    def _opinions(
        self, X: Matrix, source_only: Matrix | None = None, everyone: bool = False
    ) -> Opinions:
        """A part that has no weight gives zeros, unless `everyone` is set.

        `source_only` holds the blend's probabilities for these rows, if they are known already.
        """
        unmoved = moved = self_trained = np.zeros((len(X), self.n_classes_))
        if everyone or self.weights_.unmoved:
            if source_only is None:
                source_only = self.blend_.predict_proba(self.unmoved_(X))
            unmoved = source_only * self.share_factors_
            unmoved /= unmoved.sum(axis=1, keepdims=True)
        if everyone or self.weights_.moved:
            moved = self.blend_.predict_proba(self.moved_(X))
        if everyone or self.weights_.self_training:
            self_trained = np.mean([view.predict_proba(X) for view in self._fitted_views()], axis=0)
        return Opinions(unmoved, moved, self_trained)

    def _class_scores(self, X: Matrix) -> Matrix:
        votes = [self.weights_.vote(*self._opinions(X[span])) for span in row_blocks(*X.shape)]
        return estimate.sharpened(np.vstack(votes), self.power_)

    def _embed(self, X: Matrix, domain: Side) -> Matrix:
        return self._fitted_views()[0].transform(X, domain)


def _accuracy(probabilities: Matrix, codes: Codes) -> float:
    return float(np.mean(probabilities.argmax(axis=1) == codes))


def _doubt(probabilities: Matrix) -> float:
    """The mean lack of confidence, plus 0.01 so that two tiny doubts have a ratio near 1."""
    return 1 - float(probabilities.max(axis=1).mean()) + 0.01
