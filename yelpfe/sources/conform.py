"""Turns a file's own columns into our schema. Every form passes through here."""

import functools
from collections import Counter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.sources.cells import Column, as_text, as_values, inner_column
from yelpfe.sources.dates import as_dates
from yelpfe.sources.layout import Layout, Path
from yelpfe.sources.nested import as_attributes, as_categories, as_hours
from yelpfe.sources.numbers import as_numbers
from yelpfe.sources.schema import BUSINESSES, REVIEWS


class Conformed(NamedTuple):
    table: pa.Table
    unreadable: Counter[str]  # values made null, by field
    present: set[str]  # fields that have a value in some row


def schema_of(layout: Layout) -> pa.Schema:
    if layout.kind == "business":
        return BUSINESSES
    return pa.schema([*REVIEWS, *(pa.field(name, pa.string()) for name in layout.kept)])


def our_columns(theirs: dict[str, Column], n_rows: int, layout: Layout) -> dict[str, Column]:
    """By our names, but with their values. Columns of parts are named `hours.monday` and so on."""

    def at(path: Path) -> Column:
        if path[0] not in theirs:
            return pa.nulls(n_rows, pa.string())
        return inner_column(theirs[path[0]], path[1]) if len(path) > 1 else theirs[path[0]]

    ours: dict[str, Column] = {}
    for name, paths in layout.paths.items():
        columns = [_prose(at(path)) if name == "text" else at(path) for path in paths]
        ours[name] = functools.reduce(_join if name in layout.joined else _first_given, columns)
    return ours | {
        f"{name}.{part}": at([column]) for name in layout.parts for part, column in layout.parts[name].items()
    }


def conform(columns: dict[str, Column], layout: Layout) -> Conformed:
    """Give each of `our_columns` its type. A value that does not fit becomes null, and is counted by field."""
    schema = schema_of(layout)
    typed: dict[str, pa.Array] = {}
    unreadable: Counter[str] = Counter()
    for name in layout.paths:
        if name in layout.parts:
            parts = {part: columns[f"{name}.{part}"] for part in layout.parts[name]}
            if name == "hours":
                days, unreadable[name] = as_hours(columns[name], parts)
                typed |= days
            else:
                typed[name], unreadable[name] = as_attributes(columns[name], parts)
        else:
            typed[name], unreadable[name] = _convert(columns[name], schema.field(name), layout)
    present = {
        name.partition(".")[0] if layout.parts else name for name, column in columns.items() if _has_value(column)
    }
    return Conformed(pa.table(typed, schema=schema), +unreadable, present)


def _convert(column: Column, field: pa.Field, layout: Layout) -> tuple[pa.Array, int]:
    if pa.types.is_timestamp(field.type):
        return as_dates(column, layout.date_order)
    if pa.types.is_list(field.type):
        return as_categories(column)
    if not pa.types.is_string(field.type):
        return as_numbers(column, field)
    if field.name in ("postal_code", *layout.kept):  # pandas makes 15231.0 of 15231 in a column with gaps
        return pc.replace_substring_regex(as_text(column), r"^(-?\d+)\.0$", r"\1"), 0
    return pc.utf8_trim_whitespace(as_text(column)) if field.name.endswith("_id") else as_text(column), 0


def _prose(column: Column) -> pa.Array:
    """A number may be a review's text. A list or a mapping is not."""
    if isinstance(column, list) or pa.types.is_nested(column.type):
        column = [None if isinstance(value, list | dict) else value for value in as_values(column)]
    return as_text(column)


def _first_given(one: Column, other: Column) -> pa.Array:
    return pc.coalesce(as_text(one), as_text(other))


def _join(one: Column, other: Column) -> pa.Array:
    """On lines of their own, so that a title is a sentence."""
    texts = as_text(one), as_text(other)
    filled = [pc.if_else(pc.equal(text, ""), None, text) for text in texts]
    return pc.coalesce(pc.binary_join_element_wise(*filled, "\n"), *filled, *texts)


def _has_value(column: Column) -> bool:
    return any(value is not None for value in column) if isinstance(column, list) else column.null_count < len(column)
