"""How many reviews a view has in each piece and each column, and which columns are common enough to keep."""

from dataclasses import dataclass

import numpy as np

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.store.frequencies import DocumentCounter, doc_freq_of, narrowed
from yelpfe.store.manifest import TERMS
from yelpfe.store.parquet import counts_from_arrow, read_table
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.view import View

ROWS_PER_TASK = 100_000


@dataclass(frozen=True)
class Census:
    sizes: Array  # the rows that pass the filters, in each of the view's pieces
    doc_freq: Array

    @property
    def n_rows(self) -> int:
        return int(self.sizes.sum())

    def lowest_min_df(self, max_columns: int) -> int:
        """That keeps no more columns than this, unless that would be none."""
        if len(self.doc_freq) <= max_columns:
            return 1
        first_left_out = np.partition(self.doc_freq, -max_columns - 1)[-max_columns - 1]
        return max(1, min(int(first_left_out) + 1, int(self.doc_freq.max())))

    def columns_in(self, min_df: int) -> Array:
        kept = np.flatnonzero(self.doc_freq >= min_df).astype(np.int32)
        if not len(kept):
            raise YelpfeError(f"No term is in {min_df:,} or more of the reviews. Lower --min-df, or use more reviews.")
        return kept


def take_census(engine: Engine, runner: Runner, view: View) -> Census:
    census = _recorded(view) if view.is_whole else _counted(engine, runner, view)
    if not census.n_rows and view.scan.filters:
        raise YelpfeError("No review passes the filters. Widen them.")
    if not census.doc_freq.any():
        raise YelpfeError(f"None of these reviews in {view.location} has any words. Use reviews with text.")
    return census


def _recorded(view: View) -> Census:
    terms = read_table(view.location / TERMS, ["term_id", "doc_freq"], view.manifest.files[TERMS])
    return Census(np.array([piece.n_rows for piece in view.pieces], int), doc_freq_of(terms, view.settings.n_columns))


def _counted(engine: Engine, runner: Runner, view: View) -> Census:
    sizes: list[int] = []
    doc_freq, tasks = np.zeros(view.settings.n_columns, np.uint32), in_groups(view.pieces, ROWS_PER_TASK)
    with engine.progress("Counting terms", rows_in(view.pieces)) as progress:
        for pieces, (more_sizes, more_doc_freq) in runner.map(_count, tasks, view.scan, len(doc_freq)):
            sizes += more_sizes
            doc_freq += more_doc_freq
            progress.advance(rows_in(pieces))
    return Census(np.array(sizes, int), doc_freq)


def _count(pieces: list[Piece], scan: Scan, n_columns: int) -> tuple[list[int], Array]:
    sizes, doc_freq = [], DocumentCounter(n_columns)
    for piece in pieces:
        reviews = scan.read(piece, ["term_ids"])
        doc_freq.add(counts_from_arrow(reviews))
        sizes.append(len(reviews))
    return sizes, narrowed(doc_freq.total())
