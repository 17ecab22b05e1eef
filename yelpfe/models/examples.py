"""The labelled rows that a model may learn from, and those it is scored on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.compiled import Array
from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.models.lanes import Stretch
from yelpfe.store.join import Businesses
from yelpfe.store.scan import Piece, Portion, Scan, in_groups, rows_in
from yelpfe.store.split import Split
from yelpfe.store.targets import Label, Target
from yelpfe.store.view import View

MAX_CLASSES = 50
MAX_NUMERIC_CLASSES = 20
ROWS_PER_TASK = 150_000


class NoLabelsError(YelpfeError):
    """The rows have nothing to learn from: no labels, or the same one throughout."""


class Examples(NamedTuple):
    """Some rows of a table. Kernels take the row numbers, which spares copying the table."""

    table: pa.Table
    rows: Array
    labels: pa.Array  # of those rows

    def where(self, kept: Array) -> "Examples":
        return Examples(self.table, self.rows[kept], self.labels.filter(kept))

    def class_numbers(self, classes: list[Label]) -> Array:
        numbers: Array = pc.index_in(self.labels, pa.array(classes, self.labels.type)).to_numpy().astype(np.int32)
        return numbers


@dataclass(frozen=True)
class Source:
    """Every training task reads through `training`, so nothing of a test row can reach a model."""

    scan: Scan
    target: Target
    split: Split

    @property
    def businesses(self) -> Businesses:
        return Businesses.of(self.scan)

    def training(self, piece: Piece, columns: Iterable[str] = ()) -> Examples:
        return self._side(False, piece, columns)

    def along(self, stretch: Stretch, columns: Iterable[str]) -> Examples:
        table, rows, labels = self.training(stretch.piece, columns)
        return Examples(table, rows[stretch.start : stretch.end], labels[stretch.start : stretch.end])

    def testing(self, piece: Piece, columns: Iterable[str] = ()) -> Examples:
        return self._side(True, piece, columns)

    def _side(self, is_test: bool, piece: Piece, columns: Iterable[str]) -> Examples:
        table = self.scan.read(piece, [self.target.column, self.split.column, *columns])
        labels = self.target.labels(table, self.businesses)
        kept = labels.is_valid().to_numpy(zero_copy_only=False) & (self.split.is_test(table) == is_test)
        return Examples(table, np.flatnonzero(kept), labels.filter(kept))


@dataclass(frozen=True)
class Census:
    """What one look at the labels tells."""

    class_sizes: dict[Label, int]  # in the training rows, in order of class
    pieces: list[Piece]  # that have training rows; `n_rows` counts only those
    n_words: int  # in the training rows

    @property
    def classes(self) -> list[Label]:
        return list(self.class_sizes)

    @property
    def n_rows(self) -> int:
        return sum(self.class_sizes.values())


def take_census(engine: Engine, runner: Runner, view: View, source: Source) -> Census:
    sizes: Counter[Label] = Counter()
    pieces, n_words = [], 0
    with engine.progress("Reading labels", rows_in(view.pieces)) as progress:
        for group, found in runner.map(_count_labels, tasks_over(view.pieces), source):
            for piece, (labels, words) in zip(group, found, strict=True):
                n_words += words
                sizes += labels
                pieces.append(piece._replace(n_rows=labels.total()))
            _check_few(sizes, source.target)
            progress.advance(rows_in(group))
    if len(sizes) < 2:
        have = f"all have the {source.target.name} {next(iter(sizes))!r}" if sizes else f"have no {source.target.name}"
        raise NoLabelsError(
            f"The training rows {have}, so there is nothing to learn. Check --target, --split and the filters."
        )
    return Census(dict(sorted(sizes.items())), [piece for piece in pieces if piece.n_rows], n_words)


def tasks_over(pieces: list[Portion]) -> Iterator[list[Portion]]:
    """Large enough to pay for their sums, and several even in a small store, for workers to share."""
    return in_groups(pieces, min(ROWS_PER_TASK, max(ROWS_PER_TASK // 4, rows_in(pieces) // 8)))


def _count_labels(pieces: list[Piece], source: Source) -> list[tuple[Counter[Label], int]]:
    """For each piece, the training rows of each class, and their words."""
    found = []
    for piece in pieces:
        examples = source.training(piece, ["n_words"])
        values, counts = pc.value_counts(examples.labels).flatten()
        sizes = Counter(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))
        _check_few(sizes, source.target)
        found.append((sizes, int(examples.table["n_words"].to_numpy()[examples.rows].sum())))
    return found


def _check_few(sizes: Counter[Label], target: Target) -> None:
    is_numeric = not isinstance(next(iter(sizes), ""), str)
    if len(sizes) > (limit := MAX_NUMERIC_CLASSES if is_numeric else MAX_CLASSES):
        looks_like = "a quantity" if is_numeric else "a name or an id"
        raise YelpfeError(
            f"{target.name} has more than {limit} different values, so it is {looks_like} rather than a class. "
            "Choose a --target with few values."
        )
