"""Some columns of the TF-IDF matrix. They are cut from whole unit rows, which are not scaled again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yelpfe.compiled import Array, kernel, prefetch
from yelpfe.store.weighting import DROPPED, TERMS_AHEAD, Rows
from yelpfe.text.counts import Counts


@dataclass(frozen=True, repr=False)
class Columns:
    kept: Array  # int32, ascending
    idf: Array  # float32, of every column: one that is dropped still counts toward a row's length

    def __len__(self) -> int:
        return len(self.kept)

    def of(self, counts: Counts) -> Rows:
        """In float32."""
        offsets = np.zeros(len(counts.offsets), np.int32)
        positions, values = (np.empty(len(counts.term_ids), dtype) for dtype in (np.int32, np.float32))
        _cut(*counts.read_only(), self._table, offsets, positions, values)
        return Rows(offsets, positions[: offsets[-1]], values[: offsets[-1]], len(self))

    @cached_property
    def _table(self) -> Array:
        """A column's IDF lies beside its position, so that a term misses the cache once at most."""
        table = np.empty(len(self.idf), [("idf", np.float32), ("position", np.int32)])
        table["idf"], table["position"] = self.idf, DROPPED
        table["position"][self.kept] = np.arange(len(self))
        return table


@kernel
def _cut(
    offsets: Array, term_ids: Array, term_counts: Array, table: Array, ends: Array, positions: Array, values: Array
) -> None:
    """Writes every term and moves on only after one that is kept: a branch would often be mispredicted."""
    last, end = np.uint64(len(term_ids) - 1), np.uint64(0)
    for row in range(len(offsets) - 1):
        start, squares = end, 0.0
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            prefetch(table, term_ids[min(np.uint64(i + TERMS_AHEAD), last)])
            column = table[np.uint32(term_ids[i])]
            value = term_counts[i] * np.float64(column["idf"])
            positions[end], values[end] = column["position"], value
            squares += value * value
            end += np.uint64(column["position"] != DROPPED)
        factor = np.float32(1 / np.sqrt(squares))
        for j in range(start, end):
            values[j] *= factor
        ends[row + 1] = end
