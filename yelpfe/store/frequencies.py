"""The sums of a feature job: document frequencies of terms, and exact counts of words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array, kernel
from yelpfe.location import Location
from yelpfe.store.arrow_files import read_arrow, write_arrow
from yelpfe.text.strings import Strings

WORD_SCHEMA = pa.schema({"word": pa.string(), "count": pa.int64(), "doc_freq": pa.int64()})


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
    words = pa.concat_tables(tables).group_by("word", use_threads=False)
    summed = words.aggregate([("count", "sum"), ("doc_freq", "sum")]).select(["word", "count_sum", "doc_freq_sum"])
    return summed.rename_columns(WORD_SCHEMA.names)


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


@kernel
def count_documents(term_ids: Array, doc_freq: Array) -> None:
    for i in range(len(term_ids)):
        doc_freq[np.uint32(term_ids[i])] += 1
