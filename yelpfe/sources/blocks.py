"""A block is a run of one source's records: the work of one task."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.location import Location
from yelpfe.sources.account import Account
from yelpfe.sources.cells import Column, as_text
from yelpfe.sources.conform import conform, our_columns
from yelpfe.sources.form import Extent, Rows
from yelpfe.sources.lines import LongRecordError
from yelpfe.sources.rejects import Reject
from yelpfe.sources.source import Source

REQUIRED = {"review": "text", "business": "business_id"}


class Batch(NamedTuple):
    table: pa.Table
    rejects: list[Reject]


@dataclass(frozen=True)
class Block:
    name: str  # sorts in input order
    source: Source
    extent: Extent
    n_bytes: int  # its share of the input file, packed as that is
    is_spooled: bool = False

    def __str__(self) -> str:
        return f"block {int(self.name.rpartition('-')[2])} of {self.source.name}"

    @property
    def kind(self) -> str:
        return self.source.layout.kind

    def batches(self, account: Account) -> Iterator[Batch]:
        """The rows in our schema, a few thousand at a time. Every record is entered in `account`."""
        try:
            for rows in self.source.form.read(self.extent, self.source.layout):
                yield self._batch(rows, account)
        except LongRecordError as error:
            raise error.naming(self.source.name) from None

    def release(self) -> None:
        """When the block will not be read again."""
        if self.is_spooled:
            Location(self.extent.url).remove()

    def _batch(self, rows: Rows, account: Account) -> Batch:
        layout = self.source.layout
        account.read += len(rows.numbers) + len(rows.failures)
        columns = our_columns(rows.columns, len(rows.numbers), layout)
        rows, columns = _without_incomplete(rows, columns, REQUIRED[layout.kind])
        table, unreadable, present = conform(columns, layout)
        rejects = [reject.after(account.n_lines) for reject in self._rejects(rows)]
        account.enter(rejects, unreadable, present)
        account.n_lines += rows.records.n_lines
        return Batch(_with_ids(table, rows) if layout.kind == "review" else table, rejects)

    def _rejects(self, rows: Rows) -> Iterator[Reject]:
        numbers = sorted(rows.failures)
        for number, record in zip(numbers, rows.records.whole(numbers), strict=True):
            lines_before, offset = rows.records.place(number)
            text = record.decode(errors="surrogateescape")
            yield Reject(self.source.name, lines_before + 1, offset, rows.failures[number], text)


def _without_incomplete(rows: Rows, columns: dict[str, Column], required: str) -> tuple[Rows, dict[str, Column]]:
    values = as_text(columns[required])
    if not values.null_count:
        return rows, columns
    is_complete, numbers = values.is_valid().to_numpy(zero_copy_only=False), np.array(rows.numbers)
    failures = rows.failures | dict.fromkeys(numbers[~is_complete].tolist(), f"no {required}")
    kept = np.flatnonzero(is_complete)
    columns = {
        name: [cells[n] for n in kept] if isinstance(cells, list) else cells.take(kept)
        for name, cells in columns.items()
    }
    return rows._replace(numbers=numbers[kept].tolist(), failures=failures), columns


def _with_ids(reviews: pa.Table, rows: Rows) -> pa.Table:
    """A review without an id gets a hash of its whole record, which looks like one of Yelp's."""
    ids = reviews["review_id"].combine_chunks()
    is_missing = pc.equal(ids, "").fill_null(True)
    if not is_missing.true_count:
        return reviews
    records = rows.records.whole([rows.numbers[row] for row in pc.indices_nonzero(is_missing).to_pylist()])
    hashes = [base64.urlsafe_b64encode(hashlib.sha256(record).digest())[:22] for record in records]
    return reviews.set_column(0, "review_id", pc.replace_with_mask(ids, is_missing, pa.array(hashes, pa.string())))
