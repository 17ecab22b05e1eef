import json

import pandas as pd
import pytest

import yelpfe
from yelpfe import YelpfeError

BAD_LINES = {
    b"null": "not a JSON object",
    b'{"review_id": "x", "text": "cut sho': "not valid JSON",
    b'{"review_id": "x", "text": "caf\xe9"}': "not UTF-8",
    b'{"review_id": "x", "stars": 3}': "no text",
    b'{"review_id": "x", "text": "a"} {"review_id": "y", "text": "b"}': "not valid JSON",
}


@pytest.fixture(autouse=True)
def _no_cluster(monkeypatch):
    monkeypatch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10**9)


def reviews_of(store):
    return pd.read_parquet((store.location / "reviews").url)


@pytest.mark.parametrize("block_size", [60, 400, "32MB"])
def test_a_bad_line_is_kept_with_its_place_and_reason(tmp_path, write_reviews, block_size):
    file = write_reviews(tmp_path / "in.json", ["Café\u2028crème"] * len(BAD_LINES))
    good = file.read_bytes().splitlines()
    data = b"".join(bad + b"\n\n" + line + b"\n" for bad, line in zip(BAD_LINES, good, strict=True))
    file.write_bytes(data)
    store = yelpfe.extract(file, tmp_path / "store", block_size=block_size)

    assert reviews_of(store)["review_id"].tolist() == ["r0", "r1", "r2", "r3", "r4"]
    assert yelpfe.info(store).rejected == len(BAD_LINES)
    rejects = map(json.loads, (tmp_path / "store" / "rejected" / "records.jsonl").read_bytes().splitlines())
    for number, (reject, (line, reason)) in enumerate(zip(rejects, BAD_LINES.items(), strict=True)):
        assert (reject["file"], reject["line"], reject["offset"]) == (file.as_posix(), 3 * number + 1, data.index(line))
        assert reject["reason"].startswith(reason)
        assert reject["record"].encode(errors="surrogateescape") == line


@pytest.mark.parametrize("block_size", [100, "32MB"])
def test_an_unreadable_value_is_null_whatever_its_neighbours(tmp_path, write_reviews, block_size):
    records = [{"stars": 2}, {"stars": 9}, {"stars": "4"}, {"stars": 2.5}, {"stars": 1, "date": "soon"}]
    store = yelpfe.extract(write_reviews(tmp_path / "in.json", records), tmp_path / "store", block_size=block_size)
    assert reviews_of(store)["stars"].fillna(0).tolist() == [2, 0, 4, 0, 1]
    assert yelpfe.info(store).unreadable == {"stars": 2, "date": 1}


@pytest.mark.parametrize("name", ["ascii-escapes.jsonl", "bom-crlf-blank-lines.json", "mixed-types-and-key-order.json"])
def test_other_spellings_of_json_lines_give_the_same_store(tmp_path, layouts, assert_same_store, name):
    assert_same_store(*(yelpfe.extract(layouts / "reviews" / file, tmp_path / file) for file in (name, "2022.json")))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "is not"),
        (b'{"user_id": "u", "business_id": "b", "text": "A tip."}\n', "neither reviews"),
    ],
    ids=["missing", "empty", "image", "tips"],
)
def test_a_wrong_file_gets_one_line_and_no_store(tmp_path, cli, content, reason):
    if content is not None:
        (tmp_path / "in.json").write_bytes(content)
    done = cli("features", tmp_path / "in.json", "-o", tmp_path / "store")
    (line,) = done.stderr.splitlines()
    assert (done.status, done.stdout) == (1, "")
    assert "in.json" in line
    assert reason in line
    assert not (tmp_path / "store").exists()


def test_a_folders_other_files_and_subfolders_are_passed_over(tmp_path, write_reviews):
    write_reviews(tmp_path / "in" / "deeper" / "reviews.json", ["deep"])
    (tmp_path / "in" / "terms.pdf").write_bytes(b"%PDF")
    with pytest.raises(YelpfeError, match="no review or business file"):
        yelpfe.extract(tmp_path / "in", tmp_path / "store")
    write_reviews(tmp_path / "in" / "reviews.json", ["shallow"])
    store = yelpfe.extract(tmp_path / "in", tmp_path / "store")
    assert reviews_of(store)["text"].tolist() == ["shallow"]
    assert yelpfe.info(store).passed_over == [(tmp_path / "in" / "terms.pdf").as_posix()]
