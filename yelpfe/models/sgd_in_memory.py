"""The default model on few rows. None can be spared for calibration, so that is cross-fitted."""

from typing import Final

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.models import recipe
from yelpfe.models.class_counts import add_by_class
from yelpfe.models.evidence import Evidence
from yelpfe.models.job import Problem
from yelpfe.models.linear import Linear
from yelpfe.store.hashing import draw
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.scan import Piece

SCHEME: Final = "sublinear"
FOLDS = 3


def fit_in_memory(pieces: list[Piece], problem: Problem) -> Linear:
    reviews, classes, lots = _load(pieces, problem)
    rows = np.argsort(lots, kind="stable")  # so the order of the file makes no difference
    heads = _fit(reviews, rows, classes, problem)
    if len(rows) < recipe.ROWS_FOR_STATISTICS:
        return recipe.uncalibrated(heads, problem)
    scores = [
        _scores(_fit(reviews, rows[~np.isin(rows, fold)], classes, problem), reviews, fold, problem)
        for fold in np.array_split(rows, FOLDS)
    ]
    return recipe.calibrated(heads, np.vstack(scores), classes[rows], problem)


def _load(pieces: list[Piece], problem: Problem) -> tuple[pa.Table, Array, Array]:
    tables, classes = [], []
    for piece in pieces:
        examples = problem.source.training(piece, ["review_id", *problem.inputs(SCHEME)])
        tables.append(examples.table.take(examples.rows))
        classes.append(examples.class_numbers(problem.classes))
    table = pa.concat_tables(tables).combine_chunks()
    return table, np.concatenate(classes), draw(table["review_id"], f"order {problem.seed}")


def _scores(heads: Linear, reviews: pa.Table, rows: Array, problem: Problem) -> Array:
    evidence = Evidence.of_stored(reviews, rows, problem.covariates, problem.source.businesses)
    return heads.scores(evidence.counts, rows) + evidence.added_scores(problem.covariates, heads.covariate_coef)


def _fit(reviews: pa.Table, rows: Array, classes: Array, problem: Problem) -> Linear:
    doc_freq = np.zeros((len(problem.classes), problem.settings.n_columns), np.uint32)
    add_by_class(doc_freq, counts_from_arrow(reviews), rows, classes[rows], presence_only=True)
    terms = recipe.choose_terms(SCHEME, doc_freq, len(rows), problem)
    X = recipe.weighted_rows(reviews, rows, terms.weighting(problem.settings.n_columns), problem)
    n_passes = recipe.count_passes(problem.n_rows)
    random, n_batches = np.random.default_rng(problem.seed), min(recipe.BATCHES_PER_PASS, len(rows))
    picks = (pick for _ in range(n_passes) for pick in np.array_split(random.permutation(len(rows)), n_batches))
    batches = ((X[pick], classes[rows[pick]]) for pick in picks)
    return recipe.as_linear(terms, recipe.fit_heads(batches, n_passes * len(rows), terms, problem), problem)
