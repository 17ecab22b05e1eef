"""`text.split()` for a whole column."""

from typing import NamedTuple

import numpy as np

from yelpfe.compiled import PADDING, Array, Scratch, count_ones, kernel, load64, trailing_zeros
from yelpfe.text.characters import VANISHING_SPACES, decode_character, is_wide_space, may_have_wide_space
from yelpfe.text.strings import Strings

SPACE = 32
NEWLINE = 10
HIGH_BITS = np.uint64(0x8080808080808080)


class Words(NamedTuple):
    data: Array  # the texts, each followed by a newline
    spans: Array  # where each word starts and ends in `data`
    rows: Array  # text i has words rows[i] to rows[i + 1]
    ends_line: Array  # whether a newline comes before the next word
    n_chars: Array  # len(text)
    has_vanishing_space: bool


def split_words(texts: Strings, scratch: Scratch) -> Words:
    """The result is valid until the next call with this `scratch`."""
    bounds = texts.offsets - texts.offsets[0] + np.arange(len(texts.offsets))
    size = (int(bounds[-1]) + PADDING + 63) // 64 * 64
    data = scratch.take("text", size, np.uint8)
    n_chars = np.empty(texts.n_strings, np.int32)
    has_vanishing_space = _copy_apart(texts.data, texts.offsets, data, n_chars)

    in_word, is_newline = (scratch.take(name, size, np.uint8) for name in ("in word", "is newline"))
    _classify(data, in_word, is_newline)
    edges, ends_line = scratch.take("edges", size, np.uint32), scratch.take("ends line", size // 2, np.uint8)
    ends_line[:] = 0
    rows = np.zeros(len(bounds), np.int64)
    n_words = _find_edges(_as_bits(in_word), _as_bits(is_newline), bounds, edges, ends_line, rows)
    return Words(data, edges[: 2 * n_words].reshape(-1, 2), rows, ends_line[:n_words], n_chars, has_vanishing_space)


def line_spans(data: Array) -> Array:
    """Where each line starts, and where its newline is."""
    ends = np.flatnonzero(data == NEWLINE)
    return np.column_stack([np.append(0, ends + 1)[:-1], ends]).astype(np.uint32)


def _as_bits(flags: Array) -> Array:
    return np.packbits(flags, bitorder="little").view(np.uint64)


@kernel
def _copy_apart(source: Array, offsets: Array, data: Array, n_chars: Array) -> bool:
    """Copy each text and a newline, count its characters, and blank the white space that is not ASCII."""
    position, has_vanishing_space = 0, False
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
        must_decode = continuations > 0 and may_have_wide_space(text)
        while must_decode and position < end:
            ahead = load64(data, position)
            character, width = decode_character(np.int64(ahead)) if ahead & HIGH_BITS else (0, 8)
            if is_wide_space(character):
                has_vanishing_space |= character in VANISHING_SPACES
                for i in range(width):
                    data[position + i] = SPACE
            position += width
        position = end + 1
    for i in range(position, len(data)):
        data[i] = NEWLINE
    return has_vanishing_space


@kernel
def _classify(data: Array, in_word: Array, is_newline: Array) -> None:
    for i in range(len(data)):
        byte = data[i]
        in_word[i] = (byte > SPACE) | (byte < 9) | ((byte > 13) & (byte < 28))
        is_newline[i] = byte == NEWLINE


@kernel
def _find_edges(in_word: Array, newlines: Array, bounds: Array, edges: Array, ends_line: Array, rows: Array) -> int:
    """List where the bits change, 64 at a time: a test of each byte would be mispredicted at every word."""
    one = np.uint64(1)
    count = carry = np.uint64(0)
    row = 1
    for i in range(len(in_word)):
        changes, breaks = in_word[i] ^ (in_word[i] << one | carry), newlines[i]
        carry = in_word[i] >> np.uint64(63)
        while breaks:
            n_words = np.int64(count + np.uint64(count_ones(changes & (breaks ^ (breaks - one))))) // 2
            if n_words:
                ends_line[n_words - 1] = 1
            if row < len(bounds) and 64 * i + trailing_zeros(breaks) + 1 == bounds[row]:
                rows[row] = n_words
                row += 1
            breaks &= breaks - one
        while changes:
            edges[count] = 64 * i + trailing_zeros(changes)
            count += one
            changes &= changes - one
    return int(count) // 2
