"""Stable random draws: a row's lot depends on its id alone, not on its place or its neighbours."""

import zlib

import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.text.murmur import hash_strings
from yelpfe.text.strings import Strings


def draw(ids: pa.Array | pa.ChunkedArray, purpose: str) -> Array:
    """A number in [0, 1) for each id. Draws for different purposes are independent."""
    lots: Array = hash_strings(Strings.from_arrow(ids), zlib.crc32(purpose.encode())) / 2**32
    return lots
