"""Features of a business, from the fields of its own record."""

from collections import Counter

import pyarrow as pa

from yelpfe.business.hours import HOURS_FIELDS, hours_features

__all__ = ["HOURS_FIELDS", "business_features"]


def business_features(table: pa.Table) -> tuple[pa.Table, Counter[str]]:
    """Replace the seven `HOURS_FIELDS` with the hours columns.

    Other columns pass through. Also returns how many values of each field could not be read and became null.
    """
    features = table.drop_columns(list(HOURS_FIELDS))
    hours, unreadable_hours = hours_features(table)
    for name, column in hours.items():
        features = features.append_column(name, column)
    return features, Counter({"hours": unreadable_hours} if unreadable_hours else {})
