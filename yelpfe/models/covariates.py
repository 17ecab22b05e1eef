"""The columns that `--with` puts beside a review's terms: first those of its text, then those of its business."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.models.business_columns import NO_RECORD, BusinessColumns
from yelpfe.models.scaling import Scaling
from yelpfe.store.join import UNKNOWN, Businesses

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class Covariates:
    groups: tuple[str, ...] = ()
    of_text: Scaling = field(default_factory=Scaling)
    of_business: BusinessColumns = field(default_factory=BusinessColumns)

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        def tuples(fields: dict[str, Any]) -> dict[str, Any]:
            return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}

        fields = tuples(document["of_business"])
        of_business = BusinessColumns(hours=Scaling(**tuples(fields.pop("hours"))), **fields)
        return cls(tuple(document["groups"]), Scaling(**tuples(document["of_text"])), of_business)

    @property
    def names(self) -> tuple[str, ...]:
        return self.of_text.names + self.of_business.names

    @property
    def inputs(self) -> list[str]:
        """The stored columns of a review that they are made from."""
        return [*self.of_text.names, *["business_id"] * bool(self.of_business.names)]

    def beside(self, terms: "csr_matrix", reviews: pa.Table, rows: Array, businesses: Businesses) -> "csr_matrix":
        """The `terms` of those `rows`, widened by these columns."""
        from scipy.sparse import csr_matrix, hstack

        if not self.names:
            return terms
        reviews = reviews.select(self.inputs).take(rows)
        blocks = [terms, csr_matrix(self.of_text.apply(reviews, len(rows)), dtype=terms.dtype)]
        if self.of_business.names:
            blocks.append(self.of_business.matrix(businesses, businesses.rows_of(reviews)))
        return hstack(blocks, "csr")

    def text_scores(self, coef: Array, statistics: Mapping[str, Any], n_rows: int) -> Array:
        """What the columns of the text add to each row's scores. `coef` has a row for each of `names`."""
        scores: Array = self.of_text.apply(statistics, n_rows) @ coef[: len(self.of_text.names)]
        return scores

    def business_scores(self, coef: Array, reviews: pa.Table | None, businesses: Businesses | None) -> Array:
        """The same for those of the business. An average one stands in where the model can know no better."""
        coef = coef[len(self.of_text.names) :]
        average: Array = np.array(self.of_business.average) @ coef
        if reviews is None or businesses is None or not self.of_business.names:
            return average
        rows = businesses.rows_of(reviews)
        scores: Array = self.of_business.matrix(businesses, rows) @ coef
        if NO_RECORD not in self.of_business.flags:  # training never met the case
            scores[rows == UNKNOWN] = average
        return scores

    def scores(self, coef: Array, reviews: pa.Table, rows: Array, businesses: Businesses) -> Array | float:
        """Both, for some rows of a store."""
        if not self.names:
            return 0.0
        reviews = reviews.select(self.inputs).take(rows)
        scores: Array = self.text_scores(coef, reviews, len(rows)) + self.business_scores(coef, reviews, businesses)
        return scores
