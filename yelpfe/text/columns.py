"""Three ways to give an n-gram its column."""

import functools
from typing import Protocol

import numpy as np

from yelpfe.compiled import Array, kernel
from yelpfe.text.interner import Interner
from yelpfe.text.murmur import hash_spans
from yelpfe.text.settings import TextSettings


class Columns(Protocol):
    def __call__(self, data: Array, starts: Array, n: int, out: Array) -> None:
        """Fill `out[i]` for the n tokens from token i on. Token i begins at `data[starts[i]]`; a space follows it."""


def columns_for(settings: TextSettings) -> Columns:
    """A term outside the vocabulary gets the column after the last."""
    if settings.is_hashed:
        return functools.partial(_hash, settings.n_columns)
    return functools.partial(_look_up, _vocabulary(settings))


def number_terms(terms: Interner, data: Array, starts: Array, n: int, out: Array) -> None:
    """Every distinct term gets a number of its own, for choosing a vocabulary."""
    terms.intern(data, _spans(starts, n), out)


def _hash(n_columns: int, data: Array, starts: Array, n: int, out: Array) -> None:
    hash_spans(data, starts, starts[n:], 1, 8 * n, 0, out)
    _to_columns(out.view(np.int32), n_columns - 1)


def _look_up(vocabulary: Interner, data: Array, starts: Array, n: int, out: Array) -> None:
    vocabulary.find(data, _spans(starts, n), out)


def _spans(starts: Array, n: int) -> Array:
    return np.column_stack([starts[:-n], starts[n:] - 1])


@functools.lru_cache(maxsize=1)
def _vocabulary(settings: TextSettings) -> Interner:
    """Only read from here on, so a process's threads share it."""
    vocabulary = Interner()
    vocabulary.intern(*settings.terms().padded())
    return vocabulary


@kernel
def _to_columns(hashes: Array, mask: int) -> None:
    """scikit-learn takes the hash as signed: column = abs(hash) % n_features."""
    for i in range(len(hashes)):
        hashes[i] = abs(hashes[i]) & mask
