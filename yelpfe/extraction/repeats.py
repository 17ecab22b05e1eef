"""Finds repeated ids in bounded memory.

Each block saves its ids as sorted 64-bit hashes. They are compared a range of values at a time, so the memory needed
does not grow with the input. Two of 100 million different ids share a hash once in 3,700 jobs.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.compiled import Array
from yelpfe.featurize import forget_featurizer
from yelpfe.location import Location
from yelpfe.store.manifest import Part
from yelpfe.store.parquet import read_table
from yelpfe.text.murmur import hash_strings
from yelpfe.text.strings import Strings

HASHES_AT_ONCE = 1_000_000
HASH = np.dtype("<u8")
SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#N/A", "#NUM!", "#DIV/0!", "#NULL!", "#ERROR!")


def hash_ids(ids: pa.Array | pa.ChunkedArray) -> Array:
    strings = Strings.from_arrow(ids)
    high, low = (hash_strings(strings, seed).astype(HASH) for seed in (0x9E3779B9, 0x7F4A7C15))
    hashes: Array = high << np.uint64(32) | low
    return hashes


def save_hashes(hashes: list[Array], file: Location) -> None:
    file.write_bytes(_distinct(hashes).tobytes())


def count_repeats(files: list[Location], n_ids: int) -> int:
    """How many of the `n_ids` ids, whose hashes were saved in these files, repeat an earlier one."""
    forget_featurizer()
    n_ranges = -(-n_ids // HASHES_AT_ONCE)
    read = [0] * len(files)  # hashes of each file, so far
    sizes = [file.size() // HASH.itemsize for file in files]
    n_distinct = 0
    for number in range(1, n_ranges + 1):
        last = np.uint64(2**64 * number // n_ranges - 1)
        runs = [
            _read_up_to(file, start, last, size // n_ranges)
            for file, start, size in zip(files, read, sizes, strict=True)
        ]
        read = [before + len(run) for before, run in zip(read, runs, strict=True)]
        n_distinct += len(_distinct(runs))
    return n_ids - n_distinct


def stored_hashes(root: Location, parts: list[Part]) -> Array:
    """Of every review in these parts, sorted: 8 bytes each."""
    hashes = np.empty(sum(part.n_rows for part in parts), HASH)
    start = 0
    for part in parts:
        reviews = read_table(root / part.path, ["review_id"], part.size)
        if pc.any(_is_mangled(reviews)).as_py():
            reviews = read_table(root / part.path, ["review_id", "text"])
        hashes[start : start + part.n_rows] = _identities(reviews)
        start += part.n_rows
    hashes.sort()
    return hashes


def is_among(reviews: pa.Table, sorted_hashes: Array) -> Array:
    hashes = _identities(reviews)
    found: Array = np.searchsorted(sorted_hashes, hashes, "right") > np.searchsorted(sorted_hashes, hashes)
    return found


def _identities(reviews: pa.Table) -> Array:
    """A review is known by its id, or by its text where a spreadsheet has made the id `#NAME?`."""
    hashes = hash_ids(reviews["review_id"])
    if (is_mangled := _is_mangled(reviews).to_numpy()).any():
        hashes[is_mangled] = hash_ids(reviews["text"].filter(is_mangled))
    return hashes


def _is_mangled(reviews: pa.Table) -> pa.ChunkedArray:
    return pc.is_in(reviews["review_id"], pa.array(SPREADSHEET_ERRORS))


def _read_up_to(file: Location, start: int, last: np.uint64, expected: int) -> Array:
    """The file's hashes from position `start` on, as far as the value `last`."""
    runs = [np.empty(0, HASH)]
    with file.open() as stream:
        stream.seek(start * HASH.itemsize)
        while len(run := np.frombuffer(stream.read((expected // 2 + 64) * HASH.itemsize), HASH)):
            runs.append(run[run <= last])
            if run[-1] > last:
                break
    return np.concatenate(runs)


def _distinct(runs: list[Array]) -> Array:
    """Sorted. `np.unique` goes through a hash table, which is slower and larger."""
    hashes = np.concatenate([np.empty(0, HASH), *runs])
    hashes.sort()
    distinct: Array = hashes[np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]]
    return distinct
