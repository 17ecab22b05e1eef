"""CSV and TSV. A kernel finds the records and their widths, so that Arrow parses only those that fit the header."""

import codecs
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from yelpfe.compiled import Array, kernel
from yelpfe.location import Location
from yelpfe.sources.form import SLICE_BYTES, Extent, Form, Rows
from yelpfe.sources.layout import Layout, Record, fold
from yelpfe.sources.lines import Lines, line_starts, skip_words_without, whole_records
from yelpfe.sources.rejects import CUT_SHORT, NOT_UTF8
from yelpfe.sources.streams import Stream

NEWLINE, RETURN, SPACE = b"\n\r "
NONE = 256  # in place of a quote or an escape: equal to no byte
BLANK, UNCLOSED, MISQUOTED = 0, -1, -2  # in place of a record's width
TITLE_ROWS = 30
ROW_NAME = re.compile(rb'"\d+"')  # R's write.table puts one before each row, and none in the header


@dataclass(frozen=True)
class _Records(Lines):
    """A record may take several lines."""

    widths: Array

    @functools.cached_property
    def _line_starts(self) -> Array:
        return line_starts(self.data) if b"\n" in self.data else self.starts

    @property
    def n_lines(self) -> int:
        return len(self._line_starts) - 1

    def place(self, number: int) -> tuple[int, int | None]:
        return int(np.searchsorted(self._line_starts, self.starts[number], "right")) - 1, super().place(number)[1]


@dataclass(frozen=True)
class Delimited(Form):
    separator: str
    quote: str = '"'
    escape: str = ""
    names: list[str] = field(default_factory=list)
    header: str = ""
    header_bytes: int = 0  # with the titles above it
    header_lines: int = 0

    @property
    def lines_before(self) -> int:
        return self.header_lines

    def slices(self, stream: Stream, n_bytes: int, layout: Layout) -> Iterator[bytes]:
        stream.read(self.header_bytes)
        return whole_records(stream.read, n_bytes, self._last_end)

    def read(self, extent: Extent, layout: Layout) -> Iterator[Rows]:
        offset = self.header_bytes + extent.origin
        texts = {path[0] for path in layout.paths.get("text", ())}
        with Location(extent.url).open() as file:
            for data in whole_records(file.read, SLICE_BYTES, lambda data: self._whole_end(data, file.tell(), extent)):
                rows = self._rows(self._records(data, offset), layout.columns)
                # An empty cell is a missing value, but a review may be empty.
                rows.columns.update({name: rows.columns[name].fill_null("") for name in texts})  # type: ignore[union-attr]
                yield rows
                offset += len(data)

    def sample(self, head: bytes, is_all: bool) -> list[Record]:
        data = head[self.header_bytes :]
        names = self.names
        columns = self._rows(self._records(data if is_all else data[: self._last_end(data)]), names).columns
        return [dict.fromkeys(names), *pa.table(columns).to_pylist()]

    def with_header(self, head: bytes, telling: set[str]) -> "Delimited":
        """The header is the first row that names the most fields of ours, or else the first of the widest."""
        skipped = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
        records = self._records(head[skipped:])
        rows = {int(n): self._cells(records, n) for n in np.flatnonzero(records.widths > 0)[:TITLE_ROWS]}
        if not rows:
            return self
        n_named = {number: len(telling.intersection(map(fold, cells))) for number, cells in rows.items()}
        number = max(rows, key=lambda number: (n_named[number], n_named[number] or sum(map(bool, rows[number]))))
        cells = self._widened(rows[number], records, [n for n in rows if n > number])
        names = [f"{name} ({n + 1})" if name and name in cells[:n] else name or " " * n for n, name in enumerate(cells)]
        above = head[: skipped + records.starts[number + 1]]
        header = records.record(number).decode(errors="replace")
        return replace(self, names=names, header=header, header_bytes=len(above), header_lines=len(above.splitlines()))

    def _widened(self, header: list[str], records: _Records, below: list[int]) -> list[str]:
        """Some exports give every row one more cell than the header: R's row name, or an empty last one."""
        if not below or (records.widths[below] != len(header) + 1).any():
            return header
        if all(map(ROW_NAME.match, records.whole(below))):
            return ["", *header]
        return [*header, ""] if all(row.endswith(self.separator.encode()) for row in records.whole(below)) else header

    def _cells(self, records: _Records, number: int) -> list[str]:
        names = list(map(str, range(records.widths[number])))
        table = self._parse(records.record(number).decode(errors="replace").encode() + b"\n", names, names)
        return [(column[0].as_py() or "").strip() for column in table.columns]

    def _records(self, data: bytes, offset: int = 0) -> _Records:
        marks = [ord(mark) if mark else NONE for mark in (self.separator, self.quote, self.escape)]
        count = len(data) // 64 + 1
        while True:
            starts, widths = np.zeros(count + 1, np.int64), np.zeros(count, np.int64)
            count = _find_records(np.frombuffer(data, np.uint8), marks[0], marks[1], marks[2], starts, widths)
            if count <= len(widths):
                return _Records(data, starts[: count + 1], offset, widths[:count])

    def _last_end(self, data: bytes) -> int:
        """The last record may go on, if only with the second half of its line end."""
        return int(self._records(data).starts[-2]) if data else 0

    def _whole_end(self, data: bytes, position: int, extent: Extent) -> int:
        return len(data) if position == extent.end else self._last_end(data)

    def _rows(self, records: _Records, wanted: list[str]) -> Rows:
        names = self.names
        failures = self._failures(records, len(names))
        is_row = records.widths != BLANK
        is_row[list(failures)] = False
        numbers = np.flatnonzero(is_row).tolist()
        data = records.data if is_row.all() else b"".join(record + b"\n" for record in records.whole(numbers))
        table = self._parse(data, names, [name for name in wanted if name in names])
        columns = {name: table[name].combine_chunks() for name in table.column_names}
        if self._is_padded:
            columns = {name: pc.utf8_ltrim(column, " ") for name, column in columns.items()}
        return Rows(records, columns, numbers, failures)

    @property
    def _is_padded(self) -> bool:
        """Typed by hand, with a space after every separator."""
        return self.header.count(f"{self.separator} ") == len(self.names) - 1 > 0

    def _failures(self, records: _Records, width: int) -> dict[int, str]:
        failures = {}
        if not _is_utf8(records.data):
            failures = {n: NOT_UTF8 for n in range(len(records)) if not _is_utf8(records.record(n))}
        header = self.header.encode()
        for n in np.flatnonzero(np.abs(np.diff(records.starts) - len(header)) <= 5).tolist():
            if width > 1 and records.record(n).removeprefix(codecs.BOM_UTF8) == header:
                failures[n] = "repeats the header"
        for n in np.flatnonzero((records.widths != width) & (records.widths != BLANK)).tolist():
            is_cut = records.widths[n] == UNCLOSED or (records.widths[n] < width and records.is_unfinished(n))
            if records.widths[n] == MISQUOTED:
                failures[n] = "a quote within a quoted field is not doubled, or a closing quote is missing"
            else:
                failures[n] = CUT_SHORT if is_cut else f"width {records.widths[n]} where the header has {width} fields"
        return failures

    def _parse(self, data: bytes, names: list[str], wanted: list[str]) -> pa.Table:
        if not data:
            return pa.schema(dict.fromkeys(wanted, pa.string())).empty_table()
        if data.startswith(codecs.BOM_UTF8) or not data.endswith(b"\n"):  # Arrow drops a mark, and wants a line end
            data = b"\n" + data + b"\n"
        if self.escape:  # R and Spark leave a lone backslash as it is, and Arrow would drop it
            meant = self.escape + self.quote + self.separator + "\r\n"
            data = re.sub(rb"(?s)\\(.)", lambda pair: pair[0] if pair[1] in meant.encode() else b"\\" + pair[0], data)
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quote or False,
                escape_char=self.escape or False,
                newlines_in_values=True,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=wanted,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )


def _is_utf8(data: bytes) -> bool:
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    try:
        pc.cast(pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(data)]), pa.string())
    except pa.ArrowInvalid:
        return False
    return True


@kernel
def _find_records(data: Array, separator: int, quote: int, escape: int, starts: Array, widths: Array) -> int:
    """Returns how many records there are. As in Arrow, a quote opens only at the start of a field.

    Arrow reads on after a closing quote, and so would silently drop quotes or join records. Such a record is marked.
    """
    count, at = 0, 0
    while at < len(data):
        width, field_start, is_blank, in_quotes = 1, at, True, False
        is_closed = is_misquoted = False
        while at < len(data):
            if in_quotes and escape == NONE and not is_blank:
                at = skip_words_without(data, at, quote)
            byte = data[at]
            at += 1
            is_blank &= byte <= SPACE or byte in (separator, quote)
            is_misquoted |= is_closed and byte > SPACE and byte != separator
            if byte == escape:
                at += 1
            elif byte == quote and in_quotes and at < len(data) and data[at] == quote:
                at, is_blank = at + 1, False
            elif byte == quote:
                is_closed, in_quotes = in_quotes, at - 1 == field_start
            elif byte == separator and not in_quotes:
                width, field_start, is_closed = width + 1, at, False
            elif byte in (NEWLINE, RETURN) and not in_quotes:
                at += byte == RETURN and at < len(data) and data[at] == NEWLINE
                break
        if count < len(widths):
            starts[count + 1] = min(at, len(data))
            width = MISQUOTED if is_misquoted else width
            widths[count] = UNCLOSED if in_quotes or at > len(data) else BLANK if is_blank else width
        count += 1
    return count
