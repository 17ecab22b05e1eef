"""What every format's writer is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa
from numpy.typing import DTypeLike

from yelpfe.engine import Engine, Runner
from yelpfe.location import Location
from yelpfe.store.parquet import counts_from_arrow
from yelpfe.store.scan import Piece, Scan, rows_in
from yelpfe.store.view import View
from yelpfe.store.weighting import Rows, Weighting

Result = TypeVar("Result")


@dataclass(frozen=True)
class Weigher:
    weighting: Weighting
    dtype: DTypeLike

    def __call__(self, reviews: pa.Table) -> Rows:
        return self.weighting.apply(counts_from_arrow(reviews), dtype=self.dtype)


@dataclass(frozen=True)
class Request:
    view: View
    target: Location
    columns: list[str]  # of a review, beside the terms
    weigher: Weigher
    label: str
    engine: Engine
    runner: Runner

    def each(self, title: str, columns: list[str], convert: Callable[..., Result], *shared: Any) -> Iterator[Result]:
        """`convert(reviews, *shared)` from the workers, in order, a few thousand reviews at a time."""
        pieces, handles = self.view.pieces, map(self.runner.share, shared)
        with self.engine.progress(title, rows_in(pieces)) as progress:
            for piece, result in self.runner.map(_converted, pieces, self.view.scan, columns, convert, *handles):
                yield result
                progress.advance(piece.n_rows)


def _converted(piece: Piece, scan: Scan, columns: list[str], convert: Callable[..., Result], *shared: Any) -> Result:
    return convert(scan.read(piece, columns), *shared)
