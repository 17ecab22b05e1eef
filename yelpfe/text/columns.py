"""Three ways to give an n-gram its column."""

import functools
from collections.abc import Callable
from typing import Protocol

import numpy as np

from yelpfe.compiled import Array, Scratch, kernel
from yelpfe.text.interner import Interner
from yelpfe.text.murmur import hash_ngrams
from yelpfe.text.ngrams import Ngrams, write_out
from yelpfe.text.settings import TextSettings


class Columns(Protocol):
    def __call__(self, ngrams: Ngrams, scratch: Scratch) -> None:
        """Fill `ngrams.columns`."""


def columns_for(settings: TextSettings) -> Columns:
    """A term outside the vocabulary gets the column after the last."""
    if settings.is_hashed:
        return functools.partial(_hash, settings.n_columns)
    return functools.partial(_by_spelling, _vocabulary(settings).find)


def numbering(terms: Interner) -> Columns:
    """Every distinct term gets a number of its own, for choosing a vocabulary."""
    return functools.partial(_by_spelling, terms.intern)


def _hash(n_columns: int, ngrams: Ngrams, scratch: Scratch) -> None:
    hash_ngrams(ngrams.tokens.ids, ngrams.spelling, ngrams.shortest, ngrams.columns)
    _to_columns(ngrams.columns.reshape(-1).view(np.int32), n_columns - 1)


def _by_spelling(look_up: Callable[[Array, Array, Array], object], ngrams: Ngrams, scratch: Scratch) -> None:
    data, starts = write_out(ngrams.tokens.ids, ngrams.spelling, scratch)
    for n, of_length in enumerate(ngrams.columns, ngrams.shortest):
        spans = np.column_stack([starts[:-n], starts[n:] - 1])
        look_up(data, spans, of_length[: len(spans)])
        of_length[len(spans) :] = 0


@functools.lru_cache(maxsize=1)
def _vocabulary(settings: TextSettings) -> Interner:
    """Only read from here on, so a process's threads share it."""
    return Interner.of(settings.terms())


@kernel
def _to_columns(hashes: Array, mask: int) -> None:
    """scikit-learn takes the hash as signed: column = abs(hash) % n_features."""
    for i in range(len(hashes)):
        hashes[i] = abs(hashes[i]) & mask
