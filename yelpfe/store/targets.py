"""What a model learns to predict."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.arrow import whole
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.store.categories import category_names, in_categories
from yelpfe.store.join import UNKNOWN, Businesses, take_known
from yelpfe.store.split import Split

Label: TypeAlias = str | int | float | bool
Names: TypeAlias = str | Iterable[str] | None

STARS = (1, 2, 3, 4, 5)
# Target -> its label for one to five stars. The favourable label sorts last, and so is the positive class.
FROM_STARS: dict[str, tuple[str | None, ...]] = {
    "five-star": ("fewer", "fewer", "fewer", "fewer", "five"),
    "polarity": ("negative", "negative", None, "positive", "positive"),
}
CATEGORY = "category"
OF_BUSINESS = "business."
OTHER_CATEGORIES = "other"


@dataclass(frozen=True)
class Target:
    name: str = "stars"
    group: tuple[str, ...] = ()
    against: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, group: Names = None, against: Names = None) -> Self:
        target = cls(name, *(category_names(names) if names else () for names in (group, against)))
        if (target.group or target.against) and name != CATEGORY:
            raise UsageError("--group and --against name the classes of --target category. Add that, or drop them.")
        if target.against and not target.group:
            raise UsageError("--against needs a --group to set against it.")
        if both := {one.casefold() for one in target.group} & {one.casefold() for one in target.against}:
            raise UsageError(f"--group and --against both name {min(both)!r}. Keep it on one side.")
        return target

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        return cls(document["name"], tuple(document["group"]), tuple(document["against"]))

    @property
    def business_column(self) -> str | None:
        """Where the labels come from, if they are the business's. Without a group, `category` is a review's column."""
        if self.group:
            return "categories"
        return self.name.removeprefix(OF_BUSINESS) if self.name.startswith(OF_BUSINESS) else None

    @property
    def column(self) -> str:
        """Of a review, that `labels` looks at."""
        if self.business_column:
            return "business_id"
        return "stars" if self.name in FROM_STARS else self.name

    @property
    def is_ordered(self) -> bool:
        return self.name == "stars"

    def split(self, by: str | date | None, test_size: float) -> Split:
        """A business's label is split by business unless told otherwise: a model would learn places by heart."""
        default = "business" if self.business_column else "review"
        return Split(default if by is None else str(by), test_size)

    def check(self, reviews: pa.Schema, businesses: Businesses | None = None) -> None:
        """Without `businesses`, only a review's own targets are on offer."""
        if self.business_column and businesses:
            self._check_business(businesses)
        elif self.name not in (choices := [*FROM_STARS, *_class_columns(reviews)]):
            if self.name == CATEGORY and businesses:
                raise UsageError("--target category needs its classes, such as --group Italian --against Pizza.")
            choices += [CATEGORY, f"{OF_BUSINESS}COLUMN"] if businesses else []
            raise YelpfeError(
                f"The store has no column of classes named {self.name!r}. Choose from: {', '.join(choices)}."
            )

    def _check_business(self, businesses: Businesses) -> None:
        choices = _class_columns(businesses.schema)
        if not self.group and self.business_column not in choices:
            raise YelpfeError(
                f"Businesses have no column of classes named {self.business_column!r}. "
                f"Choose from: {', '.join(choices)}."
            )
        if not len(_business_labels(self, businesses)):
            raise YelpfeError(f"--target {self.name} needs businesses. Give `yelpfe features` the business file too.")

    def labels(self, reviews: pa.Table, businesses: Businesses | None = None) -> pa.Array:
        """Null for a row that has none."""
        if self.business_column:
            if businesses is None:
                return pa.nulls(len(reviews))
            return take_known(_business_labels(self, businesses), businesses.rows_of(reviews))
        values = whole(reviews[self.column])
        if self.name in FROM_STARS:
            return pa.array(FROM_STARS[self.name]).take(pc.subtract(values, 1))
        return values


def _class_columns(schema: pa.Schema) -> list[str]:
    return [field.name for field in schema if not (pa.types.is_nested(field.type) or pa.types.is_temporal(field.type))]


@functools.lru_cache(maxsize=4)
def _business_labels(target: Target, businesses: Businesses) -> pa.Array:
    table = businesses.read([str(target.business_column)])
    return _category_labels(table, target.group, target.against) if target.group else whole(table.column(0))


def _category_labels(businesses: pa.Table, group: tuple[str, ...], against: tuple[str, ...]) -> pa.Array:
    """Two groups, a class for each category, or one category and the rest. A business in two classes has none."""
    sides = [(group, "--group"), (against, "--against")] if against else [((name,), "--group") for name in group]
    labels = [" or ".join(names) for names, _ in sides]
    members = [in_categories(businesses, names, option) for names, option in sides]
    if len(sides) == 1:
        labels.append(OTHER_CATEGORIES)
        members.append(~members[0] & (pc.list_value_length(businesses["categories"]).fill_null(0).to_numpy() > 0))
    return take_known(pa.array(labels), np.where(np.sum(members, axis=0) == 1, np.argmax(members, axis=0), UNKNOWN))
