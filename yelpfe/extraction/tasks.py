"""What a worker does with one block: bytes in, finished Parquet out."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from yelpfe.business import business_features
from yelpfe.compiled import Array
from yelpfe.extraction.drafts import Drafts, Receipt, has_part, is_finished
from yelpfe.extraction.repeats import hash_ids, is_among, save_hashes
from yelpfe.extraction.vocabulary import BlockTerms
from yelpfe.featurize import featurizer_for
from yelpfe.location import Location
from yelpfe.sources.account import Account
from yelpfe.sources.blocks import Block
from yelpfe.sources.rejects import Reject, to_json_lines
from yelpfe.store.arrow_files import write_arrow
from yelpfe.store.filters import Filter
from yelpfe.store.frequencies import DocumentCounter, Frequencies
from yelpfe.store.parquet import COUNT_COLUMNS, counts_to_arrow, open_reader, write_row_groups
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings


def extract_block(
    block: Block,
    settings: TextSettings,
    job: Location,
    wanted: Filter,
    business_ids: pa.Array | None,
    stored_ids: Array | None,
) -> Frequencies:
    """Safe to run twice. A finished block is not done again: its sums are read back."""
    drafts = Drafts(job, block.name)
    if is_finished(job, block.name):
        block.release()
        return Frequencies.load(drafts.frequencies)
    receipt = Receipt()
    tables = _read(block, drafts, receipt.account)
    if block.kind == "review":
        reviews = _ReviewFeatures(settings)
        tables = _unseen(_filtered(tables, wanted, business_ids, receipt.account), stored_ids, receipt.account)
        _write(map(reviews.add, filter(len, tables)), drafts.part, receipt)
        frequencies, receipt.n_terms = reviews.frequencies(), reviews.n_terms
        save_hashes(reviews.id_hashes, drafts.id_hashes)
        if reviews.terms:
            reviews.terms.spill(drafts.terms)
    else:
        _draft_businesses(list(tables), drafts.businesses, receipt)
        frequencies = Frequencies.empty(settings.n_columns)
    frequencies.save(drafts.frequencies)
    drafts.receipt.write_json(asdict(receipt))
    block.release()
    return frequencies


def count_with_vocabulary(first_pass: Drafts, settings: TextSettings) -> Receipt:
    """The second pass of a job that does not hash: the same part again, with the term counts."""
    drafts = first_pass.second_pass
    if has_part(drafts):
        return drafts.read_receipt()
    receipt, featurizer = Receipt(account=first_pass.read_receipt().account), featurizer_for(settings)

    def with_counts(reviews: pa.Table) -> pa.Table:
        counts = featurizer.analyze(Strings.from_arrow(reviews["text"])).counts()
        receipt.n_terms += len(counts.term_ids)
        return _with_columns(reviews, counts_to_arrow(counts), reviews.column_names.index("n_words"))

    with open_reader(first_pass.part) as reader:
        tables = (reader.read_row_group(number, use_threads=False) for number in range(reader.num_row_groups))
        _write(map(with_counts, tables), drafts.part, receipt)
    drafts.receipt.write_json(asdict(receipt))
    return receipt


def feature_names(settings: TextSettings) -> list[str]:
    """The columns that are added to a review's own."""
    names: list[str] = _ReviewFeatures(settings).add(pa.table({"review_id": [""], "text": [""]})).column_names
    return [*names[2:], *COUNT_COLUMNS]


def _read(block: Block, drafts: Drafts, account: Account) -> Iterator[pa.Table]:
    rejects: list[Reject] = []
    for batch in block.batches(account):
        rejects += batch.rejects
        if len(batch.table):
            yield batch.table
    if rejects:
        drafts.rejects.write_bytes(to_json_lines(rejects))


def _filtered(
    tables: Iterator[pa.Table], wanted: Filter, business_ids: pa.Array | None, account: Account
) -> Iterator[pa.Table]:
    for table in tables:
        kept = table.filter(wanted.keeps(table, business_ids)) if wanted.columns else table
        account.filtered += len(table) - len(kept)
        yield kept


def _unseen(tables: Iterator[pa.Table], stored_ids: Array | None, account: Account) -> Iterator[pa.Table]:
    for table in tables:
        kept = table if stored_ids is None else table.filter(~is_among(table, stored_ids))
        account.skipped += len(table) - len(kept)
        yield kept


def _write(tables: Iterator[pa.Table], part: Location, receipt: Receipt) -> None:
    """A block without rows has no part."""
    receipt.row_groups += write_row_groups(tables, part)
    if receipt.row_groups:
        receipt.size = part.size()
        part.start_writeback()


def _draft_businesses(tables: list[pa.Table], draft: Location, receipt: Receipt) -> None:
    """All at once, as much of the work is done once for each distinct value."""
    if tables:
        businesses, unreadable = business_features(pa.concat_tables(tables).combine_chunks())
        receipt.account.enter([], unreadable)
        write_arrow(businesses, draft)
        receipt.row_groups, receipt.size = [len(businesses)], draft.size()


class _ReviewFeatures:
    """Adds the feature columns to one table after another, and keeps their sums."""

    def __init__(self, settings: TextSettings) -> None:
        self._featurizer = featurizer_for(settings)
        self._words = self._featurizer.new_tally()
        self._doc_freq = DocumentCounter(settings.n_columns)
        self.terms = None if settings.is_hashed else BlockTerms()
        self.n_terms = 0
        self.id_hashes: list[Array] = []

    def add(self, reviews: pa.Table) -> pa.Table:
        analysis = self._featurizer.analyze(Strings.from_arrow(reviews["text"]))
        self._words.add(analysis.tokens)
        self.id_hashes.append(hash_ids(reviews["review_id"]))
        features = analysis.statistics()
        if self.terms:
            self.terms.add(analysis)
        else:
            counts = analysis.counts()
            self._doc_freq.add(counts)
            self.n_terms += len(counts.term_ids)
            features = counts_to_arrow(counts) | features
        return _with_columns(reviews, features, reviews.num_columns)

    def frequencies(self) -> Frequencies:
        return Frequencies.of(self._doc_freq.total(), *self._words.totals())


def _with_columns(reviews: pa.Table, columns: dict[str, Any], position: int) -> pa.Table:
    for number, (name, values) in enumerate(columns.items(), position):
        column = values if isinstance(values, pa.Array) else pa.array(values)
        reviews = reviews.add_column(number, pa.field(name, column.type, nullable=False), column)
    return reviews
