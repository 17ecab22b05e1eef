"""The hours columns, from single cells to whole weeks."""

from typing import Any

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yelpfe.business.hours import DAYS, hours_features


def features_of(**cells: str | None) -> tuple[dict[str, Any], int]:
    """One business's hours columns, and its number of unreadable cells."""
    table = pa.table({f"hours_{day}": pa.array([cells.get(day)], pa.string()) for day in DAYS})
    columns, unreadable = hours_features(table)
    return {name: column[0].as_py() for name, column in columns.items()}, unreadable


def known(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value is not None}


@pytest.mark.parametrize(
    ("cell", "opens", "closes"),
    [
        ("11:30-1:0", 11.5, 25),
        ("08:00-17:00", 8, 17),
        (" 9:15 - 14:45 ", 9.25, 14.75),
        ("10:0-3:0", 10, 27),
        ("6:0-6:0", 6, 30),
        ("0:0-0:0", 0, 24),
        ("18:00-24:00", 18, 24),
    ],
)
def test_a_cell_gives_decimal_hours(cell: str, opens: float, closes: float) -> None:
    row, unreadable = features_of(friday=cell)
    assert (row["friday_open"], row["friday_close"], unreadable) == (opens, closes, 0)


@pytest.mark.parametrize("cell", [None, "", " ", "None"])
def test_without_hours_everything_else_is_null(cell: str | None) -> None:
    row, unreadable = features_of(monday=cell)
    assert (known(row), unreadable) == ({"has_hours": False}, 0)


@pytest.mark.parametrize(
    "cell",
    ["by appointment", "25:0-3:0", "24:0-3:0", "9:0-24:1", "9:60-17:0", "9-17", "9:0-12:0,13:0-17:0", "٩:0-17:0"],
)
def test_an_unreadable_day_is_unknown_not_closed(cell: str) -> None:
    row, unreadable = features_of(tuesday="9:0-17:0", sunday=cell)
    assert (row["sunday_open"], row["sunday_close"], row["is_sunday_open"]) == (None, None, None)
    assert (row["is_monday_open"], row["weekly_hours"], row["weekly_days"], unreadable) == (False, 8, 1, 1)


def test_no_known_open_day_gives_no_zeros() -> None:
    assert known(features_of(friday="ask")[0]) == {"has_hours": False}
    assert features_of(monday="0:0-0:0", friday="ask")[0]["weekly_hours"] is None


@pytest.mark.parametrize("zeros", ["0:0-0:0", "00:00-00:00"])
def test_the_monday_placeholder_counts_toward_nothing(zeros: str) -> None:
    row, unreadable = features_of(monday=zeros, tuesday="9:0-17:0")
    assert row == features_of(tuesday="9:0-17:0")[0] | {"monday_unknown": True, "is_monday_open": None}
    assert unreadable == 0


@pytest.mark.parametrize(
    "week",
    [
        {"monday": "0:0-0:0"},
        {"monday": "0:0-0:0", "tuesday": "9:0-17:0", "friday": "6:20-6:20"},
        {"monday": "6:0-6:0", "tuesday": "9:0-17:0"},
        {"monday": "0:0-24:0", "tuesday": "9:0-17:0"},
    ],
)
def test_other_all_day_mondays_are_real(week: dict[str, str]) -> None:
    row, _ = features_of(**week)
    assert (row["monday_unknown"], row["is_monday_open"], row["is_24_hours_any"]) == (False, True, True)


@given(st.dictionaries(st.sampled_from(DAYS), st.tuples(st.integers(1, 1439), st.integers(1, 1440)), min_size=1))
def test_any_week_of_openings_and_lengths_is_recovered(week: dict[str, tuple[int, int]]) -> None:
    def clock(minutes: int) -> str:
        return f"{minutes // 60 % 24}:{minutes % 60}"

    row, _ = features_of(**{day: f"{clock(opens)}-{clock(opens + length)}" for day, (opens, length) in week.items()})
    lengths = [length for _, length in week.values()]
    assert known(row) == pytest.approx(
        {
            **{f"{day}_open": opens / 60 for day, (opens, _) in week.items()},
            **{f"{day}_close": (opens + length) / 60 for day, (opens, length) in week.items()},
            "has_hours": True,
            "is_24_hours_any": 1440 in lengths,
            "is_monday_open": "monday" in week,
            "is_sunday_open": "sunday" in week,
            "weekly_hours": sum(lengths) / 60,
            "weekly_days": len(week),
            "mean_daily_hours": sum(lengths) / 60 / len(week),
            "monday_unknown": False,
        }
    )
