"""The reviews that a search goes through: read from the store, or kept in memory for as long as their view."""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.memory import free_memory
from yelpfe.search.cosine import Best, Queries, Reviews
from yelpfe.store.frequencies import narrowed
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.scan import Piece, Scan, rows_in
from yelpfe.store.view import View
from yelpfe.store.weighting import Weighting
from yelpfe.text.counts import Counts

PIECES_PER_TASK = 8
MAX_KEPT_BYTES = 1_000_000_000
BYTES_PER_KEPT_TERM = 5

Numbered: TypeAlias = list[tuple[int, Piece]]


@dataclass
class Corpus:
    scan: Scan
    pieces: list[Piece]
    tfidf: Weighting
    kept: dict[int, Reviews] | None = field(default=None, repr=False)

    def search(self, engine: Engine, runner: Runner, queries: list[Queries], top: int) -> list[Best]:
        """Keeping reviews takes a runner in this process."""
        numbered = list(enumerate(self.pieces))
        tasks = (numbered[first : first + PIECES_PER_TASK] for first in range(0, len(numbered), PIECES_PER_TASK))
        shared = (runner.share(self.tfidf.scale), runner.share(queries))
        best = _nothing_yet(queries, top)
        with engine.progress("Searching", rows_in(self.pieces)) as progress:
            for pieces, found in runner.map(_search, tasks, self.scan, self.kept, *shared, top):
                best = [so_far.followed_by(later) for so_far, later in zip(best, found, strict=True)]
                progress.advance(rows_in(piece for _, piece in pieces))
        return best


_corpora: "weakref.WeakKeyDictionary[View, Corpus]" = weakref.WeakKeyDictionary()


def corpus_of(view: View, may_keep: bool) -> Corpus:
    if may_keep and view in _corpora:
        return _corpora[view]
    corpus = Corpus(view.scan, view.pieces, view.weighting("tfidf"))
    if may_keep and len(view) * view.terms_per_review * BYTES_PER_KEPT_TERM <= min(MAX_KEPT_BYTES, free_memory() // 4):
        corpus.kept, _corpora[view] = {}, corpus
    return corpus


def _nothing_yet(queries: Iterable[Queries], top: int) -> list[Best]:
    return [Best.empty(some.n_queries, top) for some in queries]


def _search(
    pieces: Numbered, scan: Scan, kept: dict[int, Reviews] | None, idf: Array, queries: list[Queries], top: int
) -> list[Best]:
    best = _nothing_yet(queries, top)
    for number, piece in pieces:
        reviews = kept.get(number) if kept else None
        if reviews is None:
            reviews = Reviews.of(counts_from_arrow(scan.read(piece, COUNT_COLUMNS)), idf)
            if kept is not None:
                reviews = kept[number] = _compact(reviews)
        for some, so_far in zip(queries, best, strict=True):
            so_far.consider(reviews, number, some)
    return best


def _compact(reviews: Reviews) -> Reviews:
    """Copied, as Arrow's buffers may be much larger than what they hold."""
    offsets, term_ids, term_counts = reviews.counts
    counts = Counts(offsets, term_ids.copy(), narrowed(term_counts))
    return Reviews(counts.read_only(), reviews.norms)
