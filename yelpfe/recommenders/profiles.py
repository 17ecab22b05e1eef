"""What is written about each place, as a short vector: LSA, fitted on a sample and applied by tasks.

The store's own IDF is not used, since it has counted the reviews that an evaluation holds out.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.recommenders.visits import Visits
from yelpfe.store.frequencies import smoothed_idf
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.scan import Piece, Scan, in_groups, pieces_of, rows_in
from yelpfe.store.view import View
from yelpfe.store.weighting import Weighting
from yelpfe.text.counts import Counts

DIMENSIONS = 64
MAX_TERMS = 20_000
MAX_TERM_SHARE = 0.5  # of reviews; a commoner term tells no place from another
REVIEWS_PER_PLACE = 30  # about; more would hardly move its vector
SAMPLE_REVIEWS = 50_000
ROWS_PER_TASK = 50_000
NEGLIGIBLE = 1e-3  # beside vectors of length 1


class Excerpt(NamedTuple):
    """Some rows of a piece, and the place that each is about."""

    piece: Piece
    rows: Array
    places: Array

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    def counts(self, scan: Scan) -> Counts:
        return counts_from_arrow(scan.read(self.piece, COUNT_COLUMNS))


class Projection(NamedTuple):
    weighting: Weighting
    components: Array  # terms by dimensions


def text_profiles(engine: Engine, runner: Runner, view: View, visits: Visits, seed: int) -> Array:
    """A row of length 1 for each place, or of zeros. There are no columns if the text tells no places apart."""
    scan, excerpts = replace(view.scan, filters=()), _excerpts(view, visits, seed)
    sample = excerpts[:: -(-rows_in(excerpts) // SAMPLE_REVIEWS)]
    projection = runner.call(_fit_projection, sample, scan, view.settings.n_columns, seed)
    sums = np.zeros((len(visits.business_ids), projection.components.shape[1] if projection else 0), np.float32)
    if projection is None:
        return sums
    with engine.progress("Reading what is said of each place", rows_in(excerpts)) as progress:
        tasks = in_groups(excerpts, ROWS_PER_TASK)
        for group, (places, vectors) in runner.map(_project, tasks, scan, runner.share(projection)):
            sums[places] += vectors
            progress.advance(rows_in(group))
    return _centred(sums)


def _excerpts(view: View, visits: Visits, seed: int) -> list[Excerpt]:
    reviews = np.flatnonzero(visits.is_learnt)
    places = visits.businesses[reviews]
    reviews = reviews[
        np.random.default_rng(seed).random(len(reviews)) < REVIEWS_PER_PLACE / np.bincount(places)[places]
    ]
    pieces = pieces_of(view.manifest)
    starts = np.cumsum([0, *(piece.n_rows for piece in pieces[:-1])])
    by_piece = zip(pieces, starts, np.split(reviews, np.searchsorted(reviews, starts[1:])), strict=True)
    return [Excerpt(piece, some - start, visits.businesses[some]) for piece, start, some in by_piece if len(some)]


def _fit_projection(sample: list[Excerpt], scan: Scan, n_columns: int, seed: int) -> Projection | None:
    presence = Weighting.of_all("binary", np.ones(n_columns))
    doc_freq = np.zeros(n_columns, np.int64)
    for excerpt in sample:
        doc_freq += np.bincount(presence.apply(excerpt.counts(scan), excerpt.rows).positions, minlength=n_columns)
    telling = np.flatnonzero((doc_freq > 1) & (doc_freq <= MAX_TERM_SHARE * rows_in(sample)))
    terms = telling[np.argsort(-doc_freq[telling], kind="stable")[:MAX_TERMS]]
    if not len(terms):
        return None
    weighting = Weighting.of_some("sublinear", terms, smoothed_idf(doc_freq[terms], rows_in(sample)), n_columns)
    reviews = vstack([weighting.apply(one.counts(scan), one.rows, np.float32).to_scipy() for one in sample])
    places = normalize(_by_place(sample)[1] @ reviews)
    with threadpool_limits(1):  # the last bits must not depend on the machine's cores
        components = randomized_svd(places, min(DIMENSIONS, *places.shape), n_iter=4, random_state=seed)[2]
    return Projection(weighting, np.ascontiguousarray(components.T))


def _project(excerpts: list[Excerpt], scan: Scan, projection: Projection) -> tuple[Array, Array]:
    """Places, and the sum of each one's reviews."""
    weighted = (projection.weighting.apply(one.counts(scan), one.rows, np.float32) for one in excerpts)
    places, summing = _by_place(excerpts)
    return places, summing @ np.concatenate([rows.to_scipy() @ projection.components for rows in weighted])


def _by_place(excerpts: list[Excerpt]) -> tuple[Array, csr_array]:
    """The distinct places, and a matrix that adds up the rows of each."""
    places, of_row = np.unique(np.concatenate([excerpt.places for excerpt in excerpts]), return_inverse=True)
    return places, csr_array((np.ones(len(of_row), np.float32), (of_row, np.arange(len(of_row)))))


def _centred(sums: Array) -> Array:
    """Without what is said of every place, which would make all of them alike."""
    profiles: Array = normalize(sums, copy=False)
    has_text = profiles.any(axis=1)
    profiles[has_text] -= profiles[has_text].mean(axis=0)
    profiles[np.linalg.norm(profiles, axis=1) < NEGLIGIBLE] = 0
    return normalize(profiles, copy=False) if profiles.any() else profiles[:, :0]
