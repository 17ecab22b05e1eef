"""Parses lines of JSON: all at once in Arrow where they are regular, one by one in Python where not."""

import json
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.json

from yelpfe.sources.lines import Lines


class Records(NamedTuple):
    records: list[dict[str, Any]]
    lines: list[int]  # the line of each record
    failures: dict[int, str]  # line -> why it is no record


def parse_table(lines: Lines, schema: pa.Schema) -> pa.Table | None:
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
    return table if len(table) == lines.n_lines else None


def _has_one_object_a_line(lines: Lines) -> bool:
    """Arrow reads across line ends. No object can span lines that all begin with { and end with }."""
    data = np.frombuffer(lines.data, np.uint8)
    last = lines.starts[1:] - 1
    for line_end in b"\n\r":
        last -= (data[last] == line_end) & (last > 0)
    return bool((data[lines.starts[:-1]] == ord("{")).all() and (data[last] == ord("}")).all())


def parse_records(lines: Lines) -> Records:
    """Blank lines are neither records nor failures."""
    parsed = Records([], [], {})
    for number in range(lines.n_lines):
        line = lines.line(number)
        if not line.strip():
            continue
        try:
            record = json.loads(line.decode())
        except UnicodeDecodeError:
            parsed.failures[number] = "not UTF-8"
        except (ValueError, RecursionError) as error:
            parsed.failures[number] = f"not valid JSON: {getattr(error, 'msg', error)}"
        else:
            if isinstance(record, dict):
                parsed.records.append(record)
                parsed.lines.append(number)
            else:
                parsed.failures[number] = "not a JSON object"
    return parsed
