"""A business's hours, attributes and categories, from every shape that a release or an export has given them."""

from typing import Any

import numpy as np
import pyarrow as pa

from yelpfe.business.categories import split_categories
from yelpfe.business.hours import DAYS
from yelpfe.sources.cells import Column, as_text, as_values, holds_only, is_blank, unpacked
from yelpfe.sources.schema import BUSINESSES
from yelpfe.text.strings import offsets_of

_DAY_NAMES = {spelling: day.title() for day in DAYS for spelling in (day, day[:3], day.title())}
_YELPS_DAYS = {day.title() for day in DAYS}


def as_hours(whole: Column, parts: dict[str, Column]) -> tuple[dict[str, pa.Array], int]:
    """A column of `11:30-22:0` for each day, and how many cells were unreadable as a whole.

    `parts` are columns of their own, named `monday`, or `mondayopen` and `mondayclose`.
    """
    weeks = [_week(cell) for cell in as_values(whole)]
    columns = {}
    for day in DAYS:
        if day in parts:
            cells = as_values(parts[day])
        elif ends := [as_values(parts[day + end]) for end in ("open", "close") if day + end in parts]:
            cells = ["-".join(str(time) for time in times if not is_blank(time)) for times in zip(*ends, strict=True)]
        else:
            name = day.title()
            cells = [week.get(name) if week else None for week in weeks]
        columns[f"hours_{day}"] = _spans(cells)
    return columns, weeks.count(None)


def _week(cell: Any) -> dict[str, Any] | None:
    """By Yelp's names for the days."""
    if type(cell) is dict and cell.keys() <= _YELPS_DAYS:
        return cell
    cell = unpacked(cell)
    try:
        if isinstance(cell, list):  # ["Monday 11:0-21:0", ...]
            cell = dict(entry.split(maxsplit=1) for entry in cell)
        if isinstance(cell, dict):
            return {_DAY_NAMES.get(day) or _DAY_NAMES[day.strip().lower()]: span for day, span in cell.items()}
    except (AttributeError, KeyError, ValueError):
        return None
    return {} if is_blank(cell) else None


def _spans(cells: list[Any]) -> pa.Array:
    if not holds_only(cells, str):
        return as_text([_span(cell) for cell in cells])
    distinct = as_text(cells).dictionary_encode()
    return as_text([_span(cell) for cell in distinct.dictionary.to_pylist()]).take(distinct.indices)


def _span(cell: Any) -> Any:
    if type(cell) is str and not cell.startswith("{"):
        return None if len(cell) < 5 and is_blank(cell) else cell
    if isinstance(cell := unpacked(cell), dict):
        times = {str(name).lower(): time for name, time in cell.items()}
        return f"{times.get('open')}-{times.get('close')}" if any(times.values()) else None
    return cell


def as_attributes(whole: Column, parts: dict[str, Column]) -> tuple[pa.Array, int]:
    """Values are text, spelled as in the 2022 release: `True`, `{'garage': False}`."""
    mappings = [cell if type(cell) is dict else _attributes(cell) for cell in as_values(whole)]
    unreadable = mappings.count(None)
    rows = [mapping or {} for mapping in mappings]
    for name, column in parts.items():
        for row, value in zip(rows, as_values(column), strict=True):
            if value not in (None, "", "NA"):  # "none" is one of Yelp's values
                row[name] = value
    return _as_map(rows), unreadable


def _as_map(rows: list[dict[Any, Any]]) -> pa.Array:
    """Of text, and without the entries whose value is None."""
    names: list[Any] = []
    values: list[Any] = []
    for row in rows:
        names += row
        values += row.values()
    texts = as_text(values if holds_only(values, str) else [None if value is None else str(value) for value in values])
    is_given = texts.is_valid()
    offsets = np.append(0, np.cumsum(is_given.to_numpy(zero_copy_only=False)))[offsets_of(list(map(len, rows)))]
    keys = as_text(list(map(str, names)))
    return pa.MapArray.from_arrays(offsets.astype(np.int32), keys.filter(is_given), texts.filter(is_given))


def _attributes(cell: Any) -> dict[Any, Any] | None:
    cell = unpacked(cell)
    if isinstance(cell, dict):
        return cell
    if isinstance(cell, list) and all(isinstance(entry, str) and ": " in entry for entry in cell):
        return dict(entry.split(": ", 1) for entry in cell)  # ["BikeParking: True", ...]
    return {} if is_blank(cell) else None


def as_categories(column: Column) -> tuple[pa.Array, int]:
    joined = [_joined(cell) for cell in as_values(column)]
    lists = split_categories(pa.chunked_array([as_text(joined)]))
    return lists.cast(BUSINESSES.field("categories").type), joined.count(None)


def _joined(cell: Any) -> str | None:
    """With semicolons, which are in no name. The last one shows that commas are not separators."""
    cell = unpacked(cell)
    if isinstance(cell, list):
        return ";".join(cell) + ";" if all(isinstance(name, str) for name in cell) else None
    if is_blank(cell):
        return ""
    return cell if isinstance(cell, str) and not cell.startswith(("[", "{")) else None
