"""The TF-IDF matrix of a view, left on disk: sums over all its rows, and a sample of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from yelpfe.checks import check_count, check_seed
from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.latent.census import Census, take_census
from yelpfe.latent.columns import Columns
from yelpfe.latent.ranking import largest
from yelpfe.memory import free_memory
from yelpfe.store.frequencies import smoothed_idf
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.view import View
from yelpfe.store.weighting import Rows
from yelpfe.units import format_size

# Each task returns a whole dense sum, so tasks are few. Their bounds depend on the rows alone, and so do the sums.
MAX_TASKS = 32
MIN_ROWS_PER_TASK = 40_000
COPIES_IN_MEMORY = 7  # of a dense matrix, with two workers
ROWS_READ_PER_ROW_SAMPLED = 3


class Share(NamedTuple):
    """A piece, and the number of its rows that pass the filters."""

    piece: Piece
    n_rows: int


@dataclass(frozen=True)
class Matrix:
    engine: Engine
    runner: Runner
    view: View
    census: Census
    min_df: int
    columns: Columns

    @property
    def n_rows(self) -> int:
        return self.census.n_rows

    def commonest(self, limit: int) -> Array:
        """The positions of up to so many of the columns, ascending."""
        doc_freq = self.census.doc_freq[self.columns.kept].astype(np.int64)
        return np.sort(largest(doc_freq, limit))

    def check_room_for(self, width: int) -> None:
        needed, free = COPIES_IN_MEMORY * len(self.columns) * width * np.float32().itemsize, free_memory()
        if needed > free:
            raise YelpfeError(
                f"{len(self.columns):,} columns by {width:,} take about {format_size(needed)}, and "
                f"{format_size(free)} is free. Raise --min-df from {self.min_df:,}."
            )

    def sum_up(self, title: str, shape: tuple[int, ...], dtype: type, add: Callable[..., None], *shared: Any) -> Array:
        """Calls `add(total, rows, *shared)` for all rows, a few thousand at a time."""
        shares = self._shares()
        tasks = in_groups(shares, max(MIN_ROWS_PER_TASK, -(-self.n_rows // MAX_TASKS)))
        handles = [self.runner.share(value) for value in (self.columns, *shared)]
        total: Array = np.zeros(shape, dtype)
        with self.engine.progress(title, self.n_rows) as progress:
            for done, more in self.runner.map(_sum_up, tasks, self.view.scan, shape, dtype, add, *handles):
                total += more
                progress.advance(rows_in(done))
        return total

    def sample(self, n_rows: int, columns: Columns, random: np.random.Generator) -> list[Rows]:
        """About so many rows, from pieces all over the view; all of them if there are no more."""
        shares = next(in_groups(self.shuffled_shares(random), n_rows * ROWS_READ_PER_ROW_SAMPLED))
        chance = n_rows / rows_in(shares)
        lots = [(share.piece, random.random(share.n_rows) < chance) for share in shares]
        return [rows for _, rows in self.runner.map(_read_some, lots, self.view.scan, self.runner.share(columns))]

    def shuffled_shares(self, random: np.random.Generator) -> list[Share]:
        shares = self._shares()
        return [shares[number] for number in random.permutation(len(shares))]

    def _shares(self) -> list[Share]:
        return [Share(*pair) for pair in zip(self.view.pieces, self.census.sizes.tolist(), strict=True) if pair[1]]


def open_matrix(
    engine: Engine, runner: Runner, view: View, min_df: int | None, max_columns: int, own_idf: bool = False
) -> Matrix:
    """Without a `min_df`, the lowest that keeps to `max_columns`. The IDF is the store's unless `own_idf`."""
    census = take_census(engine, runner, view)
    min_df = min_df or census.lowest_min_df(max_columns)
    idf = smoothed_idf(census.doc_freq, census.n_rows) if own_idf or view.is_whole else view.idf()
    return Matrix(engine, runner, view, census, min_df, Columns(census.columns_in(min_df), idf.astype(np.float32)))


def check_options(seed: int, **counts: int | None) -> None:
    check_seed(seed)
    for name, value in counts.items():
        check_count(name, value)


def _sum_up(
    shares: list[Share],
    scan: Scan,
    shape: tuple[int, ...],
    dtype: type,
    add: Callable[..., None],
    columns: Columns,
    *shared: Any,
) -> Array:
    total: Array = np.zeros(shape, dtype)
    for share in shares:
        add(total, columns.of(counts_from_arrow(scan.read(share.piece, COUNT_COLUMNS))), *shared)
    return total


def _read_some(lot: tuple[Piece, Array], scan: Scan, columns: Columns) -> Rows:
    piece, is_drawn = lot
    return columns.of(counts_from_arrow(scan.read(piece, COUNT_COLUMNS).filter(is_drawn)))
