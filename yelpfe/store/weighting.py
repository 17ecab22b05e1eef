"""From stored counts to weighted rows. The store keeps counts; every weighting happens on read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import DTypeLike

from yelpfe.compiled import Array, Scratch, inlined, kernel, prefetch
from yelpfe.errors import UsageError
from yelpfe.text.counts import Counts
from yelpfe.text.strings import offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Scheme: TypeAlias = Literal["tfidf", "sublinear", "counts", "binary"]
ModelScheme: TypeAlias = Scheme | Literal["presence"]

DROPPED = -1
RAW, LOGARITHM, PRESENCE = range(3)
# Scheme -> how a count becomes a term frequency, and whether rows are scaled by IDF and to unit length.
SCHEMES = {
    "tfidf": (RAW, True),
    "sublinear": (LOGARITHM, True),
    "presence": (PRESENCE, True),
    "counts": (RAW, False),
    "binary": (PRESENCE, False),
}
SMALL_LOGARITHMS = 1 + np.log(np.arange(64).clip(1))
TERMS_AHEAD = 48  # how early a look-up that would miss the cache is asked for


def uses_idf(scheme: Scheme) -> bool:
    if scheme not in get_args(Scheme):
        raise UsageError(f"The weighting is one of {', '.join(get_args(Scheme))}, not {scheme!r}.")
    return SCHEMES[scheme][1]


def columns_for(scheme: ModelScheme) -> list[str]:
    """The stored columns that it needs."""
    return ["term_ids"] if SCHEMES[scheme][0] == PRESENCE else ["term_ids", "term_counts"]


def check_dtype(scheme: Scheme, dtype: DTypeLike) -> None:
    """In any other type, weights would round to zero or counts wrap around, without a word."""
    fitting = ("float64", "float32") if uses_idf(scheme) else ("float64", "float32", "int64", "int32")
    name = dtype if isinstance(dtype, str) and dtype not in np.sctypeDict else np.dtype(dtype).name
    if name not in fitting:
        raise UsageError(f"The dtype for {scheme!r} is one of {', '.join(fitting)}, not {name}.")


class Rows(NamedTuple):
    """Compressed sparse rows, without the cost of importing SciPy."""

    offsets: Array
    positions: Array
    values: Array
    width: int

    def to_scipy(self) -> "csr_matrix":
        from scipy.sparse import csr_matrix

        return csr_matrix((self.values, self.positions, self.offsets), shape=(len(self.offsets) - 1, self.width))

    def times(self, matrix: Array) -> Array:
        product = np.zeros((len(self.offsets) - 1, matrix.shape[1]))
        _multiply(self.offsets, self.positions, self.values, matrix, product)
        return product


@dataclass(frozen=True)
class Weighting:
    scheme: ModelScheme
    position: Array  # int32: where each stored column goes in the output, or DROPPED
    scale: Array  # float64: a factor for each output column, such as its IDF

    @classmethod
    def of_all(cls, scheme: Scheme, scale: Array) -> Self:
        return cls(scheme, np.arange(len(scale), dtype=np.int32), scale)

    @classmethod
    def of_some(cls, scheme: ModelScheme, columns: Array, scale: Array, n_columns: int) -> Self:
        position = np.full(n_columns, DROPPED, np.int32)
        position[columns] = np.arange(len(columns))
        return cls(scheme, position, scale)

    def apply(self, counts: Counts, rows: Array | None = None, dtype: DTypeLike = np.float64) -> Rows:
        """The given rows, by number and in that order; all by default."""
        lengths = np.diff(counts.offsets)
        rows = np.arange(len(lengths)) if rows is None else rows
        size = int(lengths[rows].sum())
        offsets, positions, values = np.zeros(len(rows) + 1, np.int32), np.empty(size, np.int32), np.empty(size, dtype)
        _weigh(counts.read_only(), rows, self._rule, offsets, positions, values)
        return Rows(offsets, positions[: offsets[-1]], values[: offsets[-1]], len(self.scale))

    def scatter(self, parts: Sequence[tuple[Counts, Array]], places: Array, scratch: Scratch) -> Rows:
        """Some rows of each part, in float32, with row i of them all at `places[i]`: joined and shuffled for free.

        That takes each row's length beforehand, so a dropped term leaves an explicit zero.
        """
        lengths = np.empty(len(places), np.int32)
        lengths[places] = np.concatenate([counts.offsets[rows + 1] - counts.offsets[rows] for counts, rows in parts])
        offsets = offsets_of(lengths).astype(np.int32)
        positions = scratch.take("positions", int(offsets[-1]), np.int32)
        values = scratch.take("values", int(offsets[-1]), np.float32)
        starts = np.split(offsets[places], np.cumsum([len(rows) for _, rows in parts[:-1]], dtype=int))
        for (counts, rows), of_part in zip(parts, starts, strict=True):
            _weigh_apart(counts.read_only(), rows, self._rule, of_part, positions, values)
        return Rows(offsets, positions, values, len(self.scale))

    @property
    def _rule(self) -> "_Rule":
        return self.position, self.scale, *SCHEMES[self.scheme]


_Rule: TypeAlias = tuple[Array, Array, int, bool]


@kernel
def _weigh(counts: Counts, rows: Array, rule: _Rule, offsets: Array, positions: Array, values: Array) -> None:
    for number in range(len(rows)):
        offsets[number + 1] = _weigh_row(counts, rows[number], rule, offsets[number], positions, values)


@kernel
def _weigh_apart(counts: Counts, rows: Array, rule: _Rule, starts: Array, positions: Array, values: Array) -> None:
    for number, row in enumerate(rows):
        end = _weigh_row(counts, row, rule, starts[number], positions, values)
        for i in range(end, starts[number] + counts.offsets[row + 1] - counts.offsets[row]):
            positions[i] = values[i] = 0


@inlined
def _weigh_row(counts: Counts, row: int, rule: _Rule, start: int, positions: Array, values: Array) -> int:
    """Write the row from `start` on, and return where it ends. Indices are unsigned to spare a test of their sign."""
    offsets, term_ids, term_counts = counts
    position, scale, tf, normalise = rule
    first, last, out = np.uint64(offsets[row]), np.uint64(len(term_ids) - 1), np.uint64(start)
    n_terms = np.uint64(offsets[row + 1] - offsets[row])
    for i in range(n_terms):  # a loop of their own lets many look-ups wait for memory at once
        prefetch(position, term_ids[min(first + i + np.uint64(TERMS_AHEAD), last)])
        positions[out + i] = at = position[np.uint32(term_ids[first + i])]
        prefetch(scale, at)
    end, squares = out, 0.0
    for i in range(n_terms):
        at, count = positions[out + i], np.uint32(term_counts[first + i])
        if at == DROPPED:
            continue
        if tf == LOGARITHM:
            value = SMALL_LOGARITHMS[count] if count < len(SMALL_LOGARITHMS) else 1 + np.log(count)
        else:
            value = count if tf == RAW else 1
        if normalise:
            value *= scale[np.uint32(at)]
        positions[end], values[end] = at, value
        squares += value * value
        end += np.uint64(1)
    if normalise and squares:
        factor = 1 / np.sqrt(squares)
        for i in range(out, end):
            values[i] *= factor
    return int(np.int64(end))


@kernel
def _multiply(offsets: Array, positions: Array, values: Array, matrix: Array, product: Array) -> None:
    last = np.uint64(len(positions) - 1)
    for row in range(len(product)):
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            ahead = positions[min(i + np.uint64(TERMS_AHEAD), last)]
            prefetch(matrix, ahead)
            prefetch(matrix, ahead + 1)  # a row may end in the next cache line
            at, value = np.uint32(positions[i]), values[i]
            for column in range(matrix.shape[1]):
                product[row, column] += value * matrix[at, column]
