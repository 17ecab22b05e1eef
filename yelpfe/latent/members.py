"""A row for each review with its topic, and what those rows say of each topic."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.latent.columns import Columns
from yelpfe.latent.kmeans import Centres
from yelpfe.latent.matrix import Matrix
from yelpfe.latent.products import squared_lengths
from yelpfe.location import Location
from yelpfe.store.parquet import counts_from_arrow, read_table
from yelpfe.store.snippets import Snippet, read_snippets
from yelpfe.text.strings import offsets_of

TYPICAL_REVIEWS = 3


@dataclass(frozen=True)
class Members:
    size: int
    mean_stars: float | None
    typical: list[Snippet]


def topics_of(reviews: pa.Table, model: tuple[Columns, Centres]) -> pa.Table:
    columns, centres = model
    rows = columns.of(counts_from_arrow(reviews))
    topics, dots = centres.nearest(rows)
    lengths = np.sqrt(squared_lengths(rows) * centres.squares[topics])
    cosines = np.divide(dots, lengths, out=np.zeros_like(dots), where=lengths > 0)
    return pa.table({"review_id": reviews["review_id"], "topic": topics, "score": cosines, "stars": reviews["stars"]})


def members_in(parts: list[Location], matrix: Matrix, k: int) -> list[Members]:
    sums, best, first = np.zeros((3, k)), np.empty((3, 0)), 0
    for _, (more_sums, (topics, scores, rows)) in matrix.runner.map(_summarise, parts, k):
        best = _best_of_each(np.hstack([best, [topics, scores, first + rows]]))
        sums, first = sums + more_sums, first + int(more_sums[0].sum())
    topics, rows, starts = best[0], best[2].astype(int), offsets_of(matrix.census.sizes)
    pieces = np.searchsorted(starts, rows, "right") - 1
    places = zip(pieces.tolist(), (rows - starts[pieces]).tolist(), strict=True)
    snippets = read_snippets(matrix.runner, matrix.view, places)
    return [
        Members(
            int(size), stars / n_rated if n_rated else None, [snippets[at] for at in np.flatnonzero(topics == topic)]
        )
        for topic, (size, n_rated, stars) in enumerate(sums.T.tolist())
    ]


def _summarise(part: Location, k: int) -> tuple[Array, Array]:
    """Each topic's reviews, rated reviews and stars; and the best of its reviews."""
    table = read_table(part, ["topic", "score", "stars"])
    topics, scores, stars = (column.to_numpy() for column in table.columns)
    sums = [np.bincount(topics, weights, k) for weights in (None, ~np.isnan(stars), np.nan_to_num(stars))]
    return np.array(sums), _best_of_each(np.array([topics, scores, np.arange(len(topics))]))


def _best_of_each(reviews: Array) -> Array:
    """Of columns that hold a topic, a score and a row number. The earlier review wins a tie."""
    ranked = reviews[:, np.lexsort((-reviews[1], reviews[0]))]
    ranks = np.arange(ranked.shape[1]) - np.searchsorted(ranked[0], ranked[0])
    best: Array = ranked[:, ranks < TYPICAL_REVIEWS]
    return best
