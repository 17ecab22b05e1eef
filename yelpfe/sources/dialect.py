"""Finds a table's header by the names in it, and with the header its separator and quoting.

General sniffers go by the shape of the rows: the commas in reviews mislead `csv.Sniffer`, and title rows DuckDB's and
CleverCSV's.
"""

import csv
import io
import re
from dataclasses import replace

from yelpfe.sources.delimited import Delimited
from yelpfe.sources.layout import fold

SEPARATORS = ",\t;|"
HEAD_BYTES = 200_000


def find_dialect(head: bytes, telling: set[str]) -> Delimited:
    """`telling` are folded names that show a row to be the header."""
    head = head[:HEAD_BYTES]
    table = max(
        (Delimited(separator).with_header(head, telling) for separator in SEPARATORS),
        key=lambda table: (len(telling.intersection(map(fold, table.names))), sum(map(_is_name, table.names))),
    )
    candidates = [table, replace(table, escape="\\")] if b'\\"' in head else [table]  # Spark's and R's
    if table.separator == "\t":  # a database's has no quoting, which shows in quotes that open no field
        is_likelier = b'"' in head and not re.search(rb'(?:^(?:\xef\xbb\xbf)?|[\t\r\n])"', head)
        candidates.insert(0 if is_likelier else len(candidates), replace(table, quote=""))
    return min((one.with_header(head, telling) for one in candidates), key=lambda table: _misfits(table, head))


def _is_name(cell: str) -> bool:
    return cell.replace(".", "_").isidentifier()


def _misfits(table: Delimited, head: bytes) -> int:
    """How many records break the dialect's rules, or the header's width."""
    reader = csv.reader(
        io.StringIO(head[table.header_bytes :].decode(errors="replace"), newline=""),
        delimiter=table.separator,
        quoting=csv.QUOTE_MINIMAL if table.quote else csv.QUOTE_NONE,
        escapechar=table.escape or None,
        strict=True,
    )
    misfits = []
    while True:
        try:
            misfits.append(len(next(reader)) not in (0, len(table.names)))
        except csv.Error:
            misfits.append(True)
        except StopIteration:
            return sum(misfits[:-1] if len(head) == HEAD_BYTES else misfits)  # the last may be cut
