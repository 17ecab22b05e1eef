"""Whole business tables."""

import json
from pathlib import Path

import pyarrow as pa
import pytest

from yelpfe.business import HOURS_FIELDS, business_features
from yelpfe.business.categories import split_categories

LAYOUTS = Path(__file__).parents[1] / "data" / "layouts"


@pytest.fixture
def table() -> pa.Table:
    records = [json.loads(line) for line in (LAYOUTS / "businesses" / "2022.json").read_bytes().splitlines()]
    for record in records:
        hours = record.pop("hours") or {}
        record.update({field: hours.get(field.removeprefix("hours_").title()) for field in HOURS_FIELDS})
    attributes = pa.array([record.pop("attributes", None) for record in records], pa.map_(pa.string(), pa.string()))
    table = pa.Table.from_pylist(records).append_column("attributes", attributes)
    return table.drop_columns("categories").append_column("categories", split_categories(table["categories"]))


def test_the_2022_layout_gives_the_expected_businesses(table: pa.Table) -> None:
    expected = json.loads((LAYOUTS / "expected-businesses.json").read_bytes())
    features, unreadable = business_features(table)
    assert features.select(list(expected[0])).to_pylist() == expected
    assert not unreadable


def test_other_columns_pass_through_and_the_cells_go(table: pa.Table) -> None:
    features, _ = business_features(table)
    others = table.drop_columns(list(HOURS_FIELDS))
    assert features.select(others.column_names).equals(others)
    assert not set(HOURS_FIELDS) & set(features.column_names)


def test_chunks_and_slices_change_nothing(table: pa.Table) -> None:
    chunked = pa.concat_tables([table.slice(1, 2), table.slice(3)])
    assert business_features(chunked)[0].equals(business_features(table)[0].slice(1))


def test_no_rows_give_the_same_schema(table: pa.Table) -> None:
    empty = pa.Table.from_batches([], table.schema)
    assert business_features(empty)[0].schema == business_features(table)[0].schema


def test_every_unreadable_cell_is_counted(table: pa.Table) -> None:
    table = table.drop_columns("hours_friday").append_column("hours_friday", pa.array(["ask"] * len(table)))
    assert business_features(table)[1] == {"hours": len(table)}
