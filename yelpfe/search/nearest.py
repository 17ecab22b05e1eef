"""`similar`: the reviews nearest to a text or a review."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Unpack

import numpy as np
import pyarrow as pa

from yelpfe.checks import check_count
from yelpfe.engine import ComputeOptions, Runner, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.featurize import featurizer_for
from yelpfe.location import Location, PathLike
from yelpfe.records import Records
from yelpfe.search.corpus import corpus_of
from yelpfe.search.cosine import Queries
from yelpfe.store.filters import is_in
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.scan import Piece, Scan, in_groups, pieces_of
from yelpfe.store.snippets import read_snippets, snippet_of
from yelpfe.store.table_files import check_table_file, table_file
from yelpfe.store.view import View, as_view
from yelpfe.text.counts import Counts
from yelpfe.text.strings import Strings

QUERIES_AT_A_TIME = 128  # so that their weights and a piece's scores stay small
IDS_PER_TASK = 250_000


@dataclass(frozen=True)
class Match:
    query: int  # which of the texts or reviews, from 0
    review_id: str
    score: float  # the cosine
    distance: float  # Euclidean, between the two unit vectors
    business_id: str | None
    business: str | None
    stars: int | None
    snippet: str


MATCH_SCHEMA = pa.schema(
    {"query": pa.int32(), "review_id": pa.string(), "score": pa.float64(), "distance": pa.float64()}
    | {"business_id": pa.string(), "business": pa.string(), "stars": pa.int32(), "snippet": pa.string()}
)


def similar(
    store: PathLike | View,
    text: str | Sequence[str] | None = None,
    *,
    review: str | Sequence[str] | None = None,
    top: int = 10,
    output: PathLike | None = None,
    keep_in_memory: bool = True,
    **compute: Unpack[ComputeOptions],
) -> Records[Match]:
    """The `top` reviews by cosine on `matrix("tfidf")`, best first, for each text or else each review id.

    A review may be from anywhere in the store, and is not among its own matches. Nor is any that shares no term.
    A view that takes under 1 GB stays in memory for the next search, until it is dropped, unless told otherwise.
    """
    texts, ids = ([one] if isinstance(one, str) else [] if one is None else list(one) for one in (text, review))
    _check(texts, ids, top)
    view = as_view(store)
    if output is not None:
        check_table_file(Location.of(output), view.location)
    if not view.terms_per_review:
        raise YelpfeError(f"No review in {view.location} has any words. Make a store of reviews with text.")
    with open_engine(compute) as engine:
        runner = engine.runner(*view.extent, in_threads=True)
        corpus = corpus_of(view, may_keep=keep_in_memory and view is store and runner.shares_memory)
        counts, n_copies = _stored_counts(runner, view, ids) if ids else (_counts_of(view, texts), 0)
        _check_has_terms(counts, texts or ids)
        numbers = np.arange(len(texts or ids))
        batches = np.split(numbers, numbers[QUERIES_AT_A_TIME::QUERIES_AT_A_TIME])
        queries = [Queries.of(corpus.tfidf.apply(counts, batch), corpus.tfidf.scale) for batch in batches]
        best = corpus.search(engine, runner, queries, max(1, min(top + n_copies, view.manifest.reviews)))
        scores, places = (np.concatenate([getattr(some, name) for some in best]) for name in ("scores", "places"))
        if not scores.any() and not len(view):
            raise YelpfeError("No review passes the filters, so there is nothing to search. Widen them.")
        snippets = read_snippets(runner, view, map(tuple, places[scores > 0].tolist()))
    matches: Records[Match] = Records()
    n_found: Counter[int] = Counter()
    for query, score, one in zip(np.nonzero(scores)[0].tolist(), scores[scores > 0].tolist(), snippets, strict=True):
        if n_found[query] < top and not (ids and one.review_id == ids[query]):
            n_found[query] += 1
            score = min(score, 1.0)
            matches.append(Match(query, score=score, distance=math.sqrt(2 - 2 * score), **asdict(one)))
    if output is not None:
        with table_file(Location.of(output), MATCH_SCHEMA) as write:
            write(pa.Table.from_pylist(matches.to_dicts(), MATCH_SCHEMA))
    return matches


def _check(texts: list[str], ids: list[str], top: int) -> None:
    if bool(texts) == bool(ids):
        raise UsageError("Say what to search for: give either --text or --review.")
    if not all(isinstance(query, str) for query in texts + ids):
        raise UsageError("Every text and review id must be a string. Leave out the missing ones.")
    if unprintable := [one for one in ids if not one.isprintable()]:
        raise UsageError(f"{unprintable[0]!r} is not a review id. Check it.")
    check_count("top", top)


def _check_has_terms(counts: Counts, queries: list[str]) -> None:
    for query, n_terms in zip(queries, np.diff(counts.offsets), strict=True):
        if not n_terms:
            raise YelpfeError(f"{snippet_of(query)!r} has no term that this store counts. Search for some words.")


def _counts_of(view: View, texts: list[str]) -> Counts:
    return featurizer_for(view.settings).analyze(Strings.from_python(texts)).counts()


def _stored_counts(runner: Runner, view: View, ids: list[str]) -> tuple[Counts, int]:
    """Of the first review with each id, and the most reviews that have any one of them."""
    scan, tasks = Scan(view.location, view.scan.fingerprint), in_groups(pieces_of(view.manifest), IDS_PER_TASK)
    tables = [table for _, found in runner.map(_find, tasks, scan, pa.array(ids)) for table in found]
    found_ids = [one for table in tables for one in table["review_id"].to_pylist()]
    if unknown := [one for one in ids if one not in found_ids]:
        raise YelpfeError(f"{view.location} has no review with the id {unknown[0]!r}. Check it, or use --text.")
    reviews = pa.concat_tables(tables).take([found_ids.index(one) for one in ids])
    return counts_from_arrow(reviews), max(Counter(found_ids).values())


def _find(pieces: list[Piece], scan: Scan, ids: pa.Array) -> list[pa.Table]:
    masks = ((piece, is_in(scan.read(piece, ["review_id"])["review_id"], ids)) for piece in pieces)
    return [scan.read(piece, ["review_id", *COUNT_COLUMNS]).filter(mask) for piece, mask in masks if mask.any()]
