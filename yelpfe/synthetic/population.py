"""Who goes where, and how many stars they give."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from yelpfe.synthetic.catalogue import CITIES, KINDS
from yelpfe.synthetic.draws import Floats, Integers, random_ids, skewed_indices

_REVIEWS_PER_BUSINESS = 25
_REVIEWS_PER_USER = 5
# About as many as in Yelp's own release. Stopping there bounds memory at any number of reviews.
_MAX_BUSINESSES = 150_000
_MAX_USERS = 2_000_000

_HOME_CITY_SHARE = 0.92
_FAVOURITE_KIND_SHARE = 0.5
_FAVOURITE_KIND_BONUS = 0.4
# These cuts give about Yelp's own shares of one to five stars: 15, 8, 10, 21 and 46 percent.
_SATISFACTION_CUTS = (-1.02, -0.65, -0.31, 0.34)


@dataclass(frozen=True)
class Visits:
    """One review an element: its user and its business, as indices into the population, and its stars."""

    users: Integers
    businesses: Integers
    stars: Integers


@dataclass(frozen=True)
class Population:
    """Businesses and users, with the hidden traits that their reviews reveal."""

    business_ids: pa.Array
    quality: Floats  # by city, kind and place among its rivals; a business's index is its flat index here
    user_ids: pa.Array
    home_city: Integers
    favourite_kind: Integers
    generosity: Floats

    @classmethod
    def invent(cls, rng: np.random.Generator, reviews: int) -> Self:
        businesses = min(reviews // _REVIEWS_PER_BUSINESS, _MAX_BUSINESSES)
        rivals = max(1, businesses // (len(CITIES) * len(KINDS)))
        quality = rng.normal(scale=0.6, size=(len(CITIES), len(KINDS), rivals))
        users = max(1, min(reviews // _REVIEWS_PER_USER, _MAX_USERS))
        return cls(
            business_ids=random_ids(rng, quality.size),
            quality=quality,
            user_ids=random_ids(rng, users),
            home_city=skewed_indices(rng, len(CITIES), users),
            favourite_kind=rng.integers(len(KINDS), size=users),
            generosity=rng.normal(scale=0.4, size=users),
        )

    def city_of(self, businesses: Integers) -> Integers:
        return np.unravel_index(businesses, self.quality.shape)[0]

    def kind_of(self, businesses: Integers) -> Integers:
        return np.unravel_index(businesses, self.quality.shape)[1]

    def draw_visits(self, rng: np.random.Generator, count: int) -> Visits:
        users = skewed_indices(rng, len(self.user_ids), count)
        favourites = self.favourite_kind[users]
        cities = _mostly(rng, self.home_city[users], _HOME_CITY_SHARE, len(CITIES))
        kinds = _mostly(rng, favourites, _FAVOURITE_KIND_SHARE, len(KINDS))
        places = skewed_indices(rng, self.quality.shape[2], count)
        satisfaction = (
            self.quality[cities, kinds, places]
            + self.generosity[users]
            + _FAVOURITE_KIND_BONUS * (kinds == favourites)
            + rng.normal(size=count)
        )
        return Visits(
            users=users,
            businesses=np.ravel_multi_index((cities, kinds, places), self.quality.shape),
            stars=1 + np.digitize(satisfaction, _SATISFACTION_CUTS),
        )


class Tally:
    """Running totals of the visits so far."""

    def __init__(self, population: Population) -> None:
        self.review_counts = np.zeros(len(population.business_ids), dtype=np.int64)
        self.star_sums = np.zeros_like(self.review_counts)
        self._has_reviewed = np.zeros(len(population.user_ids), dtype=np.bool_)

    def add(self, visits: Visits) -> None:
        np.add.at(self.review_counts, visits.businesses, 1)
        np.add.at(self.star_sums, visits.businesses, visits.stars)
        self._has_reviewed[visits.users] = True

    @property
    def businesses(self) -> int:
        return int(np.count_nonzero(self.review_counts))

    @property
    def users(self) -> int:
        return int(np.count_nonzero(self._has_reviewed))


def _mostly(rng: np.random.Generator, usual: Integers, share: float, choices: int) -> Integers:
    """The usual choice for `share` of the elements, and any choice for the rest."""
    return np.where(rng.random(len(usual)) < share, usual, rng.integers(choices, size=len(usual)))
