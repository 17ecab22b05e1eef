"""Reviews as the lines that gensim reads, a round of them at a time, so neither memory nor disk holds the corpus."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from yelpfe.compiled import Array
from yelpfe.embedding.lexicon import Lexicon
from yelpfe.store.scan import Piece, Scan
from yelpfe.text.strings import Strings, gather, offsets_of

WORDS_PER_ROUND = 5_000_000

# In the file, each word is a key of three printable characters and a space. So a token may hold a space itself, and
# gensim's threads, which divide the file by bytes, each get the same number of words.
KEY_CHARACTERS = bytes(range(ord("!"), ord("~") + 1))
BYTES_PER_WORD = 4


def keys_for(n_words: int) -> list[str]:
    return list(map("".join, itertools.islice(itertools.product(KEY_CHARACTERS.decode(), repeat=3), n_words)))


def plan_rounds(pieces: list[Piece], corpus_words: int, epochs: int, seed: int) -> list[list[Piece]]:
    """The pieces of each round. They are spread over the whole store, which may be sorted by stars or by business."""
    per_epoch = min(max(round(corpus_words / WORDS_PER_ROUND), 1), len(pieces))
    spreads = [pieces[first::per_epoch] for first in range(per_epoch)]
    random = np.random.default_rng(seed)
    return [spreads[number] for _ in range(epochs) for number in random.permutation(per_epoch)]


class Corpus:
    def __init__(self, scan: Scan, lexicon: Lexicon, seed: int) -> None:
        self._scan, self._lexicon = scan, lexicon
        self._keys = np.frombuffer(" ".join([*keys_for(len(lexicon)), ""]).encode(), np.uint32)
        self._random = np.random.default_rng(seed)
        self._pieces: list[Piece] = []
        self._lines = Strings.from_python([])

    def shuffled_lines(self, pieces: list[Piece]) -> Strings:
        """A line for each review that has a known word."""
        if pieces != self._pieces:  # a small view has one round, which is then read only once
            self._lines, self._pieces = _as_lines(self._read(pieces)), pieces
        offsets, data = self._lines
        order = self._random.permutation(self._lines.n_strings)
        return gather(data, offsets[order], offsets[order + 1])

    def _read(self, pieces: list[Piece]) -> Iterator[tuple[Array, Array]]:
        for piece in pieces:
            found = self._lexicon.find(Strings.from_arrow(self._scan.read(piece, ["text"])["text"]))
            yield self._keys.take(found.ids), np.diff(found.rows)


def _as_lines(pieces: Iterable[tuple[Array, Array]]) -> Strings:
    """From the keys of each piece, and the number of them in each review."""
    keys, lengths = map(np.concatenate, zip(*pieces, strict=True))
    offsets, data = offsets_of(lengths[lengths > 0]) * BYTES_PER_WORD, keys.view(np.uint8)
    data[offsets[1:] - 1] = ord("\n")
    return Strings(offsets, data)
