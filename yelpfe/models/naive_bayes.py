"""scikit-learn's `MultinomialNB()` on the raw counts, which workers sum."""

import numpy as np

from yelpfe.compiled import Array
from yelpfe.engine import Handle
from yelpfe.models.class_counts import add_by_class
from yelpfe.models.job import Job, Problem
from yelpfe.models.linear import Linear
from yelpfe.store.frequencies import narrowed
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.scan import Piece


def fit(job: Job) -> Handle[Linear]:
    return job.runner.submit(_from_totals, job.sum_over(job.census.pieces, "Counting terms", _count), job.problem)


def _count(pieces: list[Piece], problem: Problem) -> Array:
    totals = np.zeros((len(problem.classes), problem.settings.n_columns), np.uint32)
    for piece in pieces:
        examples = problem.source.training(piece, COUNT_COLUMNS)
        classes = examples.class_numbers(problem.classes)
        add_by_class(totals, counts_from_arrow(examples.table), examples.rows, classes, presence_only=False)
    return narrowed(totals)


def _from_totals(totals: Array, problem: Problem) -> Linear:
    """A class's rows add up, so one mean row for each, weighted by the class's size, fits the same model."""
    from sklearn.naive_bayes import MultinomialNB

    sizes = problem.class_sizes
    weights = np.full(len(sizes), sizes.mean()) if problem.is_balanced else sizes
    numbers = np.arange(len(sizes))
    fitted = MultinomialNB().partial_fit(totals / sizes[:, None], numbers, classes=numbers, sample_weight=weights)
    seen = np.flatnonzero(totals.any(axis=0)).astype(np.int32)
    unseen = -np.log(fitted.feature_count_.sum(axis=1) + fitted.alpha * totals.shape[1]) + np.log(fitted.alpha)
    coef = np.ascontiguousarray(np.vstack([fitted.feature_log_prob_[:, seen].T, unseen]))
    return Linear("counts", totals.shape[1], seen, np.ones(len(seen)), coef, fitted.class_log_prior_)
