"""Results that are rows of a table."""

import html
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")

ROWS_SHOWN = 60


class Records(list[Record]):
    """A plain list of dataclasses, which prints as a table."""

    def __repr__(self) -> str:
        if not self:
            return "[]"
        table: str = self.to_pandas().map(_escaped).to_string(max_rows=ROWS_SHOWN, max_colwidth=60)
        return table

    def to_dicts(self) -> list[dict[str, Any]]:
        return [asdict(record) for record in self]

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dicts())

    def _repr_html_(self) -> str | None:
        return as_html(self.to_pandas()) if self else None


def as_html(frame: "pd.DataFrame", caption: str = "") -> str:
    """For a notebook."""
    # The classes keep it from reading the text between two dollar signs as a formula.
    table: str = frame.to_html(max_rows=ROWS_SHOWN, classes="tex2jax_ignore mathjax_ignore")
    return f"<pre>{html.escape(caption)}</pre>{table}" if caption else table


def _escaped(cell: object) -> object:
    """A review may hold a terminal's escape sequences."""
    if isinstance(cell, list | dict):
        return repr(cell)
    return repr(cell) if isinstance(cell, str) and not cell.isprintable() else cell
