"""One pass over the small columns of a view, for the sums behind the report's figures."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.engine import Engine
from yelpfe.models.groups import OF_TEXT, text_columns
from yelpfe.sources.schema import REVIEWS
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.view import View
from yelpfe.tallies import total

ROWS_PER_TASK = 200_000
FIELDS = [name for name in REVIEWS.names if name != "text"]


@dataclass(frozen=True)
class Census:
    """Each table has a key, which may be null, and then sums: `count_all`, `COLUMN_sum` and `COLUMN_count`."""

    rows: dict[Piece, int]  # that pass the filters
    missing: dict[str, int]  # null or empty values, by field
    by_stars: pa.Table  # with each statistic
    by_day: pa.Table  # with the stars
    by_business: pa.Table

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.rows | other.rows,
            total([self.missing, other.missing]),
            _added(self.by_stars, other.by_stars),
            _added(self.by_day, other.by_day),
            _added(self.by_business, other.by_business),
        )

    @property
    def n_reviews(self) -> int:
        return sum(self.rows.values())

    @property
    def statistics(self) -> list[str]:
        return [name.removesuffix("_sum") for name in self.by_stars.column_names if name.endswith("_sum")]

    @property
    def ratings(self) -> dict[int, dict[str, Any]]:
        """The rows of `by_stars` that have stars, from the fewest."""
        return {row["stars"]: row for row in self.by_stars.sort_by("stars").to_pylist() if row["stars"] is not None}


def take_census(view: View, engine: Engine) -> Census:
    statistics = [name for name in text_columns(OF_TEXT) if view.pieces and name in view.schema.names]
    census = None
    with engine.progress("Summing up for the report", rows_in(view.pieces)) as progress:
        runner = engine.runner(*view.extent, in_threads=True)
        # In order, so that sums of floats don't depend on the workers.
        for pieces, found in runner.map(_read, in_groups(view.pieces, ROWS_PER_TASK), view.scan, statistics):
            census = census + found if census else found
            progress.advance(rows_in(pieces))
    return census or _count(REVIEWS.append(pa.field("n_chars", pa.int32())).empty_table(), {}, [])


def _read(pieces: list[Piece], scan: Scan, statistics: list[str]) -> Census:
    """Filters all the pieces at once, which is quicker than `scan.read` on each."""
    unfiltered = replace(scan, filters=())
    reviews = pa.concat_tables(unfiltered.read(piece, [*FIELDS, *statistics]) for piece in pieces)
    kept = scan.keeps(reviews)
    by_piece = np.split(kept, np.cumsum([piece.n_rows for piece in pieces[:-1]], dtype=int))
    rows = {piece: int(np.count_nonzero(of_piece)) for piece, of_piece in zip(pieces, by_piece, strict=True)}
    return _count(reviews.filter(kept) if scan.filters else reviews, rows, statistics)


def _count(reviews: pa.Table, rows: dict[Piece, int], statistics: list[str]) -> Census:
    missing = {name: count_missing(reviews[name]) for name in FIELDS} | {"text": _count_zeros(reviews["n_chars"])}
    days = pa.table({"day": reviews["date"].cast(pa.date32()), "stars": reviews["stars"]})
    return Census(
        rows,
        missing,
        _summed(reviews, "stars", statistics),
        _summed(days, "day", ["stars"]),
        _summed(reviews, "business_id", []),
    )


def count_missing(column: pa.ChunkedArray) -> int:
    """Nulls, and empty strings and lists."""
    n_nulls: int = column.null_count
    if pa.types.is_string(column.type):
        return n_nulls + _count_zeros(pc.binary_length(column))
    return n_nulls + (_count_zeros(pc.list_value_length(column)) if pa.types.is_list(column.type) else 0)


def _count_zeros(numbers: pa.ChunkedArray) -> int:
    return int(pc.sum(pc.equal(numbers, 0), min_count=0).as_py())


def _summed(table: pa.Table, key: str, columns: Iterable[str]) -> pa.Table:
    keeping_zero = pc.ScalarAggregateOptions(min_count=0)
    sums = [each for name in columns for each in ((name, "sum", keeping_zero), (name, "count"))]
    return table.group_by(key, use_threads=False).aggregate([([], "count_all"), *sums])


def _added(one: pa.Table, other: pa.Table) -> pa.Table:
    key, *sums = one.column_names
    added = pa.concat_tables([one, other]).group_by(key, use_threads=False).aggregate([(name, "sum") for name in sums])
    return added.rename_columns(one.column_names)
