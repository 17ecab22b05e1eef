"""All the methods, fitted, and how their scores become one order of places."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from scipy.sparse import csr_array

from yelpfe.compiled import Array
from yelpfe.recommenders.als import Als
from yelpfe.recommenders.content import Content
from yelpfe.recommenders.neighbours import Neighbours
from yelpfe.recommenders.places import Places
from yelpfe.recommenders.popular import Popular
from yelpfe.recommenders.users import Users, row_of

POPULAR, BLEND = "popular", "blend"
METHODS = (POPULAR, "content", "neighbours", "als", BLEND)
BLEND_WEIGHTS = {"content": 1.0, "neighbours": 0.3, "als": 1.0}  # docs/recommend.md says how these were chosen
BLEND_NEEDS = "a business file, reviews whose words differ, or users who liked two places or more"


class Personal(Protocol):
    """A method that goes by what someone liked. No score is negative, and 0 means that it can't tell."""

    WHY_ALIKE: ClassVar[str]
    NEEDS: ClassVar[str]

    @property
    def is_empty(self) -> bool: ...

    def scores(self, tastes: csr_array) -> Array:
        """Of every place, for each of some users' rows of likes."""

    def likeness(self, places: Array, others: Array) -> Array:
        """Up to 1, of each place to each of the others."""


@dataclass(frozen=True)
class Recommender:
    places: Places
    users: Users
    popular: Popular
    content: Content
    neighbours: Neighbours
    als: Als

    @property
    def likes(self) -> csr_array:
        return self.neighbours.likes

    @cached_property
    def _personal(self) -> dict[str, Personal]:
        methods: dict[str, Personal] = {"content": self.content, "neighbours": self.neighbours, "als": self.als}
        return {name: method for name, method in methods.items() if not method.is_empty}

    def parts_of(self, method: str) -> dict[str, Personal]:
        """Those that have something to go on."""
        return {name: part for name, part in self._personal.items() if method in (name, BLEND)}

    def lack_of(self, method: str) -> str | None:
        """Why the method has nothing to go on, if so."""
        if method == POPULAR or self.parts_of(method):
            return None
        needs = BLEND_NEEDS if method == BLEND else getattr(self, method).NEEDS
        return f"`{method}` has nothing to go on: it needs {needs}."

    def part_scores(self, method: str, users: Array) -> dict[str, Array]:
        """Users by places, with 0 for the places that they have reviewed."""
        tastes, reviewed = self.likes[users], self.users.reviewed[users].nonzero()
        scores = {name: part.scores(tastes) for name, part in self.parts_of(method).items()}
        for of_part in scores.values():
            of_part[reviewed] = 0
        return scores

    def blend_terms(self, part_scores: dict[str, Array]) -> Iterable[Array]:
        """What each part adds to the blend.

        It is scaled by the user's best place anywhere. So in a city of which `als` knows nothing, `content` decides.
        """
        for name, scores in part_scores.items():
            best = scores.max(axis=1, keepdims=True)
            term = scores * (BLEND_WEIGHTS[name] / np.where(best > 0, best, 1))
            yield term * (self.popular.rating / 5) if name == "content" else term  # it alone is blind to stars

    def reviewed_by(self, user: int) -> Array:
        return row_of(self.users.reviewed, user)

    def best(self, scores: Array, candidates: Array, top: int) -> Array:
        """By score, and then as `popular` has them, which thus fills a list that a method leaves short."""
        listed = np.flatnonzero(candidates & self._has_grounds(scores))
        best: Array = listed[np.lexsort((self.popular.standing[listed], -scores[listed]))[:top]]
        return best

    def position(self, place: int, scores: Array, candidates: Array) -> float:
        """Where `best` would put it, from 0, without sorting. Infinite if nowhere."""
        if not candidates[place] or not (scores[place] or self.popular.n_reviews[place]):
            return np.inf
        wins_tie = self.popular.standing < self.popular.standing[place]
        return int(np.count_nonzero(candidates & ((scores > scores[place]) | (wins_tie & (scores == scores[place])))))

    def _has_grounds(self, scores: Array) -> Array:
        has_grounds: Array = (scores > 0) | (self.popular.n_reviews > 0)
        return has_grounds
