"""Approximate neighbour search through an inverted-file index of Faiss."""

import numpy as np

from da_bench.errors import InputError
from da_bench.numerics.arrays import Codes, Matrix, l2

# Cells of a fixed size keep the cost of a query nearly independent of the number of rows.
_CELL_ROWS, _CELLS_SEARCHED = 256, 8


def approximate_best(
    reference: Matrix, queries: Matrix, k: int, metric: str, skip_self: bool
) -> Codes:
    """Each query's `k` best rows in the cells nearest to it; -1 where these hold too few."""
    try:
        import faiss
    except ImportError:
        raise InputError("neighbor_search=approximate needs Faiss: pip install faiss-cpu") from None

    width, n_cells = reference.shape[1], max(len(reference) // _CELL_ROWS, 1)
    # Sampled rows serve as centres: k-means would cost more than the search it serves.
    centres = reference[np.random.default_rng(0).choice(len(reference), n_cells, replace=False)]
    kind = faiss.METRIC_L2 if metric == "euclidean" else faiss.METRIC_INNER_PRODUCT
    cells = faiss.IndexFlat(width, kind)
    cells.add(centres if metric == "euclidean" else l2(centres))
    index = faiss.IndexIVFFlat(cells, width, n_cells, kind)
    index.nprobe = _CELLS_SEARCHED
    index.add(reference)
    # Queries of one cell read the same rows, so taking them together keeps those in the cache.
    order = np.argsort(cells.search(queries, 1)[1].ravel(), kind="stable")
    found = np.empty((len(queries), k + skip_self), dtype=np.intp)
    found[order] = index.search(queries.astype(np.float32)[order], k + skip_self)[1]
    if skip_self:
        self_last = np.argsort(found == np.arange(len(found))[:, None], axis=1, kind="stable")
        found = np.take_along_axis(found, self_last[:, :k], axis=1)
    return found
