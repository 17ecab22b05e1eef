"""The default model, out of core: one look for the weighting, then shards that learn side by side."""

import math
from typing import Final, NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401 (only a BLAS that is loaded can be limited)
from scipy.sparse import csr_matrix, vstack
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array, Scratch
from yelpfe.engine import Handle
from yelpfe.featurize import forget_featurizer
from yelpfe.memory import release_spare_memory
from yelpfe.models import recipe
from yelpfe.models.batches import Chunk, shuffled_batch
from yelpfe.models.class_counts import add_by_class
from yelpfe.models.examples import Examples
from yelpfe.models.job import Job, Problem
from yelpfe.models.lanes import Lane, Stretch, deal, mix, spread
from yelpfe.models.linear import Linear
from yelpfe.models.sgd_in_memory import fit_in_memory
from yelpfe.store.frequencies import narrowed
from yelpfe.store.hashing import draw
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.scan import rows_in

SCHEME: Final = "presence"  # as accurate as sublinear counts, with half as much to read
ROWS_IN_MEMORY = 50_000
TERMS_IN_MEMORY = 14_000_000
ROWS_TO_STREAM = 1000  # fewer, however long, would leave too few for calibration
ROWS_FOR_WEIGHTING = 1_000_000  # its figures are estimates, which more rows hardly move
RARE_SHARE = 0.05  # in a sorted file, a rarer class could fall between the runs of a sample
TERMS_PER_BATCH = 2_500_000
# Averaging small shards costs accuracy, so their size grows along with their number: 2 from 300,000 rows, 4 from
# 1.2 million, 8 from 4.8 million.
SMALLEST_SHARD = 75_000
CALIBRATION_SHARE = 0.05
CALIBRATION_ROWS = 20_000


def fit(job: Job) -> Handle[Linear]:
    problem, shared, runner = job.problem, job.shared, job.runner
    shortest, longest = problem.settings.ngrams
    n_terms = job.census.n_words * (longest - shortest + 1) + problem.n_rows * len(problem.covariates.of_vectors.names)
    is_small = problem.n_rows <= ROWS_IN_MEMORY and n_terms <= TERMS_IN_MEMORY
    if is_small or problem.n_rows < ROWS_TO_STREAM:
        return runner.submit(fit_in_memory, job.census.pieces, shared)

    has_rare_class = problem.class_sizes.min() < RARE_SHARE * problem.n_rows
    sample = spread(job.census.pieces, problem.n_rows if has_rare_class else ROWS_FOR_WEIGHTING)
    plan = runner.submit(_plan, job.sum_over(sample, "Weighting terms", _count_documents), rows_in(sample), shared)
    shards = deal(job.census.pieces, count_shards(problem.n_rows))
    waiting: dict[int, Handle[_Shard]] = {}
    total, n_added = None, 0
    # Each `partial_fit` calls BLAS once, whose threads would then spin on the cores that the shards need.
    with threadpool_limits(1), job.engine.progress("Learning", problem.n_rows) as progress:
        for (number, lanes), shard in runner.as_finished(_fit_shard, enumerate(shards), plan, shared):
            waiting[number] = shard
            while n_added in waiting:  # in a fixed order, as these are floats; and soon, to free the memory
                total = runner.submit(_add_shard, total, waiting.pop(n_added), urgent=True)
                n_added += 1
            progress.advance(_rows_in(lanes))
    return runner.submit(_average_and_calibrate, total, len(shards), plan, shared)


def count_shards(n_rows: int) -> int:
    return int(2 ** max(0, math.floor(math.log2(n_rows / SMALLEST_SHARD) / 2)))


def _is_set_aside(examples: Examples, problem: Problem) -> Array:
    """For calibration."""
    lots = draw(examples.table["review_id"], f"calibration {problem.seed}")[examples.rows]
    is_set_aside: Array = lots < min(CALIBRATION_SHARE, CALIBRATION_ROWS / problem.n_rows)
    return is_set_aside


def _count_documents(stretches: list[Stretch], problem: Problem) -> Array:
    doc_freq = np.zeros((len(problem.classes), problem.settings.n_columns), np.uint32)
    for stretch in stretches:
        examples = problem.source.along(stretch, ["review_id", "term_ids"])
        examples = examples.where(~_is_set_aside(examples, problem))
        classes = examples.class_numbers(problem.classes)
        add_by_class(doc_freq, counts_from_arrow(examples.table), examples.rows, classes, presence_only=True)
    return narrowed(doc_freq)


class _Plan(NamedTuple):
    terms: recipe.Terms
    batch_rows: int


def _plan(doc_freq_by_class: Array, n_rows: int, problem: Problem) -> _Plan:
    terms_per_review = max(1, int(doc_freq_by_class.sum(dtype=np.int64)) // n_rows)
    terms_per_review += len(problem.covariates.of_vectors.names)
    terms = recipe.choose_terms(SCHEME, doc_freq_by_class, n_rows, problem)
    return _Plan(terms, min(TERMS_PER_BATCH // terms_per_review, problem.n_rows // recipe.BATCHES_PER_PASS))


class _Shard(NamedTuple):
    heads: Array
    set_aside: list[tuple[csr_matrix, Array]]


def _fit_shard(numbered: tuple[int, list[Lane]], plan: _Plan, problem: Problem) -> _Shard:
    forget_featurizer()
    number, lanes = numbered
    random = np.random.default_rng([problem.seed, number])
    weighting = plan.terms.weighting(problem.settings.n_columns)
    set_aside: dict[Stretch, tuple[csr_matrix, Array]] = {}
    scratch = Scratch()

    def load(stretch: Stretch) -> Chunk:
        examples = problem.source.along(stretch, ["review_id", *problem.inputs(SCHEME)])
        is_set_aside = _is_set_aside(examples, problem)
        aside = examples.where(is_set_aside)
        X = recipe.weighted_rows(aside.table, aside.rows, weighting, problem)
        set_aside[stretch] = X, aside.class_numbers(problem.classes)
        return Chunk.of(examples.where(~is_set_aside), problem)

    n_passes = recipe.count_passes(problem.n_rows)
    batches = (
        shuffled_batch(chunks, weighting, problem, random, scratch)
        for _ in range(n_passes)
        for chunks in mix(lanes, load, plan.batch_rows)
    )
    heads = recipe.fit_heads(batches, n_passes * _rows_in(lanes), plan.terms, problem)
    matrices, classes = zip(*(set_aside[stretch] for lane in lanes for stretch in lane), strict=True)
    return _Shard(heads, [(vstack(matrices, "csr"), np.concatenate(classes))])


def _rows_in(lanes: list[Lane]) -> int:
    return sum(map(rows_in, lanes))


def _add_shard(total: _Shard | None, shard: _Shard) -> _Shard:
    return _Shard(total.heads + shard.heads, total.set_aside + shard.set_aside) if total else shard


def _average_and_calibrate(total: _Shard, n_shards: int, plan: _Plan, problem: Problem) -> Linear:
    release_spare_memory()
    heads = recipe.as_linear(plan.terms, total.heads / n_shards, problem)
    scores = np.vstack([X @ heads.coef[:-1] for X, _ in total.set_aside]) + heads.intercept
    return recipe.calibrated(heads, scores, np.concatenate([classes for _, classes in total.set_aside]), problem)
