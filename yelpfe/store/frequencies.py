"""The sums of a feature job: document frequencies of terms, and exact counts of words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array, kernel
from yelpfe.location import Location
from yelpfe.store.arrow_files import read_arrow, write_arrow
from yelpfe.text.counts import Counts
from yelpfe.text.interner import Interner
from yelpfe.text.strings import Strings

WORD_SCHEMA = pa.schema({"word": pa.string(), "count": pa.int64(), "doc_freq": pa.int64()})
WORDS_AT_A_TIME = 1 << 16


@dataclass(frozen=True)
class Frequencies:
    doc_freq: Array  # of every column, in the narrowest type that holds it: these cross the network
    words: pa.Table

    @classmethod
    def of(cls, doc_freq: Array, words: Strings, count: Array, word_doc_freq: Array) -> Self:
        return cls(narrowed(doc_freq), pa.table([words.to_arrow(), count, word_doc_freq], schema=WORD_SCHEMA))

    @classmethod
    def empty(cls, n_columns: int) -> Self:
        return cls(np.zeros(n_columns, np.uint8), WORD_SCHEMA.empty_table())

    def save(self, target: Location) -> None:
        """As one Arrow row, each column a list."""
        columns = {"terms": pa.array(self.doc_freq)} | {
            name: self.words[name].combine_chunks() for name in WORD_SCHEMA.names
        }
        row = pa.table({name: pa.ListArray.from_arrays([0, len(values)], values) for name, values in columns.items()})
        write_arrow(row, target)

    @classmethod
    def load(cls, source: Location) -> Self:
        row = read_arrow(source).to_batches()[0]
        words = pa.table([row[name].values for name in WORD_SCHEMA.names], schema=WORD_SCHEMA)
        return cls(row["terms"].values.to_numpy(), words)

    def term_table(self, n_reviews: int) -> pa.Table:
        """The columns that occur."""
        term_ids = np.flatnonzero(self.doc_freq).astype(np.int32)
        doc_freq = self.doc_freq[term_ids].astype(np.int64)
        return pa.table({"term_id": term_ids, "doc_freq": doc_freq, "idf": smoothed_idf(doc_freq, n_reviews)})

    def word_table(self) -> pa.Table:
        """Commonest first."""
        return self.words.sort_by([("count", "descending"), ("word", "ascending")])


def add_frequencies(*addends: Frequencies) -> Frequencies:
    return Frequencies(add_counts(*(one.doc_freq for one in addends)), add_words(one.words for one in addends))


def add_words(tables: Iterable[pa.Table]) -> pa.Table:
    """Arrow's `group_by` takes twice as long, and more memory."""
    addends, distinct = pa.concat_tables(tables), Interner()
    sums = {name: np.zeros(len(addends), np.int64) for name in ("count", "doc_freq")}
    for batch in addends.to_batches(WORDS_AT_A_TIME):
        ids = distinct.intern(*Strings.from_arrow(batch["word"]).padded())
        for name, total in sums.items():
            np.add.at(total, ids, batch[name].to_numpy())
    words = distinct.strings(np.arange(distinct.size)).to_arrow()
    return pa.table([words, *(total[: distinct.size].copy() for total in sums.values())], schema=WORD_SCHEMA)


def add_counts(*addends: Array) -> Array:
    """The sum of arrays of unsigned integers, in a type wide enough for it."""
    total = np.zeros(addends[0].shape, np.min_scalar_type(sum(int(addend.max(initial=0)) for addend in addends)))
    for addend in addends:
        np.add(total, addend, out=total, casting="unsafe")
    return total


def doc_freq_of(terms: pa.Table, n_columns: int) -> Array:
    """Of every column: the inverse of `Frequencies.term_table`."""
    doc_freq = np.zeros(n_columns, np.uint32)
    doc_freq[terms["term_id"].to_numpy()] = terms["doc_freq"].to_numpy()
    return doc_freq


def narrowed(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))), copy=False)


def smoothed_idf(doc_freq: Array, n_documents: int) -> Array:
    """scikit-learn's: ln((1 + n) / (1 + df)) + 1."""
    idf: Array = np.log((1 + n_documents) / (1.0 + doc_freq)) + 1
    return idf


class DocumentCounter:
    """In how many rows each column occurs. It counts in bytes and carries: a table of those stays in the cache."""

    def __init__(self, n_columns: int) -> None:
        self._ones, self._carried = np.zeros(n_columns, np.uint8), np.zeros(n_columns, np.uint32)

    def add(self, counts: Counts) -> None:
        _count_and_carry(counts.read_only().term_ids, self._ones, self._carried)

    def total(self) -> Array:
        doc_freq: Array = self._carried + self._ones
        return doc_freq


@kernel
def _count_and_carry(term_ids: Array, ones: Array, carried: Array) -> None:
    for i in range(len(term_ids)):
        column = np.uint32(term_ids[i])
        ones[column] += 1
        if not ones[column]:
            carried[column] += 256
