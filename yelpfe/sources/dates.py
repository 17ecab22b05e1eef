"""Dates, however they are spelled. One with a time zone becomes UTC."""

import contextlib
import functools
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.compiled import Array
from yelpfe.sources.cells import Column, as_text, is_blank
from yelpfe.sources.numbers import is_numeric, to_floats
from yelpfe.sources.options import DATE_ORDERS, DAY_FIRST

MOMENT = pa.timestamp("us")
NOT_A_TIME = np.datetime64("NaT", "us")
# The size of a number tells its unit: from, up to, microseconds in the unit. Each covers 1973 to 2286.
EPOCH_UNITS = ((1e8, 1e10, 1e6), (1e11, 1e13, 1e3), (1e14, 1e16, 1.0), (1e17, 1e19, 1e-3))
EXCEL_DAYS, EXCEL_EPOCH = (36526, 73051), np.datetime64("1899-12-30", "us")  # 2000 to 2099

_NUMBER = r"^[0-9]+(\.[0-9]+)?([eE]\+?[0-9]+)?$"
_TIME = re.compile(
    r"(?:T|,? +(?:at )?)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([AP])\.?M\.?)? ?(?:UTC|GMT)?(Z|[+-]\d\d(?::?\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/.,] ?(\d{4}|\d\d)(?!\d)")


def as_dates(column: Column, order: str | None) -> tuple[pa.Array, int]:
    """The column as moments, and how many values could not be read and became null."""
    if is_numeric(column):
        numbers = to_floats(column)
        moments, is_missing = _from_numbers(numbers), np.isnan(numbers)
    elif not isinstance(column, list) and (pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)):
        moments, is_missing = _from_arrow(column.cast(MOMENT, safe=False))
    else:
        moments, is_missing = _from_texts(as_text(column), order)
    fits = (moments >= np.datetime64(datetime.min)) & (moments <= np.datetime64(datetime.max))
    return pa.array(moments, MOMENT, mask=~fits), int((~fits & ~is_missing).sum())


def possible_orders(values: Iterable[Any]) -> dict[tuple[str, ...], str]:
    """For dates such as 01/02/2019: the orders in which one can be read, with an example of each outcome."""
    examples: dict[tuple[str, ...], str] = {}
    for value in values:
        if isinstance(value, str) and (match := _YEAR_LAST.match(value.strip())):
            days = {order: day for order in DATE_ORDERS if (day := _parse_day(match[0], order))}
            if len(set(days.values())) == len(days) > 0:
                examples.setdefault(tuple(days), value)
    return examples


def _from_arrow(column: pa.Array) -> tuple[Array, Array]:
    moments = column.to_numpy(zero_copy_only=False)
    return moments, np.isnat(moments)


def _from_texts(texts: pa.Array, order: str | None) -> tuple[Array, Array]:
    """Arrow's cast fails whole at one value that is not ISO 8601. What follows reads those in the same way."""
    with contextlib.suppress(pa.ArrowInvalid):
        return _from_arrow(texts.cast(MOMENT))
    texts = pc.utf8_trim_whitespace(texts)
    is_number = pc.match_substring_regex(texts, _NUMBER).fill_null(False)
    moments = _from_numbers(to_floats(pc.if_else(is_number, texts, None)))
    rows = np.flatnonzero(~is_number.to_numpy(zero_copy_only=False))
    others = texts.take(rows).to_pylist()
    moments[rows] = _from_arrow(pa.array([_parse(text, order) if text else None for text in others], MOMENT))[0]
    is_missing = np.zeros(len(texts), bool)
    is_missing[rows] = [is_blank(text) for text in others]
    return moments, is_missing


def _from_numbers(numbers: Array) -> Array:
    moments = np.full(len(numbers), NOT_A_TIME)
    for low, high, microseconds in EPOCH_UNITS:
        rows = (numbers >= low) & (numbers < high)
        moments[rows] = np.round(numbers[rows] * microseconds).astype(np.int64)
    rows = (numbers >= EXCEL_DAYS[0]) & (numbers < EXCEL_DAYS[1])
    moments[rows] = EXCEL_EPOCH + np.round(numbers[rows] * 86400).astype("timedelta64[s]")
    for row in np.flatnonzero((numbers >= 1900_00_00) & (numbers < 2100_00_00) & (numbers == np.floor(numbers))):
        moments[row] = _parse(str(int(numbers[row])), None)
    return moments


def _parse(text: str, order: str | None) -> datetime | None:
    try:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _parse_written(" ".join(text.upper().split()), order)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def _parse_written(text: str, order: str | None) -> datetime:
    time = _TIME.search(text) if len(text) < 64 else None
    day = _parse_day(text[: time.start() if time else 64], order)
    hour, rest, half, zone = time.groups("") if time else ("0", "", "", "")
    if day is None or (half and not 1 <= int(hour) <= 12):
        raise ValueError(text)
    moment = datetime.fromisoformat(f"{day}T{int(hour) % 12 if half else int(hour):02}{rest}{zone}")
    return moment + timedelta(hours=12 * (half == "P"))


@functools.lru_cache(maxsize=1 << 14)
def _parse_day(text: str, order: str | None) -> date | None:
    with contextlib.suppress(ValueError, OverflowError, ArithmeticError):
        if match := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, match.groups()))
        if not (match := _YEAR_LAST.fullmatch(text)):
            return _parse_named_month(text) if re.search("[A-Z]{3}", text) and ":" not in text else None
        if order is None:
            days = {_parse_day(text, order) for order in DATE_ORDERS} - {None}
            return days.pop() if len(days) == 1 else None
        day, month = (match[1], match[2]) if order == DAY_FIRST else (match[2], match[1])
        return datetime.strptime(f"{match[3]} {month} {day}", "%Y %m %d" if len(match[3]) == 4 else "%y %m %d").date()
    return None


def _parse_named_month(text: str) -> date | None:
    """dateutil fills in what a date lacks. A whole date is the same whatever it is offered."""
    from dateutil.parser import parse

    one, other = (parse(text, default=datetime(2000 + n, n, n), ignoretz=True).date() for n in (1, 3))
    return one if one == other else None
