from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from yelpfe.store.frequencies import WORD_SCHEMA, DocumentCounter, add_words
from yelpfe.text.counts import Counts

TALLIES = st.dictionaries(st.text("ab\n\0é", max_size=14), st.integers(1, 2**60))


def test_document_counts_carry_past_a_byte():
    expected = np.array([0, 1, 255, 256, 257, 512, 70_000])
    term_ids = np.random.default_rng(0).permutation(np.repeat(np.arange(len(expected), dtype=np.int32), expected))
    counter = DocumentCounter(len(expected))
    for some in np.array_split(term_ids, 3):
        counter.add(Counts(np.arange(len(some) + 1, dtype=np.int32), some, np.ones_like(some)))
    assert counter.total().tolist() == expected.tolist()


@given(st.lists(TALLIES, min_size=1, max_size=4))
def test_words_add_up_as_counters_do(tallies):
    tables = [pa.table([list(one), list(one.values()), [1] * len(one)], schema=WORD_SCHEMA) for one in tallies]
    counts, doc_freq = sum(map(Counter, tallies), Counter()), Counter(word for one in tallies for word in one)
    summed = [tuple(row.values()) for row in add_words(tables).to_pylist()]
    assert sorted(summed) == sorted((word, counts[word], doc_freq[word]) for word in counts)
