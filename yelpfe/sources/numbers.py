"""Numbers, however they are spelled."""

import contextlib
import functools
import math
import re

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.sources.cells import Column, as_text, holds_only, is_blank

RANGES = {"stars": (1, 5), "latitude": (-90, 90), "longitude": (-180, 180), "is_open": (0, 1)}
COUNT_RANGE = (-(2**31), 2**31 - 1)
TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"(?P<whole>[+-]?[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,]0+)?")


def as_numbers(column: Column, field: pa.Field) -> tuple[pa.Array, int]:
    """The column in the field's type, and how many values did not fit it and became null."""
    numbers = _floats(column, field.name)
    low, high = RANGES.get(field.name, COUNT_RANGE)
    fits = (numbers >= low) & (numbers <= high)
    if pa.types.is_integer(field.type):
        fits &= numbers == np.floor(numbers)
    if fits.all():
        return pa.array(numbers.astype(field.type.to_pandas_dtype())), 0
    return pa.array(np.where(fits, numbers, 0), mask=~fits).cast(field.type), int((~fits & ~np.isnan(numbers)).sum())


def is_numeric(column: Column) -> bool:
    return not isinstance(column, list) and (pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def to_floats(column: pa.Array) -> Array:
    floats: Array = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return floats


def _floats(column: Column, name: str) -> Array:
    """NaN where there is no value, and infinity where it can't be read."""
    if is_numeric(column):
        return to_floats(column)
    if isinstance(column, list):
        if holds_only(column, float, int):
            with contextlib.suppress(OverflowError):
                return np.array(column, np.float64)
        return np.array([value if type(value) is float else _parse(str(value), name) for value in column], np.float64)
    distinct = as_text(column).dictionary_encode(null_encoding="encode")
    parsed = np.array([_parse(text, name) for text in distinct.dictionary.to_pylist()], np.float64)
    floats: Array = parsed[distinct.indices.to_numpy()]
    return floats


@functools.lru_cache(maxsize=1 << 12)
def _parse(text: str, name: str) -> float:
    if is_blank(text):
        return math.nan
    text = text.strip().lower().replace("−", "-")
    if name == "is_open" and text in TRUTHS:
        return TRUTHS[text]
    if name not in RANGES and (grouped := _GROUPED.fullmatch(text)):
        # A count is whole, so 1,234 and 1.234 are thousands. But 2.000 is as likely to be two.
        is_ambiguous = re.fullmatch(r"[+-]?\d+\.000", text)
        return math.inf if is_ambiguous else float(grouped["whole"].replace(grouped["mark"], ""))
    return float(text.replace(",", ".")) if _PLAIN.fullmatch(text) else math.inf
