"""`text.split()` for a whole column."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import PADDING, Array, Scratch, kernel, load64, trailing_zeros
from yelpfe.text.characters import decode_character, is_wide_space
from yelpfe.text.strings import Strings

SPACE = 32
NEWLINE = 10
HIGH_BITS = np.uint64(0x8080808080808080)


class Words(NamedTuple):
    data: Array  # the texts, each followed by a newline
    spans: Array  # where each word starts and ends in `data`
    rows: Array  # text i has words rows[i] to rows[i + 1]
    n_chars: Array  # len(text)


def split_words(texts: Strings, scratch: Scratch) -> Words:
    """The result is valid until the next call with this `scratch`."""
    bounds = texts.offsets - texts.offsets[0] + np.arange(len(texts.offsets))
    size = (int(bounds[-1]) + PADDING + 63) // 64 * 64
    data = scratch.take("text", size, np.uint8)
    n_chars = np.empty(texts.n_strings, np.int32)
    _copy_apart(texts.data, texts.offsets, data, n_chars)

    in_word = scratch.take("in word", size, np.uint8)
    _mark_word_bytes(data, in_word)
    edges = scratch.take("edges", size, np.uint32)
    n_edges = _find_edges(np.packbits(in_word, bitorder="little").view(np.uint64), edges)
    # A text's last word ends on the newline after it, so an even number of edges comes before the next text.
    rows = np.searchsorted(edges[:n_edges], bounds.astype(np.uint32)) // 2
    return Words(data, edges[:n_edges].reshape(-1, 2), rows, n_chars)


@kernel
def _copy_apart(source: Array, offsets: Array, data: Array, n_chars: Array) -> None:
    """Copy each text and a newline, count its characters, and blank the white space that is not ASCII."""
    position = 0
    for row in range(len(n_chars)):
        text = source[offsets[row] : offsets[row + 1]]
        copy = data[position : position + len(text)]
        continuations = np.int32(0)
        for i in range(len(text)):
            copy[i] = text[i]
            continuations = np.int32(continuations + ((text[i] & 0xC0) == 0x80))
        n_chars[row] = len(text) - continuations
        end = position + len(text)
        data[end] = NEWLINE
        while continuations and position < end:
            ahead = load64(data, position)
            character, width = decode_character(np.int64(ahead)) if ahead & HIGH_BITS else (0, 8)
            if is_wide_space(character):
                for i in range(width):
                    data[position + i] = SPACE
            position += width
        position = end + 1
    for i in range(position, len(data)):
        data[i] = NEWLINE


@kernel
def _mark_word_bytes(data: Array, in_word: Array) -> None:
    for i in range(len(data)):
        byte = data[i]
        in_word[i] = (byte > SPACE) | (byte < 9) | ((byte > 13) & (byte < 28))


@kernel
def _find_edges(in_word: Array, edges: Array) -> int:
    """List where the bits change, 64 at a time: a test of each byte would be mispredicted at every word."""
    one = np.uint64(1)
    count = carry = np.uint64(0)
    for i in range(len(in_word)):
        changes = in_word[i] ^ (in_word[i] << one | carry)
        carry = in_word[i] >> np.uint64(63)
        while changes:
            edges[count] = 64 * i + trailing_zeros(changes)
            count += one
            changes &= changes - one
    return int(count)
