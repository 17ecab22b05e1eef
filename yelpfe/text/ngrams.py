"""N-grams as text. With the tokens written out a space apart, an n-gram is just a span of bytes."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import PADDING, Array, Scratch, kernel, load64, store64
from yelpfe.text.interner import Interner
from yelpfe.text.splitting import SPACE
from yelpfe.text.strings import Strings, gather
from yelpfe.text.tokens import Tokens


class Ngrams(NamedTuple):
    tokens: Tokens
    spelling: Interner
    shortest: int
    # columns[k, i] is for the n-gram of shortest + k tokens from token i on. One that crosses a text's end is junk.
    columns: Array

    def lengths(self) -> Array:
        """How many n-grams each text has."""
        sizes = np.arange(self.shortest, self.shortest + len(self.columns))
        lengths: Array = (np.diff(self.tokens.rows) + 1 - sizes[:, None]).clip(0).sum(axis=0)
        return lengths

    def spell(self, wanted: Array) -> tuple[Strings, Array]:
        """Every occurrence of a term whose column is `wanted` (a mask), and that column."""
        data, starts = write_out(self.tokens.ids, self.spelling, Scratch())
        row_ends = np.repeat(self.tokens.rows[1:], np.diff(self.tokens.rows))
        order, first = np.nonzero(np.append(wanted, False)[self.columns])
        end = first + self.shortest + order
        real = end <= row_ends[first]
        return gather(data, starts[first[real]], starts[end[real]] - 1), self.columns[order[real], first[real]]


def write_out(token_ids: Array, spelling: Interner, scratch: Scratch) -> tuple[Array, Array]:
    """Every token followed by a space, and where each starts and the last ends."""
    starts = scratch.take("token starts", len(token_ids) + 1, np.uint32)
    data = scratch.fill(
        "spelled",
        8 * len(token_ids) + PADDING,
        np.uint8,
        lambda out: _spell(token_ids, spelling.data, spelling.offsets, out, starts),
    )
    return data, starts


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
