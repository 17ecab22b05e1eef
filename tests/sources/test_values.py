"""Numbers, dates, hours and attributes, in the spellings that exports give them."""

from datetime import datetime

import pyarrow as pa
import pytest

from yelpfe.sources.dates import as_dates
from yelpfe.sources.nested import as_attributes, as_hours
from yelpfe.sources.numbers import as_numbers
from yelpfe.sources.schema import BUSINESSES, REVIEWS

DAY, MOMENT = datetime(2019, 2, 1), datetime(2019, 2, 1, 15, 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, DAY) for text in ["2019-02-01", " 2019/2/1", "01.02.2019", "1/2/19", "Feb 1, 2019", "1-Feb-19"]),
        *((text, DAY) for text in ["20190201", "43497", "1548979200", "1548979200000.0", "1548979200000000000"]),
        *((text, MOMENT) for text in ["2019-02-01T15:04Z", "2019-02-01 16:04:00+01:00", "2019-02-01 15:04:00 UTC"]),
        *((text, MOMENT) for text in ["1/2/2019 3:04 PM", "01-02-2019 15:04:00", "Friday, February 1, 2019 3:04 pm"]),
        *((text, None) for text in ["2019-02-30", "0000-01-01 00:00:00", "Feb 2019", "02/13/2019", "12", "soon"]),
    ],
)
@pytest.mark.parametrize("neighbour", ["2020-01-01", "NA"])
def test_dates(text, expected, neighbour):
    dates, unreadable = as_dates(pa.array([text, neighbour]), "day-first")
    assert (dates[0].as_py(), unreadable) == (expected, int(expected is None))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        *(("stars", text, 4) for text in ["4", " 4.0 ", "4,0", "4.000", "+4", "4e0"]),
        *(("stars", text, None) for text in ["11", "0", "4.5", "four", "inf", "true"]),
        *(("useful", text, 1234) for text in ["1234", "1,234", "1.234", "1 234", "1'234", "1,234.00", "1.234,00"]),
        *(("useful", text, None) for text in ["2.000", "1,5", "1_0", "3000000000"]),
        ("longitude", "-75,158", -75.158),
        ("is_open", "TRUE", 1),
    ],
)
def test_numbers(name, text, expected):
    numbers, unreadable = as_numbers([text, "", None], (REVIEWS if name in REVIEWS.names else BUSINESSES).field(name))
    assert (numbers.to_pylist(), unreadable) == ([expected, None, None], int(expected is None))


@pytest.mark.parametrize("neighbour", [1, None, "NA", pytest.param(10**400, id="huge")])
def test_parsed_numbers_are_read_alike_among_any_neighbours(neighbour):
    numbers, _ = as_numbers([4, 4.0, None, 4.5, 2**31, neighbour], REVIEWS.field("useful"))
    assert numbers.to_pylist()[:5] == [4, 4, None, None, None]


@pytest.mark.parametrize("neighbour", [None, {"mon": {"open": "8:0", "close": "9:0"}}])
def test_hours_are_read_alike_among_any_neighbours(neighbour):
    spans = ["9:0-17:0", "NA", None, '{"open": "9:0", "close": "17:0"}']
    days, unreadable = as_hours([*({"Monday": span} for span in spans), neighbour], {})
    assert (days["hours_monday"].to_pylist()[:4], unreadable) == (["9:0-17:0", None, None, "9:0-17:0"], 0)


@pytest.mark.parametrize("neighbour", [None, {"HasTV": True}])
def test_attributes_keep_their_order_and_lose_their_nulls(neighbour):
    maps, _ = as_attributes([{"WiFi": "no", "Music": None, "BYOB": "None"}, {"Music": None}, neighbour], {})
    assert maps.to_pylist() == [[("WiFi", "no"), ("BYOB", "None")], [], [("HasTV", "True")] if neighbour else []]
