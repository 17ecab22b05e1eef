"""Opening hours as numbers.

A day is open, closed or unknown. It is closed when the business lists other days but not this one, and unknown
when its cell can't be read or is the Monday placeholder. An unknown day counts toward nothing.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
HOURS_FIELDS = tuple(f"hours_{day}" for day in DAYS)
HOURS_COLUMNS = [
    *(f"{day}_{event}" for day in DAYS for event in ("open", "close")),
    *("has_hours", "is_24_hours_any", "is_monday_open", "is_sunday_open"),
    *("weekly_hours", "weekly_days", "mean_daily_hours", "monday_unknown"),
]

_MONDAY, _SUNDAY = DAYS.index("monday"), DAYS.index("sunday")
_MINUTES_PER_HOUR = 60
_MINUTES_PER_DAY = 24 * _MINUTES_PER_HOUR
_TIME = r"([0-9]{1,2}):([0-5]?[0-9])(?::00)?"  # a spreadsheet adds seconds
_SPAN = re.compile(rf"{_TIME}\s*[-–]\s*{_TIME}")

_Flags = NDArray[np.bool_]


class _Cell(IntEnum):
    NOT_LISTED = 0
    UNREADABLE = 1
    SPAN = 2
    ZEROS = 3  # 0:0-0:0, which is all day unless it is the Monday placeholder


@dataclass(frozen=True)
class _Weeks:
    """Arrays of shape (7, businesses). Times are whole minutes since midnight, so that sums are exact."""

    cells: NDArray[np.int16]
    opens: NDArray[np.int16]
    closes: NDArray[np.int16]


def hours_features(table: pa.Table) -> tuple[dict[str, pa.Array], int]:
    """The hours columns for the table's `HOURS_FIELDS`, and the number of cells that could not be read."""
    weeks = _parse_weeks(table)
    is_listed = weeks.cells != _Cell.NOT_LISTED
    is_unreadable = weeks.cells == _Cell.UNREADABLE
    is_readable = is_listed & ~is_unreadable
    has_hours = is_readable.any(axis=0)

    minutes = weeks.closes - weeks.opens
    is_all_day = minutes == _MINUTES_PER_DAY
    # In a real sample, a lone 0:0-0:0 falls on Monday 80 times as often as on all other days: it means "no data".
    monday_unknown = (weeks.cells[_MONDAY] == _Cell.ZEROS) & is_listed[1:].any(axis=0) & ~is_all_day[1:].any(axis=0)
    is_unknown = is_unreadable | ~has_hours
    is_unknown[_MONDAY] |= monday_unknown
    is_open = is_listed & ~is_unknown

    columns = {
        **_daily_times(weeks, is_open),
        "has_hours": pa.array(has_hours),
        "is_24_hours_any": pa.array((is_all_day & is_open).any(axis=0), mask=~is_open.any(axis=0)),
        "is_monday_open": pa.array(is_open[_MONDAY], mask=is_unknown[_MONDAY]),
        "is_sunday_open": pa.array(is_open[_SUNDAY], mask=is_unknown[_SUNDAY]),
        **_weekly_totals(minutes, is_open),
        "monday_unknown": pa.array(monday_unknown, mask=~has_hours),
    }
    return columns, int(is_unreadable.sum())


def _daily_times(weeks: _Weeks, is_open: _Flags) -> dict[str, pa.Array]:
    return {
        f"{day}_{event}": pa.array(times[index] / _MINUTES_PER_HOUR, mask=~is_open[index])
        for index, day in enumerate(DAYS)
        for event, times in (("open", weeks.opens), ("close", weeks.closes))
    }


def _weekly_totals(minutes: NDArray[np.int16], is_open: _Flags) -> dict[str, pa.Array]:
    days = is_open.sum(axis=0, dtype=np.int64)
    hours = (minutes * is_open).sum(axis=0) / _MINUTES_PER_HOUR
    nothing_known = days == 0
    return {
        "weekly_hours": pa.array(hours, mask=nothing_known),
        "weekly_days": pa.array(days, mask=nothing_known),
        "mean_daily_hours": pa.array(hours / np.maximum(days, 1), mask=nothing_known),
    }


def _parse_weeks(table: pa.Table) -> _Weeks:
    """Parse each distinct cell once: a million cells hold only a few thousand spellings."""
    days = [table[field].cast(pa.string()).combine_chunks() for field in HOURS_FIELDS]
    distinct = pa.concat_arrays(days).dictionary_encode(null_encoding="encode")
    parsed = np.array([_parse_cell(text) for text in distinct.dictionary.to_pylist()], dtype=np.int16).reshape(-1, 3)
    indices = distinct.indices.to_numpy().reshape(len(DAYS), table.num_rows)
    cells, opens, closes = (values[indices] for values in parsed.T)
    return _Weeks(cells, opens, closes)


def _parse_cell(text: str | None) -> tuple[_Cell, int, int]:
    """What the cell holds, and the minutes of opening and closing, which are 0 where it gives none."""
    text = (text or "").strip()
    if text.lower() in ("", "none", "closed"):
        return _Cell.NOT_LISTED, 0, 0
    match = _SPAN.fullmatch(text)
    if match is None:
        return _Cell.UNREADABLE, 0, 0
    open_hour, open_minute, close_hour, close_minute = map(int, match.groups())
    opens = open_hour * _MINUTES_PER_HOUR + open_minute
    closes = close_hour * _MINUTES_PER_HOUR + close_minute
    if opens >= _MINUTES_PER_DAY or closes > _MINUTES_PER_DAY:  # a day may end at 24:00, but not begin then
        return _Cell.UNREADABLE, 0, 0
    cell = _Cell.ZEROS if opens == closes == 0 else _Cell.SPAN
    return cell, opens, closes if closes > opens else closes + _MINUTES_PER_DAY
