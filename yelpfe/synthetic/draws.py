"""Random ids and made-up words, a whole array at a time."""

import string
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_ID_LENGTH = 22
_ID_ALPHABET = np.frombuffer(f"{string.ascii_letters}{string.digits}-_".encode(), dtype=np.uint8)

_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
_MAX_SYLLABLES = 6
_ZIPF_EXPONENT = 1.25


def random_ids(rng: np.random.Generator, count: int) -> pa.Array:
    """Ids that look like Yelp's. With 132 random bits each, no two will be the same."""
    characters = _ID_ALPHABET[rng.integers(len(_ID_ALPHABET), size=count * _ID_LENGTH, dtype=np.uint8)]
    offsets = np.arange(count + 1, dtype=np.int32) * _ID_LENGTH
    return pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(characters))


def skewed_indices(rng: np.random.Generator, size: int, count: int) -> Integers:
    """`count` indices below `size`, of which the low ones come up most often."""
    return (size * rng.random(count) ** 1.5).astype(np.int64)


def made_up_words(rng: np.random.Generator, count: int) -> pa.Array:
    """Words that follow Zipf's law: each is its rank, written with syllables for digits."""
    base = len(_SYLLABLES)
    ranks = rng.zipf(_ZIPF_EXPONENT, count) + base**2  # three syllables or more: shorter ones are often English
    syllables = pa.array([*_SYLLABLES, ""])
    digits = [np.where(ranks >= base**place, ranks // base**place % base, base) for place in range(_MAX_SYLLABLES)]
    return pc.binary_join_element_wise(*(syllables.take(digit) for digit in digits), "")
