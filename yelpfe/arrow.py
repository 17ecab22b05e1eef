"""What pyarrow lacks."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa


def whole(column: "pa.ChunkedArray") -> Any:
    """As one array. Unlike `combine_chunks`, it copies nothing if there is one chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
