"""Lloyd's k-means, with a pass over every review for each step."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.latent.matrix import Matrix
from yelpfe.latent.products import add_transposed_times, squared_lengths, times
from yelpfe.store.weighting import Rows

SMALLEST_TOPIC = 2
SETTLED = 5e-4  # the share of the inertia that moving the centres must save to be worth another pass
MAX_PASSES = 30


class Centres(NamedTuple):
    points: Array  # float32, a column for each
    squares: Array  # of their lengths

    @classmethod
    def at(cls, points: Array) -> "Centres":
        return cls(np.ascontiguousarray(points), _squares(points))

    def nearest(self, rows: Rows) -> tuple[Array, Array]:
        """Each row's nearest centre, and their dot product. |x - c|^2 = |x|^2 - 2 x.c + |c|^2."""
        dots = times(rows, self.points)
        nearest = (self.squares - 2 * dots).argmin(axis=1)
        return nearest.astype(np.int32), dots[np.arange(len(dots)), nearest]


class Clusters(NamedTuple):
    centres: Centres  # each review belongs to the nearest
    means: Array  # of the reviews that do
    sizes: Array
    inertia: float  # around the means


def settle(matrix: Matrix, points: Array) -> Clusters:
    """The largest cluster comes first. One that is too small is dissolved, which can only add to the others."""
    for number in range(1, MAX_PASSES + len(points.T)):
        found = _assign(matrix, Centres.at(points), f"k-means, pass {number}")
        order = np.argsort(-found.sizes, kind="stable")
        saving = (found.sizes * _squares(found.means - points)).sum()
        if number < MAX_PASSES and saving > SETTLED * found.inertia:
            points = found.means[:, order[found.sizes[order] >= SMALLEST_TOPIC]]
        elif found.sizes.min() < SMALLEST_TOPIC:
            points = points[:, order[found.sizes[order] >= SMALLEST_TOPIC]]
        else:
            break
    return Clusters(Centres.at(points[:, order]), found.means[:, order], found.sizes[order], found.inertia)


def _assign(matrix: Matrix, centres: Centres, title: str) -> Clusters:
    n_columns, k = centres.points.shape
    total = matrix.sum_up(title, (n_columns + 2, k), np.float32, _add_to_nearest, centres)
    sums, sizes, squares = total[:-2], total[-2], total[-1]
    means = sums / sizes.clip(1)
    inertia = max(0.0, float((squares - sizes * _squares(means)).sum()))
    return Clusters(centres, means, sizes, inertia)


def _add_to_nearest(total: Array, rows: Rows, centres: Centres) -> None:
    """The last two rows of the total are each cluster's size and its sum of squares."""
    (nearest, _), k = centres.nearest(rows), total.shape[1]
    add_transposed_times(total, rows, np.eye(k, dtype=np.float32)[nearest])
    total[-2] += np.bincount(nearest, minlength=k)
    total[-1] += np.bincount(nearest, squared_lengths(rows), k)


def _squares(points: Array) -> Array:
    squares: Array = np.einsum("ij,ij->j", points, points, dtype=np.float64)
    return squares
