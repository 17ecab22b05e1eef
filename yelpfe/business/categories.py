"""Comma-joined categories as lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NAMES_WITH_COMMAS = (
    b"Beer, Wine & Spirits",
    b"Books, Mags, Music & Video",
    b"Used, Vintage & Consignment",
    b"Wills, Trusts, & Probates",
)
_HIDDEN_COMMA = b"\xff"  # never occurs in UTF-8, so it can't be mistaken for part of a name


def split_categories(joined: pa.ChunkedArray) -> pa.ListArray:
    """A list of trimmed names for each row, in their order. Null and blank rows give empty lists."""
    pieces = pc.split_pattern(_hide_commas_in_names(joined), b",")
    # Yelp has about 1,300 categories, so each is tidied once, not once for every business.
    distinct = pieces.values.dictionary_encode()
    names = pc.utf8_trim_whitespace(pc.replace_substring(distinct.dictionary, _HIDDEN_COMMA, b",").cast(pa.string()))
    return _lists_without_blanks(pieces.offsets, names.take(distinct.indices))


def _hide_commas_in_names(joined: pa.ChunkedArray) -> pa.BinaryArray:
    rows = joined.cast(pa.string()).combine_chunks().fill_null("").cast(pa.binary())
    for name in _NAMES_WITH_COMMAS:
        rows = pc.replace_substring(rows, name, name.replace(b",", _HIDDEN_COMMA))
    return rows


def _lists_without_blanks(offsets: pa.Array, names: pa.Array) -> pa.ListArray:
    is_kept = pc.not_equal(names, "")
    kept_before = np.append(0, np.cumsum(is_kept.to_numpy(zero_copy_only=False)))
    return pa.ListArray.from_arrays(kept_before[offsets.to_numpy()].astype(np.int32), names.filter(is_kept))
