"""The default model, out of core: one pass for the weighting, then shards that learn side by side."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from yelpfe.compiled import Array
from yelpfe.engine import Handle
from yelpfe.featurize import forget_featurizer
from yelpfe.memory import release_spare_memory
from yelpfe.models import recipe
from yelpfe.models.class_counts import add_by_class
from yelpfe.models.examples import Examples
from yelpfe.models.job import Job, Problem
from yelpfe.models.lanes import Lane, Stretch, deal, mix
from yelpfe.models.linear import Linear
from yelpfe.models.sgd_in_memory import fit_in_memory
from yelpfe.store.frequencies import narrowed
from yelpfe.store.hashing import draw
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.scan import Piece

ROWS_IN_MEMORY = 50_000
TERMS_IN_MEMORY = 14_000_000
ROWS_TO_STREAM = 1000  # fewer, however long, would leave too few for calibration
TERMS_PER_BATCH = 2_500_000
# Averaging small shards costs accuracy, so their size grows along with their number: 2 from 300,000 rows, 4 from
# 1.2 million, 8 from 4.8 million.
SMALLEST_SHARD = 75_000
CALIBRATION_SHARE = 0.05
CALIBRATION_ROWS = 20_000


def fit(job: Job) -> Handle[Linear]:
    problem, runner = job.problem, job.runner
    shortest, longest = problem.settings.ngrams
    is_small = problem.n_rows <= ROWS_IN_MEMORY and job.census.n_words * (longest - shortest + 1) <= TERMS_IN_MEMORY
    if is_small or problem.n_rows < ROWS_TO_STREAM:
        return runner.submit(fit_in_memory, job.census.pieces, problem)

    plan = runner.submit(_plan, job.sum_over_training_rows("Weighting terms", _count_documents), problem)
    shards = deal(job.census.pieces, count_shards(problem.n_rows))
    waiting: dict[int, Handle[_Shard]] = {}
    total, n_added = None, 0
    with job.engine.progress("Learning", problem.n_rows) as progress:
        for (number, lanes), shard in runner.as_finished(_fit_shard, enumerate(shards), plan, problem):
            waiting[number] = shard
            while n_added in waiting:  # in a fixed order, as these are floats; and soon, to free the memory
                total = runner.submit(_add_shard, total, waiting.pop(n_added), urgent=True)
                n_added += 1
            progress.advance(_rows_in(lanes))
    return runner.submit(_average_and_calibrate, total, len(shards), plan, problem)


def count_shards(n_rows: int) -> int:
    return int(2 ** max(0, math.floor(math.log2(n_rows / SMALLEST_SHARD) / 2)))


def _is_set_aside(examples: Examples, problem: Problem) -> Array:
    """For calibration."""
    lots = draw(examples.table["review_id"], f"calibration {problem.seed}")[examples.rows]
    is_set_aside: Array = lots < min(CALIBRATION_SHARE, CALIBRATION_ROWS / problem.n_rows)
    return is_set_aside


def _count_documents(pieces: list[Piece], problem: Problem) -> Array:
    doc_freq = np.zeros((len(problem.classes), problem.settings.n_columns), np.uint32)
    for piece in pieces:
        examples = problem.source.training(piece, ["review_id", "term_ids"])
        examples = examples.where(~_is_set_aside(examples, problem))
        classes = examples.class_numbers(problem.classes)
        add_by_class(doc_freq, counts_from_arrow(examples.table), examples.rows, classes, presence_only=True)
    return narrowed(doc_freq)


class _Plan(NamedTuple):
    terms: recipe.Terms
    batch_rows: int


def _plan(doc_freq_by_class: Array, problem: Problem) -> _Plan:
    terms_per_review = max(1, int(doc_freq_by_class.sum(dtype=np.int64)) // problem.n_rows)
    terms = recipe.choose_terms(doc_freq_by_class, problem.n_rows, problem)
    return _Plan(terms, min(TERMS_PER_BATCH // terms_per_review, problem.n_rows // recipe.BATCHES_PER_PASS))


@dataclass(frozen=True)
class _Labelled:
    """Weighted rows and their classes."""

    X: csr_matrix
    classes: Array

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: slice) -> "_Labelled":
        """Shares memory, where SciPy's slice would copy."""
        offsets = self.X.indptr[rows.start : rows.stop + 1]
        part = csr_matrix((len(offsets) - 1, self.X.shape[1]), dtype=self.X.dtype)
        part.indptr = offsets - offsets[0]
        part.indices, part.data = (values[offsets[0] : offsets[-1]] for values in (self.X.indices, self.X.data))
        return _Labelled(part, self.classes[rows])


def _joined(parts: list[_Labelled]) -> tuple[csr_matrix, Array]:
    return vstack([part.X for part in parts], "csr"), np.concatenate([part.classes for part in parts])


def _shuffled(X: csr_matrix, classes: Array, random: np.random.Generator) -> tuple[csr_matrix, Array]:
    """Once for all the heads, which then read the rows in order."""
    order = random.permutation(len(classes))
    return X[order], classes[order]


class _Shard(NamedTuple):
    heads: Array
    set_aside: list[tuple[csr_matrix, Array]]


def _fit_shard(numbered: tuple[int, list[Lane]], plan: _Plan, problem: Problem) -> _Shard:
    forget_featurizer()
    release_spare_memory()
    number, lanes = numbered
    random = np.random.default_rng([problem.seed, number])
    weighting = plan.terms.weighting(problem.settings.n_columns)
    set_aside: dict[Stretch, _Labelled] = {}

    def weighted(examples: Examples) -> _Labelled:
        X = recipe.weighted_rows(examples.table, examples.rows, weighting, problem)
        return _Labelled(X, examples.class_numbers(problem.classes))

    def load(stretch: Stretch) -> _Labelled:
        examples = problem.source.training(stretch.piece, ["review_id", *problem.inputs]).between(*stretch[1:])
        is_set_aside = _is_set_aside(examples, problem)
        set_aside[stretch] = weighted(examples.where(is_set_aside))
        return weighted(examples.where(~is_set_aside))

    n_passes = recipe.count_passes(problem.n_rows)
    batches = (
        _shuffled(*_joined(batch), random) for _ in range(n_passes) for batch in mix(lanes, load, plan.batch_rows)
    )
    heads = recipe.fit_heads(batches, n_passes * _rows_in(lanes), plan.terms, problem)
    return _Shard(heads, [_joined([set_aside[stretch] for lane in lanes for stretch in lane])])


def _rows_in(lanes: list[Lane]) -> int:
    return sum(stretch.end - stretch.start for lane in lanes for stretch in lane)


def _add_shard(total: _Shard | None, shard: _Shard) -> _Shard:
    return _Shard(total.heads + shard.heads, total.set_aside + shard.set_aside) if total else shard


def _average_and_calibrate(total: _Shard, n_shards: int, plan: _Plan, problem: Problem) -> Linear:
    release_spare_memory()
    heads = recipe.as_linear(plan.terms, total.heads / n_shards, problem)
    scores = np.vstack([X @ heads.coef[:-1] for X, _ in total.set_aside]) + heads.intercept
    return recipe.calibrated(heads, scores, np.concatenate([classes for _, classes in total.set_aside]), problem)
