"""Every form and release gives the same store."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import yelpfe
from yelpfe import UsageError, YelpfeError

LAYOUTS = Path(__file__).parents[1] / "data" / "layouts"
REVIEWS, BUSINESSES = LAYOUTS / "reviews" / "2022.json", LAYOUTS / "businesses" / "2022.json"


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "two gzip members": lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped({"__MACOSX/._a": b"\0\5", "a": data}),
    "tar": lambda data: tarred({"../../outside": data, "README": b"Read me.\n"}),
    "zip in a tar": lambda data: gzip.compress(tarred({"a.zip": zipped({"a": data})})),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return yelpfe.extract(REVIEWS, tmp_path_factory.mktemp("clean"), hash_bits=10)


@pytest.mark.parametrize("block_size", [300, "32MB"])
@pytest.mark.parametrize("file", sorted((LAYOUTS / "reviews").iterdir()), ids=lambda file: file.name)
def test_every_review_layout_gives_the_same_store(tmp_path, clean, assert_same_store, file, block_size):
    assert_same_store(yelpfe.extract(file, tmp_path, hash_bits=10, block_size=block_size), clean)


@pytest.mark.parametrize("file", sorted((LAYOUTS / "businesses").iterdir()), ids=lambda file: file.name)
def test_every_business_layout_gives_the_expected_businesses(tmp_path, file):
    expected = json.loads((LAYOUTS / "expected-businesses.json").read_bytes())
    store = yelpfe.extract(file, tmp_path, hash_bits=10)
    assert pq.read_table(tmp_path / "businesses.parquet", columns=list(expected[0])).to_pylist() == expected
    assert not yelpfe.info(store).unreadable


@pytest.mark.parametrize("name", ["2022.json", "array.json", "tabs.tsv", "table.parquet", "sheet.xlsx"])
@pytest.mark.parametrize("packer", PACKERS)
def test_any_form_in_any_packing(tmp_path, clean, assert_same_store, packer, name):
    (file := tmp_path / "data").write_bytes(PACKERS[packer]((LAYOUTS / "reviews" / name).read_bytes()))
    assert_same_store(yelpfe.extract(file, tmp_path / "store", hash_bits=10), clean)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "store"]


@pytest.mark.parametrize("name", ["Yelp-JSON.zip", "yelp_dataset.tar"])
def test_the_download_is_read_as_it_comes_and_filtered(tmp_path, cli, name):
    filters = ["--city", "Las Vegas", "--category", " restaurants"]
    summary = cli("features", LAYOUTS / "download" / name, "-o", tmp_path, *filters, "--json").json()
    assert summary.items() >= {"read": 18, "reviews": 4, "businesses": 2, "rejected": 0, "filtered": 12}.items()
    assert {Path(file).stem.rpartition("_")[2] for file in summary["inputs"]} == {"business", "review"}
    assert {Path(file).stem.rpartition("_")[2] for file in summary["passed_over"]} >= {"checkin", "tip", "user"}


def test_a_cluster_reads_a_stream_beside_its_other_work(tmp_path, dataset, store, assert_same_store):
    members = {file.name: file.read_bytes() for file in sorted(dataset.iterdir(), reverse=True)}
    (file := tmp_path / "download.zip").write_bytes(zipped({"data.tar": gzip.compress(tarred(members), 1)}))
    assert_same_store(yelpfe.extract(file, tmp_path / "store", block_size="200kB", workers=1), store)


def test_an_archive_beside_its_unpacked_files_is_not_read_twice(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "all.tar").write_bytes(tarred({"r.json": REVIEWS.read_bytes(), "b.json": BUSINESSES.read_bytes()}))
    (folder / "r.json").write_bytes(REVIEWS.read_bytes())
    summary = yelpfe.info(yelpfe.extract(folder, tmp_path / "store"))
    assert (summary.reviews, summary.businesses, summary.repeated_ids) == (12, 6, {})


def test_a_pattern_finds_files_and_repeated_ids_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("yelpfe.extraction.repeats.HASHES_AT_ONCE", 5)
    summary = yelpfe.info(yelpfe.extract([LAYOUTS / "reviews" / "20*", LAYOUTS / "businesses" / "2017*"], tmp_path))
    assert (summary.reviews, summary.repeated_ids) == (36, {"review_id": 24, "business_id": 6})
    assert len(yelpfe.open(tmp_path).select(city="Tampa")) == 6


def test_tips_are_read_only_when_named_and_get_ids(tmp_path, write_reviews):
    tips = [{"user_id": "u", "business_id": "b", "text": "Go.", "compliment_count": n} for n in (0, 1, 0)]
    reviews = write_reviews(tmp_path / "in" / "reviews.json", ["Fine."])
    (file := tmp_path / "in" / "short.json").write_text("\n".join(map(json.dumps, tips)))
    assert yelpfe.info(yelpfe.extract([file, reviews], tmp_path / "both")).passed_over == [file.as_posix()]
    summary = yelpfe.info(yelpfe.extract(file, tmp_path / "tips"))
    assert (summary.reviews, summary.repeated_ids) == (3, {"review_id": 1})
    assert {"review_id", "stars"} <= set(summary.missing_fields)
    assert summary.unused_fields == ["compliment_count"]


def test_fields_of_other_collections_can_be_named(tmp_path):
    records = [
        {"overall": 5.0, "summary": "Good", "reviewText": "It fits.", "unixReviewTime": 1548633600},
        {"overall": 1.0, "summary": "Bad", "unixReviewTime": 1548633600123},
    ]
    (file := tmp_path / "in.json").write_text("\n".join(map(json.dumps, records)))
    field = {"text": "summary+reviewText", "stars": "overall", "date": "unixReviewTime"}
    yelpfe.extract(file, tmp_path / "store", field=field)
    reviews = pd.read_parquet(tmp_path / "store" / "reviews")
    assert reviews["text"].tolist() == ["Good\nIt fits.", "Bad"]
    assert reviews["stars"].tolist() == [5, 1]
    assert reviews["date"].tolist() == [pd.Timestamp("2019-01-28"), pd.Timestamp("2019-01-28 00:00:00.123")]
    with pytest.raises(YelpfeError, match=r"names 'rating'.*overall"):
        yelpfe.extract(file, tmp_path / "other", field=field | {"stars": "rating"})


def test_a_kept_column_can_be_learnt_and_predicted(tmp_path, cli):
    rows = [("spam", f"win cash {n}") if n % 2 else ("ham", f"see you at {n}") for n in range(80)]
    with (file := tmp_path / "sms.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("label", "message"), *rows])
    store, field = tmp_path / "store", ["--field", "text=message"]
    failed = cli("run", file, "-o", store, *field, "--keep", "label", "--target", "lable")
    assert (failed.status, "store was kept" in failed.stderr) == (1, True)
    assert cli("train", store, "--target", "label", "--model", "nb", "--json").json()["accuracy"] == 1
    predicted = cli("predict", store, file, *field, "--json").json()
    assert (predicted["reviews"], predicted["accuracy"]) == (80, 1)
    with pytest.raises(UsageError, match="n_words"):
        yelpfe.extract(file, store, keep="n_words")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(tmp_path, encoding):
    (file := tmp_path / "in.csv").write_bytes("stars,text\n5,Café\n4,Crème\n".encode(encoding))
    with pytest.raises(YelpfeError, match=f"--encoding {encoding}"):
        yelpfe.extract(file, tmp_path / "store")
    yelpfe.extract(file, tmp_path / "store", encoding=encoding)
    assert pd.read_parquet(tmp_path / "store" / "reviews")["text"].tolist() == ["Café", "Crème"]


@pytest.mark.parametrize(
    "filters", [{"since": "2020", "until": "2021-06"}, {"sample": 0.3, "seed": 4}, {"category": "PIZZA"}], ids=str
)
def test_filters_keep_the_rows_that_a_view_does(tmp_path, dataset, store, filters):
    filtered = yelpfe.extract(dataset, tmp_path, **filters)
    ids = [pa.concat_tables(view.tables(["review_id"])) for view in (filtered, store.select(**filters))]
    assert ids[0].equals(ids[1])
    for file in yelpfe.info(filtered).files:
        assert file.read == file.stored + file.filtered
    with pytest.raises(YelpfeError, match="other settings"):
        yelpfe.extract(dataset, tmp_path)


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"city": "Las Vgas"}, "Did you mean 'Las Vegas'"),
        ({"city": "Reno", "category": "Pizza"}, "No business matches"),
        ({"since": "2100"}, "No review matches"),
    ],
)
def test_a_filter_that_matches_nothing_says_so(tmp_path, filters, message):
    with pytest.raises(YelpfeError, match=message):
        yelpfe.extract([REVIEWS, BUSINESSES], tmp_path, **filters)


@pytest.mark.parametrize(
    "data",
    [b'stars,text\n5,"\\"Hot\\", they said"\n4,"\\"Cold"\n', b'stars\ttext\n5\t"Hot", they said\n4\t"Cold\n'],
    ids=["Spark's backslashes", "TSV without quoting"],
)
def test_other_ways_of_quoting(tmp_path, data):
    (tmp_path / "in").write_bytes(data)
    yelpfe.extract(tmp_path / "in", tmp_path / "store")
    assert pd.read_parquet(tmp_path / "store" / "reviews")["text"].tolist() == ['"Hot", they said', '"Cold']
