"""k-means whose clusters keep the classes that they start from."""

import numpy as np

from da_bench.numerics.arrays import Codes, Matrix, class_means, class_sizes
from da_bench.numerics.neighbors import nearest


def seeded_kmeans(X: Matrix, centres: Matrix, max_iter: int = 100) -> tuple[Matrix, Codes]:
    """Lloyd's iteration. An empty cluster stays put, where scikit-learn would move it away."""
    assigned = np.full(len(X), -1)
    for _ in range(max_iter):
        previous, assigned = assigned, nearest(centres, X)[:, 0]
        if np.array_equal(previous, assigned):
            break
        occupied = class_sizes(assigned, len(centres)) > 0
        centres = np.where(occupied[:, None], class_means(X, assigned, len(centres)), centres)
    return centres, assigned
