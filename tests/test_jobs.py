"""Each study in jobs/ finds what is planted in the invented reviews."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import yelpfe
from tests.scripts import ROOT, run_script


@pytest.fixture
def study(dataset, store, tmp_path, monkeypatch):
    """`study(name)` runs a job on a copy of the shared store, and gives the lines under each title that it printed."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(store.location.url, "yelpfe-jobs")
    return lambda name, *options: sections_of(run_script(f"jobs/{name}.py", dataset, *options))


def sections_of(printed):
    sections = (section.splitlines() for section in printed.strip().split("\n\n"))
    return {title: lines for title, *lines in sections}


def numbers_in(line):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", line)]


def assert_opposed(praise, blame):
    """Invented reviews give their verdict in set phrases."""
    assert {"would recommend", "probably come", "was so"} & set(praise[0].split(", "))
    assert {"not recommend", "probably not", "would not"} & set(blame[0].split(", "))


def test_full_dataset_on_a_scheduler(dataset, two_workers, tmp_path):
    store, address = tmp_path / "store", two_workers.scheduler.address
    found = sections_of(run_script("jobs/full_dataset.py", dataset, "-o", store, "--scheduler", address))
    assert sum(two_workers.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 5
    assert_opposed(found["More stars"], found["Fewer stars"])
    assert yelpfe.info(store).models == ["naive-bayes", "sgd-by-user"]
    scores = yelpfe.load_model(store, "sgd-by-user").scores
    assert scores.accuracy > scores.baseline_accuracy + 0.1
    assert f"{scores.accuracy:.1%}" in found["Stars of 3,000 reviews"][1]
    assert "naive-bayes" in Path(found["Report"][0]).read_text(encoding="utf-8")


def test_one_city(study, dataset):
    reviews, places = (pd.read_json(next(dataset.glob(f"*{kind}.json")), lines=True) for kind in ("review", "business"))
    since = (reviews.date.max() - pd.DateOffset(years=2)).normalize()
    recent = reviews[reviews.date >= since].merge(
        places[places.categories.str.contains("Restaurants")], on="business_id"
    )
    city = recent.city.mode()[0]
    counts = recent[recent.city == city].groupby(["business_id", "name"]).size()

    found = study("one_city")
    assert found[f"Restaurants in {city} since {since.date()}"] == [f"{counts.sum()} reviews"]
    assert [line.split()[0] for line in found["Five stars or not"]] == ["model", "nb", "forest", "sgd"]
    accuracy, baseline, _ = numbers_in(found["Five stars or not"][-1])
    assert accuracy > baseline
    assert "!" in found["For five stars"][0]
    assert "!" not in found["Against five stars"][0]
    assert len(found["Like 'Cold fries, rude staff.'"]) == 3
    assert sum(int(line.split()[0]) for line in found["Topics"]) == counts.sum()
    assert found[f"Most reviewed: {counts.idxmax()[1]}"][0].startswith(f"{counts.max()} reviews")
    suggested = [line.partition(":")[0] for line in found["Places like it"] + found["Places for the busiest reviewer"]]
    assert set(places.name[places.city == city]) >= set(suggested) != set()


def test_opening_hours(study):
    found = study("opening_hours", "--group", "Bars", "--against", "Cafes")
    column, r = found["Correlation with being in Bars"][1].split()
    assert column.endswith(("_open", "_close"))
    assert float(r) > 0.7
    baseline, accuracy, *_ = numbers_in(found["A forest on the hours, cross-validated"][1])
    assert accuracy > baseline
    assert Path(found["Chart of opening against closing times"][0]).read_bytes().startswith(b"\x89PNG")


def test_restaurant_kinds(study):
    ((_, *rows, baseline),) = study("restaurant_kinds").values()
    scores = {(row.split()[0], row.split()[2]): numbers_in(row) for row in rows}
    assert all(accuracy > numbers_in(baseline)[0] + 0.4 for accuracy, _ in scores.values())
    assert all(scores[words, "l1"][1] > scores[words, "l2"][1] == 0 for words in ("all", "food"))


def test_latent_axes(study):
    found = study("latent_axes")
    _, *sparse = found.pop("Sparse PCA")
    for axes in (found, sparse):
        assert len(axes) == 6
        assert max(abs(numbers_in(axis)[0]) for axis in axes) > 0.4
    assert all(1 <= len(json.loads(axis[axis.index("[") :])) < 10 for axis in sparse)


def test_own_estimator(study):
    found = study("own_estimator")
    accuracy = next(line for line in found if line.strip().startswith("accuracy"))
    assert numbers_in(accuracy)[0] > 0.9
    assert int(accuracy.split()[-1]) == yelpfe.load_model("yelpfe-jobs/models/polarity").scores.test_rows
    assert_opposed(found["Praise"], found["Complaints"])


def test_a_failure_is_one_message(study):
    with pytest.raises(SystemExit, match=r"Error: No business has the city 'Tampaa'\. Did you mean 'Tampa'"):
        study("one_city", "--city", "Tampaa")


def test_reviews_stay_text_in_the_terminal(monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "jobs")
    from command_line import show

    show("Caf\x1b[2Jé", pd.DataFrame({"name": ["\x1b[31mred"]}))
    assert capsys.readouterr().out.split() == ["Caf", "[2Jé", "name", "[31mred"]
