"""Follows JSON's strings and brackets without parsing it."""

import numpy as np

from yelpfe.compiled import Array, kernel
from yelpfe.sources.lines import Lines
from yelpfe.sources.streams import Stream

DEEPEST = 100
QUOTE, BACKSLASH, COMMA, NEWLINE, SPACE, OPEN_LIST, CLOSE_LIST = b'"\\,\n []'
CASE_BIT, OPEN, CLOSE = 0x20, ord("{"), ord("}")  # with the bit set, [ is { and ] is }


def any_too_deep(lines: Lines) -> bool:
    """Whether a line nests past DEEPEST levels."""
    return _any_too_deep(np.frombuffer(lines.data, np.uint8), lines.starts)


def is_too_deep(line: bytes) -> bool:
    """Counting first spares a look at a file's head the 0.4 s that a process takes to load its first kernel."""
    return line.count(b"{") + line.count(b"[") > DEEPEST and any_too_deep(Lines.of(line))


@kernel
def _any_too_deep(data: Array, starts: Array) -> bool:
    for number in range(len(starts) - 1):
        line = data[starts[number] : starts[number + 1]]
        n_brackets = np.int32(0)
        for at in range(len(line)):  # vectorised, and enough to clear nearly every line
            n_brackets = np.int32(n_brackets + np.int32(np.uint8(line[at] | CASE_BIT) == np.uint8(OPEN)))
        depth, in_string, at = 0, False, 0
        while n_brackets > DEEPEST and at < len(line) and depth <= DEEPEST:
            if line[at] == QUOTE:
                in_string = not in_string
            elif in_string:
                at += line[at] == BACKSLASH
            else:
                depth += int(line[at] | CASE_BIT == OPEN) - int(line[at] | CASE_BIT == CLOSE)
            at += 1
        if depth > DEEPEST:
            return True
    return False


class OnePerLine:
    """Rewrites an array of records, or records spread over several lines, as JSON Lines."""

    def __init__(self, stream: Stream | None = None) -> None:
        self._stream = stream
        self._state = np.zeros(5, np.int64)

    def read(self, n_bytes: int) -> bytes:
        while self._stream and (data := self._stream.read(n_bytes)):
            if lines := self.rewrite(data):
                return lines
        depth, _, _, in_array, _ = self._state
        if self._stream and in_array and not depth:
            self._stream.origin.note_early_end()
        return b""

    def rewrite(self, data: bytes) -> bytes:
        lines = np.empty(2 * len(data), np.uint8)
        return lines[: _rewrite(np.frombuffer(data, np.uint8), self._state, lines)].tobytes()


@kernel
def _rewrite(data: Array, state: Array, out: Array) -> int:
    """Drops the outer array's brackets and commas, and turns line ends within a record into spaces."""
    depth, in_string, is_escaped, in_array, has_begun = state[0], state[1], state[2], state[3], state[4]
    n = 0
    for byte in data:
        is_kept, ends_record = True, False
        if in_string:
            # No string holds a line end, so a lost quote spoils one record and not all that follow.
            in_string = int(byte != NEWLINE and (is_escaped == 1 or byte != QUOTE))
            is_escaped = int(byte == BACKSLASH and is_escaped == 0)
        elif depth == 0 and (byte == COMMA or byte == (CLOSE_LIST if in_array else OPEN_LIST)):
            in_array ^= int(byte != COMMA)
            is_kept, ends_record = False, has_begun == 1
        else:
            in_string = int(byte == QUOTE)
            depth = max(depth + int(byte | CASE_BIT == OPEN) - int(byte | CASE_BIT == CLOSE), 0)
            is_kept, ends_record = has_begun == 1 or byte > SPACE, depth == 0 and byte | CASE_BIT == CLOSE
        if is_kept:
            out[n] = SPACE if byte == NEWLINE else byte
            n, has_begun = n + 1, 1
        if ends_record:
            out[n] = NEWLINE
            n, has_begun = n + 1, 0
    state[0], state[1], state[2], state[3], state[4] = depth, in_string, is_escaped, in_array, has_begun
    return n
