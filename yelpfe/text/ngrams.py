"""N-grams and their columns. With the tokens written out a space apart, an n-gram is just a span of bytes."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import PADDING, Array, Scratch, kernel, load64, store64
from yelpfe.text.columns import Columns
from yelpfe.text.interner import Interner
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
        order, first = np.nonzero(np.append(wanted, False)[self.columns])
        end = first + self.shortest + order
        real = end <= row_ends[first]
        terms = gather(self.data, self.starts[first[real]], self.starts[end[real]] - 1)
        return terms, self.columns[order[real], first[real]]


def make_ngrams(
    tokens: Tokens, spelling: Interner, lengths: tuple[int, int], assign: Columns, scratch: Scratch
) -> Ngrams:
    """The result is valid until the next call with this `scratch`."""
    n_tokens = len(tokens.ids)
    starts = scratch.take("token starts", n_tokens + 1, np.uint32)
    data = scratch.fill(
        "spelled",
        8 * n_tokens + PADDING,
        np.uint8,
        lambda out: _spell(tokens.ids, spelling.data, spelling.offsets, out, starts),
    )
    shortest, longest = lengths
    n_orders = longest - shortest + 1
    columns = scratch.take("columns", n_orders * n_tokens, np.uint32).reshape(n_orders, n_tokens)
    for n, of_length in enumerate(columns, shortest):
        n_ngrams = max(0, n_tokens - n + 1)
        assign(data, starts, n, of_length[:n_ngrams])
        of_length[n_ngrams:] = 0
    return Ngrams(data, starts, tokens.rows, shortest, columns)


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
