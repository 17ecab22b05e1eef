import gzip
import io
import json
import os
import tarfile

import pandas as pd
import pyarrow as pa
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


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "is not"),
        (b'{"user_id": "u", "name": "Ann", "fans": 3}\n', "neither reviews"),
    ],
    ids=["missing", "empty", "image", "users"],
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


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
@pytest.mark.parametrize("given", ["{}/in.json", "file://{}/in.json", "{}/i*.json", "{}"])
def test_a_pipe_is_named_as_one(tmp_path, given):
    os.mkfifo(tmp_path / "in.json")
    with pytest.raises(YelpfeError, match=r"in\.json is a pipe.*Name a file"):
        yelpfe.extract(given.format(tmp_path), tmp_path / "store")


def test_a_folders_other_files_and_subfolders_are_passed_over(tmp_path, write_reviews):
    write_reviews(tmp_path / "in" / "deeper" / "reviews.json", ["deep"])
    (tmp_path / "in" / "terms.pdf").write_bytes(b"%PDF")
    with pytest.raises(YelpfeError, match="no review or business file"):
        yelpfe.extract(tmp_path / "in", tmp_path / "store")
    write_reviews(tmp_path / "in" / "reviews.json", ["shallow"])
    store = yelpfe.extract(tmp_path / "in", tmp_path / "store")
    assert reviews_of(store)["text"].tolist() == ["shallow"]
    assert yelpfe.info(store).passed_over == [(tmp_path / "in" / "terms.pdf").as_posix()]


def test_a_bad_csv_record_is_kept_with_its_line_and_offset(tmp_path):
    data = b'Title\n\nstars,text\n5,"two\nlines"\n4,one,too many\n,,\n3,caf\xe9\nstars,text\n2,NA\n1,\n'
    (file := tmp_path / "in.csv").write_bytes(data)
    store = yelpfe.extract(file, tmp_path / "store", block_size=20)
    assert reviews_of(store)["text"].tolist() == ["two\nlines", "NA", ""]
    rejects = map(json.loads, (tmp_path / "store" / "rejected" / "records.jsonl").read_bytes().splitlines())
    assert [(one["line"], one["offset"], one["reason"][:9]) for one in rejects] == [
        (6, data.index(b"4,"), "width 3 w"),
        (8, data.index(b"3,"), "not UTF-8"),
        (9, data.rindex(b"stars"), "repeats t"),
    ]


def test_too_many_rejects_fail_unless_allowed(tmp_path, write_reviews):
    file = write_reviews(tmp_path / "in.json", ["Good."] * 20 + [{"text": None}] * 11)
    with pytest.raises(YelpfeError, match=r"11 of the 31 read.*--max-rejected\.\n.*no text"):
        yelpfe.extract(file, tmp_path / "store")
    with pytest.raises(YelpfeError, match="Too many"):
        yelpfe.extract(file, tmp_path / "store", max_rejected="30%")
    summary = yelpfe.info(yelpfe.extract(file, tmp_path / "store", max_rejected=11))
    assert (summary.read, summary.reviews, summary.rejected_by_reason) == (31, 20, {"no text": 11})


def test_a_file_of_rejects_fails_early(tmp_path, write_reviews):
    file = write_reviews(tmp_path / "in.json", [{"text": None}] * 3000)
    with pytest.raises(YelpfeError, match=r"Too many records were rejected: \d\d of"):
        yelpfe.extract(file, tmp_path / "store", block_size=5000)
    with pytest.raises(YelpfeError, match="Every record"):
        yelpfe.extract(write_reviews(file, [{"text": None}]), tmp_path / "store")


@pytest.mark.parametrize("form", ["lines", "array", "csv", "gzip", "zstd", "tar"])
def test_a_file_cut_short_fails_unless_allowed(tmp_path, dataset, form):
    lines = (dataset / "yelp_academic_dataset_review.json").read_bytes()
    entry = tarfile.TarInfo("reviews.json")
    entry.size = len(lines)
    data = {
        "lines": lambda: lines,
        "array": lambda: b"[" + b",\n".join(lines.splitlines()) + b"]",
        "csv": lambda: pd.read_json(io.BytesIO(lines), lines=True).to_csv().encode(),
        "gzip": lambda: gzip.compress(lines, 1),
        "zstd": lambda: pa.compress(lines, "zstd", asbytes=True),
        "tar": lambda: entry.tobuf() + lines,
    }[form]()
    (file := tmp_path / "in").write_bytes(data[: len(data) * 3 // 4])
    with pytest.raises(YelpfeError, match="looks incomplete"):
        yelpfe.extract(file, tmp_path / "store")
    summary = yelpfe.info(yelpfe.extract(file, tmp_path / "store", max_rejected=1))
    assert 1800 < summary.reviews == summary.read - summary.rejected < 2400


def test_a_wrong_checksum_fails(tmp_path, layouts):
    data = bytearray((layouts / "download" / "yelp_dataset.tar").read_bytes())
    data[-6] ^= 1
    (file := tmp_path / "in.tar").write_bytes(data)
    with pytest.raises(YelpfeError, match="is damaged"):
        yelpfe.extract(file, tmp_path / "store", max_rejected=5)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda frame: frame.to_json(), "column-oriented"),
        (lambda frame: frame.to_json(indent=2), "column-oriented"),
        (lambda frame: frame.to_json(orient="index"), "index-oriented"),
        (lambda frame: frame.to_json(orient="split"), "split or table"),
        (lambda frame: '{"data": ' + frame.to_json(orient="records") + "}", "wraps its records"),
        (lambda frame: frame.merge(frame[["business_id", "stars"]], on="business_id").to_csv(), "stars=stars_x"),
        (lambda frame: frame.assign(date="01/02/2019").to_csv(), "could be day-first or month-first"),
        (lambda frame: frame.assign(date=["13/02/2019", "02/13/2019"] * 6).to_csv(), "--date-order"),
    ],
)
def test_a_layout_that_is_not_read_is_named_even_in_a_folder(tmp_path, layouts, write_reviews, write, message):
    write_reviews(tmp_path / "in" / "good.json", ["Good."])
    (tmp_path / "in" / "odd").write_bytes(write(pd.read_json(layouts / "reviews" / "2022.json", lines=True)).encode())
    with pytest.raises(YelpfeError, match=message):
        yelpfe.extract(tmp_path / "in", tmp_path / "store")


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)], ids=["plain", "gzip"])
@pytest.mark.parametrize(
    "start", [b'{"text": "a"}\n{"text": "', b'[{"text": "a"}, {"text": "', b'stars,text\n5,a\n4,"']
)
def test_a_huge_record_is_refused(tmp_path, start, pack):
    (file := tmp_path / "in").write_bytes(pack(start + b"a" * (17 << 20) + b'"}]\n'))
    with pytest.raises(YelpfeError, match="over 16 MB"):
        yelpfe.extract(file, tmp_path / "store")


def test_deep_nesting_is_rejected_and_brackets_in_text_are_not(tmp_path, write_reviews):
    nested = [{"extra": json.loads("[" * depth + "]" * depth)} for depth in (99, 100)]
    summary = yelpfe.info(yelpfe.extract(write_reviews(tmp_path / "in.json", ['"[' * 200, *nested]), tmp_path / "s"))
    assert (summary.reviews, summary.rejected_by_reason) == (2, {"nested more than 100 levels deep": 1})


def test_python_cells_are_not_evaluated(tmp_path):
    cell = f"{{'Monday': open('{(tmp_path / 'made').as_posix()}', 'w')}}"
    (file := tmp_path / "in.csv").write_text(f'business_id,name,hours\nb,Bar,"{cell}"\n')
    assert yelpfe.info(yelpfe.extract(file, tmp_path / "store")).unreadable == {"business.hours": 1}
    assert not (tmp_path / "made").exists()


def test_a_manifest_without_a_key_is_damaged(tmp_path, store):
    document = (store.location / "manifest.json").read_json()
    for key in ("parts", "format_version"):
        (tmp_path / "manifest.json").write_text(json.dumps({name: document[name] for name in document if name != key}))
        with pytest.raises(YelpfeError, match="damaged"):
            yelpfe.info(tmp_path)
