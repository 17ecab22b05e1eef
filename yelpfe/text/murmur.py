"""MurmurHash3 (x86, 32 bits), the hash behind scikit-learn's `HashingVectorizer`."""

from typing import Any

import numpy as np

from yelpfe.compiled import Array, inlined, kernel, load64
from yelpfe.text.strings import Strings

TILE = 512  # spans hashed together: their working arrays stay in the first-level cache
u32 = np.uint32


def hash_strings(strings: Strings, seed: int) -> Array:
    data, spans = strings.padded()
    hashes = np.empty(len(spans), u32)
    hash_spans(data, spans[:, 0].copy(), spans[:, 1].copy(), 0, 24, seed, hashes)
    return hashes


def hash_spans(data: Array, starts: Array, ends: Array, trim: int, usual: int, seed: int, out: Array) -> None:
    """Hash `data[starts[i]:ends[i] - trim]`. Spans of up to `usual` bytes take the vector path; `data` is padded."""
    work = np.empty((2, TILE), u32)
    _hash_spans(data, starts, ends, trim, usual, seed, np.empty(TILE, np.uint64), work[0], work[1], out)


@inlined
def _rotate(value: Any, bits: int) -> Any:
    return u32(u32(value << u32(bits)) | u32(value >> u32(32 - bits)))


@inlined
def _absorb(state: Any, block: Any, remaining: Any) -> Any:
    """One round, the tail or nothing, as `remaining` bytes require, with no branch. Zeros leave the state alone."""
    kept = u32(min(max(remaining, np.int32(0)), np.int32(3)))
    partial = u32(block & u32(u32(u32(1) << u32(kept << u32(3))) - u32(1)))
    block = block if remaining >= np.int32(4) else partial
    state = u32(state ^ u32(_rotate(u32(block * u32(0xCC9E2D51)), 15) * u32(0x1B873593)))
    return u32(_rotate(state, 13) * u32(5) + u32(0xE6546B64)) if remaining >= np.int32(4) else state


@inlined
def _finish(state: Any, length: Any) -> Any:
    state = u32(state ^ length)
    state = u32(u32(state ^ u32(state >> u32(16))) * u32(0x85EBCA6B))
    state = u32(u32(state ^ u32(state >> u32(13))) * u32(0xC2B2AE35))
    return u32(state ^ u32(state >> u32(16)))


@kernel
def _hash_spans(
    data: Array,
    starts: Array,
    ends: Array,
    trim: int,
    usual: int,
    seed: int,
    blocks: Array,
    lengths: Array,
    states: Array,
    out: Array,
) -> None:
    """Each step is a loop of its own over a tile of spans, so that the arithmetic runs eight spans at a time."""
    for first in range(0, len(out), TILE):
        tile_starts, tile_ends, hashes = starts[first:], ends[first:], out[first : first + TILE]
        n = len(hashes)
        for i in range(n):
            lengths[i] = tile_ends[i] - tile_starts[i] - trim
            states[i] = seed
        for done in range(0, usual, 8):
            for i in range(n):
                blocks[i] = load64(data, tile_starts[i] + done)
            for i in range(n):
                state = _absorb(states[i], u32(blocks[i]), np.int32(lengths[i] - done))
                states[i] = _absorb(state, u32(blocks[i] >> np.uint64(32)), np.int32(lengths[i] - done - 4))
        for i in range(n):
            if lengths[i] > usual:
                for done in range(usual, lengths[i], 4):
                    block = u32(load64(data, tile_starts[i] + done))
                    states[i] = _absorb(states[i], block, np.int32(lengths[i] - done))
        for i in range(n):
            hashes[i] = _finish(states[i], lengths[i])
