"""The tasks that follow the last block. Each writes one more draft in the job's folder."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from yelpfe.arrow import whole
from yelpfe.business import business_features
from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.featurize import forget_featurizer
from yelpfe.location import Location
from yelpfe.sources.rejects import from_json_lines, to_json_lines
from yelpfe.sources.schema import BUSINESSES
from yelpfe.store.arrow_files import read_arrow
from yelpfe.store.filters import BUSINESS_COLUMNS, Filter, is_in
from yelpfe.store.frequencies import Frequencies, add_frequencies, doc_freq_of
from yelpfe.store.manifest import TERMS, WORDS
from yelpfe.store.parquet import open_reader, open_writer, read_table, write_table
from yelpfe.text.strings import offsets_of

BUSINESSES_PER_ROW_GROUP = 1 << 14


def write_terms(frequencies: Frequencies, n_reviews: int, target: Location) -> None:
    write_table(frequencies.term_table(n_reviews), target)


def write_words(frequencies: Frequencies, target: Location) -> None:
    write_table(frequencies.word_table(), target)


class Joined(NamedTuple):
    """What became of the rows of one part of businesses."""

    stored: int
    skipped: int


def join_businesses(earlier: Location | None, parts: list[Location], wanted: Filter, target: Location) -> list[Joined]:
    """The `earlier` businesses, then those of each part that pass the filter and are new.

    The file has all its columns even if there are no businesses.
    """
    forget_featurizer()
    empty: pa.Table = business_features(BUSINESSES.empty_table())[0]
    no_names = empty.select(BUSINESS_COLUMNS)
    names = [read_table(earlier, BUSINESS_COLUMNS).cast(no_names.schema)] if earlier else []
    names += [read_arrow(part, BUSINESS_COLUMNS) for part in parts]
    everyone, n_earlier = pa.concat_tables([no_names, *names]), len(names[0]) if earlier else 0
    passes = wanted.keeps_businesses(everyone)
    if wanted.needs_businesses and not passes.any():
        raise YelpfeError("No business matches all of the filters at once, though each matches some. Drop one.")
    is_known = is_in(everyone["business_id"], whole(everyone["business_id"][:n_earlier]))
    kept = (passes & ~is_known) | (np.arange(len(everyone)) < n_earlier)
    _write_rows(_batches(earlier, parts), kept, empty.schema, target)
    bounds = itertools.pairwise(offsets_of([len(table) for table in names])[bool(earlier) :])
    return [Joined(int(kept[start:end].sum()), int((passes & is_known)[start:end].sum())) for start, end in bounds]


def _batches(earlier: Location | None, parts: list[Location]) -> Iterator[pa.RecordBatch]:
    if earlier:
        with open_reader(earlier) as reader:
            yield from reader.iter_batches(batch_size=BUSINESSES_PER_ROW_GROUP, use_threads=False)
    for part in parts:
        yield from read_arrow(part).to_batches(BUSINESSES_PER_ROW_GROUP)


def _write_rows(batches: Iterator[pa.RecordBatch], kept: Array, schema: pa.Schema, target: Location) -> None:
    with target.create() as stream, open_writer(stream, schema) as writer:
        for batch in batches:
            table, is_kept, kept = pa.table(batch).cast(schema), kept[: len(batch)], kept[len(batch) :]
            writer.write_table(table if is_kept.all() else table.filter(is_kept))


def business_ids(businesses: Location, wanted: Filter) -> pa.Array:
    return wanted.business_ids(read_table(businesses, BUSINESS_COLUMNS))


def count_repeated_businesses(businesses: Location, n_earlier: int) -> int:
    ids = read_table(businesses, ["business_id"])[0][n_earlier:]
    return len(ids) - len(ids.unique())


def add_to_stored(frequencies: Frequencies, root: Location) -> Frequencies:
    """The sums of the store so far, and these."""
    doc_freq = doc_freq_of(read_table(root / TERMS, ["term_id", "doc_freq"]), len(frequencies.doc_freq))
    return add_frequencies(Frequencies(doc_freq, read_table(root / WORDS)), frequencies)


def join_rejects(parts: list[tuple[Location, int]], target: Location) -> None:
    """Each part comes with the number of lines before its block, which only now is known."""
    with target.create() as file:
        for part, lines_before in parts:
            file.write(to_json_lines(reject.after(lines_before) for reject in from_json_lines(part.read_bytes())))
