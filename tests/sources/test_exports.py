"""What pandas, R, SQL and hand edits do to a table is read rightly, or set aside with its cause."""

import gzip
import json
import uuid

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import yelpfe
from yelpfe import YelpfeError
from yelpfe.sources.dialect import HEAD_BYTES
from yelpfe.sources.intake import Intake

YELP_ID = "a" * 22


@pytest.fixture
def extract(tmp_path):
    def run(content, **options):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return yelpfe.extract(tmp_path / "in", tmp_path / "store", hash_bits=8, **options)

    return run


def column(store, name):
    return pd.read_parquet((store.location / "reviews").url)[name].tolist()


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('"text"\t"stars"\n"1"\t"a"\t5\n"2"\t"\\"b\\"\nc"\t1\n', ["a", '"b"\nc']),
        ("text,stars\na,5,\nb,1,\n", ["a", "b"]),
        ("Search in,text\n\nreview_id,stars,text\nr,5,a\n", ["a"]),
        ('stars,text\n5,"a \\"b\\" :\\ c \\\\"\n', ['a "b" :\\ c \\']),
        ("stars,text\n5,a\0b\n", ["a\0b"]),
    ],
    ids=["R's row names", "trailing separators", "a title that names a field", "a lone backslash", "NUL"],
)
def test_tables(extract, content, texts):
    assert column(extract(content), "text") == texts


def test_an_unquoted_separator_is_not_taken_for_a_row_name(extract):
    with pytest.raises(YelpfeError, match="width 3"):
        extract("stars,text\n5,good, really\n")


def test_one_column_with_a_space_in_its_name(extract):
    assert column(extract("Review Text\ngood\n", field="text=Review Text"), "text") == ["good"]


def test_tsv_without_quoting_keeps_late_opening_quotes(extract):
    texts = ['say "hi" ' + "x" * HEAD_BYTES, '"Hello', "b", '"A" c']
    assert column(extract("stars\ttext\n" + "".join(f"5\t{text}\n" for text in texts)), "text") == texts


@pytest.mark.parametrize("record", ['4,"good\n3,ok\n2,"bad"', '4,"a "b" c"'])
def test_a_stray_quote_rejects_and_never_joins_records(extract, record):
    store = extract(f'stars,text\n5,"a" \n{record}\n1,b\n')
    assert column(store, "stars") == [5, 1]
    assert json.loads((store.location / "rejected" / "records.jsonl").read_bytes())["record"] == record


@pytest.mark.parametrize("second", ["stars", "stars.1", "stars_right"])
def test_stars_twice_is_a_merged_table(extract, second):
    content = f"name,stars,text,{second}\nCafe,4.0,bad,1\n"
    with pytest.raises(YelpfeError, match="merged table"):
        extract(content)
    assert column(extract(content, field={"stars": "stars (4)" if second == "stars" else second}), "stars") == [1]


@pytest.mark.parametrize(
    ("document", "named"),
    [
        ({"meta": {"n": 1}, "data": [{"text": "a"}]}, "wraps its records"),
        ({"text": {YELP_ID: "a"}}, "column-oriented"),
        ({YELP_ID: {"text": "a"}}, "index-oriented"),
    ],
)
def test_documents_are_named(extract, document, named):
    with pytest.raises(YelpfeError, match=named):
        extract(json.dumps(document))


@pytest.mark.parametrize("cell", ["['Pizza'\n \"Men's Clothing\"]", 'c("Pizza", "Men\'s Clothing")'])
def test_lists_from_numpy_and_r(extract, cell):
    table = pd.DataFrame({"business_id": ["a", "b"], "name": "Cafe", "categories": [cell, "character(0)"]})
    assert list(map(list, extract(table.to_csv()).businesses()["categories"])) == [["Pizza", "Men's Clothing"], []]


def test_parquet_with_bytes_and_uuids(extract):
    ids = [uuid.UUID(int=2**128 - n) for n in (1, 2)]
    table = pa.table({"review_id": pa.array([one.bytes for one in ids], pa.uuid()), "text": [b"caf\xe9", b"fine"]})
    pq.write_table(table, sink := pa.BufferOutputStream())
    store = extract(sink.getvalue().to_pybytes())
    assert (column(store, "review_id"), yelpfe.info(store).rejected) == ([str(ids[1])], 1)


def test_parquet_with_string_views(extract):
    views = pa.array([None, "fine"], pa.string_view())
    pq.write_table(pa.table({"text": views, "user_id": views}), sink := pa.BufferOutputStream())
    assert column(extract(sink.getvalue().to_pybytes()), "user_id") == ["fine"]


def test_a_kept_class_is_the_same_with_gaps_in_its_column(extract):
    assert column(extract("text,label\na,1.0\nb,1\nc,1.5\n", keep="label"), "label") == ["1", "1", "1.5"]


def test_predict_on_a_cluster_spools_where_the_model_is(tmp_path, extract, monkeypatch):
    from distributed import Client

    content = "text,stars\n" + "".join(f"good {n},5\nbad {n},1\n" for n in range(50))
    yelpfe.train(store := extract(content))
    (tmp_path / "new.gz").write_bytes(gzip.compress(content.encode()))
    folders = []
    monkeypatch.setattr("yelpfe.models.prediction.Intake", lambda *given: folders.append(given[2]) or Intake(*given))
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        assert yelpfe.predict(store, tmp_path / "new.gz", output=tmp_path / "p.csv", scheduler=client).reviews == 100
    assert [folder.parent for folder in folders] == [store.location / "models" / "default"]
