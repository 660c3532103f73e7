"""The part of a pipeline that comes before its method, which is all that a benchmark needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from da_bench.core import shipped
from da_bench.core.matrices import is_large_and_sparse
from da_bench.core.method import DAMethod
from da_bench.core.problem import EncodedProblem, Problem
from da_bench.core.registry import get_method
from da_bench.core.types import Mask, Rows
from da_bench.core.validation import as_labels, encode_all_labels
from da_bench.features.layout import find_layout, matrix_of_numbers
from da_bench.features.preprocessing import AUTO, Preprocessor
from da_bench.features.table_encoder import EncodedColumn, TableEncoder
from da_bench.model.examination import Examination
from da_bench.numerics.arrays import Matrix


class Preparation(DAMethod):
    """Column roles, encoders and preprocessing. `DAPipeline` describes the parameters."""

    _examination: Examination | None

    def __init__(
        self,
        method: str | DAMethod | None = None,
        preprocessing: str | Sequence[str] | None = AUTO,
        encoder: Any = None,
        roles: Mapping[str, str] | None = None,
    ) -> None:
        self.method = method
        self.preprocessing = preprocessing
        self.encoder = encoder
        self.roles = roles

    def prepare(self, problem: Problem) -> Problem:
        """Fit all that comes before the method, and return the problem as the method gets it."""
        return self._prepare(problem, {})

    def without_unknown_rows(self, prepared: Problem) -> tuple[Problem, Mask]:
        """Apply the shared rule for unknown classes, unless the method has a rule of its own.

        Returns the problem with only the target rows of `rows_to_fit`, and marks the rejected rows.
        """
        rejected = np.zeros(prepared.X_target.shape[0], dtype=bool)
        if not self._uses_shared_rule:
            return prepared, rejected
        rejected = self.examination_.doubts(self._unscaled[1]).novel & self._filled_rows
        if prepared.y_target is not None:
            rejected &= pd.isna(np.asarray(prepared.y_target, dtype=object))
        closed = replace(prepared, unknown_classes=None)
        return closed.with_target_rows(rows_to_fit(~rejected)), rejected

    @property
    def _uses_shared_rule(self) -> bool:
        is_asked = bool(self.problem_.unknown_classes)
        return is_asked and not self._unfitted_method().tags.unknown_classes

    @property
    def examination_(self) -> Examination:
        """A comparison of the two domains, which is made when it is first needed."""
        if self._examination is None:
            Xs, Xt = self._unscaled
            names: Sequence[str | None] = _numbered_names(Xs)
            if self.table_encoder_ is not None:  # new rows always have new dates
                columns = self.table_encoder_.feature_columns
                names = [None if self.roles_[name].kind == "date" else name for name in columns]
            seen = replace(self.problem_, X_source=Xs).with_source_rows(self.problem_.labelled)
            Xs = seen.X_source
            _, ys, known = encode_all_labels(seen.y_source, Xs.shape[0], seen.y_target, Xt.shape[0])
            joined = EncodedProblem(
                Xs, ys, Xt, np.zeros_like(ys), known
            ).with_known_rows_in_source()
            unknown_classes = seen.unknown_classes if self._uses_shared_rule else None
            self._examination = Examination.of(
                joined.Xs, joined.ys, _rows(Xt, self._filled_rows), names, unknown_classes
            )
        return self._examination

    @property
    def feature_names_out_(self) -> list[str]:
        """The names of the columns that the method is given."""
        if self.table_encoder_ is None:  # made when asked for, since there may be millions
            return self.preprocessor_.names_after(_numbered_names(self._unscaled[0]))
        return self.preprocessor_.names_after(self.table_encoder_.feature_names_)

    def features(self, X: Any, domain: str = "target") -> Matrix:
        """Rows of the given domain as the method gets them."""
        return self.preprocessor_.transform(self._unscaled_features(X, domain), domain)

    def _unscaled_features(self, X: Any, domain: str = "target") -> Matrix:
        if self.table_encoder_ is None:
            gaps, width = self.preprocessor_.accepts_gaps, self.n_features_in_
            rows: Matrix = matrix_of_numbers("X", X, width, gaps, self._takes_sparse)
            return rows
        table = self.table_encoder_.layout.feature_cells("X", X)
        self.table_encoder_.layout.check_cells(table, f"the {domain}")
        return self.table_encoder_.transform(table)

    def _unfitted_method(self) -> DAMethod:
        method = shipped.role("predict") if self.method is None else self.method
        model: DAMethod = get_method(method)() if isinstance(method, str) else clone(method)
        return model

    def _prepare(self, problem: Problem, saved_columns: Mapping[str, EncodedColumn]) -> Problem:
        tags = self._unfitted_method().tags
        self.preprocessor_ = Preprocessor(self.preprocessing, None, tags.raw_columns)
        source, y, target = problem.X_source, problem.y_source, problem.X_target
        if hasattr(source, "columns") or isinstance(source, list | tuple):
            y = as_labels("y_source", y, len(source)) if len(source) else y
        layout = find_layout(source, y, target, self.roles, problem.labelled)
        self.table_encoder_: TableEncoder | None = None
        can_be_sparse = layout is None and tags.sparse_rows and self.preprocessor_.keeps_zeros
        self._takes_sparse = can_be_sparse and is_large_and_sparse(source, target)
        if layout is None:
            gaps = self.preprocessor_.accepts_gaps
            Xs = matrix_of_numbers("X_source", source, None, gaps, self._takes_sparse)
            Xt = matrix_of_numbers("X_target", target, Xs.shape[1], gaps, self._takes_sparse)
            self._remember_columns(None, Xs.shape[1])
            self.roles_ = {}
            self.problem_ = replace(problem, X_source=Xs, X_target=Xt)
            filled = rows_with_values(Xt)
        else:
            self._remember_columns(source, len(layout.roles))
            source = layout.feature_cells("X_source", source)
            target = layout.feature_cells("X_target", target)
            layout.check_cells(source, "the source")
            layout.check_cells(target, "the target")
            self.table_encoder_ = TableEncoder(layout, self.encoder)
            Xs, Xt = self.table_encoder_.fit_transform(source, target, saved_columns)
            self.preprocessor_.groups = self.table_encoder_.groups_
            self.roles_ = layout.roles
            self.problem_ = replace(problem, X_source=source, X_target=target)
            filled = self.table_encoder_.filled_rows(target, Xt)

        self._unscaled = Xs, Xt
        self._filled_rows = rows_to_fit(filled)
        Zs, Zt = self.preprocessor_.fit_transform(Xs, _rows(Xt, self._filled_rows))
        if not self._filled_rows.all():
            Zt = self.preprocessor_.transform(Xt)
        self._examination = None
        return replace(problem, X_source=Zs, X_target=Zt).with_source_rows(problem.labelled)


def rows_to_fit(wanted: Mask) -> Mask:
    """The wanted rows, or all rows if none is wanted, since a method needs a target."""
    return wanted if wanted.any() else ~wanted


def rows_with_values(X: Rows) -> Mask:
    """The rows of a matrix that are not all gaps. The zeros of a sparse row are values."""
    if sparse.issparse(X):
        return np.ones(X.shape[0], dtype=bool)
    return np.asarray(~np.isnan(X).all(axis=1))


def _numbered_names(X: Rows) -> list[str]:
    return [f"x{column}" for column in range(X.shape[1])]


def _rows(X: Matrix, chosen: Mask) -> Matrix:
    """The chosen rows, without a copy if they are all."""
    return X if chosen.all() else X[chosen]
