"""The files within a file. Members are read as streams; nothing is ever unpacked under a member's name."""

import contextlib
import io
import tarfile
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from yelpfe.errors import YelpfeError
from yelpfe.sources.streams import STEP_BYTES, Origin, Stream, decompressed

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
DEEPEST = 4  # archives within archives


class Member(NamedTuple):
    name: str  # such as /data/Yelp-JSON.zip/yelp_dataset.tar/yelp_academic_dataset_review.json
    stream: Stream
    size: int | None = None
    is_alone: bool = True
    is_utf8: bool = False  # whatever --encoding says


@contextlib.contextmanager
def open_input(origin: Origin) -> Iterator[Stream]:
    with origin.file.open() as file:
        yield Stream(file.read, origin, file)


def is_archive(stream: Stream) -> bool:
    return stream.peek(4) in (*ZIP, OLD_EXCEL) or _is_tar(stream)


def members(outer: Member, depth: int = 0) -> Iterator[Member]:
    """Each is valid until the next is asked for. A file that is no archive is its own one member."""
    outer = outer._replace(stream=decompressed(outer.stream))
    if not is_archive(outer.stream):
        yield outer
        return
    if depth == DEEPEST:
        raise YelpfeError(f"{outer.name} is packed more than {DEEPEST} archives deep. Unpack it first.")
    for member in _tar_members(outer) if _is_tar(outer.stream) else _zip_members(outer):
        yield from members(member, depth + 1)


def _is_tar(stream: Stream) -> bool:
    return stream.peek(265)[257:] in (b"ustar\x0000", b"ustar  \x00")


def _is_clutter(name: str) -> bool:
    return name.rpartition("/")[2].startswith(".") or "__MACOSX/" in name


def _tar_members(outer: Member) -> Iterator[Member]:
    stream, end = outer.stream, 0
    with contextlib.suppress(tarfile.ReadError), tarfile.TarFile(fileobj=stream) as archive:
        while entry := archive.next():
            end = archive.offset
            if entry.isreg() and not _is_clutter(entry.name):
                name = f"{outer.name}/{entry.name.removeprefix('./')}"
                yield Member(name, stream.part(entry.size), entry.size, is_alone=False)
    # tarfile takes a missing or broken header for the end. A whole archive ends in zeros, and then gzip's checksum.
    while rest := stream.read(STEP_BYTES):
        if rest.strip(b"\0"):
            raise YelpfeError(f"{outer.name} is damaged: a member's header is broken. Download or copy it again.")
    if stream.tell() < end + tarfile.BLOCKSIZE or not end:
        stream.origin.note_early_end()


def _zip_members(outer: Member) -> Iterator[Member]:
    is_old_excel = outer.stream.peek(4) == OLD_EXCEL
    with outer.stream.seekable_file() as file:
        try:
            entries = [] if is_old_excel else (archive := zipfile.ZipFile(file)).infolist()
        except zipfile.BadZipFile:
            raise YelpfeError(
                f"{outer.name} looks incomplete: the index at the end of a zip is missing. Download or copy it again."
            ) from None
        if is_old_excel or any(entry.filename == "xl/workbook.xml" for entry in entries):
            from yelpfe.sources.sheets import sheets_as_csv

            sheets = sheets_as_csv(file, outer.name)
            for name, data in sheets.items():
                stream = Stream(io.BytesIO(data).read, outer.stream.origin)
                yield Member(f"{outer.name}/{name}", stream, None, outer.is_alone and len(sheets) == 1, is_utf8=True)
            return
        entries = [entry for entry in entries if not entry.is_dir() and not _is_clutter(entry.filename)]
        for entry in entries:
            name = f"{outer.name}/{entry.filename}"
            with _open_entry(archive, entry, name) as packed:
                stream = Stream(packed.read, outer.stream.origin)
                yield Member(name, stream, entry.file_size, outer.is_alone and len(entries) == 1)


def _open_entry(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str
) -> "contextlib.closing[zipfile.ZipExtFile]":
    try:
        return contextlib.closing(archive.open(entry))  # type: ignore[arg-type]
    except (RuntimeError, zipfile.BadZipFile) as error:  # a password, or a method such as Deflate64
        cause = "it has a password" if entry.flag_bits & 1 else error
        raise YelpfeError(f"{name} can't be read from its zip ({cause}). Unpack it first.") from error
