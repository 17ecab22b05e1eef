"""Exact counts of tokens, before hashing."""

import numpy as np

from yelpfe.compiled import Array, grown, kernel
from yelpfe.text.interner import Interner
from yelpfe.text.strings import Strings
from yelpfe.text.tokens import Tokens

COUNT, DOC_FREQ, LAST_ROW = range(3)


class TokenTally:
    """How often each token of one `Interner` occurs, and in how many texts."""

    def __init__(self, spelling: Interner) -> None:
        self._spelling = spelling
        self._tally = np.zeros((0, 4), np.uint32)
        self._n_rows = 0

    def add(self, tokens: Tokens) -> None:
        self._tally = grown(self._tally, self._spelling.size)
        _tally(tokens.ids, tokens.rows, self._n_rows, self._tally)
        self._n_rows += len(tokens.rows) - 1

    def totals(self) -> tuple[Strings, Array, Array]:
        """The tokens seen, their counts and their document frequencies."""
        seen = np.flatnonzero(self._tally[:, COUNT])
        count, doc_freq = (self._tally[seen, column].astype(np.int64) for column in (COUNT, DOC_FREQ))
        return self._spelling.strings(seen), count, doc_freq


@kernel
def _tally(ids: Array, rows: Array, rows_before: int, tally: Array) -> None:
    for row in range(len(rows) - 1):
        stamp = np.uint32(rows_before + row + 1)
        for i in range(np.uint32(rows[row]), np.uint32(rows[row + 1])):
            token = ids[i]
            tally[token, COUNT] += 1
            tally[token, DOC_FREQ] += tally[token, LAST_ROW] != stamp
            tally[token, LAST_ROW] = stamp
