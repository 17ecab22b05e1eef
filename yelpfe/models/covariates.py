"""The columns of `--with`: first the measures of a review's text, then its vectors, then those of its business."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.models.business_columns import BusinessColumns
from yelpfe.models.scaling import Scaling
from yelpfe.models.vectors import Vectors
from yelpfe.store.join import Businesses

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_UNSCALED, _NO_VECTORS = Scaling(), Vectors()


@dataclass(frozen=True)
class Covariates:
    groups: tuple[str, ...] = ()
    of_text: Scaling = _UNSCALED
    of_business: BusinessColumns = field(default_factory=BusinessColumns)
    of_vectors: Scaling = _UNSCALED
    vectors: Vectors = field(default=_NO_VECTORS, compare=False)

    @classmethod
    def from_json(cls, document: dict[str, Any], vectors: Vectors) -> Self:
        def tuples(fields: dict[str, Any]) -> dict[str, Any]:
            return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}

        fields = tuples(document["of_business"])
        of_business = BusinessColumns(hours=Scaling(**tuples(fields.pop("hours"))), **fields)
        of_text, of_vectors = (Scaling(**tuples(document.get(name, {}))) for name in ("of_text", "of_vectors"))
        return cls(tuple(document["groups"]), of_text, of_business, of_vectors, vectors)

    def to_json(self) -> dict[str, Any]:
        """All but the `vectors`, which are arrays."""
        parts = {name: asdict(getattr(self, name)) for name in ("of_text", "of_vectors", "of_business")}
        return {"groups": self.groups} | parts

    @property
    def names(self) -> tuple[str, ...]:
        """A vector's columns all have the name of its group: one of them alone means little."""
        return self.text_names + self.of_business.names

    @property
    def text_names(self) -> tuple[str, ...]:
        return self.of_text.names + self.of_vectors.names

    @property
    def inputs(self) -> list[str]:
        """The stored columns of a review that they are made from."""
        return [*self.of_text.names, *self.vectors.inputs, *["business_id"] * bool(self.of_business.names)]

    def scaled(self, statistics: Mapping[str, Any], vectors: Array) -> Array:
        """A column for each of `text_names`."""
        return np.hstack([self.of_text.apply(statistics, len(vectors)), self.of_vectors.rescale(vectors)])

    def of_stored(self, reviews: pa.Table) -> Array:
        return self.scaled(reviews, self.vectors.of_stored(reviews))

    def beside(self, terms: "csr_matrix", reviews: pa.Table, rows: Array, businesses: Businesses) -> "csr_matrix":
        """The `terms` of those `rows`, widened by these columns."""
        from scipy.sparse import csr_matrix, hstack

        if not self.names:
            return terms
        reviews = reviews.select(self.inputs).take(rows)
        blocks = [terms, csr_matrix(self.of_stored(reviews), dtype=terms.dtype)]
        if self.of_business.names:
            blocks.append(self.of_business.matrix(businesses, businesses.rows_of(reviews)))
        return hstack(blocks, "csr")
