"""What a model learns to predict."""

from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.errors import YelpfeError
from yelpfe.store.parquet import whole

Label: TypeAlias = str | int | float | bool

STARS = (1, 2, 3, 4, 5)
# Target -> its label for one to five stars. The favourable label sorts last, and so is the positive class.
FROM_STARS: dict[str, tuple[str | None, ...]] = {
    "five-star": ("fewer", "fewer", "fewer", "fewer", "five"),
    "polarity": ("negative", "negative", None, "positive", "positive"),
}


@dataclass(frozen=True)
class Target:
    name: str = "stars"

    @property
    def column(self) -> str:
        return "stars" if self.name in FROM_STARS else self.name

    @property
    def is_ordered(self) -> bool:
        return self.name == "stars"

    def check(self, schema: pa.Schema) -> None:
        choices = [*FROM_STARS, *(field.name for field in schema if _can_hold_classes(field.type))]
        if self.name not in choices:
            raise YelpfeError(
                f"The store has no column of classes named {self.name!r}. Choose from: {', '.join(choices)}."
            )

    def labels(self, reviews: pa.Table) -> pa.Array:
        """Null for a row that has none."""
        values = whole(reviews[self.column])
        if self.name in FROM_STARS:
            return pa.array(FROM_STARS[self.name]).take(pc.subtract(values, 1))
        return values


def _can_hold_classes(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(kind) and not pa.types.is_temporal(kind)
