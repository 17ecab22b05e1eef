"""Chooses an exact vocabulary in bounded memory.

Each block counts its own n-grams and spills them, dealt by hash into shares. A share holds every sighting of its
terms, so it can be summed and pruned on its own. Only the survivors are ever in memory together.
"""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.featurize import Analysis
from yelpfe.location import Location
from yelpfe.store.frequencies import WORD_SCHEMA, add_words, smoothed_idf
from yelpfe.store.parquet import write_table
from yelpfe.store.vocabulary import describe
from yelpfe.text.interner import Interner
from yelpfe.text.murmur import hash_strings
from yelpfe.text.settings import MAX_HASH_BITS, TextSettings, Vocabulary
from yelpfe.text.strings import Strings, offsets_of
from yelpfe.text.tally import TokenTally

SHARES = 256
SPILLED_BYTES_PER_TASK = 30_000_000
ROWS_BETWEEN_SUMS = 2_000_000
MAX_TERMS = (1 << MAX_HASH_BITS) - 1


class BlockTerms:
    """The exact counts of one block's n-grams."""

    def __init__(self) -> None:
        self._terms = Interner()
        self._tally = TokenTally(self._terms)

    def add(self, analysis: Analysis) -> None:
        self._tally.add(analysis.numbered_terms(self._terms))

    def spill(self, target: Location) -> None:
        """An Arrow file with a record batch for each share."""
        terms, count, doc_freq = self._tally.totals()
        shares = (hash_strings(terms, seed=1) % SHARES).astype(np.uint8)
        rows = pa.record_batch([terms.to_arrow(), count, doc_freq], WORD_SCHEMA).take(np.argsort(shares, kind="stable"))
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with target.create() as file, pa.ipc.new_file(file, WORD_SCHEMA, options=options) as writer:
            for start, end in itertools.pairwise(offsets_of(np.bincount(shares, minlength=SHARES))):
                writer.write_batch(rows[start:end])


def choose_vocabulary(
    engine: Engine, runner: Runner, spills: list[Location], settings: TextSettings, n_reviews: int, target: Location
) -> Vocabulary:
    """Writes the store's terms.parquet to `target`."""
    n_tasks = min(SHARES, 1 + sum(spill.size() for spill in spills) // SPILLED_BYTES_PER_TASK)
    tasks = [range(first, SHARES, n_tasks) for first in range(n_tasks)]
    with engine.progress("Choosing terms", SHARES, "shares") as progress:
        chosen = runner.fold(
            _sum_shares,
            tasks,
            spills,
            settings,
            add=_Commonest(settings.max_terms),
            on_done=lambda shares: progress.advance(len(shares)),
        )
    return runner.call(_write_vocabulary, chosen, n_reviews, target)


class _Commonest:
    """Joins tables of different terms. Of terms that tie at the limit, those first in the alphabet stay."""

    __name__ = "keep_commonest"

    def __init__(self, limit: int | None) -> None:
        self._limit = limit

    def __call__(self, *tables: pa.Table) -> pa.Table:
        terms = pa.concat_tables(tables)
        if self._limit is None or len(terms) <= self._limit:
            return terms
        counts = terms["count"].to_numpy()
        terms = terms.filter(counts >= np.partition(counts, -self._limit)[-self._limit])
        return terms.take(pc.sort_indices(terms, [("count", "descending"), ("word", "ascending")])[: self._limit])


def _sum_shares(shares: range, spills: list[Location], settings: TextSettings) -> pa.Table:
    tables, n_rows = [WORD_SCHEMA.empty_table()], 0
    for spill in spills:
        with spill.open() as file:
            reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
            tables.append(pa.Table.from_batches([reader.get_batch(share) for share in shares]))
        n_rows += len(tables[-1])
        if n_rows > ROWS_BETWEEN_SUMS:
            tables, n_rows = [add_words(tables)], 0
    terms = add_words(tables)
    return _Commonest(settings.max_terms)(terms.filter(pc.field("doc_freq") >= (settings.min_df or 1)))


def _write_vocabulary(chosen: pa.Table, n_reviews: int, target: Location) -> Vocabulary:
    """In alphabetical order, as CountVectorizer has its columns."""
    if not len(chosen):
        raise YelpfeError("No term is left for a vocabulary. Lower --min-df, or drop fewer stop words.")
    if len(chosen) > MAX_TERMS:
        raise YelpfeError(f"{len(chosen):,} terms are too many for a vocabulary. Set --max-terms, or raise --min-df.")
    chosen = chosen.sort_by("word").combine_chunks()
    doc_freq = chosen["doc_freq"].to_numpy()
    columns = {"term_id": np.arange(len(chosen), dtype=np.int32), "term": chosen["word"], "doc_freq": doc_freq}
    write_table(pa.table(columns | {"idf": smoothed_idf(doc_freq, n_reviews)}), target)
    return describe(Strings.from_arrow(chosen["word"]))
