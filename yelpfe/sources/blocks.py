"""A block is a range of a file's bytes: the work of one task."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from yelpfe.location import Location
from yelpfe.sources.discovery import InputFile, Inputs
from yelpfe.sources.jsonlines import parse_records, parse_table
from yelpfe.sources.lines import Lines, read_lines
from yelpfe.sources.rejects import Reject
from yelpfe.sources.schema import BUSINESSES, DAYS, REVIEWS, as_strings, conform

REVIEWS_IN_JSON = pa.schema({f.name: pa.float64() if pa.types.is_integer(f.type) else pa.string() for f in REVIEWS})


class Batch(NamedTuple):
    table: pa.Table
    unreadable: Counter[str]  # values made null, by field
    rejects: list[Reject]
    n_lines: int


@dataclass(frozen=True)
class Block:
    name: str  # sorts in input order
    file: InputFile
    start: int
    end: int

    @property
    def n_bytes(self) -> int:
        return self.end - self.start

    def batches(self) -> Iterator[Batch]:
        read = _read_reviews if self.file.kind == "review" else _read_businesses
        lines_before = 0
        for lines in read_lines(Location(self.file.url), self.start, self.end):
            table, unreadable, failures = read(lines)
            rejects = [
                self._reject(lines, line, reason).after(lines_before) for line, reason in sorted(failures.items())
            ]
            yield Batch(table, unreadable, rejects, lines.n_lines)
            lines_before += lines.n_lines

    def _reject(self, lines: Lines, line: int, reason: str) -> Reject:
        record = lines.line(line).decode(errors="surrogateescape")
        return Reject(self.file.url, line + 1, lines.offset + int(lines.starts[line]), reason, record)


def cut_blocks(inputs: Inputs, block_size: int) -> list[Block]:
    return [
        Block(f"{number:05}-{start // block_size:07}", file, start, min(start + block_size, file.size))
        for number, file in enumerate(inputs.files)
        for start in range(0, file.size, block_size)
    ]


def _read_reviews(lines: Lines) -> tuple[pa.Table, Counter[str], dict[int, str]]:
    table = parse_table(lines, REVIEWS_IN_JSON)
    if table is not None and not table["text"].null_count:
        return *conform({name: _whole(table[name]) for name in REVIEWS.names}, REVIEWS), {}
    records, failures = _records_with("text", lines)
    columns = {name: as_strings(record.get(name) for record in records) for name in REVIEWS.names}
    return *conform(columns, REVIEWS), failures


def _read_businesses(lines: Lines) -> tuple[pa.Table, Counter[str], dict[int, str]]:
    records, failures = _records_with("business_id", lines)
    hours, attributes = ([_mapping(record.get(name)) for record in records] for name in ("hours", "attributes"))
    columns = {f"hours_{day.lower()}": as_strings(week.get(day) for week in hours) for day in DAYS}
    columns["attributes"] = pa.MapArray.from_arrays(
        pa.compute.cumulative_sum(pa.array([0, *map(len, attributes)], pa.int32())),
        as_strings(name for mapping in attributes for name in mapping),
        as_strings(value for mapping in attributes for value in mapping.values()),
    )
    for name in set(BUSINESSES.names) - columns.keys():
        columns[name] = as_strings(record.get(name) for record in records)
    return *conform(columns, BUSINESSES), failures


def _records_with(required: str, lines: Lines) -> tuple[list[dict[str, Any]], dict[int, str]]:
    records, numbers, failures = parse_records(lines)
    complete = []
    for record, line in zip(records, numbers, strict=True):
        if isinstance(record.get(required), str):
            complete.append(record)
        else:
            failures[line] = f"no {required}"
    return complete, failures


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
