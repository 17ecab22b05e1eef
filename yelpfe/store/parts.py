"""Writes a row for each review of a view, as Parquet parts that mirror the store's own."""

import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.engine import Progress, Runner
from yelpfe.location import Location
from yelpfe.store.parquet import write_row_groups
from yelpfe.store.scan import Piece, Scan, rows_in

if TYPE_CHECKING:
    from yelpfe.store.view import View


def write_parts(
    runner: Runner,
    progress: Progress,
    view: "View",
    folder: Location,
    columns: Iterable[str],
    convert: Callable[..., pa.Table],
    *shared: Any,
) -> int:
    """Workers write `convert(reviews, *shared)` for these columns of a few thousand reviews at a time.

    `progress` counts up to `rows_in(view.pieces)`. Returns the number of rows written.
    """
    folder.make_folder()
    parts = (list(pieces) for _, pieces in itertools.groupby(view.pieces, lambda piece: piece.path))
    n_rows = 0
    for pieces, written in runner.map(_write_part, parts, view.scan, list(columns), folder, convert, *shared):
        n_rows += written
        progress.advance(rows_in(pieces))
    return n_rows


def vector_table(reviews: pa.Table, vectors: Array, prefix: str) -> pa.Table:
    """`review_id`, then `PREFIX_0` and so on: a column for each of the float32 `vectors`' own."""
    fields = [pa.field(f"{prefix}_{number}", pa.float32(), nullable=False) for number in range(vectors.shape[1])]
    columns = np.ascontiguousarray(vectors.T)
    return pa.table([reviews["review_id"], *columns], pa.schema([reviews.field("review_id"), *fields]))


def _write_part(
    pieces: list[Piece],
    scan: Scan,
    columns: list[str],
    folder: Location,
    convert: Callable[..., pa.Table],
    *shared: Any,
) -> int:
    tables = filter(len, (scan.read(piece, columns) for piece in pieces))
    part = folder / pieces[0].path.rpartition("/")[2]
    return sum(write_row_groups((convert(table, *shared) for table in tables), part))
