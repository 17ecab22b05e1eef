"""The foods that each text names. A distinct word is cut into symbols once; kernels match phrases of them."""

import itertools
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array, Scratch, grown, kernel
from yelpfe.text.food_list import NO_ENTRY, NOT_FOOD, OTHER, ROOT, food_list, pieces_of
from yelpfe.text.interner import Interner
from yelpfe.text.splitting import Words
from yelpfe.text.strings import gather

if TYPE_CHECKING:
    from yelpfe.text.extras import SplitTexts

END_OF_WORD = -1


class FoodWords:
    """The symbols of the words of one `Interner`, and the foods that they spell."""

    def __init__(self, words: Interner, scratch: Scratch) -> None:
        self._words, self._scratch = words, scratch
        self._list = food_list()
        self._symbol_of = self._list.symbols | {"\n": END_OF_WORD}
        self._symbols = np.zeros(0, np.int32)
        self._offsets = np.zeros(1, np.uint32)  # word i has symbols offsets[i] to offsets[i + 1]
        self._may_start = np.zeros(0, bool)
        self._n_learned = 0

    def measure(self, split: "SplitTexts") -> "dict[str, Array | pa.Array]":
        self._learn_new_words()
        symbols, symbol_rows = self._candidates(split.words, split.ids)
        foods, rows = np.empty(len(symbols), np.int32), np.zeros(len(symbol_rows), np.int32)
        _match(symbols, symbol_rows, self._list.edges, self._list.children, self._list.meanings, foods, rows)
        return {"n_food_words": np.diff(rows), "food_words": self._named(foods[: rows[-1]], rows)}

    def _learn_new_words(self) -> None:
        first, size = self._n_learned, self._words.size
        pieces = pieces_of(self._words.lines(first))
        marked = np.fromiter(map(self._symbol_of.get, pieces, itertools.repeat(OTHER)), np.int32, len(pieces))
        is_end = marked == END_OF_WORD
        symbols, owners = marked[~is_end], first + np.cumsum(is_end)[~is_end]

        n_symbols = int(self._offsets[first])
        self._symbols = grown(self._symbols, n_symbols + len(symbols))
        self._symbols[n_symbols:][: len(symbols)] = symbols
        self._offsets = grown(self._offsets, size + 1)
        self._offsets[first + 1 : size + 1] = n_symbols + np.cumsum(~is_end)[is_end]
        self._may_start = grown(self._may_start, size)
        self._may_start[owners[self._list.starts_entry[symbols]]] = True
        self._n_learned = size

    def _candidates(self, words: Words, ids: Array) -> tuple[Array, Array]:
        rows = np.zeros_like(words.rows)
        known = (self._may_start, self._offsets, self._symbols)
        symbols = self._scratch.fill(
            "food symbols",
            len(ids) // 4,
            np.int32,
            lambda out: _spell_candidates(ids, words.rows, words.ends_line, *known, out, rows),
        )
        return symbols, rows

    def _named(self, foods: Array, rows: Array) -> pa.Array:
        """From buffers, because `pa.array` would import pandas."""
        offsets, data = self._list.names
        names = gather(data, offsets[foods], offsets[foods + 1]).to_arrow()
        return pa.Array.from_buffers(pa.list_(pa.string()), len(rows) - 1, [None, pa.py_buffer(rows)], children=[names])


@kernel
def _spell_candidates(
    ids: Array,
    word_rows: Array,
    ends_line: Array,
    may_start: Array,
    offsets: Array,
    symbols: Array,
    out: Array,
    rows: Array,
) -> int:
    """Write the symbols from each word that may start a food up to the next OTHER. Returns the room needed."""
    count = 0
    for row in range(len(rows) - 1):
        last = OTHER
        for i in range(np.uint32(word_rows[row]), np.uint32(word_rows[row + 1])):
            word = ids[i]
            if last == OTHER and not may_start[word]:
                continue
            end = offsets[word + 1]
            for at in range(np.int64(offsets[word]), np.int64(end) + ends_line[i]):
                last = symbols[at] if at < end else OTHER  # a line break ends a phrase
                if count < len(out):
                    out[count] = last
                count += 1
        rows[row + 1] = count
    return count


@kernel
def _match(
    symbols: Array, symbol_rows: Array, edges: Array, children: Array, meanings: Array, foods: Array, rows: Array
) -> None:
    """From the left, take the longest entry that starts at each place, and go on after it."""
    count = 0
    for row in range(len(rows) - 1):
        start, end = symbol_rows[row], symbol_rows[row + 1]
        while start < end:
            node, longest, after = ROOT, NOT_FOOD, start + 1
            for at in range(start, end):
                if symbols[at] == OTHER:
                    break
                wanted = node << 32 | symbols[at]
                edge = np.searchsorted(edges, wanted)
                if edge == len(edges) or edges[edge] != wanted:
                    break
                node = children[edge]
                if meanings[node] != NO_ENTRY:
                    longest, after = meanings[node], at + 1
            if longest != NOT_FOOD:
                foods[count] = longest
                count += 1
            start = after
        rows[row + 1] = count
