"""The tasks that follow the last block. Each writes one more draft in the job's folder."""

import pyarrow as pa

from yelpfe.business import business_features
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.rejects import from_json_lines, to_json_lines
from yelpfe.sources.schema import BUSINESSES
from yelpfe.store.filters import BUSINESS_COLUMNS, Filter
from yelpfe.store.frequencies import Frequencies
from yelpfe.store.parquet import open_reader, open_writer, read_table, whole, write_table


def write_terms(frequencies: Frequencies, n_reviews: int, target: Location) -> None:
    write_table(frequencies.term_table(n_reviews), target)


def write_words(frequencies: Frequencies, target: Location) -> None:
    write_table(frequencies.word_table(), target)


def join_businesses(parts: list[Location], wanted: Filter, target: Location) -> list[int]:
    """Returns how many of each part the filter kept. The file has all its columns even if there are no businesses."""
    empty: pa.Table = business_features(BUSINESSES.empty_table())[0]
    names = [read_table(part, BUSINESS_COLUMNS).cast(empty.select(BUSINESS_COLUMNS).schema) for part in parts]
    kept = wanted.keeps_businesses(pa.concat_tables([empty.select(BUSINESS_COLUMNS), *names]))
    if wanted.needs_businesses and not kept.any():
        raise YelpfeError("No business matches all of the filters at once, though each matches some. Drop one.")
    counts = []
    with target.create() as file, open_writer(file, empty.schema) as writer:
        for part, table in zip(parts, names, strict=True):
            counts.append(int(kept[: len(table)].sum()))
            with open_reader(part) as reader:
                for batch in reader.iter_batches(batch_size=1 << 14, use_threads=False):
                    writer.write_table(pa.table(batch).cast(empty.schema).filter(kept[: len(batch)]))
                    kept = kept[len(batch) :]
    return counts


def business_ids(businesses: Location) -> pa.Array:
    return whole(read_table(businesses, ["business_id"])["business_id"])


def count_repeated_businesses(businesses: Location) -> int:
    ids = business_ids(businesses)
    return len(ids) - len(ids.unique())


def join_rejects(parts: list[tuple[Location, int]], target: Location) -> None:
    """Each part comes with the number of lines before its block, which only now is known."""
    with target.create() as file:
        for part, lines_before in parts:
            file.write(to_json_lines(reject.after(lines_before) for reject in from_json_lines(part.read_bytes())))
