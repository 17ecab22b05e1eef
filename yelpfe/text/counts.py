"""From each text's n-gram columns to sparse rows of counts."""

import itertools
from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array, Scratch, kernel
from yelpfe.text.ngrams import Ngrams
from yelpfe.text.tokens import Tokens

# NumPy's SIMD sort is quickest per key on short arrays; this many share the cost of each call.
KEYS_PER_SORT = 2048


class Counts(NamedTuple):
    """Compressed sparse rows, all int32: text i has term_ids[offsets[i]:offsets[i + 1]], ascending."""

    offsets: Array
    term_ids: Array
    term_counts: Array

    def read_only(self) -> "Counts":
        """As Arrow's arrays are. To Numba that is another type, for which it would compile a kernel again."""
        views = Counts(*(array.view() for array in self))
        for view in views:
            view.flags.writeable = False
        return views


def terms_by_text(ngrams: Ngrams, scratch: Scratch, rows_per_tag: int = 1, column_bits: int = 0) -> Tokens:
    """The columns of each text's n-grams in one run. Texts may be told apart by a tag above the `column_bits`."""
    keys, bounds = scratch.take("keys", ngrams.columns.size, np.uint32), np.zeros(len(ngrams.tokens.rows), np.int64)
    _make_keys(ngrams.columns, ngrams.tokens.rows, ngrams.shortest, rows_per_tag, column_bits, keys, bounds)
    return Tokens(keys[: bounds[-1]], bounds)


def count_terms(ngrams: Ngrams, n_columns: int, scratch: Scratch) -> Counts:
    """Sort each text's columns and count the runs. The text's number in a key's high bits keeps texts apart."""
    n_rows, column_bits = len(ngrams.tokens.rows) - 1, n_columns.bit_length()
    rows_per_sort = min(1 << 32 - column_bits, 1 + KEYS_PER_SORT * n_rows // max(1, ngrams.columns.size))
    keys, bounds = terms_by_text(ngrams, scratch, rows_per_sort, column_bits)
    for start, end in itertools.pairwise([*bounds[::rows_per_sort].tolist(), int(bounds[-1])]):
        keys[start:end].sort()

    offsets = np.zeros(n_rows + 1, np.int32)
    term_ids, term_counts = (scratch.take(name, len(keys) + 1, np.int32) for name in ("term ids", "term counts"))
    _count_runs(keys, bounds, (1 << column_bits) - 1, n_columns, offsets, term_ids, term_counts)
    return Counts(offsets, term_ids[: offsets[-1]], term_counts[: offsets[-1]])


@kernel
def _make_keys(
    columns: Array, rows: Array, shortest: int, rows_per_sort: int, column_bits: int, keys: Array, bounds: Array
) -> None:
    count = 0
    for row in range(len(rows) - 1):
        tag = np.uint32(row % rows_per_sort << column_bits)
        for order in range(len(columns)):
            n_ngrams = max(0, rows[row + 1] - rows[row] - (shortest + order) + 1)
            source, target = np.uint64(rows[row]), np.uint64(count)
            for i in range(np.uint64(n_ngrams)):
                keys[target + i] = columns[order, source + i] | tag
            count += n_ngrams
        bounds[row + 1] = count


@kernel
def _count_runs(
    keys: Array, bounds: Array, mask: int, unknown: int, offsets: Array, term_ids: Array, term_counts: Array
) -> None:
    """Writes at every key and moves on only at a new one: a branch here would often be mispredicted."""
    one = np.uint64(1)
    count = np.uint64(0)
    for row in range(len(bounds) - 1):
        start, end = np.uint64(bounds[row]), np.uint64(bounds[row + 1])
        run = np.uint64(0)
        for i in range(start, end):
            run += one
            term_ids[count], term_counts[count] = keys[i] & mask, run
            is_last = np.uint64(keys[i] != keys[min(i + one, end - one)])
            count += is_last
            run &= is_last - one
        count += np.uint64(end > start and keys[end - one] & mask != unknown)  # it sorts last
        offsets[row + 1] = count
