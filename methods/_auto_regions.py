"""Neighbour search among many rows of length 1, in a time that grows linearly with them.

k-means divides the rows into regions. A row's neighbours are sought only among the rows of its own
region and those that are nearest to that region's centre.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from da_bench.numerics.arrays import Codes, Matrix
from da_bench.numerics.clustering import seeded_kmeans
from da_bench.numerics.neighbors import nearest
from da_bench.numerics.sampling import first_rows_by_class

from . import _self_training_steps as steps

_ROWS_IN_A_REGION, _ROWS_SEARCHED = 1500, 4000
#: So many source rows, of all classes, are searched from every region.
_COMMON_SOURCE_ROWS = 500


@dataclass(frozen=True)
class Regions:
    """Some rows, the centres of their regions, and for each region the rows that it searches."""

    rows: Matrix
    centres: Matrix
    searched: list[Codes]

    @classmethod
    def of(cls, rows: Matrix, rng: np.random.Generator) -> Self:
        seeds = rng.choice(len(rows), max(len(rows) // _ROWS_IN_A_REGION, 1), replace=False)
        centres = seeded_kmeans(rows, rows[seeds], max_iter=4)[0]
        own = nearest(centres, rows)[:, 0]
        searched = [
            np.union1d(np.flatnonzero(own == region), _nearest_to(centre, rows))
            for region, centre in enumerate(centres)
        ]
        return cls(rows, centres, searched)

    def _members(self, Z: Matrix) -> Iterator[tuple[int, Codes]]:
        """Each region in which any rows of `Z` lie, and the positions of those rows."""
        own = nearest(self.centres, Z)[:, 0]
        for region in np.unique(own).tolist():
            yield region, np.flatnonzero(own == region)

    def neighborhood(self, Z: Matrix | None, k: int) -> steps.Neighborhood:
        """As `steps.neighborhood`. Without `Z`, the neighbours of the regions' own rows."""
        n_rows = len(self.rows if Z is None else Z)
        k = min(k, len(self.rows) - (Z is None))
        neighbors, weights = np.empty((n_rows, k), dtype=np.intp), np.empty((n_rows, k))
        closest = np.empty(n_rows)
        for region, members in self._members(self.rows if Z is None else Z):
            searched = self.searched[region]
            found = steps.neighborhood(self.rows[searched], None if Z is None else Z[members], k)
            wanted = np.searchsorted(searched, members) if Z is None else slice(None)
            neighbors[members] = searched[found[0][wanted]]
            weights[members], closest[members] = found[1][wanted], found[2][wanted]
        return neighbors, weights, closest

    def class_distances(self, Zs: Matrix, ys: Codes, hub_weight: float) -> tuple[Matrix, Matrix]:
        """As `steps.class_distances`, from the regions' rows to a shuffled source."""
        handicaps = np.zeros(len(Zs))
        if hub_weight:
            to_target = self.neighborhood(Zs, 1)[2]
            handicaps = hub_weight * (to_target.mean() - to_target)
        # With one more column each, the products of the rows have the handicaps taken off.
        source = np.column_stack([Zs, -handicaps])
        by_class = np.empty((len(self.rows), ys.max() + 1))
        common = first_rows_by_class(ys, _COMMON_SOURCE_ROWS)
        for region, members in self._members(self.rows):
            near = np.union1d(common, _nearest_to(self.centres[region], Zs))
            target = np.column_stack([self.rows[members], np.ones(len(members))])
            by_class[members] = steps.class_distances(source[near], ys[near], target, 0)[0]
        return by_class, np.maximum(by_class.min(axis=1), 1e-6)


def _nearest_to(centre: Matrix, rows: Matrix) -> Codes:
    count = min(_ROWS_SEARCHED, len(rows))
    return np.argpartition(rows @ -centre, count - 1)[:count]
