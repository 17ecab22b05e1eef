"""Which rows are test rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.errors import UsageError
from yelpfe.store.dates import parse_period
from yelpfe.store.hashing import draw

BY_ID = ("review", "user", "business")


@dataclass(frozen=True)
class Split:
    """By a hash of an id, or everything from a date on. No seed enters, so all models share their test rows."""

    by: str = "review"
    test_size: float = 0.2

    def __post_init__(self) -> None:
        if not 0 <= self.test_size < 1:
            raise UsageError(f"--test-size takes a fraction from 0 to below 1, not {self.test_size}.")
        if self.by not in BY_ID:
            parse_period(self.by, f"--split takes {', '.join(BY_ID)}, or else it")

    @property
    def column(self) -> str:
        return f"{self.by}_id" if self.by in BY_ID else "date"

    @property
    def has_test_rows(self) -> bool:
        return self.test_size > 0 or self.by not in BY_ID

    def is_test(self, reviews: pa.Table) -> Array:
        if self.by in BY_ID:
            return draw(reviews[self.column], "split") < self.test_size
        is_late: Array = reviews["date"].to_numpy() >= np.datetime64(parse_period(self.by, "--split")[0])
        return is_late
