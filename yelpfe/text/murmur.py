"""MurmurHash3 (x86, 32 bits), the hash behind scikit-learn's `HashingVectorizer`.

A hash under way is three numbers: the state, the bytes that don't fill a block of four yet, and the length so far.
No step has a branch, so a loop over many hashes runs eight of them at a time.
"""

from typing import Any

import numpy as np

from yelpfe.compiled import Array, inlined, kernel, load64
from yelpfe.text.interner import Interner
from yelpfe.text.splitting import SPACE
from yelpfe.text.strings import Strings

TILE = 512  # n-grams hashed together: their working arrays stay in the first-level cache
ALL_BITS = np.uint64(2**64 - 1)
u32 = np.uint32


def hash_strings(strings: Strings, seed: int) -> Array:
    data, spans = strings.padded()
    hashes = np.empty(len(spans), u32)
    _hash_spans(data, spans, seed, hashes)
    return hashes


def hash_ngrams(token_ids: Array, spelling: Interner, shortest: int, out: Array) -> None:
    """`out[k, i]` is the hash of `shortest + k` tokens from token i on, a space apart; junk if there are too few."""
    room = TILE + shortest + len(out)
    heads, work = np.zeros(room, np.uint64), np.zeros((7, room), u32)
    _hash_ngrams(token_ids, spelling.data, spelling.offsets, shortest, heads, work, out)


@inlined
def _rotate(value: Any, bits: int) -> Any:
    return u32(u32(value << u32(bits)) | u32(value >> u32(32 - bits)))


@inlined
def _scramble(block: Any) -> Any:
    return u32(_rotate(u32(block * u32(0xCC9E2D51)), 15) * u32(0x1B873593))


@inlined
def _absorb(state: Any, block: Any) -> Any:
    return u32(_rotate(u32(state ^ _scramble(block)), 13) * u32(5) + u32(0xE6546B64))


@inlined
def _append(state: Any, pending: Any, length: Any, low: Any, high: Any, size: Any) -> tuple[Any, Any, Any]:
    """Take in `size` bytes, eight at most: four in `low` and the rest in `high`, with zeros after them."""
    shift = u32(u32(length & u32(3)) << u32(3))
    back = u32(u32(31) - shift)  # in two steps, since a shift by 32 is undefined
    first = u32(pending | u32(low << shift))
    second = u32(u32(u32(low >> u32(1)) >> back) | u32(high << shift))
    third = u32(u32(high >> u32(1)) >> back)
    held = np.int32(u32(length & u32(3)) + size)
    once = _absorb(state, first)
    twice = _absorb(once, second)
    state, pending = (once, second) if held >= np.int32(4) else (state, first)
    state, pending = (twice, third) if held >= np.int32(8) else (state, pending)
    return state, pending, u32(length + size)


@inlined
def _halves(eight: Any, size: Any) -> tuple[Any, Any, Any]:
    """The arguments of `_append` for the first bytes of a string of `size`."""
    size = u32(min(size, 8))
    kept = eight & ~(ALL_BITS << np.uint64(4 * size) << np.uint64(4 * size))
    return u32(kept), u32(kept >> np.uint64(32)), size


@inlined
def _finish(state: Any, pending: Any, length: Any) -> Any:
    state = u32(state ^ _scramble(pending) ^ length)
    state = u32(u32(state ^ u32(state >> u32(16))) * u32(0x85EBCA6B))
    state = u32(u32(state ^ u32(state >> u32(13))) * u32(0xC2B2AE35))
    return u32(state ^ u32(state >> u32(16)))


@kernel
def _hash_spans(data: Array, spans: Array, seed: int, out: Array) -> None:
    for i in range(len(out)):
        state, pending, length = u32(seed), u32(0), u32(0)
        for at in range(spans[i, 0], spans[i, 1], 8):
            low, high, size = _halves(load64(data, at), spans[i, 1] - at)
            state, pending, length = _append(state, pending, length, low, high, size)
        out[i] = _finish(state, pending, length)


@kernel
def _hash_ngrams(  # noqa: C901 (a helper that takes arrays would count references at every tile)
    ids: Array, known: Array, offsets: Array, shortest: int, heads: Array, work: Array, out: Array
) -> None:
    """The hash of n tokens goes on from that of the first n - 1, so the n-grams are never written out.

    The first eight bytes of every token take the vector path. The few `long_tokens` then get the rest, one by one.
    """
    lows, highs, sizes, long_tokens = work[0], work[1], work[2], work[3]  # of each token
    states, pendings, lengths = work[4], work[5], work[6]  # of the n-gram that starts with it
    longest = shortest + len(out) - 1
    for first in range(0, len(ids), TILE):
        tile, n_long = ids[first : first + TILE + longest - 1], np.uint64(0)
        n = min(TILE, len(tile))
        for i in range(len(tile)):
            start = offsets[tile[i]]
            sizes[i], heads[i] = offsets[np.uint64(tile[i]) + np.uint64(1)] - start - 1, load64(known, start)
        for i in range(len(tile)):
            long_tokens[n_long] = i
            n_long += np.uint64(sizes[i] > 8)
        for i in range(len(tile)):
            lows[i], highs[i], sizes[i] = _halves(heads[i], sizes[i])
        for i in range(n):
            states[i] = pendings[i] = lengths[i] = 0
        for ahead in range(longest):
            for i in range(n if ahead else 0):
                states[i], pendings[i], lengths[i] = _append(
                    states[i], pendings[i], lengths[i], u32(SPACE), u32(0), u32(1)
                )
            for i in range(n):
                j = np.uint64(i + ahead)
                states[i], pendings[i], lengths[i] = _append(
                    states[i], pendings[i], lengths[i], lows[j], highs[j], sizes[j]
                )
            for k in range(n_long):
                token, i = tile[long_tokens[k]], long_tokens[k] - ahead
                end = offsets[token + 1] - 1
                for at in range(offsets[token] + 8, end if 0 <= i < n else 0, 8):
                    low, high, size = _halves(load64(known, at), end - at)
                    states[i], pendings[i], lengths[i] = _append(states[i], pendings[i], lengths[i], low, high, size)
            for i in range(n if ahead + 1 >= shortest else 0):
                out[np.uint64(ahead + 1 - shortest), np.uint64(first + i)] = _finish(states[i], pendings[i], lengths[i])
