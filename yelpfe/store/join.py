"""Joins businesses to reviews by look-up. Each worker reads the small table once, so nothing is shuffled."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from yelpfe.arrow import whole
from yelpfe.compiled import Array
from yelpfe.location import Location
from yelpfe.store.manifest import BUSINESSES
from yelpfe.store.parquet import open_reader, read_table
from yelpfe.store.scan import Scan

UNKNOWN = -1
ROWS_AT_A_TIME = 16_384


@dataclass(frozen=True)
class Businesses:
    """A store's businesses, small enough for a task to carry. The fingerprint keeps caches from going stale."""

    root: Location
    fingerprint: str

    @classmethod
    def of(cls, scan: Scan) -> Self:
        return cls(scan.root, scan.fingerprint)

    def count(self) -> int:
        return len(self.read(["business_id"]))

    @property
    def schema(self) -> pa.Schema:
        with open_reader(self.root / BUSINESSES) as reader:
            return reader.schema_arrow

    def read(self, columns: list[str]) -> pa.Table:
        return read_table(self.root / BUSINESSES, columns)

    def batches(self, columns: list[str]) -> Iterator[pa.Table]:
        """For work that would take several hundred megabytes on all businesses at once."""
        with open_reader(self.root / BUSINESSES) as reader:
            for batch in reader.iter_batches(ROWS_AT_A_TIME, columns=columns, use_threads=False):
                yield pa.Table.from_batches([batch])

    def rows_of(self, reviews: pa.Table) -> Array:
        """For each review, the first row that has its business id, or `UNKNOWN`."""
        first_rows = _first_rows(self)
        ids = whole(reviews["business_id"]).dictionary_encode(null_encoding="encode")
        rows = np.array([first_rows.get(one, UNKNOWN) for one in ids.dictionary.to_pylist()], np.int32)
        found: Array = rows[ids.indices.to_numpy()]
        return found


def take_known(values: pa.Array, rows: Array) -> pa.Array:
    """Null where the row is `UNKNOWN`."""
    return values.take(pa.array(rows, mask=rows == UNKNOWN))


@functools.lru_cache(maxsize=1)
def _first_rows(businesses: Businesses) -> dict[str, int]:
    """Arrow's own look-up would hash every business again for each piece."""
    ids = businesses.read(["business_id"])["business_id"].to_pylist()
    return {ids[row]: row for row in reversed(range(len(ids))) if ids[row]}
