"""Lists of places, each with its reason."""

from dataclasses import dataclass

import numpy as np

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.recommenders.recommender import BLEND, POPULAR, Recommender
from yelpfe.recommenders.users import row_of
from yelpfe.records import Records, as_html

LIKENESS_WEIGHTS = {"content": 0.6, "neighbours": 0.2, "als": 0.2}  # what a place is comes before who goes there
NO_PLACES = np.zeros(0, np.int32)


@dataclass(frozen=True)
class Recommendation:
    business_id: str
    name: str | None
    city: str | None
    state: str | None
    score: float  # on the scale of its method
    reason: str
    method: str  # the one really used


class Recommendations(Records[Recommendation]):
    note: str | None = None  # why the list is not the one that was asked for

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.note, super().__repr__()]))

    def _repr_html_(self) -> str | None:
        return as_html(self.to_pandas(), self.note or "") if self else None


@dataclass(frozen=True)
class Question:
    recommender: Recommender
    method: str
    top: int
    chosen: Array  # the places that pass the filters
    is_local: bool

    def for_user(self, user_id: str) -> Recommendations:
        recommender, user = self.recommender, self.recommender.users.find(user_id)
        if user is None:
            return self._popular(NO_PLACES, f"The store has no review by the user {user_id!r}.")
        known, liked = recommender.reviewed_by(user), row_of(recommender.likes, user)
        if self.method == POPULAR or recommender.lack_of(self.method):
            return self._popular(known, recommender.lack_of(self.method))
        if not len(liked):
            return self._popular(known, "In these reviews, this user gives no place four or five stars.")
        scores = recommender.part_scores(self.method, np.array([user]))
        terms = np.concatenate(list(recommender.blend_terms(scores) if self.method == BLEND else scores.values()))
        places = recommender.best(terms.sum(axis=0), self._candidates(known), self.top)
        found = Recommendations(self._because(place, terms[:, place], liked) for place in places)
        if found and found[0].method == POPULAR:
            found.note = f"`{self.method}` can't relate any of these places to the user's. They are the popular ones."
        return found

    def like(self, business_id: str) -> Recommendations:
        recommender, original = self.recommender, self.recommender.places.find(business_id)
        if original is None:
            raise YelpfeError(f"The store has no business with the id {business_id!r}. Check it.")
        if lack := recommender.lack_of(self.method):
            raise YelpfeError(f"{lack} Choose another method, or add to the store.")
        known, parts = np.array([original]), recommender.parts_of(self.method)
        others = np.flatnonzero(self._candidates(known))
        terms = np.zeros((len(parts), len(self.chosen)))
        for term, (name, part) in zip(terms, parts.items(), strict=True):
            term[others] = part.likeness(known, others)[0] * (LIKENESS_WEIGHTS[name] if self.method == BLEND else 1)
        scores, label = terms.sum(axis=0).clip(max=1), recommender.places.label(original)
        reasons = [part.WHY_ALIKE.format(label) for part in parts.values()]
        found = Recommendations(
            self._listed(place, scores[place], reasons[terms[:, place].argmax()], self.method)
            for place in recommender.best(scores, scores > 0, self.top)
        )
        if len(others) and not found:
            found.note = f"`{self.method}` can't relate any of these places to {label}."
        return found

    def _candidates(self, known: Array) -> Array:
        return self.recommender.places.candidates(known, self.chosen, self.top, is_local=self.is_local)

    def _because(self, place: int, terms: Array, liked: Array) -> Recommendation:
        """Names the liked place that is nearest to it, for the part that did most to list it."""
        if not terms.any():
            return self._as_popular(place)
        part = list(self.recommender.parts_of(self.method).values())[terms.argmax()]
        nearest = liked[part.likeness(np.array([place]), liked).argmax()]
        reason = f"because you liked {self.recommender.places.label(nearest)}"
        return self._listed(place, terms.sum(), reason, self.method)

    def _popular(self, known: Array, why: str | None) -> Recommendations:
        places = self.recommender.best(np.zeros(len(self.chosen)), self._candidates(known), self.top)
        found = Recommendations(map(self._as_popular, places))
        found.note = why and f"{why} These are the popular places."
        return found

    def _as_popular(self, place: int) -> Recommendation:
        popular = self.recommender.popular
        return self._listed(place, popular.rating[place], f"popular: {popular.reason(place)}", POPULAR)

    def _listed(self, place: int, score: float, reason: str, method: str) -> Recommendation:
        record = self.recommender.places.table.slice(place, 1).to_pylist()[0]
        return Recommendation(**record, score=float(score), reason=reason, method=method)
