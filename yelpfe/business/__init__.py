"""Features of a business, from the fields of its own record."""

from collections import Counter

import pyarrow as pa

from yelpfe.business.attributes import attribute_features
from yelpfe.business.hours import HOURS_FIELDS, hours_features

__all__ = ["HOURS_FIELDS", "business_features"]


def business_features(table: pa.Table) -> tuple[pa.Table, Counter[str]]:
    """Replace the seven `HOURS_FIELDS` with the hours columns, and add the attribute columns.

    Other columns pass through. Also returns how many values of each field could not be read and became null.
    """
    hours, unreadable_hours = hours_features(table)
    attributes, unreadable_attributes = attribute_features(table["attributes"])
    features = _with_columns(table.drop_columns(list(HOURS_FIELDS)), hours | attributes)
    return features, +Counter(hours=unreadable_hours, attributes=unreadable_attributes)


def _with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    for name, column in columns.items():
        table = table.append_column(name, column)
    return table
