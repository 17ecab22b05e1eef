"""Results that are rows of a table."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")


class Records(list[Record]):
    """A plain list of dataclasses, which a notebook shows as a table."""

    def to_dicts(self) -> list[dict[str, Any]]:
        return [asdict(record) for record in self]

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dicts())

    def _repr_html_(self) -> str | None:
        # The class keeps a notebook from reading the text between two dollar signs as a formula.
        table: str = self.to_pandas().to_html(max_rows=60, classes="tex2jax_ignore mathjax_ignore")
        return table if self else None
