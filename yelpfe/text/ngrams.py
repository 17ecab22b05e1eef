"""N-grams and their columns. With the tokens written out a space apart, an n-gram is just a span of bytes."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import PADDING, Array, Scratch, kernel, load64, store64
from yelpfe.text.interner import Interner
from yelpfe.text.murmur import hash_spans
from yelpfe.text.settings import TextSettings
from yelpfe.text.splitting import SPACE
from yelpfe.text.strings import Strings, gather
from yelpfe.text.tokens import Tokens


class Ngrams(NamedTuple):
    data: Array  # every token, followed by a space
    starts: Array  # of each token in `data`, and the end of the last
    rows: Array  # text i has tokens rows[i] to rows[i + 1]
    shortest: int
    # columns[k, i] is for the n-gram of shortest + k tokens from token i on. One that crosses a text's end is junk.
    columns: Array

    def spell(self, wanted: Array) -> tuple[Strings, Array]:
        """Every occurrence of a term whose column is `wanted` (a mask), and that column."""
        row_ends = np.repeat(self.rows[1:], np.diff(self.rows))
        order, first = np.nonzero(wanted[self.columns])
        end = first + self.shortest + order
        real = end <= row_ends[first]
        terms = gather(self.data, self.starts[first[real]], self.starts[end[real]] - 1)
        return terms, self.columns[order[real], first[real]]


def hash_ngrams(tokens: Tokens, spelling: Interner, settings: TextSettings, scratch: Scratch) -> Ngrams:
    """The result is valid until the next call with this `scratch`."""
    n_tokens = len(tokens.ids)
    starts = scratch.take("token starts", n_tokens + 1, np.uint32)
    data = scratch.fill(
        "spelled",
        8 * n_tokens + PADDING,
        np.uint8,
        lambda out: _spell(tokens.ids, spelling.data, spelling.offsets, out, starts),
    )
    shortest, longest = settings.ngrams
    n_orders = longest - shortest + 1
    columns = scratch.take("columns", n_orders * n_tokens, np.uint32).reshape(n_orders, n_tokens)
    for n, hashes in enumerate(columns, shortest):
        n_ngrams = max(0, n_tokens - n + 1)
        hash_spans(data, starts, starts[n:], 1, 8 * n, 0, hashes[:n_ngrams])
        hashes[n_ngrams:] = 0
    _to_columns(columns.reshape(-1).view(np.int32), settings.n_columns - 1)
    return Ngrams(data, starts, tokens.rows, shortest, columns)


@kernel
def _to_columns(hashes: Array, mask: int) -> None:
    """scikit-learn takes the hash as signed: column = abs(hash) % n_features."""
    for i in range(len(hashes)):
        hashes[i] = abs(hashes[i]) & mask


@kernel
def _spell(ids: Array, known: Array, offsets: Array, out: Array, starts: Array) -> int:
    """Write each token and a space. Returns the room needed."""
    position = np.uint32(0)
    for i in range(len(ids)):
        source = offsets[ids[i]]
        size = np.uint32(offsets[ids[i] + 1] - source)
        starts[i] = position
        if position + size + PADDING <= len(out):
            store64(out, position, load64(known, source))
            store64(out, position + 8, load64(known, source + 8))
            if size > 16:
                for at in range(16, size, 8):
                    store64(out, position + at, load64(known, source + at))
            out[np.uint32(position + size - 1)] = SPACE
        position = np.uint32(position + size)
    starts[len(ids)] = position
    return int(position) + PADDING
