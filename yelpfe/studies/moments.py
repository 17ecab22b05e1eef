"""Sums from which correlations follow. Those of two sets of rows add up, so one pass over a stream is enough."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array

# A constant column's spread is zero but for rounding, which stays far below this share of its sum of squares.
_ROUNDING = 1e-11


def as_floats(table: pa.Table) -> Array:
    """A row for each row, with NaN for null."""
    return np.column_stack([column.cast(pa.float64(), safe=False).to_numpy() for column in table.columns])


@dataclass(frozen=True)
class Moments:
    """Cell [i, j] of each matrix is summed over the rows that have both column i and column j."""

    counts: Array
    sums: Array  # of column i
    squares: Array  # of column i
    products: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        is_known = np.isfinite(values)
        known, values = is_known.astype(np.float64), np.where(is_known, values, 0)
        return cls(known.T @ known, values.T @ known, (values * values).T @ known, values.T @ values)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def spreads(self) -> Array:
        """Column i's squared distances from its mean, summed. NaN where it does not vary."""
        spreads = self.squares - self.sums**2 / np.maximum(self.counts, 1)
        return np.where(spreads > _ROUNDING * self.squares, spreads, np.nan)

    def correlations(self) -> Array:
        """Pearson's r of every two columns. NaN where either does not vary."""
        spreads = self.spreads()
        together = self.products - self.sums * self.sums.T / np.maximum(self.counts, 1)
        correlations: Array = np.clip(together / np.sqrt(spreads * spreads.T), -1, 1)
        return correlations
