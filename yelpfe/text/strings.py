"""Many strings in two flat arrays, laid out as Arrow lays them out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from yelpfe.arrow import whole
from yelpfe.compiled import PADDING, Array, kernel
from yelpfe.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa

CHARACTERS_AT_A_TIME = 4_000_000


class Strings(NamedTuple):
    """String `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`. One set of types, so kernels compile once."""

    offsets: Array  # int64
    data: Array  # uint8, read-only

    @classmethod
    def from_python(cls, texts: Sequence[str]) -> Self:
        encoded = [encode(text) for text in texts]
        return cls(offsets_of([len(text) for text in encoded]), np.frombuffer(b"".join(encoded), np.uint8))

    @classmethod
    def from_arrow(cls, column: "pa.Array | pa.ChunkedArray") -> Self:
        """Shares the bytes of a `string` column. A null is the empty string."""
        if column.null_count:
            column = column.fill_null("")
        if hasattr(column, "chunks"):
            column = whole(column)
        if len(column) == 0:
            return cls.from_python([])
        _, offsets, data = column.buffers()
        view = np.frombuffer(data or b"", np.uint8)
        view.flags.writeable = False
        return cls(np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset).astype(np.int64), view)

    @property
    def n_strings(self) -> int:
        return len(self.offsets) - 1

    def padded(self) -> tuple[Array, Array]:
        """A padded copy of the bytes and the span of each string in it."""
        first, last = self.offsets[0], self.offsets[-1]
        spans = np.column_stack([self.offsets[:-1], self.offsets[1:]]) - first
        return padded(self.data[first:last]), spans.astype(np.uint32)

    def to_arrow(self) -> "pa.Array":
        import pyarrow as pa

        buffers = [None, pa.py_buffer(self.offsets.astype(np.int32)), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.string(), self.n_strings, buffers)

    def to_python(self) -> list[str]:
        data, offsets = self.data.tobytes(), self.offsets.tolist()
        return [decode(data[offsets[i] : offsets[i + 1]]) for i in range(self.n_strings)]


def few_at_a_time(texts: Iterable[Any]) -> Iterator[list[str]]:
    some: list[str] = []
    size = 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UsageError(f"Text {number} is {text!r}, not a string. Drop it, or replace it with an empty one.")
        some.append(text)
        size += len(text) + 1
        if size >= CHARACTERS_AT_A_TIME:
            yield some
            some, size = [], 0
    yield some


def encode(text: str) -> bytes:
    """Python strings may hold lone surrogates. Like any other symbol, they belong to no token."""
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def padded(data: Array) -> Array:
    return np.concatenate([data, np.zeros(PADDING, np.uint8)])


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def gather(data: Array, starts: Array, ends: Array) -> Strings:
    """Copy spans of `data` into a column of their own."""
    offsets = offsets_of(ends - starts)
    gathered = np.empty(offsets[-1], np.uint8)
    _gather(data, starts, offsets, gathered)
    gathered.flags.writeable = False
    return Strings(offsets, gathered)


@kernel
def _gather(data: Array, starts: Array, offsets: Array, out: Array) -> None:
    for i in range(len(starts)):
        for at in range(offsets[i + 1] - offsets[i]):
            out[offsets[i] + at] = data[starts[i] + at]
