"""A file or folder on any file system that fsspec knows."""

import contextlib
import errno
import io
import json
import operator
import os
import shutil
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, TypeAlias

import fsspec

from yelpfe.errors import SetbackError, YelpfeError

PathLike: TypeAlias = str | os.PathLike[str]

REMOTE_BUFFER_BYTES = 1 << 20
READ_AHEAD_BYTES = 128 << 10  # Linux may fetch no more than this for one hint


@dataclass(frozen=True)
class Location:
    """Only a URL, so that it can be sent to workers. A local one is an absolute path with forward slashes."""

    url: str

    @classmethod
    def of(cls, path: PathLike) -> Self:
        text = os.fspath(path)
        if text.startswith("file://"):
            from urllib.request import url2pathname  # slow to import, and seldom needed

            text = url2pathname(text.removeprefix("file://"))
        return cls(text.rstrip("/") if "://" in text else Path(text).expanduser().resolve().as_posix())

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.url.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.url

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.url.rpartition("/")[0] or "/")

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    @property
    def fs(self) -> Any:
        if self.is_local:
            return fsspec.filesystem("file")
        try:
            # Other processes write here too, so a remembered listing would be wrong.
            return fsspec.core.url_to_fs(self.url, use_listings_cache=False)[0]
        except (ImportError, ValueError) as error:
            raise YelpfeError(f"Can't open {self}: {error}.") from error

    def exists(self) -> bool:
        return bool(self.fs.exists(self.url))

    def is_folder(self) -> bool:
        return bool(self.fs.isdir(self.url))

    def size(self) -> int:
        return int(self.fs.size(self.url))

    def version(self) -> str:
        """Changes whenever the file is written."""
        details = self.fs.info(self.url)
        stamps = (details.get(key) for key in ("ETag", "etag", "mtime", "LastModified", "created"))
        return str(next(filter(None, stamps), ""))

    def children(self) -> list["Location"]:
        """In order of name; none if the folder is missing."""
        try:
            paths = self.fs.ls(self.url, detail=False)
        except FileNotFoundError:
            return []
        return [self / name for name in sorted(path.rstrip("/").rpartition("/")[2] for path in paths)]

    def open(self, ahead: range = range(0)) -> IO[bytes]:
        """A local disk fetches the bytes `ahead` while the caller works on the first of them."""
        if not self.is_local:
            return io.BufferedReader(self.fs.open(self.url, "rb", cache_type="none"), REMOTE_BUFFER_BYTES)
        file = Path(self.url).open("rb")  # noqa: SIM115 (the caller closes it)
        for start in ahead[::READ_AHEAD_BYTES]:
            _advise(file, "POSIX_FADV_WILLNEED", start, READ_AHEAD_BYTES)
        return file

    def read_bytes(self) -> bytes:
        return bytes(self.fs.cat_file(self.url))

    def read_json(self) -> Any:
        return json.loads(self.read_bytes())

    @contextlib.contextmanager
    def create(self) -> Iterator[IO[bytes]]:
        """Write a file that appears whole or not at all, even if two tasks write it at once."""
        try:
            with self._create_local() if self.is_local else self._create_remote() as file:
                yield file
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise SetbackError(
                    f"The disk is full, so {self} can't be written. Free space and run again."
                ) from error
            raise

    @contextlib.contextmanager
    def _create_local(self) -> Iterator[IO[bytes]]:
        draft = Path(self.parent.url, f".{self.name}.{uuid.uuid4().hex}")
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(self.url)
        finally:
            draft.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _create_remote(self) -> Iterator[IO[bytes]]:
        file = self.fs.open(self.url, "wb", autocommit=False)
        try:
            with file:
                yield file
        except BaseException:
            file.discard()
            raise
        file.commit()

    def start_writeback(self) -> None:
        """Left to itself, the system writes gigabytes in one burst, and reads wait behind it."""
        if self.is_local:
            with self.open() as file:
                _advise(file, "POSIX_FADV_DONTNEED", 0, self.size())  # unwritten pages stay in the cache

    def write_bytes(self, data: bytes) -> None:
        with self.create() as file:
            file.write(data)

    def write_json(self, document: Any) -> None:
        self.write_bytes(json.dumps(document, indent=1, default=operator.index).encode())  # for NumPy's integers

    def check_writable(self) -> None:
        """Before long work whose result goes here."""
        if self.is_local and self.exists() and not os.access(self.url, os.W_OK):
            raise YelpfeError(f"{self} is read-only, so the result can't be saved. Work on a copy.")

    def make_folder(self) -> None:
        """Object stores have no folders, and need none."""
        if self.is_local:
            Path(self.url).mkdir(parents=True, exist_ok=True)

    def move_to(self, target: "Location") -> None:
        """Replaces `target`. Without a rename it is a copy and then a delete, and may be repeated if cut short."""
        if self.is_local:
            Path(self.url).replace(target.url)
        else:
            self.fs.cp_file(self.url, target.url)
            self.remove()

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.fs.rm_file(self.url)

    def remove_folder(self) -> None:
        if self.is_local:
            shutil.rmtree(self.url, ignore_errors=True)
        elif files := self.fs.find(self.url):
            self.fs.rm(files)


def _advise(file: IO[bytes], advice: str, start: int, n_bytes: int) -> None:
    """Only a hint, which macOS, Windows and some file systems don't take."""
    with contextlib.suppress(AttributeError, OSError):
        os.posix_fadvise(file.fileno(), start, n_bytes, getattr(os, advice))
