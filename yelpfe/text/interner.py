"""A hash table that numbers distinct strings, so that work is done once for each of them."""

import numpy as np

from yelpfe.compiled import PADDING, Array, grown, kernel, load64, store64
from yelpfe.text.strings import Strings, decode, gather

# A slot is two 64-bit words: eight bytes of key; then three more, the length and the id. Most words fit whole, so
# a look-up touches one cache line. A longer string has its hash there instead, and its bytes are compared too.
INLINE_BYTES = 11
LONG = np.uint64(0xFF << 24)
LOW_HALF = np.uint64(0xFFFFFFFF)
FIRST_BYTES = np.array([(1 << 8 * min(n, 8)) - 1 for n in range(INLINE_BYTES + 1)], np.uint64)
LATER_BYTES = np.array([(1 << 8 * max(n - 8, 0)) - 1 for n in range(INLINE_BYTES + 1)], np.uint64)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
SLOTS_PER_STRING = 2


class Interner:
    """Ids count up from 0 in order of first sight. String `i` starts at `data[offsets[i]]`; a newline follows it."""

    def __init__(self) -> None:
        self.size = 0
        self.data = np.zeros(1 << 16, np.uint8)
        self.offsets = np.zeros(1 << 12, np.uint32)
        self._slots = np.zeros((SLOTS_PER_STRING * len(self.offsets), 2), np.uint64)

    @property
    def n_bytes(self) -> int:
        return int(self.offsets[self.size])

    def intern(self, data: Array, spans: Array, out: Array | None = None) -> Array:
        """The id of each span of the padded buffer `data`."""
        ids = np.empty(len(spans), np.uint32) if out is None else out
        done = 0
        while True:
            n, self.size = _intern(data, spans[done:], ids[done:], self._slots, self.data, self.offsets, self.size)
            done += n
            if done == len(spans):
                return ids
            self._make_room(int(spans[done, 1] - spans[done, 0]))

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
            self._slots = np.zeros((SLOTS_PER_STRING * len(self.offsets), 2), np.uint64)
            self.size = 0
            self.intern(self.data.copy(), spans)


@kernel
def _intern(  # noqa: C901 (one loop: a helper that takes arrays would count references at every word)
    data: Array, spans: Array, ids: Array, slots: Array, known: Array, offsets: Array, size: int
) -> tuple[int, int]:
    """Returns the number of spans done, which falls short if a buffer is full, and the number of strings known."""
    last_slot = np.uint64(len(slots) - 1)
    for i in range(len(spans)):
        start = spans[i, 0]
        length = np.uint32(spans[i, 1] - start)
        if length <= INLINE_BYTES:
            head = load64(data, start) & FIRST_BYTES[length]
            tail = load64(data, start + 8) & LATER_BYTES[length] | np.uint64(length + 1) << np.uint64(24)
        else:
            head, tail = load64(data, start + length - 8), LONG
            for at in range(start, start + length - 8, 8):
                head = (head ^ head >> np.uint64(29)) * GOLDEN_RATIO + load64(data, at)
        mixed = (head ^ head >> np.uint64(32)) * GOLDEN_RATIO + tail * GOLDEN_RATIO
        slot = mixed >> np.uint64(32) & last_slot
        while True:
            entry = slots[slot, 1]
            if (slots[slot, 0] == head) & (entry & LOW_HALF == tail):
                if tail != LONG:
                    break
                other = offsets[entry >> np.uint64(32)]
                same = offsets[(entry >> np.uint64(32)) + np.uint64(1)] - other == length + 1
                for at in range(length if same else 0):
                    same &= known[other + at] == data[start + at]
                if same:
                    break
            elif entry == 0:
                end = offsets[size]
                if size + 1 == len(offsets) or end + length + PADDING > len(known):
                    return i, size
                for at in range(0, length, 8):
                    store64(known, end + at, load64(data, start + at))
                known[end + length] = 10
                offsets[size + 1] = end + length + 1
                entry = tail | np.uint64(size) << np.uint64(32)
                slots[slot, 0], slots[slot, 1] = head, entry
                size += 1
                break
            slot = (slot + np.uint64(1)) & last_slot
        ids[i] = entry >> np.uint64(32)
    return len(spans), size
