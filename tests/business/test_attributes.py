"""Attributes as typed columns."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yelpfe.business.attribute_names import ATTRIBUTE_TYPES
from yelpfe.business.attributes import attribute_features


def parse(*records):
    columns, n_unreadable = attribute_features(pa.chunked_array([records], pa.map_(pa.string(), pa.string())))
    table = pa.table(columns)
    assert table.schema == pa.schema(ATTRIBUTE_TYPES)
    rows = [{name: value for name, value in row.items() if value is not None} for row in table.to_pylist()]
    return rows, n_unreadable


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {"WiFi": "u'free'", "NoiseLevel": "'loud'", "Smoking": "no"},
            {"WiFi": "free", "NoiseLevel": "loud", "Smoking": "no"},
        ),
        ({"Alcohol": "u'none'"}, {"Alcohol": "none"}),
        ({"Alcohol": "none"}, {"Alcohol": "none"}),
        ({"Alcohol": "None", "HasTV": "None", "Ambience": "None", "Music": "{}", "Caters": None, "BYOB": ""}, {}),
        ({"HasTV": "True", "Caters": "false"}, {"HasTV": True, "Caters": False}),
        ({"RestaurantsPriceRange2": "2"}, {"RestaurantsPriceRange2": 2}),
        ({"Music": "{u'dj': True, 'live': None, 'video': False}"}, {"Music_dj": True, "Music_video": False}),
        ({"DietaryRestrictions": '{"dairy-free": true}'}, {"DietaryRestrictions_dairy_free": True}),
        ({"Wi-Fi": "paid", "Parking": "{'lot': True}"}, {"WiFi": "paid", "BusinessParking_lot": True}),
        ({"Ambience.casual": "True"}, {"Ambience_casual": True}),
        ({"HasMoat": "{{{", "Music": "{'lute': 3}"}, {}),
        (None, {}),
    ],
)
def test_spellings(record, expected):
    assert parse(record) == ([expected], 0)


@pytest.mark.parametrize(
    "record",
    [
        {"HasTV": "sometimes"},
        {"RestaurantsPriceRange2": "7"},
        {"WiFi": "u'free"},
        {"WiFi": "True"},
        {"Ambience": "{'casual': Tru"},
        {"Ambience": "{'casual': 'very'}"},
        {"Ambience": "[" * 1500},
        {"HasTV": "not False"},
        {"WiFi": "'free'.upper()"},
    ],
)
def test_what_cannot_be_read_is_null_and_counted_each_time(record):
    assert parse(record, {"BYOB": "True"}, record) == ([{}, {"BYOB": True}, {}], 2)


NAMES = st.sampled_from(["WiFi", "Wi-Fi", "HasTV", "Music", "RestaurantsPriceRange2", "Other"])
TEXTS = st.sampled_from(["True", "u'no'", "free", "3", "None", "{'dj': True}"]) | st.text(max_size=8)


@given(st.lists(st.none() | st.dictionaries(NAMES, TEXTS), max_size=4))
def test_a_row_does_not_depend_on_its_neighbours(records):
    alone = [parse(record) for record in records]
    assert parse(*records) == ([rows[0] for rows, _ in alone], sum(count for _, count in alone))
