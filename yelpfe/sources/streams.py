"""Bytes that can only be read forwards: compressed, in an archive, or in another encoding."""

import bz2
import codecs
import contextlib
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa
from isal import igzip, isal_zlib

from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.rejects import looks_incomplete

STEP_BYTES = 1 << 20
DAMAGE: tuple[Any, ...] = (
    EOFError,
    OSError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
# By their first bytes, since Yelp's gzip stream is named .tar. ISA-L inflates about three times as fast as zlib.
DECOMPRESSORS: dict[bytes, Callable[[Any], Callable[[int], bytes]]] = {
    b"\x1f\x8b": lambda stream: igzip.IGzipFile(fileobj=stream, mode="rb").read1,  # type: ignore[no-untyped-call]
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd").read,
    b"\xfd7zXZ\x00": lambda stream: lzma.LZMAFile(stream).read1,  # noqa: SIM115
    **{b"BZh%d1AY&SY" % level: lambda stream: bz2.BZ2File(stream).read1 for level in range(1, 10)},
}


@dataclass
class Origin:
    """The input file that some streams come from."""

    file: Location
    may_be_cut_short: bool
    scratch: Location | None = None  # for copies of members that can't be read as streams
    is_cut_short: bool = False

    def note_early_end(self) -> None:
        if not self.may_be_cut_short:
            raise YelpfeError(looks_incomplete(self.file.url, "it ends in the middle of its data"))
        self.is_cut_short = True


class Stream(io.BufferedIOBase):
    """Reads give all the bytes asked for, so that where a stream is cut never depends on buffering."""

    def __init__(self, read_some: Callable[[int], bytes], origin: Origin, file: IO[bytes] | None = None) -> None:
        self.origin = origin
        self.file = file  # if the stream is all of a plain file
        self._read_some = read_some
        self._ahead = b""
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, position: int, whence: int = 0, /) -> int:
        while self._position < position and self.read(min(position - self._position, STEP_BYTES)):
            pass
        return self._position

    def peek(self, n_bytes: int) -> bytes:
        pieces, missing = [self._ahead] if self._ahead else [], n_bytes - len(self._ahead)
        while missing > 0 and (piece := self._next_piece(missing)):
            pieces.append(piece)
            missing -= len(piece)
        self._ahead = b"".join(pieces)
        return self._ahead[:n_bytes]

    def read(self, n_bytes: int | None = -1, /) -> bytes:
        if n_bytes is None or n_bytes < 0:
            return b"".join(iter(lambda: self.read(STEP_BYTES), b""))
        data = self.peek(n_bytes)
        self._ahead = self._ahead[len(data) :]
        self._position += len(data)
        return data

    def _next_piece(self, n_bytes: int) -> bytes:
        try:
            return self._read_some(n_bytes)
        except DAMAGE as error:
            if getattr(error, "errno", None):  # the system's error, not the data's
                raise
            if not isinstance(error, EOFError) and "Truncated" not in str(error):
                raise YelpfeError(f"{self.origin.file} is damaged ({error}). Download or copy it again.") from error
        self.origin.note_early_end()
        self._read_some = lambda _: b""
        return b""

    def part(self, n_bytes: int) -> "Stream":
        """The next `n_bytes`, which must all be there."""
        end = self._position + n_bytes

        def read_some(wanted: int) -> bytes:
            data = self.read(min(wanted, end - self._position))
            if not data and self._position < end:
                raise EOFError
            return data

        return Stream(read_some, self.origin)

    @contextlib.contextmanager
    def seekable_file(self) -> Iterator[IO[bytes]]:
        """For formats that have their index at the end. A copy has no name, so it can't land anywhere else."""
        if self.file:
            yield self.file
            return
        scratch = self.origin.scratch
        with tempfile.TemporaryFile(dir=scratch.url if scratch and scratch.is_local else None) as copy:
            shutil.copyfileobj(self, copy, STEP_BYTES)
            yield copy


def decompressed(stream: Stream) -> Stream:
    """The stream itself if it is not compressed."""
    head = stream.peek(max(map(len, DECOMPRESSORS)))
    opener = next((opener for magic, opener in DECOMPRESSORS.items() if head.startswith(magic)), None)
    return Stream(_in_growing_steps(opener(stream)), stream.origin) if opener else stream


def as_utf8(stream: Stream, encoding: str) -> Stream:
    if encoding == "utf-8":
        return stream
    pieces = codecs.iterdecode(iter(lambda: stream.read(STEP_BYTES), b""), encoding)

    def read_some(_: int) -> bytes:
        try:
            return next(pieces, "").encode()
        except UnicodeError as error:
            raise YelpfeError(f"{stream.origin.file} is not {encoding} ({error}). Give another --encoding.") from error

    return Stream(read_some, stream.origin)


def _in_growing_steps(read: Callable[[int], bytes]) -> Callable[[int], bytes]:
    """A read that meets the end of a truncated stream loses all that it had. So none is over 1% of what came before."""
    n_read = 0

    def read_some(n_bytes: int) -> bytes:
        nonlocal n_read
        data = read(min(n_bytes, 64 + n_read // 100, STEP_BYTES))
        n_read += len(data)
        return data

    return read_some
