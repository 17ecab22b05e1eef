"""From stored counts to weighted rows. The store keeps counts; every weighting happens on read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import DTypeLike

from yelpfe.compiled import Array, kernel, prefetch
from yelpfe.errors import UsageError
from yelpfe.text.counts import Counts

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Scheme: TypeAlias = Literal["tfidf", "sublinear", "counts", "binary"]

DROPPED = -1
RAW, LOGARITHM, PRESENCE = range(3)
# Scheme -> how a count becomes a term frequency, and whether rows are scaled by IDF and to unit length.
SCHEMES = {"tfidf": (RAW, True), "sublinear": (LOGARITHM, True), "counts": (RAW, False), "binary": (PRESENCE, False)}
SMALL_LOGARITHMS = 1 + np.log(np.arange(64).clip(1))


def uses_idf(scheme: Scheme) -> bool:
    if scheme not in SCHEMES:
        raise UsageError(f"The weighting is one of {', '.join(get_args(Scheme))}, not {scheme!r}.")
    return SCHEMES[scheme][1]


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
    scheme: Scheme
    position: Array  # int32: where each stored column goes in the output, or DROPPED
    scale: Array  # float64: a factor for each output column, such as its IDF

    @classmethod
    def of_all(cls, scheme: Scheme, scale: Array) -> Self:
        return cls(scheme, np.arange(len(scale), dtype=np.int32), scale)

    @classmethod
    def of_some(cls, scheme: Scheme, columns: Array, scale: Array, n_columns: int) -> Self:
        position = np.full(n_columns, DROPPED, np.int32)
        position[columns] = np.arange(len(columns))
        return cls(scheme, position, scale)

    def apply(self, counts: Counts, rows: Array | None = None, dtype: DTypeLike = np.float64) -> Rows:
        """The given rows, by number and in that order; all by default."""
        lengths = np.diff(counts.offsets)
        rows = np.arange(len(lengths)) if rows is None else rows
        size = int(lengths[rows].sum())
        offsets, positions, values = np.zeros(len(rows) + 1, np.int32), np.empty(size, np.int32), np.empty(size, dtype)
        tf, normalise = SCHEMES[self.scheme]
        _weigh(*counts.read_only(), rows, self.position, self.scale, tf, normalise, offsets, positions, values)
        return Rows(offsets, positions[: offsets[-1]], values[: offsets[-1]], len(self.scale))


@kernel
def _weigh(
    offsets: Array,
    term_ids: Array,
    term_counts: Array,
    rows: Array,
    position: Array,
    scale: Array,
    tf: int,
    normalise: bool,
    out_offsets: Array,
    out_positions: Array,
    out_values: Array,
) -> None:
    """Both look-ups would miss the cache, so each is asked for ahead of its use."""
    one, end, last = np.uint64(1), np.uint64(0), np.uint64(len(term_ids) - 1)
    for number in range(len(rows)):
        start = end
        for i in range(np.uint32(offsets[rows[number]]), np.uint32(offsets[rows[number] + 1])):
            prefetch(position, term_ids[min(np.uint64(i + 48), last)])
            at, count = position[np.uint32(term_ids[i])], np.uint32(term_counts[i])
            if tf == LOGARITHM:
                out_values[end] = SMALL_LOGARITHMS[count] if count < len(SMALL_LOGARITHMS) else 1 + np.log(count)
            else:
                out_values[end] = count if tf == RAW else 1
            out_positions[end] = at
            prefetch(scale, at)
            end += one if at != DROPPED else np.uint64(0)
        if normalise:
            squares = 0.0
            for i in range(start, end):
                value = out_values[i] * scale[np.uint32(out_positions[i])]
                out_values[i] = value
                squares += value * value
            factor = 1 / np.sqrt(squares) if squares else 0.0
            for i in range(start, end):
                out_values[i] *= factor
        out_offsets[number + 1] = end


@kernel
def _multiply(offsets: Array, positions: Array, values: Array, matrix: Array, product: Array) -> None:
    for row in range(len(product)):
        for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            prefetch(matrix, positions[i])
        for column in range(matrix.shape[1]):
            total = 0.0
            for i in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
                total += values[i] * matrix[np.uint32(positions[i]), column]
            product[row, column] = total
