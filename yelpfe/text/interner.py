"""A hash table that numbers distinct strings, so that work is done once for each of them."""

from typing import Any, Self

import numpy as np

from yelpfe.compiled import PADDING, Array, grown, inlined, kernel, load64, prefetch, store64
from yelpfe.text.strings import Strings, decode, gather

# A slot is two 64-bit words: eight bytes of key; then three more, the length and the id. Most words fit whole, so
# a look-up touches one cache line. A longer string has its hash there instead, and its bytes are compared too.
INLINE_BYTES = 11
LONG = np.uint64(0xFF << 24)
HALF = np.uint64(32)
LOW_HALF = np.uint64(0xFFFFFFFF)
FIRST_BYTES = np.array([(1 << 8 * min(n, 8)) - 1 for n in range(INLINE_BYTES + 1)], np.uint64)
LATER_BYTES = np.array([(1 << 8 * max(n - 8, 0)) - 1 for n in range(INLINE_BYTES + 1)], np.uint64)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
FIRST_SLOTS, FIRST_STRINGS = 8192, 5120  # both double together, so the table is five eighths full at most
TILE = 64  # keys made, and their slots fetched, ahead of the look-ups


class Interner:
    """Ids count up from 0 in order of first sight. String `i` starts at `data[offsets[i]]`; a newline follows it."""

    def __init__(self) -> None:
        self.size = 0
        self.data = np.zeros(1 << 16, np.uint8)
        self.offsets = np.zeros(FIRST_STRINGS, np.uint32)
        self._slots = np.zeros((FIRST_SLOTS, 2), np.uint64)

    @classmethod
    def of(cls, strings: Strings) -> Self:
        interner = cls()
        interner.intern(*strings.padded())
        return interner

    @property
    def n_bytes(self) -> int:
        return int(self.offsets[self.size])

    def intern(self, data: Array, spans: Array, out: Array | None = None) -> Array:
        """The id of each span of the padded buffer `data`."""
        ids = np.empty(len(spans), np.uint32) if out is None else out
        keys = np.empty((TILE, 3), np.uint64)
        done = 0
        while True:
            n, self.size = _intern(
                data, spans[done:], ids[done:], self._slots, self.data, self.offsets, self.size, keys, True
            )
            done += n
            if done == len(spans):
                return ids
            self._make_room(int(spans[done, 1] - spans[done, 0]))

    def find(self, data: Array, spans: Array, out: Array) -> None:
        """Like `intern`, but a string that is not known gets the id `size`, and is not added."""
        keys = np.empty((TILE, 3), np.uint64)
        _intern(data, spans, out, self._slots, self.data, self.offsets, self.size, keys, False)

    def lines(self, first: int) -> str:
        """The strings from id `first` on, each followed by a newline."""
        return decode(self.data[self.offsets[first] : self.n_bytes].tobytes())

    def strings(self, ids: Array) -> Strings:
        return gather(self.data, self.offsets[ids], self.offsets[ids + 1] - 1)

    def _make_room(self, n_bytes: int) -> None:
        self.data = grown(self.data, self.n_bytes + n_bytes + PADDING)
        if self.size + 1 == len(self.offsets):
            spans = np.column_stack([self.offsets[:-1], self.offsets[1:] - 1])
            self.offsets = grown(self.offsets, self.size + 2)
            self._slots = np.zeros((2 * len(self._slots), 2), np.uint64)
            self.size = 0
            self.intern(self.data.copy(), spans)


@inlined
def _home_slot(head: Any, tail: Any, last_slot: Any) -> Any:
    return ((head ^ head >> HALF) + (tail << HALF)) * GOLDEN_RATIO >> HALF & last_slot


@kernel
def _intern(  # noqa: C901 (a helper that takes arrays would count references at every word)
    data: Array,
    spans: Array,
    ids: Array,
    slots: Array,
    known: Array,
    offsets: Array,
    size: int,
    keys: Array,
    may_add: bool,
) -> tuple[int, int]:
    """Returns the number of spans done, which falls short if a buffer is full, and the number of strings known."""
    last_slot = np.uint64(len(slots) - 1)
    for first in range(0, len(spans), TILE):
        tile, found = spans[first : first + TILE], ids[first:]
        for i in range(len(tile)):
            start = tile[i, 0]
            length = np.uint32(tile[i, 1] - start)
            if length <= INLINE_BYTES:
                head = load64(data, start) & FIRST_BYTES[length]
                tail = load64(data, start + 8) & LATER_BYTES[length] | np.uint64(length + 1) << np.uint64(24)
            else:
                head, tail = load64(data, start + length - 8), LONG
                for at in range(start, start + length - 8, 8):
                    head = (head ^ head >> np.uint64(29)) * GOLDEN_RATIO + load64(data, at)
            home = _home_slot(head, tail, last_slot)
            prefetch(slots, home)
            keys[i, 0], keys[i, 1], keys[i, 2] = head, tail, home
        for i in range(len(tile)):
            head, tail, slot = keys[i, 0], keys[i, 1], keys[i, 2]
            entry = slots[slot, 1]
            if (slots[slot, 0] == head) & (entry & LOW_HALF == tail) & (tail != LONG):
                found[i] = entry >> HALF
                continue
            start = tile[i, 0]
            length = np.uint32(tile[i, 1] - start)
            while entry:
                same = (slots[slot, 0] == head) & (entry & LOW_HALF == tail)
                if same and tail == LONG:
                    other = offsets[entry >> HALF]
                    same = offsets[np.uint32((entry >> HALF) + np.uint64(1))] - other == length + 1
                    for at in range(length if same else 0):
                        same &= known[other + at] == data[start + at]
                if same:
                    break
                slot = (slot + np.uint64(1)) & last_slot
                entry = slots[slot, 1]
            if not entry and not may_add:
                entry = np.uint64(size) << HALF
            elif not entry:
                end = offsets[size]
                if size + 1 == len(offsets) or end + length + PADDING > len(known):
                    return first + i, size
                for at in range(0, length, 8):
                    store64(known, end + at, load64(data, start + at))
                known[end + length] = 10
                offsets[size + 1] = end + length + 1
                entry = tail | np.uint64(size) << HALF
                slots[slot, 0], slots[slot, 1] = head, entry
                size += 1
            found[i] = entry >> HALF
    return len(spans), size
