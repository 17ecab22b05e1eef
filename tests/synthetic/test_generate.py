"""The files that `generate` writes, and the files it must leave alone."""

import json
import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

import pytest

from yelpfe.errors import UsageError, YelpfeError
from yelpfe.synthetic import Generated, generate

REVIEW_FILE = "yelp_academic_dataset_review.json"
BUSINESS_FILE = "yelp_academic_dataset_business.json"


def read_records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_reviews_have_the_2022_layout(tmp_path: Path) -> None:
    generate(tmp_path, reviews=300)
    for review in read_records(tmp_path / REVIEW_FILE):
        assert " ".join(review) == "review_id user_id business_id stars useful funny cool text date"
        assert [type(value) for value in review.values()] == [str, str, str, float, int, int, int, str, str]
        assert all(re.fullmatch(r"[\w-]{22}", review[f"{name}_id"]) for name in ("review", "user", "business"))
        assert review["stars"] in {1, 2, 3, 4, 5}
        assert str(datetime.fromisoformat(review["date"])) == review["date"]
        assert review["text"] == review["text"].strip() != ""
        assert "{" not in review["text"]


def test_businesses_have_the_2022_layout(tmp_path: Path) -> None:
    generate(tmp_path, reviews=2_000)
    for business in read_records(tmp_path / BUSINESS_FILE):
        assert " ".join(business) == (
            "business_id name address city state postal_code latitude longitude stars review_count is_open"
            " attributes categories hours"
        )
        assert re.fullmatch(r"\d{5}", business["postal_code"])
        assert all(isinstance(value, str) for value in (business["attributes"] or {}).values())
        assert all(re.fullmatch(r"\d\d?:3?0-\d\d?:3?0", cell) for cell in (business["hours"] or {}).values())


@pytest.mark.parametrize("count", [1, 12, 5_001])
def test_totals_agree_with_the_reviews(tmp_path: Path, count: int) -> None:
    progress: list[int] = []
    folder = tmp_path / "new" / "folder"
    generated = generate(str(folder), reviews=count, on_progress=progress.append)
    reviews, businesses = read_records(folder / REVIEW_FILE), read_records(folder / BUSINESS_FILE)
    stars = defaultdict(list)
    for review in reviews:
        stars[review["business_id"]].append(review["stars"])

    assert generated == Generated(folder, count, len(stars), len({review["user_id"] for review in reviews}))
    assert sum(progress) == len(reviews) == len({review["review_id"] for review in reviews}) == count
    assert sorted(business["business_id"] for business in businesses) == sorted(stars)
    for business in businesses:
        assert business["review_count"] == len(stars[business["business_id"]])
        assert business["stars"] == pytest.approx(mean(stars[business["business_id"]]), abs=0.25)


def test_the_seed_decides_every_byte(tmp_path: Path) -> None:
    for name, seed in [("first", 1), ("again", 1), ("other", 2)]:
        generate(tmp_path / name, reviews=200, seed=seed)
    assert contents(tmp_path / "first") == contents(tmp_path / "again") != contents(tmp_path / "other")


@pytest.mark.parametrize("name", [REVIEW_FILE, BUSINESS_FILE])
def test_an_existing_file_is_kept(tmp_path: Path, name: str) -> None:
    (tmp_path / name).write_bytes(b"real")
    with pytest.raises(YelpfeError, match="already exists"):
        generate(tmp_path, reviews=10)
    assert contents(tmp_path) == {name: b"real"}


def test_a_file_that_arrives_during_the_run_is_kept(tmp_path: Path) -> None:
    def download(_: int) -> None:
        (tmp_path / REVIEW_FILE).write_bytes(b"real")

    with pytest.raises(YelpfeError, match="already exists"):
        generate(tmp_path, reviews=10, on_progress=download)
    assert contents(tmp_path) == {REVIEW_FILE: b"real"}


def test_overwrite_replaces_only_the_two_files(tmp_path: Path) -> None:
    (tmp_path / REVIEW_FILE).write_bytes(b"old")
    (tmp_path / "notes.txt").write_bytes(b"mine")
    generate(tmp_path, reviews=10, overwrite=True)
    assert len(read_records(tmp_path / REVIEW_FILE)) == 10
    assert set(contents(tmp_path)) == {REVIEW_FILE, BUSINESS_FILE, "notes.txt"}


def test_an_interrupted_run_changes_nothing(tmp_path: Path) -> None:
    def interrupt(_: int) -> None:
        raise KeyboardInterrupt

    (tmp_path / REVIEW_FILE).write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        generate(tmp_path, reviews=10, overwrite=True, on_progress=interrupt)
    assert contents(tmp_path) == {REVIEW_FILE: b"old"}


def test_a_file_in_place_of_the_folder_is_explained(tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    with pytest.raises(YelpfeError, match="Can't write to"):
        generate(tmp_path / "file", reviews=10)


@pytest.mark.parametrize(("reviews", "seed"), [(0, 0), (-5, 0), (10, -1)])
def test_numbers_out_of_range_are_usage_errors(tmp_path: Path, reviews: int, seed: int) -> None:
    with pytest.raises(UsageError, match="at least"):
        generate(tmp_path, reviews=reviews, seed=seed)
    assert contents(tmp_path) == {}
