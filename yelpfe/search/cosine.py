"""The best TF-IDF cosines of some reviews with some queries, straight from the counts."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from yelpfe.compiled import Array, kernel, prefetch
from yelpfe.store.weighting import Rows
from yelpfe.text.counts import Counts
from yelpfe.text.strings import offsets_of

NO_TERM = 0  # the slot of every column that no query has
SHARED_BY_FEW = 3  # for a term of more queries, vector instructions on a dense row are quicker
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


class Queries(NamedTuple):
    """Each query's unit vector times the IDF, which a review's counts lack. The terms are numbered from 1 as slots."""

    slots: Array  # of each column
    common: Array  # a dense row of weights, one for each query, for the first slots: the terms of many queries
    offsets: Array  # the weights of any slot are entries offsets[slot] to offsets[slot + 1]
    entry_queries: Array
    entry_weights: Array

    @classmethod
    def of(cls, tfidf: Rows, idf: Array) -> Self:
        n_queries = len(tfidf.offsets) - 1
        columns, n_sharing = np.unique(tfidf.positions, return_counts=True)
        commonest_first = np.argsort(-n_sharing, kind="stable")
        slots = np.full(len(idf), NO_TERM, np.min_scalar_type(len(columns)))  # the narrower, the more is in cache
        slots[columns[commonest_first]] = 1 + np.arange(len(columns))
        by_slot = np.argsort(slots[tfidf.positions], kind="stable")
        entry_slots = slots[tfidf.positions][by_slot]
        queries = np.repeat(np.arange(n_queries, dtype=np.uint32), np.diff(tfidf.offsets))[by_slot]
        weights = (tfidf.values * idf[tfidf.positions])[by_slot]
        common = np.zeros((1 + np.count_nonzero(n_sharing > SHARED_BY_FEW), n_queries))
        is_common = entry_slots < len(common)
        common[entry_slots[is_common], queries[is_common]] = weights[is_common]
        offsets = offsets_of(np.append(0, n_sharing[commonest_first])).astype(np.uint32)
        return cls(slots, common, offsets, queries, weights)

    @property
    def n_queries(self) -> int:
        return int(self.common.shape[1])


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
        hits = np.empty((2, 1 + np.diff(reviews.counts.offsets).max(initial=0)), np.uint32)
        dots = np.zeros((len(reviews.norms), queries.n_queries))
        _multiply(*reviews.counts, queries, hits, dots)
        _keep_best(dots, reviews.norms, piece, self.scores, self.places)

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
def _multiply(offsets: Array, term_ids: Array, term_counts: Array, queries: Queries, hits: Array, dots: Array) -> None:
    """A review's hits are listed and parted without a branch: which kind a term is can't be predicted."""
    slots, common, entry_offsets, entry_queries, entry_weights = queries
    common_hits, rare_hits = hits[0], hits[1]
    for row in range(len(dots)):
        n_hits = n_common = n_rare = np.uint64(0)
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            common_hits[n_hits] = i
            n_hits += np.uint64(slots[np.uint32(term_ids[i])] != NO_TERM)
        for hit in range(n_hits):
            common_hits[n_common] = rare_hits[n_rare] = i = common_hits[hit]
            is_rare = np.uint64(slots[np.uint32(term_ids[i])] >= len(common))
            n_common, n_rare = n_common + np.uint64(1) - is_rare, n_rare + is_rare
        for i in common_hits[:n_common]:
            slot, count = slots[np.uint32(term_ids[i])], np.float64(term_counts[i])
            for query in range(dots.shape[1]):
                dots[row, query] += count * common[slot, query]
        for i in rare_hits[:n_rare]:
            slot, count = slots[np.uint32(term_ids[i])], np.float64(term_counts[i])
            for entry in range(entry_offsets[slot], entry_offsets[np.uint32(slot + 1)]):
                dots[row, entry_queries[entry]] += count * entry_weights[entry]


@kernel
def _keep_best(dots: Array, norms: Array, piece: int, scores: Array, places: Array) -> None:
    for row in range(len(dots)):
        for query in range(dots.shape[1] if norms[row] else 0):
            score, rank = dots[row, query] / norms[row], scores.shape[1] - 1
            if score > scores[query, rank]:
                while rank and score > scores[query, rank - 1]:
                    scores[query, rank] = scores[query, rank - 1]
                    places[query, rank, 0] = places[query, rank - 1, 0]
                    places[query, rank, 1] = places[query, rank - 1, 1]
                    rank -= 1
                scores[query, rank], places[query, rank, 0], places[query, rank, 1] = score, piece, row
