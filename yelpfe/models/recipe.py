"""The steps of the default model, whether its rows are in memory or streamed.

Binary linear classifiers, the heads, learn from TF-IDF whose columns are also scaled by how well Naive
Bayes says they tell the classes apart. A logistic regression on the heads' scores gives probabilities. All of it is
linear, so it folds into one `Linear`. docs/models.md has the measurements behind the constants.

scikit-learn is imported inside the steps that use it: a cluster's client is then spared a second.
"""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array, kernel
from yelpfe.engine import stop_if_abandoned
from yelpfe.models.job import Problem
from yelpfe.models.linear import Linear
from yelpfe.store.frequencies import smoothed_idf
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.weighting import ModelScheme, Weighting

MIN_DOC_FREQ = 2
ROWS_FOR_STATISTICS = 200  # with fewer, rare terms are kept and nothing is calibrated
PRIOR_REVIEWS = 4  # smooths the Naive Bayes ratios
MAX_PASSES = 5
UPDATES_WANTED = 500_000
RATE_TIMES_PASSES = 1.25
SHARE_BEFORE_AVERAGING = 0.2
L1_STRENGTH = 0.3  # against the summed loss of the training rows: the 1 / C of a linear SVM
BATCHES_PER_PASS = 8  # at least


@dataclass(frozen=True)
class Terms:
    """The columns that a model uses, commonest first so that the weights most often touched share cache lines."""

    scheme: ModelScheme
    columns: Array
    scale: Array

    def weighting(self, n_columns: int) -> Weighting:
        return Weighting.of_some(self.scheme, self.columns, self.scale, n_columns)


def head_classes(problem: Problem) -> Array:
    """For each head, the classes on its positive side: "more than k stars", or else one class against the rest."""
    n_classes = len(problem.classes)
    if problem.source.target.is_ordered or n_classes == 2:
        return np.arange(n_classes) > np.arange(n_classes - 1)[:, None]
    return np.eye(n_classes, dtype=bool)


def choose_terms(scheme: ModelScheme, doc_freq_by_class: Array, n_rows: int, problem: Problem) -> Terms:
    if not problem.uses_terms:
        return Terms(scheme, np.zeros(0, np.int32), np.zeros(0))
    doc_freq = doc_freq_by_class.sum(axis=0, dtype=np.int64)
    order = np.argsort(-doc_freq, kind="stable")
    columns = order[: max(1, np.count_nonzero(doc_freq >= (MIN_DOC_FREQ if n_rows >= ROWS_FOR_STATISTICS else 1)))]
    by_class, doc_freq = doc_freq_by_class[:, columns], doc_freq[columns]
    heads = head_classes(problem)
    squares = sum(_log_count_ratio(by_class[positive].sum(axis=0, dtype=np.int64), doc_freq) ** 2 for positive in heads)
    return Terms(scheme, columns.astype(np.int32), smoothed_idf(doc_freq, n_rows) * (squares / len(heads)) ** 0.25)


def _log_count_ratio(positive: Array, total: Array) -> Array:
    share = (positive.sum() + 1) / (total.sum() + 2)
    odds = (positive + PRIOR_REVIEWS * share) / (total - positive + PRIOR_REVIEWS * (1 - share))
    ratio: Array = np.log(odds * (1 - share) / share)
    return ratio


def weighted_rows(reviews: pa.Table, rows: Array, weighting: Weighting, problem: Problem) -> csr_matrix:
    """What the heads learn from: the terms, then the covariates."""
    terms = weighting.apply(counts_from_arrow(reviews), rows, np.float32).to_scipy()
    return problem.covariates.beside(terms, reviews, rows, problem.source.businesses)


def count_passes(n_rows: int) -> int:
    return min(MAX_PASSES, math.ceil(UPDATES_WANTED / n_rows))


def fit_heads(batches: Iterable[tuple[csr_matrix, Array]], n_updates: int, terms: Terms, problem: Problem) -> Array:
    """A column of weights for each head, with the intercept as its last row.

    `batches` are shuffled, and cover every pass. The result is the mean of the weights after each batch but the
    first few: as good as scikit-learn's mean over every update, at under half the cost.
    """
    import sklearn
    from sklearn.linear_model import SGDClassifier

    positives = head_classes(problem)
    rate = min(1.0, RATE_TIMES_PASSES / count_passes(problem.n_rows))
    is_sparse = problem.penalty == "l1"
    options = {"alpha": 1e-7, "learning_rate": "constant", "eta0": rate, "shuffle": False, "random_state": 0}
    heads = [SGDClassifier("hinge", penalty=None if is_sparse else "l2", **options) for _ in positives]
    total = np.zeros((len(heads), len(terms.columns) + len(problem.covariates.names) + 1), np.float32)
    cuts = np.zeros((len(heads), total.shape[1] - 1 if is_sparse else 0), np.float32)
    n_done = n_averaged = 0
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for X, classes in batches:
            stop_if_abandoned()
            n_done += len(classes)
            share = len(classes) if n_done > SHARE_BEFORE_AVERAGING * n_updates else 0
            n_averaged += share
            for head, positive, weights, cut in zip(heads, positives, total, cuts, strict=True):
                head.partial_fit(X, positive[classes], classes=[False, True])
                if is_sparse:
                    _shrink(head.coef_[0], cut, rate * L1_STRENGTH * n_done / problem.n_rows)
                _add_multiple(weights, share, head.coef_[0], head.intercept_[0])
            del X  # before the next batch is made
    mean: Array = np.ascontiguousarray(total.T) / np.float32(n_averaged)
    return mean


@kernel
def _add_multiple(total: Array, times: int, coef: Array, intercept: float) -> None:
    for i in range(len(coef)):
        total[i] += np.float32(times) * coef[i]
    total[-1] += np.float32(times) * np.float32(intercept)


def _shrink(weights: Array, cut: Array, penalty_so_far: float) -> None:
    """L1 by dual averaging: a weight is the sum of its updates, less the penalty so far, and never past zero.

    `cut` keeps what was taken off. scikit-learn's own L1 forgets that with each `partial_fit`, and so zeroes little.
    """
    weights += cut
    np.clip(weights, -penalty_so_far, penalty_so_far, out=cut)
    weights -= cut


def as_linear(terms: Terms, heads: Array, problem: Problem) -> Linear:
    """Its `scores` are the heads' own."""
    coef = heads.astype(np.float64)
    intercept, coef[-1] = coef[-1].copy(), 0
    return Linear(terms.scheme, problem.settings.n_columns, terms.columns, terms.scale, coef, intercept)


def calibrated(heads: Linear, scores: Array, classes: Array, problem: Problem) -> Linear:
    """`scores` are for rows that the heads did not learn from."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    # A faint row for each class, so that a rare one is there even if it missed this sample.
    every_class = np.arange(len(problem.classes))
    faint = np.full(len(every_class), 0.1)
    regression = LogisticRegression(max_iter=1000)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        regression.fit(
            np.vstack([scores, np.zeros((len(every_class), scores.shape[1]))]),
            np.append(classes, every_class),
            np.append(np.ones(len(classes)), faint),
        )
    mixing, offset = regression.coef_.T, regression.intercept_
    if len(every_class) == 2:
        mixing, offset = mixing * [-0.5, 0.5], offset * [-0.5, 0.5]
    return _mixed(heads, mixing, offset, problem)


def uncalibrated(heads: Linear, problem: Problem) -> Linear:
    """Each class gets the scores of the heads that are for it."""
    return _mixed(heads, head_classes(problem).astype(np.float64), np.zeros(len(problem.classes)), problem)


def _mixed(heads: Linear, mixing: Array, offset: Array, problem: Problem) -> Linear:
    if problem.is_balanced:
        offset = offset - np.log(problem.class_sizes / problem.class_sizes.mean())  # Bayes' rule, with equal priors
    return replace(heads, coef=heads.coef @ mixing, intercept=heads.intercept @ mixing + offset)
