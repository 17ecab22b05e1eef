"""Parses lines of JSON: all at once in Arrow where they are regular, one by one in Python where not."""

import codecs
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.json

from yelpfe.location import Location
from yelpfe.sources.conform import schema_of
from yelpfe.sources.form import Extent, Form, Rows
from yelpfe.sources.json_scan import DEEPEST, OnePerLine, any_too_deep, is_too_deep
from yelpfe.sources.layout import Layout, Record
from yelpfe.sources.lines import Lines, read_lines, whole_records
from yelpfe.sources.rejects import CUT_SHORT, NOT_UTF8
from yelpfe.sources.streams import Stream


class Parsed(NamedTuple):
    records: list[Record]
    numbers: list[int]
    failures: dict[int, str]


@dataclass(frozen=True)
class Json(Form):
    is_lines: bool  # or else an array, or records spread over lines
    types: dict[str, str]  # of the first records' values, by dotted path. A wrong one costs only time.

    def extents(self, file: Location, size: int, block_size: int) -> list[Extent] | None:
        if not self.is_lines:
            return None
        return [Extent(file.url, start, min(start + block_size, size)) for start in range(0, size, block_size)]

    def slices(self, stream: Stream, n_bytes: int, layout: Layout) -> Iterator[bytes]:
        if not self.is_lines and stream.peek(3) == codecs.BOM_UTF8:
            stream.read(3)
        read = stream.read if self.is_lines else OnePerLine(stream).read
        return whole_records(read, n_bytes, lambda data: data.rfind(b"\n") + 1)

    def read(self, extent: Extent, layout: Layout) -> Iterator[Rows]:
        schema = self._arrow_schema(layout)
        for lines in read_lines(extent):
            yield _rows(lines if self.is_lines else replace(lines, offset=None), schema, layout.columns)

    def _arrow_schema(self, layout: Layout) -> pa.Schema | None:
        """Businesses have none: their nested fields take too many shapes."""
        if layout.kind == "business":
            return None
        columns: dict[str, Any] = {}
        for field in schema_of(layout):
            for column, *key in layout.paths[field.name]:
                seen = self.types.get(".".join([column, *key]), "string")
                if pa.types.is_string(field.type):  # Arrow and Python spell a float differently
                    kind = "string" if seen == "double" else seen
                else:
                    kind = "double" if seen == "int64" else seen
                if isinstance(columns.setdefault(column, {} if key else kind), dict) != bool(key):
                    return None
                if key:
                    columns[column][key[0]] = kind
        return pa.schema({name: pa.struct(kind) if isinstance(kind, dict) else kind for name, kind in columns.items()})


def types_in(sample: list[Record]) -> dict[str, str]:
    names = {int: "int64", float: "double", bool: "bool", str: "string"}
    types: dict[str, str] = {}
    for record in sample[:200]:
        inner = [(f"{a}.{b}", v) for a, cell in record.items() if isinstance(cell, dict) for b, v in cell.items()]
        for path, value in [*record.items(), *inner]:
            if type(value) in names:
                types.setdefault(path, names[type(value)])
    return types


def _rows(lines: Lines, schema: pa.Schema | None, wanted: list[str]) -> Rows:
    is_shallow = not any_too_deep(lines)
    if schema is not None and is_shallow and (table := _parse_table(lines, schema)) is not None:
        return Rows(lines, {name: table[name].chunk(0) for name in schema.names}, range(len(lines)), {})
    records, numbers, failures = parse_records(lines.data, schema, is_shallow)
    return Rows(lines, {name: [record.get(name) for record in records] for name in wanted}, numbers, failures)


def _parse_table(lines: Lines, schema: pa.Schema) -> pa.Table | None:
    """A row for each line, or None if any line is something other than one object that fits the schema."""
    if not _has_one_object_a_line(lines):
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(lines.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines.data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid:
        return None
    return table.combine_chunks() if len(table) == len(lines) else None


def _has_one_object_a_line(lines: Lines) -> bool:
    """Arrow reads across line ends. No object can span lines that all begin with { and end with }."""
    data = np.frombuffer(lines.data, np.uint8)
    last = lines.starts[1:] - 1
    for line_end in b"\n\r":
        last -= (data[last] == line_end) & (last > 0)
    return bool((data[lines.starts[:-1]] == ord("{")).all() and (data[last] == ord("}")).all())


def parse_records(data: bytes, schema: pa.Schema | None = None, is_shallow: bool = False) -> Parsed:
    """`is_shallow` if the caller already knows that no line is too deep."""
    parsed = Parsed([], [], {})
    for number, line in enumerate(io.BytesIO(data)):
        if not line.strip(b" \t\r\n\x1a"):  # DOS ends a file with Ctrl-Z
            continue
        if not is_shallow and is_too_deep(line):
            parsed.failures[number] = f"nested more than {DEEPEST} levels deep"
            continue
        try:
            record = _parse_line(line.removesuffix(b"\n"), schema)
        except ValueError as error:
            reason = NOT_UTF8 if isinstance(error, UnicodeError) else f"not valid JSON: {getattr(error, 'msg', error)}"
            parsed.failures[number] = CUT_SHORT if _is_cut_short(line) else reason
            continue
        if isinstance(record, dict):
            parsed.records.append(record)
            parsed.numbers.append(number)
        else:
            parsed.failures[number] = "not a JSON object"
    return parsed


def _is_cut_short(line: bytes) -> bool:
    """Only a file's last line can lack a line end."""
    is_last = not line.endswith((b"\n", b"\r"))
    return is_last and line.lstrip().startswith(b"{") and not OnePerLine().rewrite(line).endswith(b"\n")


def _parse_line(line: bytes, schema: pa.Schema | None) -> Any:
    """Whatever Arrow takes among good lines must be taken among bad ones too, such as `Inf`."""
    try:
        return orjson.loads(line)
    except ValueError:
        pass
    try:
        return json.loads(line.decode("utf-8-sig"))  # takes NaN and lone surrogates
    except ValueError:
        if schema is None or (table := _parse_table(Lines.of(line), schema)) is None:
            raise
        return table.to_pylist()[0]
