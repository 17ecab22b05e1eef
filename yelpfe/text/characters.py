"""Character classes, exactly as this Python's `re` and `str` see them."""

import functools
import string
import sys
from typing import Any

import numpy as np

from yelpfe.compiled import Array, inlined

WORD = 1  # \w
CAPITAL = 2  # A-Z
SMALL = 4  # a-z
CAPITAL_OR_DIGIT = 8
PUNCTUATION = 16
SENTENCE_END = 32
MOOD = 64  # ! and ?, which the default token pattern keeps

# White space with no ASCII form. Stripping accents to ASCII drops it, and so joins the words on either side.
VANISHING_SPACES = (0x85, 0x1680, 0x2028, 0x2029)

ASCII_CLASSES = {
    WORD: "_",
    CAPITAL: string.ascii_uppercase,
    SMALL: string.ascii_lowercase,
    CAPITAL_OR_DIGIT: string.ascii_uppercase + string.digits,
    PUNCTUATION: string.punctuation,
    SENTENCE_END: ".!?",
    MOOD: "!?",
}


@functools.cache
def character_classes() -> Array:
    """The classes of every code point, as bit flags."""
    every_character = np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")
    classes: Array = np.strings.isalnum(every_character).astype(np.uint8) * np.uint8(WORD)
    for flag, members in ASCII_CLASSES.items():
        classes[list(members.encode())] |= flag
    return classes


@inlined
def decode_character(utf8: Any) -> tuple[int, int]:
    """The code point that the low bytes of `utf8` begin with, and its length in bytes."""
    lead, second, third, fourth = utf8 & 0xFF, (utf8 >> 8) & 0x3F, (utf8 >> 16) & 0x3F, (utf8 >> 24) & 0x3F
    if lead < 0x80:
        return lead, 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, 2
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, 3
    return min((lead & 0x07) << 18 | second << 12 | third << 6 | fourth, 0x10FFFF), 4


@inlined
def is_wide_space(character: int) -> bool:
    """White space beyond ASCII."""
    if character < 0x2000:
        return character in (0x85, 0xA0, 0x1680)
    return character <= 0x200A or character in (0x2028, 0x2029, 0x202F, 0x205F, 0x3000)


@inlined
def may_have_wide_space(utf8: Array) -> bool:
    """By the bytes that those begin with, which few alphabets' letters share. Far quicker than decoding."""
    found = False
    for i in range(len(utf8)):
        found |= (utf8[i] == np.uint8(0xC2)) | (np.uint8(utf8[i] - np.uint8(0xE1)) < np.uint8(3))
    return found
