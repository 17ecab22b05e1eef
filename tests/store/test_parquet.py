import os

import pyarrow as pa

from yelpfe.location import Location
from yelpfe.store.parquet import open_part, write_table


def test_a_part_written_again_at_the_same_size_gets_its_own_footer(tmp_path):
    part, sizes = Location.of(tmp_path / "part.parquet"), set()
    for seconds, name in enumerate(["before", "mended"], 1):
        write_table(pa.table({name: ["soup"]}), part)
        os.utime(part.url, (seconds, seconds))
        sizes.add(part.size())
        with open_part(part, part.size()) as reader:
            assert reader.read().column_names == [name]
    assert len(sizes) == 1
