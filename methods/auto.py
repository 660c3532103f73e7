"""The default method: a committee, and its handling of sources, known labels and new classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from da_bench import DAMethod, EmbeddingMethod, EncodedProblem, Tags, parameters, register
from da_bench.embedding import Side
from da_bench.numerics.arrays import Codes, Mask, Matrix, class_sizes
from da_bench.numerics.sampling import shuffled_order
from da_bench.params import Count, Seed

from . import _auto_sources as sources
from ._auto_absent import absence_factors
from ._auto_committee import Committee
from ._auto_estimate import interval
from ._auto_known_labels import Correction, with_typical_rows
from ._auto_sparse import DenseView
from ._auto_unknown import UnknownRows

_SAMPLE_ROWS = 3000
#: The correction learns from this many known rows. Any further ones join the source.
_MOST_KNOWN_ROWS = 400
#: A committee that is less accurate than this may have lost a class, and not found it absent.
_ACCURATE_ENOUGH = 0.8


@register(
    "auto",
    fidelity="original",
    citation="this project",
    cost="supervised models; kernels on 4,000 rows a domain; self-training on up to 100,000",
    caveat="developed on the built-in datasets and 18 others, with their target accuracy in view",
)
@parameters
class Auto(EmbeddingMethod):
    """A committee of source-only models, the same models on a target that is moved onto the
    source, and self-training. Signs that need no target label decide how much weight each has.

    One configuration serves all data, and `docs/auto.md` describes it. It scales the columns
    itself, and accepts gaps. It makes its own use of several sources, known target labels and
    unknown classes.

    Parameters
    ----------
    n_iter : int
        Passes of self-training.
    random_state : int
        Seeds the folds, the samples and the trees.

    Attributes
    ----------
    estimated_accuracy_ : float
        The accuracy to expect on the target, from 0 to 1. No estimate can notice that the meaning
        of the labels has changed.
    accuracy_interval_ : tuple of two floats
        A range that held the true accuracy on about nine tasks in ten.
    source_only_accuracy_ : float
        The accuracy to expect on the target from the source-only models, without adapting.
    source_accuracy_ : float
        The cross-validated accuracy of the source-only models within the source.
    target_shares_ : ndarray of shape (n_classes,)
        The estimated share of each class in the target.
    target_probabilities_ : ndarray of shape (n_target, n_classes)
        What `predict_proba` gives for the target that `fit` was given.
    weights_ : Weights
        The weight of each part of the committee: `unmoved`, `moved` and `self_training`.
    moved_features_ : ndarray
        The positions of the columns that were taken to have an offset or another unit, if that
        counted for most of the vote. Pixels and learned features are not listed.
    domain_weights_ : ndarray of shape (n_sources,)
        Each source's share of the rows that were trained on; 0 for one whose labels are noise.
    evidence_ : Evidence
        The signs from which the weights come.
    """

    tags = Tags(
        raw_columns=True,
        sparse_rows=True,
        several_sources=True,
        target_labels=True,
        unknown_classes=True,
    )

    n_iter: Count = 12
    random_state: Seed = 0

    _predict = DAMethod._predict  # the likeliest class, and not that of the nearest source row

    def _fit_problem(self, problem: EncodedProblem) -> Codes:
        self.dense_view_: DenseView | None = None
        if sparse.issparse(problem.Xs):
            self.dense_view_, problem = DenseView.fit(problem, self.n_classes_)
        Xs, ys, Xt = problem.Xs, problem.ys, problem.Xt
        self.domain_weights_ = np.ones(1)
        if (domains := problem.source_domain).any():
            kept = sources.trusted_rows(Xs, ys, domains)
            self.domain_weights_ = class_sizes(domains[kept], domains.max() + 1) / len(kept)
            Xs, ys = Xs[kept], ys[kept]

        known = np.flatnonzero(problem.known >= 0)
        known = known[shuffled_order(Xt[known])] if len(known) else known
        fitted = np.ones(len(Xt), dtype=bool)
        if problem.unknown_classes:
            seen = replace(problem, Xs=Xs, ys=ys).with_known_rows_in_source()
            self.unknown_ = UnknownRows.fit(seen.Xs, seen.ys, Xt, problem.unknown_classes)
            fitted = ~self.unknown_(Xt)
            fitted = fitted if fitted.any() else ~fitted
        # A source of one class cannot be learnt from without the known rows.
        joining = known[_MOST_KNOWN_ROWS:] if np.ptp(ys) else known
        if len(joining):
            Xs, ys = np.vstack([Xs, Xt[joining]]), np.concatenate([ys, problem.known[joining]])

        accepted = Xt if fitted.all() else Xt[fitted]
        self._fit(Xs, ys, accepted)
        probabilities = np.empty((len(Xt), self.n_classes_))
        probabilities[fitted] = self._with_factors(self.committee_.target_probabilities_)
        del self.committee_.target_probabilities_  # or a saved model would hold them twice
        if not fitted.all():
            probabilities[~fitted] = self._uncorrected(Xt[~fitted])
            self.pseudo_labels_ = []  # the committee's passes lack the rejected rows
        if len(known := known[:_MOST_KNOWN_ROWS]):
            sample = accepted[shuffled_order(accepted)[:_SAMPLE_ROWS]]
            self._learn_from_known_rows((Xs, ys), sample, Xt[known], problem.known[known])
        if self.correction_:
            probabilities = self.correction_(Xt, probabilities)
        self.target_probabilities_ = probabilities
        codes: Codes = probabilities.argmax(axis=1)
        return codes

    def _fit(self, Xs: Matrix, ys: Codes, Xt: Matrix) -> Codes:
        committee = self.committee_ = Committee(n_iter=self.n_iter, random_state=self.random_state)
        codes: Codes = committee.fit_predict(Xs, ys, Xt)
        for earlier in committee.pseudo_labels_:
            self._record_pass(earlier)
        self.weights_, self.evidence_ = committee.weights_, committee.evidence_
        self.moved_features_ = committee.moved_features_[: 0 if self.dense_view_ else None]
        self.source_accuracy_ = committee.source_accuracy_
        self.source_only_accuracy_ = committee.source_only_accuracy_
        self.estimated_accuracy_ = committee.estimated_accuracy_
        self.accuracy_interval_ = committee.accuracy_interval_
        self.factors_ = np.ones(committee.n_classes_)
        if self.weights_.self_training and self.estimated_accuracy_ > _ACCURATE_ENOUGH:
            source_shares = np.unique(ys, return_counts=True)[1] / len(ys)
            self.factors_ = absence_factors(committee, source_shares, Xt)
        self.target_shares_ = self._for_all_classes(committee.target_shares_[None])[0]
        self.correction_: Correction | None = None
        return codes

    def _learn_from_known_rows(
        self, source: tuple[Matrix, Codes], sample: Matrix, rows: Matrix, codes: Codes
    ) -> None:
        """Fit the correction to the known `rows`, and revise the estimates on a target `sample`."""
        before = self._uncorrected(sample)
        if not np.isin(codes, self.committee_.classes_).all():
            rows, codes = with_typical_rows(rows, codes, source, sample, before)
        known, error = (rows, self._uncorrected(rows), codes), 1 - self.source_accuracy_
        self.correction_ = Correction.fit(sample, self.target_shares_, known, error)
        after = self.correction_(sample, before)
        # Where the labels have changed the answers, the earlier ones were wrong.
        changed = float(np.mean(after.argmax(axis=1) != before.argmax(axis=1)))
        self.target_shares_ = after.mean(axis=0)
        self.estimated_accuracy_ = estimate = float(after.max(axis=1).mean())
        self.source_only_accuracy_ = min(self.source_only_accuracy_, max(estimate - changed / 2, 0))
        self.accuracy_interval_ = interval(estimate, len(sample), self.committee_.signs_.fragility)

    def _for_all_classes(self, probabilities: Matrix) -> Matrix:
        """The committee knows only the classes of the source."""
        widened = np.zeros((len(probabilities), self.n_classes_))
        widened[:, self.committee_.classes_] = probabilities
        return widened

    def _uncorrected(self, X: Matrix) -> Matrix:
        """The probabilities before they are corrected with the known target labels."""
        return self._with_factors(self.committee_.predict_proba(X))

    def _with_factors(self, of_committee: Matrix) -> Matrix:
        """The committee's probabilities, lowered for the classes that seem absent."""
        probabilities = self._for_all_classes(of_committee * self.factors_)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def _class_scores(self, X: Matrix) -> Matrix:
        probabilities = self._uncorrected(X)
        if self.correction_:
            probabilities = self.correction_(X, probabilities)
        return np.log(probabilities + 1e-300)

    def _checked_rows(self, X: Any) -> Matrix:
        rows = super()._checked_rows(X)
        return rows if self.dense_view_ is None else self.dense_view_(rows)

    def _unknown_rows(self, X: Matrix) -> Mask:
        return self.unknown_(X)

    def _embed(self, X: Matrix, domain: Side) -> Matrix:
        return self.committee_.transform(X, domain)
