"""Deals the training rows to shards, and mixes each shard's batches from across the whole store.

The rows, in order, are cut into equal stretches called lanes. A shard reads several, evenly spread, and each batch
takes the next rows of all of them. So a file sorted by stars or date trains as well as a shuffled one, each piece is
read about once, and the batches depend on the training rows alone: not on block size, workers or test rows. The same
holds for a sample of them.
"""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, Self, TypeVar

from yelpfe.store.scan import Piece, rows_in
from yelpfe.text.strings import offsets_of

LANES_PER_SHARD = 12
RUNS_PER_SAMPLE = 48


class Stretch(NamedTuple):
    """The training rows of a piece from `start` to `end`."""

    piece: Piece
    start: int
    end: int

    @property
    def n_rows(self) -> int:
        return self.end - self.start

    def __str__(self) -> str:
        return str(self.piece)


class Sliceable(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Self: ...


Chunk = TypeVar("Chunk", bound=Sliceable)
Lane = list[Stretch]


def deal(pieces: list[Piece], n_shards: int) -> list[list[Lane]]:
    """Each shard's lanes. A piece's `n_rows` counts its training rows."""
    n_rows, n_lanes = rows_in(pieces), n_shards * LANES_PER_SHARD
    lanes = _lanes(pieces, itertools.pairwise(n_rows * lane // n_lanes for lane in range(n_lanes + 1)))
    return [lanes[shard::n_shards] for shard in range(n_shards)]


def spread(pieces: list[Piece], n_wanted: int) -> list[Stretch]:
    """Every row or, if there are more than wanted, that many in runs spaced evenly from the first row to the last."""
    n_rows, length = rows_in(pieces), n_wanted // RUNS_PER_SAMPLE
    if n_rows <= n_wanted:
        return [Stretch(piece, 0, piece.n_rows) for piece in pieces]
    starts = ((n_rows - length) * run // (RUNS_PER_SAMPLE - 1) for run in range(RUNS_PER_SAMPLE))
    return [stretch for lane in _lanes(pieces, ((start, start + length) for start in starts)) for stretch in lane]


def _lanes(pieces: list[Piece], bounds: Iterable[tuple[int, int]]) -> list[Lane]:
    offsets = offsets_of([piece.n_rows for piece in pieces]).tolist()
    return [
        [
            Stretch(pieces[i], max(start - offsets[i], 0), min(end, offsets[i + 1]) - offsets[i])
            for i in range(bisect.bisect_right(offsets, start) - 1, bisect.bisect_left(offsets, end))
        ]
        for start, end in bounds
    ]


def mix(lanes: list[Lane], load: Callable[[Stretch], Chunk], batch_rows: int) -> Iterator[list[Chunk]]:
    """Batches of `batch_rows` rows, each as a list of chunks for the caller to join."""
    streams = [_regroup(map(load, lane), max(1, batch_rows // len(lanes))) for lane in lanes]
    for shares in itertools.zip_longest(*streams, fillvalue=()):
        yield [chunk for share in shares for chunk in share]


def _regroup(chunks: Iterable[Chunk], n_rows: int) -> Iterator[list[Chunk]]:
    share: list[Chunk] = []
    room = n_rows
    for chunk in chunks:
        start, size = 0, len(chunk)
        while start < size:
            taken = min(room, size - start)
            share.append(chunk[start : start + taken])
            start, room = start + taken, room - taken
            if not room:
                yield share
                share, room = [], n_rows
    if share:
        yield share
