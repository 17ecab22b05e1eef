"""The best TF-IDF cosines of some reviews with some queries, straight from the counts."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from yelpfe.compiled import Array, kernel, prefetch
from yelpfe.store.weighting import Rows
from yelpfe.text.counts import Counts

NO_TERM = 0  # the slot of every column that no query has
AHEAD = 48


class Reviews(NamedTuple):
    """The rows of one piece."""

    counts: Counts
    norms: Array  # of their counts times the IDF

    @classmethod
    def of(cls, counts: Counts, idf: Array) -> Self:
        counts, norms = counts.read_only(), np.empty(len(counts.offsets) - 1)
        _measure(*counts, idf, norms)
        return cls(counts, norms)


@dataclass(frozen=True)
class Queries:
    slots: Array  # for each column, its row of `weights`
    weights: Array  # a column for each query: its unit vector times the IDF, which a review's counts lack

    @classmethod
    def of(cls, tfidf: Rows, idf: Array) -> Self:
        n_queries = len(tfidf.offsets) - 1
        columns, slot_of_entry = np.unique(tfidf.positions, return_inverse=True)
        slots = np.full(len(idf), NO_TERM, np.min_scalar_type(len(columns)))  # the narrower, the more is in cache
        slots[columns] = 1 + np.arange(len(columns))
        weights = np.zeros((1 + len(columns), n_queries))
        query_of_entry = np.repeat(np.arange(n_queries), np.diff(tfidf.offsets))
        weights[1 + slot_of_entry, query_of_entry] = tfidf.values * idf[tfidf.positions]
        return cls(slots, weights)


@dataclass(frozen=True)
class Best:
    """For each query, the highest scores so far and where they are. Of two that tie, the earlier comes first."""

    scores: Array  # 0 where there is none yet
    places: Array  # the piece's number, and the row's

    @classmethod
    def empty(cls, n_queries: int, top: int) -> Self:
        return cls(np.zeros((n_queries, top)), np.zeros((n_queries, top, 2), np.int64))

    def consider(self, reviews: Reviews, piece: int, queries: Queries) -> None:
        """Pieces must come in order."""
        hits = np.empty(1 + np.diff(reviews.counts.offsets).max(initial=0), np.uint32)
        arrays = (*reviews.counts, reviews.norms, queries.slots, queries.weights, hits, np.empty(len(self.scores)))
        _consider(*arrays, piece, self.scores, self.places)

    def followed_by(self, later: "Best") -> "Best":
        scores, places = np.hstack([self.scores, later.scores]), np.hstack([self.places, later.places])
        order = np.argsort(-scores, axis=1, kind="stable")[:, : self.scores.shape[1]]
        return Best(np.take_along_axis(scores, order, 1), np.take_along_axis(places, order[..., None], 1))


@kernel
def _measure(offsets: Array, term_ids: Array, term_counts: Array, idf: Array, norms: Array) -> None:
    last = np.uint64(len(term_ids) - 1)
    for row in range(len(norms)):
        squares = 0.0
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            prefetch(idf, term_ids[min(np.uint64(i + AHEAD), last)])
            squares += (term_counts[i] * idf[np.uint32(term_ids[i])]) ** 2
        norms[row] = np.sqrt(squares)


@kernel
def _consider(
    offsets: Array,
    term_ids: Array,
    term_counts: Array,
    norms: Array,
    slots: Array,
    weights: Array,
    hits: Array,
    dots: Array,
    piece: int,
    scores: Array,
    places: Array,
) -> None:
    """A review's shared terms are listed first, without a branch: whether a term is shared can't be predicted."""
    for row in range(len(norms)):
        n_hits = np.uint64(0)
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            hits[n_hits] = i
            n_hits += np.uint64(slots[np.uint32(term_ids[i])] != NO_TERM)
        for query in range(len(dots)):
            dots[query] = 0
        for hit in range(n_hits):
            slot, count = slots[np.uint32(term_ids[hits[hit]])], np.float64(term_counts[hits[hit]])
            for query in range(len(dots)):
                dots[query] += count * weights[slot, query]
        for query in range(len(dots) if n_hits else 0):
            score, rank = dots[query] / norms[row], scores.shape[1] - 1
            if score > scores[query, rank]:
                while rank and score > scores[query, rank - 1]:
                    scores[query, rank] = scores[query, rank - 1]
                    places[query, rank, 0] = places[query, rank - 1, 0]
                    places[query, rank, 1] = places[query, rank - 1, 1]
                    rank -= 1
                scores[query, rank], places[query, rank, 0], places[query, rank, 1] = score, piece, row
