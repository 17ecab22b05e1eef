"""Yelp's attributes as typed columns.

The set of columns is fixed, so that every block and every append has one schema. Any other attribute stays in the
raw map alone.
"""

import ast
import functools
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yelpfe.business.attribute_names import ATTRIBUTE_TYPES, NESTED, column_for, usual_name

_Value: TypeAlias = bool | int | str

_LONGEST_LITERAL = 2_000  # Yelp's are under 200 characters, and Python's parser needs hundreds of times that size
_BLANKS = frozenset({"", "na", "n/a", "nan", "null"})
_FLAGS = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}
_PRICES = {spelling: price for price in (1, 2, 3, 4) for spelling in (f"{price}", f"{price}.0")}
_WORD = re.compile(r"\w+")


def attribute_features(attributes: pa.ChunkedArray) -> tuple[dict[str, pa.Array], int]:
    """The columns of `ATTRIBUTE_TYPES` for a map of strings, and the number of values that could not be read."""
    choices: dict[str, dict[_Value, int]] = {column: {} for column in ATTRIBUTE_TYPES}
    picks = {column: np.full(len(attributes), -1, np.int32) for column in ATTRIBUTE_TYPES}
    n_unreadable = 0
    for name, text, rows in _distinct_cells(attributes.combine_chunks()):
        for column, value in _parse_cell(name, text):
            if value is None:
                n_unreadable += len(rows)
            else:
                picks[column][rows] = choices[column].setdefault(value, len(choices[column]))
    columns = {
        column: pa.array(list(choices[column]), kind).take(pa.array(picks[column], mask=picks[column] < 0))
        for column, kind in ATTRIBUTE_TYPES.items()
    }
    return columns, n_unreadable


def _distinct_cells(maps: pa.MapArray) -> Iterator[tuple[str, str | None, NDArray[np.int64]]]:
    """Each name and text with the rows that have it: a million cells hold about a thousand spellings.

    They come sorted, so that a business that gives an attribute twice gets the same value in any block.
    """
    lists = maps.cast(pa.list_(pa.struct([maps.type.key_field, maps.type.item_field])))
    names, texts = lists.flatten().flatten()
    cells = pa.table({"name": names, "text": texts, "row": pc.list_parent_indices(lists)})
    groups = cells.group_by(["name", "text"], use_threads=False).aggregate([("row", "list")])
    groups = groups.sort_by([("name", "ascending"), ("text", "ascending")])
    rows = (group.values.to_numpy() for group in groups["row_list"])
    return zip(groups["name"].to_pylist(), groups["text"].to_pylist(), rows, strict=True)


@functools.lru_cache(maxsize=1 << 13)
def _parse_cell(name: str, text: str | None) -> tuple[tuple[str, _Value | None], ...]:
    """The columns that a cell fills, and their values. None stands for one that can't be read."""
    name = usual_name(name)
    if name not in NESTED:
        column = column_for(name)
        given = {column: _literal(text)} if column else {}
    elif isinstance(inner := _literal(text), dict):
        given = {column: value for key, value in inner.items() if (column := column_for(f"{name}_{key}"))}
    else:
        return () if _is_missing(inner, pa.bool_()) else ((name, None),)
    return tuple(
        (column, _typed(value, ATTRIBUTE_TYPES[column]))
        for column, value in given.items()
        if not _is_missing(value, ATTRIBUTE_TYPES[column])
    )


def _literal(text: str | None) -> Any:
    """What the text spells in Python or JSON, or else the text itself, as with a bare `free`. Nothing is evaluated."""
    if text is None or len(text) > _LONGEST_LITERAL:
        return text
    for parse in (ast.literal_eval, json.loads):
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(text.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
    return text


def _is_missing(value: Any, kind: pa.DataType) -> bool:
    """Among words, `none` is an answer: the place serves no alcohol."""
    word = _as_word(value)
    return value is None or word in _BLANKS or (word == "none" and kind != pa.string())


def _typed(value: Any, kind: pa.DataType) -> _Value | None:
    word = _as_word(value)
    if kind == pa.string():
        return word if isinstance(value, str) and _WORD.fullmatch(word) else None
    return _FLAGS.get(word) if kind == pa.bool_() else _PRICES.get(word)


def _as_word(value: Any) -> str:
    return str(value).strip().lower()
