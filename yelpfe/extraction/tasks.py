"""What a worker does with one block: bytes in, finished Parquet out."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import numpy as np
import pyarrow as pa

from yelpfe.business import business_features
from yelpfe.featurize import Analysis, featurizer_for
from yelpfe.location import Location
from yelpfe.sources import Block, Reject
from yelpfe.sources.rejects import to_json_lines
from yelpfe.store.frequencies import Frequencies, count_documents
from yelpfe.store.parquet import counts_to_arrow, open_writer
from yelpfe.text.counts import Counts
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings


@dataclass
class Receipt:
    """Written last, so a block that has one is finished."""

    row_groups: list[int] = field(default_factory=list)
    size: int = 0
    n_terms: int = 0
    n_lines: int = 0
    n_rejects: int = 0
    unreadable: dict[str, int] = field(default_factory=dict)

    def count_unreadable(self, by_field: Counter[str], prefix: str) -> None:
        for name, count in by_field.items():
            self.unreadable[prefix + name] = self.unreadable.get(prefix + name, 0) + count


@dataclass(frozen=True)
class Drafts:
    """The files that one block leaves in the job's folder."""

    job: Location
    block: str

    @property
    def part(self) -> Location:
        return self.job / f"{self.block}.parquet"

    @property
    def frequencies(self) -> Location:
        return self.job / f"{self.block}.arrow"

    @property
    def rejects(self) -> Location:
        return self.job / f"{self.block}.rejected"

    @property
    def receipt(self) -> Location:
        return self.job / f"{self.block}.json"

    def read_receipt(self) -> Receipt:
        return Receipt(**self.receipt.read_json())


def extract_block(block: Block, settings: TextSettings, job: Location) -> Frequencies:
    """Safe to run twice. A finished block is not done again: its sums are read back."""
    drafts = Drafts(job, block.name)
    if drafts.receipt.exists():
        return Frequencies.load(drafts.frequencies)
    receipt = Receipt()
    tables = _read(block, drafts, receipt)
    if block.file.kind == "review":
        reviews = _ReviewFeatures(settings)
        _write(map(reviews.add, tables), drafts.part, receipt)
        frequencies, receipt.n_terms = reviews.frequencies(), reviews.n_terms
    else:
        _write((_with_business_features(table, receipt) for table in tables), drafts.part, receipt)
        frequencies = Frequencies.empty(settings.n_columns)
    frequencies.save(drafts.frequencies)
    drafts.receipt.write_json(asdict(receipt))
    return frequencies


def _read(block: Block, drafts: Drafts, receipt: Receipt) -> Iterator[pa.Table]:
    rejects: list[Reject] = []
    for batch in block.batches():
        rejects += batch.rejects
        receipt.n_lines += batch.n_lines
        receipt.count_unreadable(batch.unreadable, "" if block.file.kind == "review" else "business.")
        if len(batch.table):
            yield batch.table
    if rejects:
        drafts.rejects.write_bytes(to_json_lines(rejects))
        receipt.n_rejects = len(rejects)


def _write(tables: Iterator[pa.Table], part: Location, receipt: Receipt) -> None:
    """Each table is a row group. A block without rows has no part."""
    with contextlib.ExitStack() as open_files:
        writer = None
        for table in tables:
            writer = writer or open_files.enter_context(
                open_writer(open_files.enter_context(part.create()), table.schema)
            )
            writer.write_table(table, row_group_size=len(table))
            receipt.row_groups.append(len(table))
    if writer:
        receipt.size = part.size()


def _with_business_features(table: pa.Table, receipt: Receipt) -> pa.Table:
    table, unreadable = business_features(table)
    receipt.count_unreadable(unreadable, "business.")
    return table


class _ReviewFeatures:
    """Adds the feature columns to one table after another, and keeps their sums."""

    def __init__(self, settings: TextSettings) -> None:
        self._featurizer = featurizer_for(settings)
        self._words = self._featurizer.new_tally()
        self._doc_freq = np.zeros(settings.n_columns, np.uint32)
        self.n_terms = 0

    def add(self, reviews: pa.Table) -> pa.Table:
        analysis = self._featurizer.analyze(Strings.from_arrow(reviews["text"]))
        counts = analysis.counts()
        self._words.add(analysis.tokens)
        count_documents(counts.term_ids, self._doc_freq)
        self.n_terms += len(counts.term_ids)
        return _with_features(reviews, analysis, counts)

    def frequencies(self) -> Frequencies:
        return Frequencies.of(self._doc_freq, *self._words.totals())


def _with_features(reviews: pa.Table, analysis: Analysis, counts: Counts) -> pa.Table:
    features = counts_to_arrow(counts) | {name: pa.array(values) for name, values in analysis.statistics().items()}
    for name, column in features.items():
        reviews = reviews.append_column(pa.field(name, column.type, nullable=False), column)
    return reviews
