"""Holds out each user's latest review, and sees where every method would have listed its place."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.recommenders.fitting import Fitting
from yelpfe.recommenders.recommender import BLEND, METHODS, Recommender
from yelpfe.recommenders.scope import chosen_places, says_where
from yelpfe.recommenders.visits import Visits
from yelpfe.store.view import View

TOP = 20
MAX_SCORES = 2_000_000_000  # users times places; beyond it, users are sampled
SCORES_PER_BLOCK = 4_000_000
USERS_PER_TASK = 512


@dataclass(frozen=True)
class Quality:
    recall_at_20: float
    ndcg_at_20: float
    note: str | None = None


@dataclass(frozen=True)
class Evaluation:
    methods: dict[str, Quality]
    users: int  # who were scored
    eligible_users: int  # more than those, if they are a sample
    default: str = BLEND

    def __repr__(self) -> str:
        recalls = ", ".join(f"{name} {quality.recall_at_20:.4f}" for name, quality in self.methods.items())
        return f"<Recall@{TOP} for {self.users:,} of {self.eligible_users:,} users: {recalls}>"


def evaluate(fitting: Fitting, view: View) -> Evaluation:
    visits = fitting.gather()
    held_out = visits.latest_of_each_user()
    visits = visits.before(held_out)
    chosen = chosen_places(view, visits.business_ids)
    eligible = _eligible(visits, held_out, chosen)
    n_users = min(len(eligible), MAX_SCORES // len(chosen))
    trials = np.random.default_rng(fitting.seed).permutation(eligible)[:n_users]
    recommender, runner = fitting.fit(visits), fitting.runner
    tasks = np.split(trials, range(USERS_PER_TASK, n_users, USERS_PER_TASK))
    shared = runner.share(recommender), runner.share(chosen), not says_where(view)
    positions = []
    with fitting.engine.progress("Scoring", n_users, "users") as progress, threadpool_limits(1):
        for task, of_task in runner.map(_positions, tasks, *shared):
            positions.extend(of_task)
            progress.advance(len(task))
    by_method = zip(METHODS, np.transpose(positions), strict=True)
    return Evaluation({name: _quality(at, recommender.lack_of(name)) for name, at in by_method}, n_users, len(eligible))


def _eligible(visits: Visits, held_out: Array, chosen: Array) -> Array:
    """Rows of a user and their held-out place. They have other reviews, and none of those is of the same place."""
    users, places = visits.users[held_out], visits.businesses[held_out]
    is_eligible = np.isin(users, visits.users[visits.is_learnt], kind="table") & chosen[places]
    if is_eligible.any():
        is_eligible &= ~visits.reviewed()[users, places]
    if not is_eligible.any():
        raise YelpfeError(
            "No user has reviewed two places and the later one only once, so there is nothing to hold out. "
            "Use more reviews, or wider filters."
        )
    return np.column_stack([users, places])[is_eligible]


def _positions(trials: Array, recommender: Recommender, chosen: Array, is_local: bool) -> list[list[float]]:
    """For each trial, where each method lists its place."""
    positions = []
    no_scores = np.zeros(len(chosen), np.float32)
    for block in np.array_split(trials, min(len(trials), -(-len(trials) * len(chosen) // SCORES_PER_BLOCK))):
        scores = recommender.part_scores(BLEND, block[:, 0])
        if scores:
            scores[BLEND] = np.add.reduce(list(recommender.blend_terms(scores)))
        for row, (user, place) in enumerate(block):
            candidates = recommender.places.candidates(recommender.reviewed_by(user), chosen, TOP, is_local=is_local)
            of_methods = (scores[name][row] if name in scores else no_scores for name in METHODS)
            positions.append([recommender.position(place, of_method, candidates) for of_method in of_methods])
    return positions


def _quality(positions: Array, lack: str | None) -> Quality:
    """With one place to find, the ideal DCG is 1."""
    is_hit = positions < TOP
    note = lack and f"{lack} Its lists are those of `popular`."
    return Quality(float(is_hit.mean()), float((is_hit / np.log2(positions + 2)).mean()), note)
