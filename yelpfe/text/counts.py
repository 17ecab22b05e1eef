"""From each text's n-gram columns to sparse rows of counts."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array, Scratch, kernel
from yelpfe.text.ngrams import Ngrams
from yelpfe.text.strings import offsets_of
from yelpfe.text.tokens import Tokens

# Texts are padded to a multiple of this many n-grams, so that one call sorts all those of a width, row by row.
WIDTH_STEP = 16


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


def terms_by_text(ngrams: Ngrams, scratch: Scratch) -> Tokens:
    """The columns of each text's n-grams in one run."""
    bounds = offsets_of(ngrams.lengths())
    keys = scratch.take("keys", int(bounds[-1]), np.uint32)
    _lay_out(ngrams.columns, ngrams.tokens.rows, ngrams.shortest, bounds[:-1], bounds[1:], 0, keys)
    return Tokens(keys, bounds)


def count_terms(ngrams: Ngrams, n_columns: int, scratch: Scratch) -> Counts:
    """Sort each text's columns and count the runs. The padding is `n_columns`, like a term outside the vocabulary."""
    lengths = ngrams.lengths()
    widths = (lengths // WIDTH_STEP + 1) * WIDTH_STEP
    narrowest_first, starts = np.argsort(widths), np.empty_like(widths)
    starts[narrowest_first] = offsets_of(widths[narrowest_first])[:-1]
    keys = scratch.take("keys", int(widths.sum()), np.uint32)
    _lay_out(ngrams.columns, ngrams.tokens.rows, ngrams.shortest, starts, starts + widths, n_columns, keys)
    _sort_rows(keys, widths)

    offsets = np.zeros(len(lengths) + 1, np.int32)
    term_ids, term_counts = (scratch.take(name, len(keys), np.int32) for name in ("term ids", "term counts"))
    _count_runs(keys, starts, starts + lengths, offsets, term_ids, term_counts)
    return Counts(offsets, term_ids[: offsets[-1]], term_counts[: offsets[-1]])


def _sort_rows(keys: Array, widths: Array) -> None:
    """`keys` holds rows of these widths, the narrowest first. NumPy's SIMD sort is quickest per key on short rows."""
    for width, n_rows in zip(*np.unique(widths, return_counts=True), strict=True):
        keys[: n_rows * width].reshape(n_rows, width).sort()
        keys = keys[n_rows * width :]


@kernel
def _lay_out(columns: Array, rows: Array, shortest: int, starts: Array, ends: Array, padding: int, keys: Array) -> None:
    for row in range(len(starts)):
        source, target = np.uint64(rows[row]), np.uint64(starts[row])
        for order in range(len(columns)):
            n_ngrams = np.uint64(max(0, rows[row + 1] - rows[row] - (shortest + order) + 1))
            for i in range(n_ngrams):
                keys[target + i] = columns[order, source + i]
            target += n_ngrams
        for i in range(target, np.uint64(ends[row])):
            keys[i] = padding


@kernel
def _count_runs(keys: Array, starts: Array, ends: Array, offsets: Array, term_ids: Array, term_counts: Array) -> None:
    """Writes at every key and moves on only at a new one: a branch here would often be mispredicted.

    Padding follows each row, so a run of unknown terms never ends and is not counted.
    """
    one = np.uint64(1)
    count = np.uint64(0)
    for row in range(len(starts)):
        run = np.uint64(0)
        for i in range(np.uint64(starts[row]), np.uint64(ends[row])):
            run += one
            key, following = keys[i], keys[i + one]
            term_ids[count], term_counts[count] = key, run
            is_last = np.uint64(key != following)
            count += is_last
            run &= is_last - one
        offsets[row + 1] = count
