"""The tasks that follow the last block. Each writes one more draft in the job's folder."""

import pyarrow as pa

from yelpfe.business import business_features
from yelpfe.location import Location
from yelpfe.sources.rejects import from_json_lines, to_json_lines
from yelpfe.sources.schema import BUSINESSES
from yelpfe.store.frequencies import Frequencies
from yelpfe.store.parquet import open_reader, open_writer, write_table


def write_terms(frequencies: Frequencies, n_reviews: int, target: Location) -> None:
    write_table(frequencies.term_table(n_reviews), target)


def write_words(frequencies: Frequencies, target: Location) -> None:
    write_table(frequencies.word_table(), target)


def join_businesses(parts: list[Location], target: Location) -> None:
    """The file has all its columns even if there are no businesses."""
    schema: pa.Schema = business_features(BUSINESSES.empty_table())[0].schema
    with target.create() as file, open_writer(file, schema) as writer:
        for part in parts:
            with open_reader(part) as reader:
                for batch in reader.iter_batches(batch_size=1 << 14, use_threads=False):
                    writer.write_table(pa.table(batch).cast(schema))


def join_rejects(parts: list[tuple[Location, int]], target: Location) -> None:
    """Each part comes with the number of lines before its block, which only now is known."""
    with target.create() as file:
        for part, lines_before in parts:
            file.write(to_json_lines(reject.after(lines_before) for reject in from_json_lines(part.read_bytes())))
