"""The characters that `str.isdigit` accepts."""

import functools

import numpy as np

from yelpfe.compiled import Array
from yelpfe.text.characters import WORD, character_classes


@functools.cache
def digit_table() -> Array:
    """Whether each code point is a digit."""
    classes = character_classes()
    candidates = np.flatnonzero(classes & WORD).astype(np.uint32)
    is_digit = np.zeros(len(classes), np.uint8)
    is_digit[candidates] = np.strings.isdigit(candidates.view("U1"))
    return is_digit
