"""Two groups of categories."""

import pyarrow as pa
import pytest

from yelpfe import UsageError, YelpfeError
from yelpfe.store.categories import category_groups, category_names

BUSINESSES = pa.table(
    {"categories": [["Italian"], ["Pizza", "Italian"], ["Bars", "Pizza"], [], None, ["Beer, Wine & Spirits"]]}
)


def test_neither_and_both_are_left_out():
    assert category_groups(BUSINESSES, "Italian", ["Pizza"]).tolist() == [1, -1, 0, -1, -1, -1]


def test_names_with_commas_stay_whole_however_they_are_typed():
    assert category_groups(BUSINESSES, "beer,wine & spirits, ITALIAN", "bars").tolist() == [1, 1, 0, -1, -1, 1]
    assert category_names(["Wills, Trusts, & Probates,Bars", "Bars"]) == ("Wills, Trusts, & Probates", "Bars")


def test_a_misspelled_or_empty_group_is_refused():
    with pytest.raises(YelpfeError, match="Did you mean 'Pizza'"):
        category_groups(BUSINESSES, "Italian", "Piza")
    with pytest.raises(UsageError, match="--against needs"):
        category_groups(BUSINESSES, "Italian", " , ")
