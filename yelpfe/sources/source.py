"""Recognises one file from its first bytes: its form, and its layout."""

import codecs
import contextlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self

from yelpfe.errors import YelpfeError
from yelpfe.sources import columnar, delimited, jsonlines
from yelpfe.sources.archives import Member
from yelpfe.sources.dialect import find_dialect
from yelpfe.sources.form import Form
from yelpfe.sources.json_scan import OnePerLine
from yelpfe.sources.layout import (
    CompanionError,
    DateOrderError,
    Layout,
    NotOursError,
    Record,
    find_layout,
    fold,
    telling_names,
)
from yelpfe.sources.lines import LONGEST_RECORD, LongRecordError
from yelpfe.sources.options import Reading
from yelpfe.sources.rejects import CUT_SHORT, looks_incomplete
from yelpfe.sources.streams import Stream, as_utf8

HEAD_BYTES = 1 << 20
FORMS = {form.__name__: form for form in (jsonlines.Json, delimited.Delimited, columnar.Parquet)}
ONE_RECORD_A_LINE = 'Save it with one record on each line: in pandas, to_json(orient="records", lines=True).'
ROW_KEY = rb'"(\d+|[\w-]{22})"'  # a number, or one of Yelp's ids
DOCUMENTS = {
    rb'\{\s*"(columns|schema)"\s*:': "is pandas' split or table JSON",
    rb"\{\s*%s\s*:\s*\{" % ROW_KEY: "is pandas' index-oriented JSON",
    rb'\{([^\[{]|\{[^\[{}]*\})*?"(\w+)"\s*:\s*\[\s*\{': 'wraps its records in an object, as in {"data": [...]}',
    rb'\{\s*"[^"]*"\s*:\s*(\{\s*%s\s*:|\[)' % ROW_KEY: "is column-oriented JSON, as pandas writes by default",
    rb"\[\s*\[": "is a JSON array of rows without field names",
}


@dataclass(frozen=True)
class Source:
    """A file, or a member of an archive, that holds reviews or businesses."""

    name: str
    form: Form
    layout: Layout

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"class": type(self.form).__name__}

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        return cls(document["name"], FORMS[document["class"]](**document["form"]), Layout(**document["layout"]))


@contextlib.contextmanager
def open_source(member: Member, reading: Reading) -> Iterator[tuple[Source, Stream]]:
    """The source, and its content from the start, in UTF-8 if it is text."""
    name, stream = member.name, member.stream
    try:
        if stream.peek(len(columnar.MAGIC)) == columnar.MAGIC:
            with stream.seekable_file() as file:
                form, sample = columnar.sample_parquet(file, name)
                yield Source(name, form, find_layout(name, sample, reading)), Stream(file.read, stream.origin, file)
            return
        if stream.peek(4) == b"%PDF":
            raise CompanionError(f"{name} is not data, but a PDF. Give the review or the business file.")
        text = stream if member.is_utf8 else as_utf8(stream, reading.encoding)
        yield _text_source(name, text, reading), text
    except LongRecordError as error:
        raise error.naming(name) from None


def _text_source(name: str, stream: Stream, reading: Reading) -> Source:
    """A longer head is read where the first holds no whole record, or does not settle the order of its dates."""
    with contextlib.suppress(DateOrderError, LongRecordError):
        return _from_head(name, stream, HEAD_BYTES, reading)
    return _from_head(name, stream, LONGEST_RECORD + 1, reading)


def _from_head(name: str, stream: Stream, n_bytes: int, reading: Reading) -> Source:
    head = stream.peek(n_bytes)
    is_all = len(head) < n_bytes
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if not text:
        raise NotOursError(f"{name} is empty. Download or copy it again.")
    _check_encoding(name, head, reading)
    form: Form | None
    if re.match(rb"\[\s*[\[\]{]|\{", text) or re.search(rb'^\{\s*"\w+"\s*:', text[:10_000], re.MULTILINE):
        form, sample = _sample_json(name, text, is_all)
    else:
        form, sample = _sample_table(name, head, is_all, reading)
    return Source(name, form, find_layout(name, sample, reading))


def _sample_table(name: str, head: bytes, is_all: bool, reading: Reading) -> tuple[Form, list[Record]]:
    telling = telling_names(reading)
    table = None if _is_binary(head) else find_dialect(head, telling)
    if not table or not (table.names[1:] or any(fold(n) in telling or re.fullmatch(r"[\w-]+", n) for n in table.names)):
        raise NotOursError(f"{name} is not JSON Lines, a JSON array, CSV, Parquet or a workbook. Check the path.")
    return table, table.sample(head, is_all)


def _sample_json(name: str, head: bytes, is_all: bool) -> tuple[Form, list[Record]]:
    def parse(lines: bytes) -> jsonlines.Parsed:
        return jsonlines.parse_records(lines if is_all else lines[: lines.rfind(b"\n") + 1])

    is_array = re.match(rb"\[\s*(\{|\]\s*$)", head)
    is_spread = re.match(rb"\{\s*\n", head)
    parsed = None if is_array or is_spread else parse(head)
    is_lines = bool(parsed and parsed.records)
    if not parsed or not is_lines:
        parsed = parse(OnePerLine().rewrite(head))
    if not is_array and len(parsed.records) <= 1 and not any(map(_has_own_fields, parsed.records)):
        for pattern, description in DOCUMENTS.items():
            if re.match(pattern, head[:10_000]):
                raise _refusal(head, f"{name} {description}, which is not read. {ONE_RECORD_A_LINE}")
    if parsed.records:
        return jsonlines.Json(is_lines, jsonlines.types_in(parsed.records)), parsed.records
    if not parsed.failures:
        raise NotOursError(f"{name} is empty: it holds no records.") if is_all else LongRecordError(0)
    reason = parsed.failures[min(parsed.failures)]
    if reason == CUT_SHORT:
        raise _refusal(head, looks_incomplete(name, "its first record is cut short"))
    raise _refusal(head, f"{name} is not JSON Lines: its first record is {reason}. {ONE_RECORD_A_LINE}")


def _has_own_fields(record: Record) -> bool:
    """As against one document that holds the whole table."""
    return sum(isinstance(value, str) for value in record.values()) > 2 or isinstance(record.get("text"), str)


def _check_encoding(name: str, head: bytes, reading: Reading) -> None:
    """One damaged line is only a reject. Most of the lines that are not ASCII mean another encoding."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or re.match(rb"(?:[ -~]\0){4}|(?:\0[ -~]){4}", head):
        guess = "utf-16"
    elif head.isascii() or _is_binary(head) or reading.limit.is_given:
        return
    else:
        lines = [line for line in head.splitlines() if not line.isascii()]
        n_bad = sum(line.decode(errors="ignore").encode() != line for line in lines)
        if n_bad <= max(len(lines) / 2, 1):
            return
        guess = "cp1252"
    raise _refusal(head, f"{name} is not UTF-8. Name its encoding, as in --encoding {guess}.")


def _is_binary(head: bytes) -> bool:
    return head.count(0, 0, 256) > 2


def _refusal(head: bytes, message: str) -> YelpfeError:
    """A file that seems meant for us is never passed over for being unreadable."""
    seems_ours = re.search(rb'(?i)business_id|review_id|text[",;\t]', head[:HEAD_BYTES].replace(b"\0", b""))
    return YelpfeError(message) if seems_ours else NotOursError(message)
