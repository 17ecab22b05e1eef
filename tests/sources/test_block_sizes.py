"""What becomes of a record does not depend on where the file is cut. fuzz/run.py runs these for longer."""

import contextlib
import csv
import gzip
import io
import json

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from yelpfe import YelpfeError
from yelpfe.engine.runner import InlineRunner
from yelpfe.location import Location
from yelpfe.sources.account import Account
from yelpfe.sources.discovery import discover
from yelpfe.sources.intake import Intake
from yelpfe.sources.options import Reading

texts = st.text('ab ,;"\\\n\r{}[]é\u2028', max_size=12)
odd_values = st.sampled_from([None, True, 3, 4.0, 1.234, 10**30, float("nan"), "4", "", "NA", [1], {"a": 1}, "\ud800"])
dates = st.sampled_from(["2019-01-28", "2019-01-28T10:00:00Z", "0000-01-01 00:00:00", "2019/1/28", 1548633600, "x"])
records = st.fixed_dictionaries(
    {"text": texts | odd_values},
    optional={"review_id": texts | odd_values, "stars": odd_values, "cool": odd_values, "date": dates | odd_values},
)
scraps = st.sampled_from(
    [b"{", b"}", b"[", b"]", b'"', b'""', b",", b"\\", b"\n", b"\r", b"\xff", b"\xef\xbb\xbf", b" "]
)
noise = st.lists(scraps | st.sampled_from([b"a", b"5", b"null", b'{"text":"a","stars":Inf}']), max_size=8).map(b"".join)
sizes = st.integers(1, 200)


def outcome(folder, data, block_size):
    """The rows, the rejects and the unreadable values, or the message."""
    (folder / "in").write_bytes(data)
    tables, rejects, account = [], [], Account()
    try:
        inputs = discover(folder / "in", Reading.of({"max_rejected": "100%"}))
        with Intake(inputs, block_size, Location.of(folder)) as intake:
            for block in intake.blocks(InlineRunner(), ("review",)):
                for batch in block.batches(account):
                    tables.append(batch.table)
                    rejects += [(reject.offset, reject.reason, reject.record) for reject in batch.rejects]
    except YelpfeError as error:
        return str(error)
    rows = pa.concat_tables(tables).to_pylist() if tables else []
    assert account.read == len(rows) + len(rejects)
    return rows, rejects, account.unreadable


def texts_of(folder, data, block_size):
    rows, rejects, _ = outcome(folder, data, block_size)
    assert not rejects
    return [row["text"] for row in rows]


@given(lines=st.lists(records.map(lambda record: json.dumps(record).encode()) | noise, max_size=8), size=sizes)
def test_json_lines(tmp_path, lines, size):
    data = b"\n".join([b'{"text": "a", "stars": 1}', *lines])
    assert (
        outcome(tmp_path, data, size) == outcome(tmp_path, data, 10**6) == outcome(tmp_path, gzip.compress(data), size)
    )


@given(
    items=st.lists(records.map(lambda record: json.dumps(record, indent=1).encode()) | noise, max_size=8), size=sizes
)
def test_json_arrays(tmp_path, items, size):
    data = b",\n".join([b'[{"text": "a"}', *items]) + b"]"
    assert outcome(tmp_path, data, size) == outcome(tmp_path, data, 10**6)


@given(lines=st.lists(noise | noise.map(lambda cell: b'4,"' + cell + b'"'), max_size=8), size=sizes)
def test_csv(tmp_path, lines, size):
    data = b"\n".join([b"stars,text", b"5,a", *lines])
    assert outcome(tmp_path, data, size) == outcome(tmp_path, data, 10**6)


@given(some=st.lists(texts, min_size=1, max_size=8), separator=st.sampled_from(",;\t|"), size=sizes)
def test_any_text_comes_through_csv(tmp_path, some, separator, size):
    csv.writer(table := io.StringIO(), delimiter=separator).writerows(
        [("stars", "text"), *((5, text) for text in some)]
    )
    assert texts_of(tmp_path, table.getvalue().encode(), size) == some


@given(some=st.lists(texts, min_size=1, max_size=8), indent=st.sampled_from([None, 0, 2]), size=sizes)
def test_any_text_comes_through_an_array(tmp_path, some, indent, size):
    data = json.dumps([{"text": text, "tags": [{}]} for text in some], indent=indent, ensure_ascii=False)
    assert texts_of(tmp_path, data.encode(), size) == some


@given(data=st.data(), size=sizes)
def test_a_damaged_file_of_any_layout_gives_rows_or_a_message(tmp_path, layouts, data, size):
    files = sorted(file for file in layouts.glob("*/*") if file.is_file())
    content = bytearray(data.draw(st.sampled_from(files)).read_bytes())
    for at in data.draw(st.lists(st.integers(0, len(content)), max_size=3)):
        content[at : at + 1] = data.draw(noise)
    (tmp_path / "in").write_bytes(content)
    with contextlib.suppress(YelpfeError):
        inputs = discover(tmp_path / "in", Reading.of({}))
        with Intake(inputs, 5 * size, Location.of(tmp_path)) as intake:
            for block in intake.blocks(InlineRunner(), ("review", "business")):
                batches = list(block.batches(account := Account()))
                assert account.read == sum(len(batch.table) + len(batch.rejects) for batch in batches)
