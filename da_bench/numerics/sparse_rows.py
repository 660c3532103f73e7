"""Weigh the columns of large sparse rows, and project such rows to a few dense columns.

Both follow what is usual for counts of words. TF-IDF damps large counts and gives rare words more
weight. A truncated singular value decomposition (SVD) finds the directions that carry most of the
rows' length.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from da_bench.core.matrices import stack_rows
from da_bench.core.types import Codes, Matrix, Rows
from da_bench.core.types import SparseRows as SparseRows
from da_bench.numerics.arrays import blocks, l2, nonzero
from da_bench.numerics.memory import require_floats

_FEWEST_AXES, _MOST_AXES = 100, 300
_COMMON_COLUMNS = 256


def with_values(X: SparseRows, values: Any) -> SparseRows:
    """The same cells with other values. `X` is not changed."""
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)


def unit_rows(X: Rows) -> Rows:
    """Scale each row, sparse or dense, to length 1; a zero row stays zero."""
    if not sparse.issparse(X):
        return l2(X)
    X = _without_gaps(X)
    lengths = np.sqrt(with_values(X, X.data**2).sum(axis=1))
    return with_values(X, X.data / np.repeat(nonzero(lengths), np.diff(X.indptr)))


def signed_roots(X: Rows) -> Rows:
    """The square root of each cell's size, with the cell's sign, for sparse or dense rows."""
    if sparse.issparse(X):
        return with_values(X, signed_roots(X.data))
    return np.copysign(np.sqrt(np.abs(X)), X)


def nearest_sparse(reference: SparseRows, queries: SparseRows) -> Codes:
    """The index of each query's nearest reference row, by exact Euclidean distance.

    A few common columns make most of the products, and those are far quicker as a dense matrix.
    """
    order = np.argsort(-np.bincount(reference.indices, minlength=reference.shape[1]))
    common, rare = order[:_COMMON_COLUMNS], order[_COMMON_COLUMNS:]
    dense, rest = reference[:, common].toarray().T, reference[:, rare].T.tocsr()
    half_squares = with_values(reference, reference.data**2).sum(axis=1) / 2

    def nearest_in(span: slice) -> Any:
        scores = (queries[span][:, rare] @ rest).toarray()
        scores += queries[span][:, common].toarray() @ dense
        return (scores - half_squares).argmax(axis=1)

    spans = blocks(queries.shape[0], max(2**22 // reference.shape[0], 1))
    return np.concatenate(list(map(nearest_in, spans)))


def _without_gaps(X: SparseRows) -> SparseRows:
    """Each gap is taken as zero, which is what most cells of its column hold."""
    return with_values(X, np.nan_to_num(X.data))


def _damped(X: SparseRows) -> SparseRows:
    return signed_roots(_without_gaps(X))


@dataclass(frozen=True, eq=False)
class SparseScaling:
    """Scales rows in the manner of TF-IDF, which keeps their zeros. It never sees a label.

    Each cell is replaced by its square root and divided by the mean size of its column's non-zero
    roots, so a column's unit does not matter. Rare columns count more than common ones. Each row is
    then scaled to length 1.
    """

    factors: Matrix

    @classmethod
    def fit(cls, Xs: SparseRows, Xt: SparseRows) -> Self:
        """Learn each column's factor from both domains."""
        X = _damped(stack_rows([Xs, Xt]))
        n_rows, width = X.shape
        counts = np.bincount(X.indices[X.data != 0], minlength=width).astype(np.float64)
        typical = np.bincount(X.indices, np.abs(X.data), width) / nonzero(counts)
        rarity = 1 + np.log((1 + n_rows) / (1 + counts))
        # A column that only one row uses links that row to no other.
        return cls((counts > 1) * rarity / nonzero(typical))

    def apply(self, X: SparseRows, domain: str = "target") -> SparseRows:
        """Scale rows of either domain."""
        return unit_rows(with_values(X, _damped(X).data * self.factors[X.indices]))


@dataclass(frozen=True, eq=False)
class SparseProjection:
    """`SparseScaling`, then a truncated SVD of both domains.

    Attributes
    ----------
    columns : ndarray of shape (n_used,)
        The columns that at least two rows use.
    axes : ndarray of shape (n_used, n_components)
        The directions in those columns on which rows are projected.
    """

    scaling: SparseScaling
    columns: Codes
    axes: Any

    @classmethod
    def fit(cls, Xs: SparseRows, Xt: SparseRows, n_classes: int) -> Self:
        """Find two axes a class, within limits. They are approximate, but the same on every run."""
        from sklearn.utils.extmath import randomized_svd

        scaling = SparseScaling.fit(Xs, Xt)
        columns = np.flatnonzero(scaling.factors) if scaling.factors.any() else np.arange(1)
        X = scaling.apply(stack_rows([Xs, Xt]))[:, columns].astype(np.float32)
        rank = min(max(2 * n_classes, _FEWEST_AXES), _MOST_AXES, *X.shape)
        what = f"projecting {len(columns)} sparse columns"
        require_floats(2 * rank * sum(X.shape), what, "leave out the rarest columns")
        _, sizes, axes = randomized_svd(X, rank, n_iter=4, random_state=0)
        kept = sizes >= 1e-3 * sizes[0]
        return cls(scaling, columns, np.ascontiguousarray(axes[kept].T))

    def scaled(self, X: SparseRows) -> SparseRows:
        """The scaled rows, in the columns that are used and in single precision."""
        return self.scaling.apply(X)[:, self.columns].astype(np.float32)

    def coordinates(self, X: SparseRows) -> Matrix:
        """Each row's place on the axes. A row that is unlike all fitted rows lies near zero."""
        return np.asarray(self.scaled(X) @ self.axes, dtype=np.float64)

    def __call__(self, X: SparseRows) -> Matrix:
        """The coordinates, scaled so that each row has length 1."""
        return l2(self.coordinates(X))

    @property
    def leading_columns(self) -> Codes:
        """For each axis, the column that weighs most in it."""
        leading: Codes = self.columns[np.abs(self.axes).argmax(axis=0)]
        return leading
