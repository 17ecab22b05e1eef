"""`als`: matrix factorisation for implicit feedback (Hu, Koren and Volinsky, 2008), fitted by `implicit`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from yelpfe.compiled import Array

# docs/recommend.md says how these were chosen.
FACTORS = 128
CONFIDENCE = 280  # in five stars from a place's only fan, beside 1 in a place that was not liked
DAMPING = 0.35  # the confidence falls by this power of a place's fans: liking what all like says little
REGULARIZATION = 400
ITERATIONS = 10
START_SCALE = 0.01
NOISE = 1e-4  # a predicted preference below this is what remains of the random start


@dataclass(frozen=True)
class Als:
    """Users' factors are not kept. They would be most of the model, and one user's take a millisecond to solve for."""

    factors: Array  # of places: Y
    gram: Array  # Y'Y + regularization * I
    confidence: Array  # in five stars for each place

    WHY_ALIKE: ClassVar[str] = "suits the same tastes as {}"
    NEEDS: ClassVar[str] = "users who liked two places or more"

    @classmethod
    def fit(cls, likes: csr_array, seed: int, n_threads: int, on_iteration: Callable[..., None] | None = None) -> Self:
        from implicit.cpu.als import AlternatingLeastSquares
        from threadpoolctl import threadpool_limits

        linking = likes[np.diff(likes.indptr) > 1]  # the others, who are most users, relate no place to another
        n_fans = np.bincount(linking.indices, minlength=likes.shape[1])
        confidence = (CONFIDENCE * n_fans.clip(1) ** -DAMPING).astype(np.float32)
        if not linking.nnz:
            return cls(np.zeros((likes.shape[1], 0), np.float32), np.zeros((0, 0)), confidence)
        linking.data *= confidence[linking.indices]
        regularization = _regularization_for(linking)
        with threadpool_limits(1, "blas"):  # implicit has threads of its own
            model = AlternatingLeastSquares(FACTORS, regularization, iterations=ITERATIONS, num_threads=n_threads)
            model.user_factors, model.item_factors = _start(linking.shape[0], linking.shape[1], seed)
            model.fit(csr_matrix(linking), show_progress=False, callback=on_iteration)
            return cls(model.item_factors, model.YtY + regularization * np.eye(FACTORS), confidence)

    @property
    def is_empty(self) -> bool:
        return not self.factors.size

    def scores(self, tastes: csr_array) -> Array:
        rows = zip(*(np.split(part, tastes.indptr[1:-1]) for part in (tastes.indices, tastes.data)), strict=True)
        scores: Array = np.array([self._user_factors(*row) for row in rows], np.float32) @ self.factors.T
        scores *= scores > NOISE
        return scores

    def likeness(self, places: Array, others: Array) -> Array:
        """The cosine of their factors."""
        these, those = self.factors[places], self.factors[others]
        lengths = np.outer(*(np.sqrt(np.einsum("ij,ij->i", some, some)) for some in (these, those)))
        products = these @ those.T
        likeness: Array = products * (products > NOISE) / lengths.clip(NOISE)
        return likeness

    def _user_factors(self, liked: Array, liking: Array) -> Array:
        """(Y'CY + regularization * I)^-1 Y'Cp, where C holds the confidences and p marks the liked places."""
        factors, confidence = self.factors[liked], self.confidence[liked] * liking
        return np.linalg.solve(self.gram + (factors.T * (confidence - 1)) @ factors, confidence @ factors)


def _start(n_users: int, n_places: int, seed: int) -> tuple[Array, Array]:
    """Centred on zero. From implicit's own start, which is all positive, unrelated places are slow to part."""
    places = np.random.default_rng(seed).standard_normal((n_places, FACTORS), np.float32) * START_SCALE
    return np.zeros((n_users, FACTORS), np.float32), places


def _regularization_for(confidences: csr_array) -> float:
    """Less for a small matrix: beyond its largest singular value, all factors shrink to zero."""
    n_users, n_places = confidences.shape[0], np.count_nonzero(confidences.sum(axis=0))
    singular_value_at_least = confidences.sum() / np.sqrt(n_users * n_places)
    return float(min(REGULARIZATION, singular_value_at_least / 2))
