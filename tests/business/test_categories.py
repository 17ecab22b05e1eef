"""Splitting comma-joined categories."""

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from yelpfe.business.categories import split_categories

NAMES_WITH_COMMAS = [
    "Beer, Wine & Spirits",
    "Books, Mags, Music & Video",
    "Used, Vintage & Consignment",
    "Wills, Trusts, & Probates",
]
names = st.sampled_from([*NAMES_WITH_COMMAS, "Beer", "Books", "Wine Bars"]) | st.text("aÿé寿&/\0", min_size=1)


def split(rows: list[str | None]) -> list[list[str]]:
    lists = split_categories(pa.chunked_array([rows], pa.string()))
    assert lists.type == pa.list_(pa.string())
    return list(lists.to_pylist())


@given(st.lists(st.lists(names, max_size=5), max_size=5), st.sampled_from([", ", ","]))
def test_splitting_undoes_joining(rows: list[list[str]], separator: str) -> None:
    assert split([separator.join(row) for row in rows]) == rows


def test_blanks_are_not_categories() -> None:
    assert split([None, "", " ", " Pizza ,, Bars, "]) == [[], [], [], ["Pizza", "Bars"]]
