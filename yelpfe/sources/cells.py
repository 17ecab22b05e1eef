"""Cells as the readers give them: an Arrow column where the file has one type for it, Python values where not."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from typing import Any, TypeAlias

import orjson
import pyarrow as pa

Column: TypeAlias = pa.Array | list[Any]

# What pandas, R and Excel write where a number, a date or a list is missing. In a text field these are text.
BLANKS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\n"})
LONGEST_LITERAL = 100_000  # Python's parser needs hundreds of times a literal's size

_STRING = r"""(?:'[^'\\\n]*'|"[^"\\\n]*")"""
_PAIR = re.compile(rf"({_STRING}): ({_STRING})")
_PLAIN_DICT = re.compile(rf"\{{{_STRING}: {_STRING}(?:, {_STRING}: {_STRING})*\}}")
# Python's parser would join the strings of NumPy's `['a' 'b']` into one, and does not know R's `c("a", "b")`.
_VECTOR = re.compile(rf"\[{_STRING}(?:\s+{_STRING})+\]|c\({_STRING}(?:,\s+{_STRING})*\)|character\(0\)")


def is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and value.strip().lower() in BLANKS)


def holds_only(values: Iterable[Any], *types: type) -> bool:
    """Or None. A column that passes needs no Python run for each cell."""
    return set(map(type, values)) <= {*types, type(None)}


def as_values(column: Column) -> list[Any]:
    return column if isinstance(column, list) else column.to_pylist(maps_as_pydicts="lossy")


def as_text(column: Column) -> pa.Array:
    """Values of any mix of types, as text. A lone surrogate, which UTF-8 can't hold, becomes U+FFFD."""
    if not isinstance(column, list) and not pa.types.is_nested(column.type) and not pa.types.is_floating(column.type):
        return column.cast(pa.string())
    texts = as_values(column)
    if not holds_only(texts, str):
        texts = [value if value is None or type(value) is str else _spelled(value) for value in texts]
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        mended = [text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in texts]
        return pa.array(mended, pa.string())


def _spelled(value: Any) -> str | None:
    return None if value != value else json.dumps(value, default=str, skipkeys=True)


def unpacked(value: Any) -> Any:
    """The list or mapping that a cell spells in JSON, Python or R; any other cell as it is. Nothing is evaluated."""
    if not isinstance(value, str) or len(text := value.strip()) > LONGEST_LITERAL:
        return value
    if text.startswith(("[", "c")) and _VECTOR.fullmatch(text):
        return [item[1:-1] for item in re.findall(_STRING, text)]
    if not text.startswith(("{", "[")):
        return value
    if _PLAIN_DICT.fullmatch(text):  # nearly all are, and the parser takes ten times as long
        return {name[1:-1]: item[1:-1] for name, item in _PAIR.findall(text)}
    try:
        return orjson.loads(text)
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return value


def inner_column(column: Column, key: str) -> Column:
    """One key of a column of mappings, such as `useful` of `votes`."""
    if not isinstance(column, list) and pa.types.is_struct(column.type):
        return column.flatten()[column.type.get_field_index(key)]
    return [cell.get(key) if isinstance(cell, dict) else None for cell in map(unpacked, as_values(column))]
