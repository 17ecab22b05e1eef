"""The client's side of reading: hands out the blocks of all inputs, and keeps the books on them."""

import contextlib
import math
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Self

from yelpfe.engine import Engine, Needs, Runner
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.sources.account import SHOWN_REJECTS, Account
from yelpfe.sources.blocks import Block
from yelpfe.sources.discovery import InputFile, Inputs, nothing_found
from yelpfe.sources.rejects import CUT_SHORT, Reject, looks_incomplete
from yelpfe.sources.source import Source
from yelpfe.sources.spool import Findings, Spool

SPOOL_PREFIX = "spool-"
# To fail early, the rows still to come are overestimated: no job is stopped that would have ended within its limit.
SAFETY_FACTOR, SHORTEST_RECORD = 4, 100


class Intake(contextlib.AbstractContextManager["Intake"]):
    """Leaving it removes the spool, which also stops a producer that is still at work."""

    def __init__(self, inputs: Inputs, block_size: int, work: Location) -> None:
        self.inputs, self._block_size, self._work = inputs, block_size, work
        self._spool = work / f"{SPOOL_PREFIX}{uuid.uuid4().hex}"
        self._n_passes = self._read = self._rejected = self._bytes_done = 0
        self._entries: dict[str, tuple[Block, Account]] = {}
        self._sources = {file.url: [file.source] if file.source else [] for file in inputs.files}
        self.n_bytes = sum(file.size for file in inputs.files)
        self.passed_over = dict(inputs.passed_over)
        self.cut_short: list[str] = []

    def __enter__(self) -> Self:
        for child in self._work.children():
            if child.name.startswith(SPOOL_PREFIX):  # of a run that was killed
                child.remove_folder()
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.remove_folder()

    @property
    def sources(self) -> list[Source]:
        """In input order. Those within archives are known once their blocks have been handed out."""
        return [source for sources in self._sources.values() for source in sources]

    def runner(
        self, engine: Engine, writes: Location | None = None, disk: int = 0, modules: tuple[str, ...] = ()
    ) -> Runner:
        n_bytes = self.inputs.unpacked_size
        needs = Needs(
            reads={file.url: file.size for file in self.inputs.files}, writes=writes, disk=disk, modules=modules
        )
        return engine.runner(math.ceil(n_bytes / self._block_size), n_bytes, needs)

    def blocks(
        self, runner: Runner, kinds: tuple[str, ...], is_finished: Callable[[str], bool] | None = None
    ) -> Iterator[Block]:
        """Lazily, in input order. A spooled block that `is_finished`, by its name, is handed out without its data."""
        self._n_passes += 1
        folder, reading = self._spool / str(self._n_passes), self.inputs.reading
        unpacked = frozenset((Location(file.url).name, file.size) for file in self.inputs.files if file.source)
        for number, file in enumerate(self.inputs.files):
            if not file.may_hold(kinds):
                continue
            if (blocks := self._cut(file, number)) is not None:
                yield from blocks
            else:
                spool = Spool(folder, file, number, reading, self._block_size, kinds, unpacked, is_finished)
                yield from spool.blocks(runner, lambda findings: self._note(file, findings))  # noqa: B023
        if not self.sources:
            raise nothing_found(", ".join(self._sources), self.passed_over)

    def _cut(self, file: InputFile, number: int) -> list[Block] | None:
        if not file.source or not file.is_plain:
            return None
        extents = file.source.form.extents(Location(file.url), file.size, self._block_size)
        if extents is None:
            return None
        share = file.size / extents[-1].end if extents else 0
        return [
            Block(f"{number:05}-00000-{n:07}", file.source, extent, round((extent.end - extent.start) * share))
            for n, extent in enumerate(extents)
        ]

    def _note(self, file: InputFile, findings: Findings) -> None:
        if file.is_named and not findings.sources:
            raise nothing_found(file.url, findings.passed_over)
        self._sources[file.url] = findings.sources
        self.passed_over |= findings.passed_over
        if findings.is_cut_short and file.url not in self.cut_short:
            self.cut_short.append(file.url)

    def enter(self, block: Block, account: Account) -> None:
        """Book a finished block. Fails as soon as it is clear that too much is being rejected."""
        self._entries[block.name] = block, account
        self._read, self._rejected = self._read + account.read, self._rejected + account.rejected
        self._bytes_done += block.n_bytes
        if CUT_SHORT in account.reasons and not self.inputs.reading.limit.is_given:
            raise YelpfeError(looks_incomplete(block.source.name, "its last record is cut short"))
        at_this_rate = self._read * self.n_bytes / max(self._bytes_done, 1)
        self._check_limit(max(SAFETY_FACTOR * at_this_rate, self._read + self.inputs.unpacked_size / SHORTEST_RECORD))

    def close_books(self) -> None:
        """When every block has been entered."""
        self._check_limit(self._read)
        for source in self.sources:
            accounts = self._accounts_of(source)
            if (read := sum(one.read for one in accounts)) and read == sum(one.rejected for one in accounts):
                raise YelpfeError(f"Every record of {source.name} was rejected.{self._examples(source)}")
        if not self._read:
            raise YelpfeError(f"{', '.join(self._sources)} is empty: it holds no records.")

    def _accounts_of(self, source: Source) -> list[Account]:
        return [account for block, account in self._entries.values() if block.source.name == source.name]

    def lines_before(self) -> dict[str, int]:
        """For each block, by name and in input order, the lines of its source that precede it."""
        before, seen = {}, Counter[str]()
        for name, (block, account) in sorted(self._entries.items()):
            before[name] = block.source.form.lines_before + seen[name.rpartition("-")[0]]
            seen[name.rpartition("-")[0]] += account.n_lines
        return before

    def _check_limit(self, n_records: float) -> None:
        if not self.inputs.reading.limit.allows(self._rejected, n_records):
            raise YelpfeError(
                f"Too many records were rejected: {self._rejected:,} of the {self._read:,} read. "
                f"Mend the input, or raise --max-rejected.{self._examples()}"
            )

    def _examples(self, source: Source | None = None) -> str:
        """By byte where there is one: line numbers are unsure until all earlier blocks are in."""
        rejects = [
            Reject(**reject).after(before)
            for name, before in self.lines_before().items()
            for reject in self._entries[name][1].first_rejects
            if source is None or reject["file"] == source.name
        ]
        return "".join(
            f"\n  {one.file}, {f'record {one.line:,}' if one.offset is None else f'byte {one.offset:,}'}: "
            f"{one.reason}: {one.record!r}"
            for one in rejects[:SHOWN_REJECTS]
        )
