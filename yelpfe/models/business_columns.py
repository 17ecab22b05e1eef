"""A business's hours, categories and attributes, as a model's columns."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa

from yelpfe.business.encoding import OneHot, one_hot
from yelpfe.business.hours import DAYS
from yelpfe.compiled import Array
from yelpfe.models.groups import OF_BUSINESS
from yelpfe.models.scaling import Scaling, as_numbers, moments_of
from yelpfe.store.join import Businesses

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Beside a row of terms, whose length is 1. docs/models.md says how these were chosen.
HOURS_UNIT = 0.01
FLAG_UNIT = 0.05
MIN_REVIEWS = 2  # among the training rows, for a flag to be kept
NO_RECORD = "business unknown"


@dataclass(frozen=True)
class BusinessColumns:
    """The scaled hours, then flags: days without times, categories, attributes, and `NO_RECORD`."""

    groups: tuple[str, ...] = ()
    hours: Scaling = field(default_factory=Scaling)
    flags: tuple[str, ...] = ()
    unit: float = 1.0  # the value of a flag that is set
    average: tuple[float, ...] = field(default=(), compare=False)  # of each column, over the training rows

    @classmethod
    def fit(cls, groups: tuple[str, ...], businesses: Businesses, n_reviews: Array) -> Self:
        """`n_reviews` counts the training rows of each business, and last those whose business is unknown."""
        table, hours = _read(businesses, groups), Scaling()
        if "hours" in groups:
            names = OF_BUSINESS["hours"]
            hours = Scaling.of(names, moments_of(as_numbers(table, names), n_reviews[:-1]), HOURS_UNIT)
        every = _flags(table, groups)
        kept = tuple(name for name, n in zip(every.names, n_reviews @ every.matrix, strict=True) if n >= MIN_REVIEWS)
        fitted = cls(groups, hours, kept, FLAG_UNIT)
        return replace(fitted, average=tuple((n_reviews @ fitted.encode(table, every) / n_reviews.sum()).tolist()))

    @property
    def names(self) -> tuple[str, ...]:
        return self.hours.names + self.flags

    def encode(self, table: pa.Table, every: OneHot) -> "csr_matrix":
        """A row for each business, and a last one for any that is unknown."""
        from scipy.sparse import csr_matrix, hstack

        hours = np.pad(self.hours.apply(table, len(table)), [(0, 1), (0, 0)])
        places = {name: place for place, name in enumerate(self.flags)}
        pairs = [(number, places[name]) for number, name in enumerate(every.names) if name in places]
        sources, targets = np.array(pairs, np.int32).reshape(-1, 2).T
        choice = csr_matrix((np.full(len(pairs), self.unit), (sources, targets)), (len(every.names), len(places)))
        return hstack([csr_matrix(hours, dtype=np.float32), every.matrix @ choice.astype(np.float32)], "csr")

    def matrix(self, businesses: Businesses, rows: Array) -> "csr_matrix":
        """`rows` come from `businesses.rows_of`."""
        return _encoded(self, businesses)[rows]


@functools.lru_cache(maxsize=1)
def _encoded(columns: BusinessColumns, businesses: Businesses) -> "csr_matrix":
    table = _read(businesses, columns.groups)
    return columns.encode(table, _flags(table, columns.groups))


def _read(businesses: Businesses, groups: Sequence[str]) -> pa.Table:
    return businesses.read([column for group in groups for column in OF_BUSINESS[group]])


def _flags(table: pa.Table, groups: Sequence[str]) -> OneHot:
    """Every flag that there is, with a last row and column for the unknown business."""
    from scipy.sparse import block_diag, csr_matrix, hstack

    matrices, names = zip(*_flags_by_group(table, groups), strict=True)
    known = hstack([matrix.astype(np.float32) for matrix in matrices], "csr")
    matrix = block_diag([known, csr_matrix(np.ones((1, 1), np.float32))], "csr")
    return OneHot(matrix, [*(name for some in names for name in some), NO_RECORD])


def _flags_by_group(table: pa.Table, groups: Sequence[str]) -> Iterator[OneHot]:
    from scipy.sparse import csr_matrix

    for group in groups:
        if group == "hours":
            is_null = np.isnan(as_numbers(table, [f"{day}_open" for day in DAYS]))
            yield OneHot(csr_matrix(is_null.T), [f"no hours on {day}" for day in DAYS])
        else:
            yield one_hot(table, group)
