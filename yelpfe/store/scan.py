"""Reading a store's reviews a piece at a time. A scan is small, so tasks carry it to workers."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.compiled import Array
from yelpfe.engine import stop_if_abandoned
from yelpfe.location import Location
from yelpfe.store.filters import BUSINESS_COLUMNS, Filter
from yelpfe.store.manifest import BUSINESSES, Manifest
from yelpfe.store.parquet import open_part, read_table


class Piece(NamedTuple):
    """One row group of one part."""

    path: str
    size: int  # of the part
    row_group: int
    n_rows: int

    def __str__(self) -> str:
        return f"the rows from {self.path} on"


class HasRows(Protocol):
    @property
    def n_rows(self) -> int: ...


Portion = TypeVar("Portion", bound=HasRows)  # a piece, or some of its rows


def pieces_of(manifest: Manifest) -> list[Piece]:
    return [
        Piece(part.path, part.size, number, n_rows)
        for part in manifest.parts
        for number, n_rows in enumerate(part.row_groups)
    ]


def in_groups(pieces: Iterable[Portion], n_rows: int) -> Iterator[list[Portion]]:
    """Runs of pieces with about `n_rows` rows: the work of one task."""
    group: list[Portion] = []
    total = 0
    for piece in pieces:
        group.append(piece)
        total += piece.n_rows
        if total >= n_rows:
            yield group
            group, total = [], 0
    if group:
        yield group


def in_batches(tables: Iterable[pa.Table], n_rows: int) -> Iterator[pa.Table]:
    """The same rows, exactly `n_rows` at a time but for the last."""
    rest = None
    for table in tables:
        rest = table if rest is None or not len(rest) else pa.concat_tables([rest, table])
        while len(rest) >= n_rows:
            yield rest.slice(0, n_rows)
            rest = rest.slice(n_rows)
    if rest is not None and len(rest):
        yield rest


def rows_in(pieces: Iterable[HasRows]) -> int:
    return sum(piece.n_rows for piece in pieces)


@dataclass(frozen=True)
class Scan:
    root: Location
    fingerprint: str
    filters: tuple[Filter, ...] = ()

    def read(self, piece: Piece, columns: Iterable[str]) -> pa.Table:
        """The rows that pass the filters."""
        stop_if_abandoned()
        columns = list(dict.fromkeys(columns))
        with open_part(self.root / piece.path, piece.size) as reader:
            read = functools.partial(reader.read_row_group, piece.row_group, use_threads=False)
            if not self.filters:
                return read(columns)
            kept = self.keeps(read(sorted({name for one in self.filters for name in one.columns})))
            return read(columns).filter(kept) if kept.any() else reader.schema_arrow.empty_table().select(columns)

    def keeps(self, reviews: pa.Table) -> Array:
        kept = np.ones(len(reviews), bool)
        for one in self.filters:
            kept &= one.keeps(reviews, self._wanted_among(reviews, one) if one.needs_businesses else None)
        return kept

    def check_names(self, one: Filter) -> None:
        if one.needs_businesses:
            _business_ids(self.root, self.fingerprint, one)

    def _wanted_among(self, reviews: pa.Table, one: Filter) -> pa.Array:
        """Given them all, Arrow would hash every wanted business again for each piece."""
        wanted = _business_ids(self.root, self.fingerprint, one)
        return pa.array(list(wanted.intersection(pc.unique(reviews["business_id"]).to_pylist())), pa.string())


@functools.lru_cache(maxsize=8)
def _business_ids(root: Location, fingerprint: str, one: Filter) -> frozenset[str]:
    """Worked out once in each process. The fingerprint keeps a rebuilt store from getting an old answer."""
    return frozenset(one.business_ids(read_table(root / BUSINESSES, BUSINESS_COLUMNS)).to_pylist())
