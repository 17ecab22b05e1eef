"""A random forest: workers gather a pool of training rows, and grow scikit-learn trees on samples of it."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.engine import Handle
from yelpfe.models.evidence import Evidence
from yelpfe.models.examples import tasks_over
from yelpfe.models.job import Job, Problem
from yelpfe.models.trees import Forest
from yelpfe.store.hashing import draw
from yelpfe.store.scan import Piece, rows_in

CELLS_IN_THE_POOL = 1 << 25  # 134 MB
ROWS_PER_TREE = 100_000
CELLS_PER_TREE = CELLS_IN_THE_POOL // 2
STEPS_PER_COLUMN = 64
# The smallest leaf grows with the rows and the classes, which bounds the size of a tree.
ROWS_PER_LEAF_ROW = 10_000
USUAL_CLASSES = 5


class Pool(NamedTuple):
    columns: Array
    classes: Array


def fit(job: Job) -> Handle[Forest]:
    runner, n_trees = job.runner, job.problem.n_trees
    pool, trees = _gather(job), []
    with job.engine.progress("Growing trees", n_trees, "trees") as progress:
        for _, tree in runner.map(_grow, range(n_trees), pool, job.shared):
            trees.append(tree)
            progress.advance(1)
    return runner.share(Forest.joined(trees))


def smallest_leaf(n_rows: int, n_classes: int) -> int:
    return max(1, round(n_rows / ROWS_PER_LEAF_ROW * max(1, n_classes / USUAL_CLASSES)))


def _gather(job: Job) -> Handle[Pool]:
    shares = {}
    with job.engine.progress("Sampling rows", job.census.n_rows) as progress:
        for pieces, share in job.runner.as_finished(_sample, tasks_over(job.census.pieces), job.shared):
            shares[pieces[0]] = share
            progress.advance(rows_in(pieces))
    return job.runner.submit(_join_and_round, *(shares[piece] for piece in job.census.pieces if piece in shares))


def _sample(pieces: list[Piece], problem: Problem) -> Pool:
    source, covariates, shares = problem.source, problem.covariates, []
    chance = CELLS_IN_THE_POOL / len(covariates.names) / problem.n_rows
    for piece in pieces:
        examples = source.training(piece, ["review_id", *covariates.inputs])
        examples = examples.where(draw(examples.table["review_id"], f"forest {problem.seed}")[examples.rows] < chance)
        evidence = Evidence.of_stored(examples.table, examples.rows, covariates, source.businesses)
        shares.append(Pool(evidence.dense(covariates), examples.class_numbers(problem.classes)))
    return _join(*shares)


def _join(*shares: Pool) -> Pool:
    return Pool(*map(np.concatenate, zip(*shares, strict=True)))


def _join_and_round(*shares: Pool) -> Pool:
    """Few distinct values leave a tree less to sort and fewer splits to try.

    Thresholds fall between the steps, so the rows to predict need no rounding.
    """
    columns, classes = _join(*shares)
    lowest, span = columns.min(axis=0), np.ptp(columns, axis=0)
    step = np.where(span > 0, span / STEPS_PER_COLUMN, 1)
    columns -= lowest  # in place throughout: the pool is large
    columns /= step
    columns.round(out=columns)
    columns *= step
    columns += lowest
    return Pool(columns, classes)


def _grow(number: int, pool: Pool, problem: Problem) -> Forest:
    """As `RandomForestClassifier` does, but on a copy of the drawn rows by column, which is quicker to search."""
    from sklearn.tree import DecisionTreeClassifier

    random = np.random.default_rng([problem.seed, number])
    n_pooled, width = pool.columns.shape
    n_drawn = min(n_pooled, ROWS_PER_TREE, CELLS_PER_TREE // width)
    rows, times_drawn = np.unique(random.integers(n_pooled, size=n_drawn), return_counts=True)
    classes = pool.classes[rows]
    class_weights = problem.class_sizes.mean() / problem.class_sizes
    tree = DecisionTreeClassifier(
        max_features="sqrt",
        min_samples_leaf=smallest_leaf(n_drawn, len(problem.classes)),
        random_state=random.integers(2**32),
    )
    weights = times_drawn * (class_weights[classes] if problem.is_balanced else 1.0)
    tree.fit(_by_column(pool.columns, rows), classes, weights, check_input=False)
    return Forest.of_tree(tree, len(problem.classes))


def _by_column(columns: Array, rows: Array) -> Array:
    """`columns[rows]` in Fortran order, a few rows at a time so that the transposing stays in cache."""
    copy, step = np.empty((len(rows), columns.shape[1]), np.float32, order="F"), 512
    for first in range(0, len(rows), step):
        copy[first : first + step] = columns[rows[first : first + step]]
    return copy
