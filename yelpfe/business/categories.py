"""Joined categories as lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NAMES_WITH_COMMAS = (
    "Beer, Wine & Spirits",
    "Books, Mags, Music & Video",
    "Used, Vintage & Consignment",
    "Wills, Trusts, & Probates",
)


def split_categories(joined: pa.ChunkedArray) -> pa.ListArray:
    """A list of trimmed names for each row, in their order. Null and blank rows give empty lists.

    A row that has a semicolon is split at those, and any other at the commas that are not part of a name.
    """
    rows = joined.cast(pa.string()).combine_chunks().fill_null("")
    pieces = pc.split_pattern(pc.if_else(pc.match_substring(rows, ";"), rows, _with_semicolons(rows)), ";")
    # Yelp has about 1,300 categories, so each is tidied once, not once for every business.
    distinct = pieces.values.dictionary_encode()
    return _lists_without_blanks(pieces.offsets, pc.utf8_trim_whitespace(distinct.dictionary).take(distinct.indices))


def _with_semicolons(rows: pa.Array) -> pa.Array:
    rows = pc.replace_substring(rows, ",", ";")
    # In any case and spacing, as people type them in options too.
    patterns = {name: "(?i)" + name.replace(", ", "; *") for name in _NAMES_WITH_COMMAS}
    has_one = pc.match_substring_regex(rows, "|".join(patterns.values()))
    few = rows.filter(has_one)
    for name, pattern in patterns.items():
        few = pc.replace_substring_regex(few, pattern, name)
    return pc.replace_with_mask(rows, has_one, few)


def _lists_without_blanks(offsets: pa.Array, names: pa.Array) -> pa.ListArray:
    is_kept = pc.not_equal(names, "")
    kept_before = np.append(0, np.cumsum(is_kept.to_numpy(zero_copy_only=False)))
    return pa.ListArray.from_arrays(kept_before[offsets.to_numpy()].astype(np.int32), names.filter(is_kept))
