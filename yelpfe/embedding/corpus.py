"""Reviews as the lines that gensim reads, a round of them at a time, so neither memory nor disk holds the corpus."""

import itertools
from typing import NamedTuple

import numpy as np

from yelpfe.compiled import Array
from yelpfe.embedding.lexicon import Lexicon, keep_tokens
from yelpfe.store.scan import Piece, Scan
from yelpfe.text.strings import Strings, gather, offsets_of
from yelpfe.text.tokens import Tokens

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


class Round(NamedTuple):
    lines: Strings  # one for each review that has a word left
    n_words: int  # before thinning


NO_ROUND = Round(Strings.from_python([]), 0)


class Corpus:
    def __init__(self, scan: Scan, lexicon: Lexicon, seed: int) -> None:
        self._scan, self._lexicon = scan, lexicon
        self._keys = np.frombuffer(" ".join([*keys_for(len(lexicon)), ""]).encode(), np.uint32)
        self._random = np.random.default_rng(seed)
        self._pieces: list[Piece] = []
        self._words: list[Tokens] = []

    def draw(self, pieces: list[Piece], chances: Array) -> Round:
        """These reviews, shuffled. Each word stays with its chance, which is out of 2 ** 32 - 1."""
        if pieces != self._pieces:  # a small view has one round, which is then read only once
            self._words, self._pieces = list(map(self._read, pieces)), pieces
        keys, lengths = map(np.concatenate, zip(*(self._thinned(one, chances) for one in self._words), strict=True))
        offsets, data = offsets_of(lengths[lengths > 0]) * BYTES_PER_WORD, keys.view(np.uint8)
        data[offsets[1:] - 1] = ord("\n")
        order = self._random.permutation(len(offsets) - 1)
        return Round(gather(data, offsets[order], offsets[order + 1]), sum(len(one.ids) for one in self._words))

    def _read(self, piece: Piece) -> Tokens:
        return self._lexicon.find(Strings.from_arrow(self._scan.read(piece, ["text"])["text"]))

    def _thinned(self, words: Tokens, chances: Array) -> tuple[Array, Array]:
        """The keys that stay, and the number of them in each review."""
        lots = self._random.integers(2**32, size=len(words.ids), dtype=np.uint32)
        kept = keep_tokens(words, lots <= chances.take(words.ids))
        return self._keys.take(kept.ids), np.diff(kept.rows)
