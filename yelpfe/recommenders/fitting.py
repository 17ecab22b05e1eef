"""Fits every method to the reviews that are to be learnt from."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.recommenders.als import ITERATIONS, Als
from yelpfe.recommenders.content import RECORD_COLUMNS, Content
from yelpfe.recommenders.neighbours import Neighbours
from yelpfe.recommenders.places import Places, records_of
from yelpfe.recommenders.popular import Popular
from yelpfe.recommenders.profiles import text_profiles
from yelpfe.recommenders.recommender import Recommender
from yelpfe.recommenders.users import Users
from yelpfe.recommenders.visits import Visits
from yelpfe.store.view import View


@dataclass(frozen=True)
class Fitting:
    engine: Engine
    runner: Runner
    view: View  # without filters on places
    seed: int
    n_threads: int  # for ALS; 0 is all

    def gather(self) -> Visits:
        return Visits.gather(self.engine, self.runner, self.view)

    def fit(self, visits: Visits) -> Recommender:
        """A business's own `stars` and `review_count` are never read: they sum up reviews that may be held out."""
        popular, likes = _popular_and_likes(visits)
        text = text_profiles(self.engine, self.runner, self.view, visits, self.seed)
        return Recommender(
            Places.of(self.view, visits.business_ids),
            Users.of(visits.user_ids, visits.reviewed()),
            popular,
            Content.fit(records_of(self.view, visits.business_ids, RECORD_COLUMNS), text),
            Neighbours.fit(likes),
            self._als(likes),
        )

    def _als(self, likes: csr_array) -> Als:
        with self.engine.progress("Factorising", ITERATIONS, "iterations") as progress:
            if self.runner.shares_memory:  # in this thread, which Ctrl-C can stop
                return Als.fit(likes, self.seed, self.n_threads, lambda *_: progress.advance(1))
            return self.runner.call(Als.fit, likes, self.seed, 1)


def _popular_and_likes(visits: Visits) -> tuple[Popular, csr_array]:
    verdicts = visits.verdicts()
    popular = Popular.fit(visits.businesses[verdicts], visits.stars[verdicts], len(visits.business_ids))
    if not len(verdicts) or len(visits.business_ids) < 2:
        raise YelpfeError(
            "There is too little to recommend from: it takes two businesses, and reviews with a business_id and stars. "
            "Use more reviews, or wider filters."
        )
    return popular, visits.likes(verdicts)
