"""The one schema of reviews and the one of businesses, and how values get their types."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

REVIEWS = pa.schema(
    {
        "review_id": pa.string(),
        "user_id": pa.string(),
        "business_id": pa.string(),
        "stars": pa.int32(),
        "useful": pa.int32(),
        "funny": pa.int32(),
        "cool": pa.int32(),
        "date": pa.timestamp("us"),
        "text": pa.string(),
    }
)
BUSINESSES = pa.schema(
    {
        **dict.fromkeys(("business_id", "name", "address", "city", "state", "postal_code"), pa.string()),
        **dict.fromkeys(("latitude", "longitude", "stars"), pa.float64()),
        **dict.fromkeys(("review_count", "is_open"), pa.int32()),
        "attributes": pa.map_(pa.string(), pa.string()),
        "categories": pa.string(),
        **{f"hours_{day.lower()}": pa.string() for day in DAYS},
    }
)
LIMITS = {"stars": (1, 5), "latitude": (-90, 90), "longitude": (-180, 180), "is_open": (0, 1)}
INT32_LIMITS = (-(2**31), 2**31 - 1)


def conform(columns: dict[str, pa.Array], schema: pa.Schema) -> tuple[pa.Table, Counter[str]]:
    """Give each column its type. A value that does not fit becomes null, and is counted by field."""
    typed = {field.name: _convert(columns[field.name], field) for field in schema}
    unreadable = Counter({name: column.null_count - columns[name].null_count for name, column in typed.items()})
    return pa.table(typed, schema=schema), +unreadable


def as_strings(values: Iterable[Any]) -> pa.Array:
    """JSON values of any mix of types, as text. A lone surrogate, which UTF-8 can't hold, becomes U+FFFD."""
    texts = [value if value is None or type(value) is str else json.dumps(value) for value in values]
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        mended = [text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in texts]
        return pa.array(mended, pa.string())


def _convert(column: pa.Array, field: pa.Field) -> pa.Array:
    if pa.types.is_timestamp(field.type):
        return _cast(column, field.type, _parse_date)
    if not (pa.types.is_integer(field.type) or pa.types.is_floating(field.type)):
        return column
    numbers = _cast(column, pa.float64(), float).to_numpy(zero_copy_only=False)
    low, high = LIMITS.get(field.name, INT32_LIMITS)
    fits = (numbers >= low) & (numbers <= high)
    if pa.types.is_integer(field.type):
        fits &= numbers == np.floor(numbers)
    return pa.array(np.where(fits, numbers, 0), mask=~fits).cast(field.type)


def _cast(column: pa.Array, target: pa.DataType, parse: Callable[[str], Any]) -> pa.Array:
    """Arrow's cast fails whole at one bad value. Then `parse` takes them singly."""
    try:
        return pc.cast(column, target)
    except pa.ArrowInvalid:
        return pa.array([_parsed_or_none(parse, value) for value in column.to_pylist()], target)


def _parsed_or_none(parse: Callable[[str], Any], value: str | None) -> Any:
    try:
        return None if value is None else parse(value)
    except (ValueError, OverflowError):
        return None


def _parse_date(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
