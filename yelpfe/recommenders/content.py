"""`content`: by what a place is. Its categories, attributes, hours and review text each give a cosine."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, diags_array, hstack

from yelpfe.business.encoding import one_hot
from yelpfe.business.hours import DAYS
from yelpfe.compiled import Array
from yelpfe.store.frequencies import smoothed_idf

SHARES = {"categories": 0.4, "attributes": 0.1, "hours": 0.1, "text": 0.4}
TIMES_OF_DAY = (8, 13, 19, 23)  # breakfast, lunch, dinner, late
RECORD_COLUMNS = ["categories", "attributes", *(f"{day}_{event}" for day in DAYS for event in ("open", "close"))]
ROUNDING = 1e-6


@dataclass(frozen=True)
class Content:
    """A place's vector is its row of both. The product of two is the sum of the four cosines, each by its share."""

    flags: csr_array
    text: Array

    WHY_ALIKE: ClassVar[str] = "the same kind of place as {}"
    NEEDS: ClassVar[str] = "a business file, or reviews whose words differ"

    @classmethod
    def fit(cls, records: pa.Table, text: Array) -> Self:
        """`text` has a row of length 1 or 0 for each record."""
        groups = {name: one_hot(records, name).matrix for name in ("categories", "attributes")}
        weighted = [
            _by_rarity(csr_array(flags, dtype=np.float32)) * SHARES[name] ** 0.5
            for name, flags in (groups | {"hours": _is_open_at(records)}).items()
        ]
        return cls(hstack(weighted, "csr", np.float32), text * SHARES["text"] ** 0.5)

    @property
    def is_empty(self) -> bool:
        return not self.flags.nnz and not self.text.size

    def scores(self, tastes: csr_array) -> Array:
        """The mean likeness to the liked places."""
        means = diags_array(1 / tastes.sum(axis=1).clip(ROUNDING)) @ tastes
        return _products(means @ self.flags, means @ self.text, self.flags, self.text)

    def likeness(self, places: Array, others: Array) -> Array:
        return _products(self.flags[places], self.text[places], self.flags[others], self.text[others])


def _products(flags: csr_array, text: Array, other_flags: csr_array, other_text: Array) -> Array:
    products: Array = text @ other_text.T
    products += (other_flags @ flags.T.toarray()).T
    products *= products > ROUNDING
    return products


def _is_open_at(records: pa.Table) -> Array:
    spans = [(records[f"{day}_open"].to_numpy(), records[f"{day}_close"].to_numpy()) for day in DAYS]
    return np.column_stack([(opens <= time) & (time < closes) for opens, closes in spans for time in TIMES_OF_DAY])


def _by_rarity(flags: csr_array) -> csr_array:
    """Weighted by IDF, in rows of length 1."""
    weighted = flags @ diags_array(smoothed_idf(flags.sum(axis=0), flags.shape[0]))
    return diags_array(1 / np.sqrt(weighted.power(2).sum(axis=1)).clip(ROUNDING)) @ weighted
