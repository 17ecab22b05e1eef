"""Blocks of a file that can only be read from the start.

One task, the producer, reads the file and writes each block to the spool folder, then a numbered note that describes
it. The client reads only the notes. It writes how many it wants, so the producer stays a few blocks ahead and the disk
holds no more; when that file goes, or stays the same for too long, the producer gives up.
"""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from yelpfe.engine import Runner
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.archives import Member, members, open_input
from yelpfe.sources.blocks import Block
from yelpfe.sources.discovery import InputFile, tips_passed_over
from yelpfe.sources.form import Extent
from yelpfe.sources.layout import NotOursError
from yelpfe.sources.options import Reading
from yelpfe.sources.source import Source, open_source
from yelpfe.sources.streams import Origin, Stream

BLOCKS_AHEAD = 3
STEP_BYTES = 4_000_000  # decides where blocks end, so with another value a stored part could not be repaired
PATIENCE_SECONDS = 30 * 60


class Findings(NamedTuple):
    """What is known of a file only when all of it has been read."""

    sources: list[Source]
    passed_over: dict[str, str]
    is_cut_short: bool


@dataclass(frozen=True)
class Spool:
    folder: Location  # of this run alone
    file: InputFile
    number: int  # of the file among the inputs
    reading: Reading
    block_size: int
    kinds: tuple[str, ...]
    unpacked: frozenset[tuple[str, int]]  # name and size of the other inputs, which an archive may hold again
    is_finished: Callable[[str], bool] | None  # by an earlier run: such a block needs only its note

    @property
    def wanted(self) -> Location:
        return self.folder / f"{self.number:05}.wanted"

    def note(self, position: int) -> Location:
        return self.folder / f"{self.number:05}-{position:07}.note"

    def blocks(self, runner: Runner, on_end: Callable[[Findings], None]) -> Iterator[Block]:
        """The client's side: each block as it appears."""
        self.folder.make_folder()
        self.wanted.write_json(BLOCKS_AHEAD)
        producer = runner.start(spool_blocks, self)
        for position in itertools.count():
            while not self.note(position).exists() and not producer.done():
                runner.keep_watch()
                time.sleep(self._seconds_between_looks)
            if not self.note(position).exists():
                break
            self.wanted.write_json(position + 1 + BLOCKS_AHEAD)
            yield _from_note(self.note(position).read_json())
        on_end(runner.fetch(producer))

    def wait_for_demand(self, position: int) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        with contextlib.suppress(FileNotFoundError):
            while time.monotonic() < deadline:
                if position < self.wanted.read_json():
                    return
                time.sleep(self._seconds_between_looks)
        raise YelpfeError(f"Reading {self.file.url} stopped, as nothing took its blocks. Run the command again.")

    @property
    def _seconds_between_looks(self) -> float:
        return 0.005 if self.folder.is_local else 0.25


def spool_blocks(spool: Spool) -> Findings:
    """Safe to run twice: the same file always gives the same blocks, and one that has its note is not written again."""
    origin = Origin(Location(spool.file.url), spool.reading.limit.is_given, spool.folder)
    sources, passed_over = [], {}
    with open_input(origin) as packed:
        writer = _Writer(spool, packed)
        for number, member in enumerate(members(Member(spool.file.url, packed, is_alone=spool.file.is_named))):
            try:
                if (member.name.rpartition("/")[2], member.size) in spool.unpacked:
                    raise NotOursError(f"{member.name} is among the inputs already, unpacked.")
                with open_source(member, spool.reading) as (source, content):
                    if source.layout.is_tips and not member.is_alone:
                        raise NotOursError(tips_passed_over(member.name))
                    sources.append(source)
                    if source.layout.kind in spool.kinds:
                        writer.write(number, source, content)
            except NotOursError as error:
                passed_over[member.name] = str(error)
    return Findings(sources, passed_over, origin.is_cut_short)


class _Writer:
    def __init__(self, spool: Spool, packed: Stream) -> None:
        self._spool, self._packed = spool, packed
        self._position = self._bytes_read = 0

    def write(self, member: int, source: Source, content: Stream) -> None:
        spool, origin = self._spool, 0
        slices = source.form.slices(content, min(STEP_BYTES, spool.block_size), source.layout)
        for number, first in enumerate(slices):
            spool.wait_for_demand(self._position)
            name = f"{spool.number:05}-{member:05}-{number:07}"
            file, note = spool.folder / f"{name}.block", spool.note(self._position)
            pieces = _up_to(spool.block_size, itertools.chain([first], slices))
            if note.exists() or (spool.is_finished and spool.is_finished(name)):
                size = sum(map(len, pieces))
            else:
                with file.create() as target:
                    size = sum(target.write(piece) for piece in pieces)
            extent = Extent(file.url, 0, size, origin)
            note.write_json({"name": name, "source": source.to_json(), "extent": extent, "n_bytes": self._advance()})
            self._position, origin = self._position + 1, origin + size

    def _advance(self) -> int:
        """The bytes of the input file that were read since the last block."""
        before, self._bytes_read = self._bytes_read, (self._packed.file or self._packed).tell()
        return self._bytes_read - before


def _up_to(n_bytes: int, slices: Iterator[bytes]) -> Iterator[bytes]:
    """Slices fall a little short of their size, so the last need not reach `n_bytes`."""
    for piece in slices:
        yield piece
        n_bytes -= len(piece)
        if n_bytes < len(piece) // 2:
            return


def _from_note(note: dict[str, Any]) -> Block:
    source = Source.from_json(note["source"])
    return Block(note["name"], source, Extent(*note["extent"]), note["n_bytes"], is_spooled=True)
