"""`popular`: by mean stars, shrunk for few reviews."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from yelpfe.compiled import Array

# Towards the middle of the scale and not towards the mean: of two places that everyone praises, the busier comes first.
PRIOR_STARS = 3
PRIOR_REVIEWS = 10


@dataclass(frozen=True)
class Popular:
    n_reviews: Array
    total_stars: Array
    rating: Array
    standing: Array  # 0 for the best, with unrated places last. It settles every other method's ties

    @classmethod
    def fit(cls, businesses: Array, stars: Array, n_businesses: int) -> Self:
        n_reviews = np.bincount(businesses, minlength=n_businesses)
        total_stars = np.bincount(businesses, stars, n_businesses)
        rating = (total_stars + PRIOR_STARS * PRIOR_REVIEWS) / (n_reviews + PRIOR_REVIEWS)
        standing = np.lexsort((-n_reviews, -rating, n_reviews == 0)).argsort()
        return cls(n_reviews, total_stars, rating.astype(np.float32), standing.astype(np.int32))

    def reason(self, place: int) -> str:
        n_reviews = self.n_reviews[place]
        return f"rated {self.total_stars[place] / n_reviews:.1f} in {n_reviews:,} review{'s' * int(n_reviews != 1)}"
