"""A business's hours, categories and attributes, as a model's columns."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa

from yelpfe.business.encoding import OneHot, one_hot
from yelpfe.business.hours import DAYS
from yelpfe.compiled import Array
from yelpfe.models.groups import OF_BUSINESS
from yelpfe.models.scaling import Scaling, as_numbers, moments_of
from yelpfe.store.join import UNKNOWN, Businesses

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Beside a row of terms, whose length is 1. docs/models.md says how these were chosen.
HOURS_UNIT = 0.01
FLAG_UNIT = 0.05
MIN_REVIEWS = 2  # among the training rows, for a flag to be kept
NO_RECORD = "business unknown"


@dataclass(frozen=True)
class BusinessColumns:
    """The scaled hours, then flags for days without times, categories, attributes and `NO_RECORD`."""

    groups: tuple[str, ...] = ()
    hours: Scaling = field(default_factory=Scaling)
    flags: tuple[str, ...] = ()
    unit: float = 1.0  # the value of a flag that is set
    average: tuple[float, ...] = field(default=(), compare=False)  # of each column, over the training rows

    @classmethod
    def fit(
        cls, groups: tuple[str, ...], businesses: Businesses, n_reviews: Array, size: float, max_flags: int | None
    ) -> Self:
        """`n_reviews` counts the training rows of each business, and last those whose business is unknown.

        The units are multiplied by `size`.
        """
        names = OF_BUSINESS["hours"] if "hours" in groups else ()
        moments, start = np.zeros((3, len(names))), 0
        times_set = Counter({NO_RECORD: int(n_reviews[-1])})
        for table in _batches(businesses, groups):
            weights, start = n_reviews[start : start + len(table)], start + len(table)
            moments += moments_of(as_numbers(table, names).reshape(len(names), len(table)), weights)
            for flags in _flags(table, groups):
                times_set.update(dict(zip(flags.names, (weights @ flags.matrix).tolist(), strict=True)))
        kept = tuple(sorted(name for name, times in times_set.most_common(max_flags) if times >= MIN_REVIEWS))
        fitted = cls(groups, Scaling.of(names, moments, size * HOURS_UNIT), kept, size * FLAG_UNIT)
        return replace(fitted, average=tuple((n_reviews @ _encoded(fitted, businesses) / n_reviews.sum()).tolist()))

    @property
    def names(self) -> tuple[str, ...]:
        return self.hours.names + self.flags

    def matrix(self, businesses: Businesses, rows: Array) -> "csr_matrix":
        """`rows` come from `businesses.rows_of`."""
        return _encoded(self, businesses)[rows]

    def scores(self, coef: Array, reviews: pa.Table | None, businesses: Businesses | None) -> Array:
        """What these columns add to the scores of each review. `coef` has a row for each name."""
        return self._for_each(reviews, businesses, np.array(self.average) @ coef, lambda matrix: matrix @ coef)

    def dense(self, reviews: pa.Table | None, businesses: Businesses | None) -> Array:
        return self._for_each(reviews, businesses, np.array(self.average), lambda matrix: matrix.toarray())

    def _for_each(
        self,
        reviews: pa.Table | None,
        businesses: Businesses | None,
        average: Array,
        convert: Callable[["csr_matrix"], Array],
    ) -> Array:
        """An average business stands in where the model can know no better: perhaps one row for all the reviews."""
        if reviews is None or businesses is None or not self.names:
            return average
        rows = businesses.rows_of(reviews)
        converted = convert(self.matrix(businesses, rows))
        if NO_RECORD not in self.flags:  # training never met the case
            converted[rows == UNKNOWN] = average
        return converted

    def encode(self, table: pa.Table) -> "csr_matrix":
        from scipy.sparse import csr_matrix, hstack

        hours = csr_matrix(self.hours.apply(table, len(table)))
        flags = sum(some.matrix for some in _flags(table, self.groups, self.flags)) * self.unit
        return hstack([hours, flags], "csr", np.float32)


@functools.lru_cache(maxsize=1)
def _encoded(columns: BusinessColumns, businesses: Businesses) -> "csr_matrix":
    """A row for each business, and a last one for any that is unknown."""
    from scipy.sparse import csr_matrix, vstack

    unknown = csr_matrix([[columns.unit * (name == NO_RECORD) for name in columns.names]], dtype=np.float32)
    return vstack([*map(columns.encode, _batches(businesses, columns.groups)), unknown], "csr")


def _batches(businesses: Businesses, groups: Sequence[str]) -> Iterator[pa.Table]:
    return businesses.batches([column for group in groups for column in OF_BUSINESS[group]])


def _flags(table: pa.Table, groups: Sequence[str], names: Sequence[str] | None = None) -> Iterator[OneHot]:
    """Those of each group: all that occur, or else exactly the `names`."""
    for group in groups:
        yield _days_without_hours(table, names) if group == "hours" else one_hot(table, group, names)


def _days_without_hours(table: pa.Table, names: Sequence[str] | None) -> OneHot:
    from scipy.sparse import csr_matrix

    own = [f"no hours on {day}" for day in DAYS]
    wanted = own if names is None else list(names)
    places = csr_matrix([[name == other for other in wanted] for name in own], dtype=np.float64)
    return OneHot(csr_matrix(np.isnan(as_numbers(table, [f"{day}_open" for day in DAYS])).T) @ places, wanted)
