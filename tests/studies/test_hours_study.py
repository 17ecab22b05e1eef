"""The opening-hours study."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import yelpfe
from yelpfe.business.hours import DAYS, HOURS_COLUMNS

GROUPS = ("--group", "Italian,Steakhouses", "--against", "Burgers,Pizza")


def business(number, categories, opens, city="Elm"):
    draw = random.Random(number)
    week = {
        day.title(): f"{opens + draw.randrange(3)}:30-{draw.choice([22, 23, 1])}:0"
        for day in DAYS
        if draw.random() < 0.9
    }
    return {"business_id": f"b{number}", "name": "Inn", "city": city, "categories": categories, "hours": week}


@pytest.fixture(scope="module")
def business_file(tmp_path_factory):
    """Italian places open five hours after burger places. Hours say nothing about Thai against Greek."""
    kinds = [("Italian", 15)] * 30 + [("Burgers", 10)] * 60 + [("Thai", 11), ("Greek", 11)] * 60
    kinds += [("Italian, Pizza", 12)] * 4 + [("Steakhouses", 16, "Oak"), ("Pizza", 9, "Oak"), (r"$\x$ Bars", 9)]
    records = [business(number, *kind) for number, kind in enumerate(kinds)]
    records += [business(900, "Pizza", 9) | {"hours": None}, records[0]]
    path = tmp_path_factory.mktemp("hours") / "business.json"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def places(business_file):
    return yelpfe.extract(business_file, business_file.parent / "store", progress=False)


@pytest.fixture(scope="module")
def study(places):
    return yelpfe.hours(places, "Italian,Steakhouses", ["Burgers", "pizza"])


@pytest.fixture
def no_chart(monkeypatch):
    monkeypatch.setattr("yelpfe.studies.hours.save_chart", lambda *_: None)


def test_correlations_equal_those_of_pandas(places, study):
    frame = places.businesses().drop_duplicates("business_id")
    assert list(frame.loc[:, "monday_open":"monday_unknown"]) == HOURS_COLUMNS
    group, against = (
        frame.categories.map(lambda own, names=names: bool(names & set(own)))
        for names in ({"Italian", "Steakhouses"}, {"Burgers", "Pizza"})
    )
    hours = frame[group != against][HOURS_COLUMNS].astype(float)
    expected = hours.assign(group=group).corr()
    np.testing.assert_allclose(pd.Series(study.correlations, dtype=float)[HOURS_COLUMNS], expected.group[:-1])
    np.testing.assert_allclose(pd.DataFrame(study.matrix, dtype=float), expected.iloc[:-1, :-1], atol=1e-12)
    assert study.counts == hours.count().to_dict()
    assert study.correlations["friday_open"] > 0.9


def test_businesses_are_counted_once_and_those_in_both_left_out(study):
    assert (study.n_group, study.n_against, study.n_in_both, study.n_without_hours) == (31, 62, 4, 1)


def test_the_classifier_finds_the_planted_difference_and_no_other(places, study, no_chart):
    assert study.classifier.baseline_accuracy == 61 / 92
    assert study.classifier.accuracy > 0.95
    assert yelpfe.hours(places, "Thai", "Greek").classifier.roc_auc < 0.65


def test_the_chart_is_stamped_with_the_store(places, study):
    chart, fingerprint = Path(study.chart), places.manifest.fingerprint
    assert chart.parent == Path(places.location.url, "derived", "hours")
    assert chart.name.startswith(fingerprint)
    assert chart.read_bytes().startswith(b"\x89PNG")
    assert fingerprint.encode() in chart.read_bytes()


def test_a_city_need_not_have_every_category(places, study, cli, no_chart):
    found = cli("hours", places.location, *GROUPS, "--city", "oak", "--json").json()
    assert (found["n_group"], found["n_against"], found["classifier"]) == (1, 1, None)
    assert found["correlations"]["has_hours"] is None
    assert found["chart"] != study.chart


def test_a_date_filter_keeps_the_businesses_reviewed_then(business_file, write_reviews, tmp_path, no_chart):
    reviews = [
        {"business_id": f"b{n}", "date": f"{year}-01-01"} for n, year in [(0, 2020), (1, 2010), (40, 2020), (41, 2021)]
    ]
    store = yelpfe.extract(
        [business_file, write_reviews(tmp_path / "reviews.json", reviews)], tmp_path / "store", progress=False
    )
    study = yelpfe.hours(store.select(since="2020"), "Italian", "Burgers")
    assert (study.n_group, study.n_against) == (1, 2)


def test_the_command_prints_the_study_and_saves_the_chart_where_told(places, cli, tmp_path):
    chart = tmp_path / "new" / "hours.svg"
    finished = cli("hours", places.location, "--group", "Italian", "--against", r"Burgers,$\x$ Bars", "-o", chart)
    assert finished.status == 0
    assert all(words in finished.stdout for words in ("friday_open", "no: repeats", "always the larger group"))
    assert r"$\x$ Bars" in chart.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--group", "Italien", "--against", "Pizza"], 1, "Did you mean 'Italian'"),
        (["--group", "Pizza", "--against", "Pizza"], 1, "No business with opening hours"),
        ([*GROUPS, "--since", "2020"], 1, "has none"),
        ([*GROUPS, "-o", "hours.txt"], 2, "ends in .png"),
        ([*GROUPS, "--redundant-from", "90"], 2, "up to 1"),
    ],
)
def test_mistakes(places, cli, arguments, status, message):
    finished = cli("hours", places.location, *arguments)
    assert finished.status == status
    assert message in finished.stderr
