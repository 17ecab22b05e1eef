"""From counts to dense vectors. Applying one takes neither scikit-learn, SciPy nor pandas."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from yelpfe.compiled import Array
from yelpfe.latent.columns import Columns
from yelpfe.latent.products import times
from yelpfe.text.counts import Counts


@dataclass(frozen=True, repr=False)
class Projection:
    """`tfidf[:, columns.kept] @ components + offset`."""

    columns: Columns
    components: Array  # float32, with a row for each kept column
    offset: Array  # float32; zero unless the vectors are centred

    def __repr__(self) -> str:
        return f"<Projection of {len(self.columns):,} columns on {self.width} components>"

    @property
    def width(self) -> int:
        return len(self.offset)

    def apply(self, counts: Counts) -> Array:
        """A float32 vector for each row."""
        vectors: Array = times(self.columns.of(counts), self.components) + self.offset
        return vectors

    def arrays(self) -> dict[str, Array]:
        """All that there is to save."""
        columns = self.columns
        return {"columns": columns.kept, "idf": columns.idf, "components": self.components, "offset": self.offset}

    @classmethod
    def load(cls, array: Callable[[str], Array]) -> Self:
        """From a function that gives each of `arrays()` by its name."""
        return cls(Columns(array("columns"), array("idf")), array("components"), array("offset"))
