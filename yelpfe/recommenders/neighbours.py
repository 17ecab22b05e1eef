"""`neighbours`: item to item, by the users who liked both.

The item-by-item matrix is never formed, since one user with 3,000 reviews would put nine million entries in it. A score
goes from the liked places to their fans, and on to what those like.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from yelpfe.compiled import Array

DAMPING = 0.25  # a busy place, and a user who likes everything, count for less by this power of their likes
SHRINKAGE = 5  # so that one shared fan does not make two little-known places twins


@dataclass(frozen=True)
class Neighbours:
    likes: csr_array  # users by places
    fans: csr_array  # its transpose, with each user damped
    lengths: Array  # the square root of each place's overlap with itself

    WHY_ALIKE: ClassVar[str] = "liked by people who liked {}"
    NEEDS: ClassVar[str] = "users who liked two places or more"

    @classmethod
    def fit(cls, likes: csr_array) -> Self:
        fans = likes.T.tocsr()
        squares = fans.data**2
        damping = _damping(likes)[fans.indices]
        fans.data *= damping
        overlaps = csr_array((squares * damping, fans.indices, fans.indptr), fans.shape).sum(axis=1)
        return cls(likes, fans, np.sqrt(overlaps))

    @property
    def is_empty(self) -> bool:
        return bool(np.diff(self.likes.indptr).max(initial=0) < 2)

    def scores(self, tastes: csr_array) -> Array:
        scores: Array = (tastes.multiply(_damping(self.fans)).tocsr() @ self.fans @ self.likes).toarray()
        return scores

    def likeness(self, places: Array, others: Array) -> Array:
        """The cosine of two places' fans, shrunk."""
        overlaps = (self.fans[places] @ self.likes)[:, others].toarray()
        likeness: Array = overlaps / (np.outer(self.lengths[places], self.lengths[others]) + SHRINKAGE)
        return likeness


def _damping(matrix: csr_array) -> Array:
    """For each row."""
    damping: Array = np.diff(matrix.indptr).clip(1).astype(np.float32) ** -DAMPING
    return damping
