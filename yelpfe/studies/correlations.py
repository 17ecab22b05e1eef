"""`correlate`: the review statistics against a target, in one streaming pass."""

import functools
import operator
from dataclasses import dataclass
from typing import Literal, Self, Unpack

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.location import PathLike
from yelpfe.store.join import Businesses
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.targets import Names, Target
from yelpfe.store.view import View, as_view
from yelpfe.studies.moments import Moments, as_floats
from yelpfe.studies.ranking import REDUNDANT_FROM, Ranking, check_threshold, rank

ROWS_PER_TASK = 200_000
MAX_CLASSES = 5_000  # more than Yelp has cities
FIRST_STATISTIC = "n_words"


@dataclass(frozen=True, repr=False)
class Correlations(Ranking):
    """The measure is Pearson's r or, for over two named classes, the correlation ratio eta, which has no sign."""

    target: str
    measure: Literal["r", "eta"]
    positive: str | None  # of two named classes, the one that counts as 1


@dataclass(frozen=True)
class _Sums:
    """Over the rows that have a label. One that is a number is the last column of `moments`."""

    moments: Moments
    classes: dict[str, Array]  # for a label that is a name: its number of rows, then each statistic's sum

    def __post_init__(self) -> None:
        if len(self.classes) > MAX_CLASSES:
            raise YelpfeError(f"The target has over {MAX_CLASSES:,} different values. Choose one with fewer classes.")

    def __add__(self, other: Self) -> Self:
        added = {label: sums + self.classes.get(label, 0) for label, sums in other.classes.items()}
        return type(self)(self.moments + other.moments, self.classes | added)


def correlate(
    store: PathLike | View,
    target: str = "stars",
    *,
    group: Names = None,
    against: Names = None,
    redundant_from: float = REDUNDANT_FROM,
    **compute: Unpack[ComputeOptions],
) -> Correlations:
    """Rank the review statistics by their correlation with `target`, and prune those that repeat a stronger one."""
    check_threshold(redundant_from)
    view, wanted = as_view(store), Target.of(target, group, against)
    wanted.check(view.schema, Businesses.of(view.scan))
    names = [name for name in _statistics(view.schema) if name != wanted.column]
    sums = _sum_view(view, wanted, names, compute)
    if sums is None or not sums.moments.counts.any():
        raise YelpfeError(f"No review here has a value for {target!r}. Choose another target, or drop a filter.")
    positive = _positive(wanted, list(sums.classes)) if len(sums.classes) == 2 else None
    ranking = rank(names, sums.moments, redundant_from, _against_classes(sums, positive) if sums.classes else None)
    if not ranking.kept:
        raise YelpfeError(f"These reviews don't vary in {target!r}, or in any statistic. Take more, or another target.")
    return Correlations(
        **vars(ranking), target=target, measure="eta" if len(sums.classes) > 2 else "r", positive=positive
    )


def _statistics(schema: pa.Schema) -> list[str]:
    """The numbers measured on the text. They follow the record's own fields, and are never null."""
    measured = list(schema)[schema.names.index(FIRST_STATISTIC) :]
    return [field.name for field in measured if pa.types.is_primitive(field.type)]


def _sum_view(view: View, target: Target, names: list[str], compute: ComputeOptions) -> _Sums | None:
    """Not a tree sum: floats must add up in one order, however many workers there are."""
    total = None
    with open_engine(compute) as engine, engine.progress("Correlating", rows_in(view.pieces)) as progress:
        tasks = in_groups(view.pieces, ROWS_PER_TASK)
        for pieces, sums in engine.runner(*view.extent).map(_sum_pieces, tasks, view.scan, target, names):
            progress.advance(rows_in(pieces))
            total = sums if total is None else total + sums
    return total


def _sum_pieces(pieces: list[Piece], scan: Scan, target: Target, names: list[str]) -> _Sums:
    tables = (scan.read(piece, [*names, target.column]) for piece in pieces)
    sums = (_sum(table.select(names), target.labels(table, Businesses.of(scan))) for table in tables)
    return functools.reduce(operator.add, sums)


def _sum(statistics: pa.Table, labels: pa.Array) -> _Sums:
    statistics, labels = statistics.filter(labels.is_valid()), labels.drop_null()
    if pa.types.is_primitive(labels.type):
        return _Sums(Moments.of(as_floats(statistics.append_column("label", labels))), {})
    values, distinct = as_floats(statistics), labels.cast(pa.string()).dictionary_encode()
    codes = distinct.indices.to_numpy()
    by_class = np.column_stack([np.bincount(codes), *(np.bincount(codes, column) for column in values.T)])
    return _Sums(Moments.of(values), dict(zip(distinct.dictionary.to_pylist(), by_class, strict=True)))


def _positive(target: Target, classes: list[str]) -> str:
    """The class of `--group`, as in the hours study, or else the one that sorts last."""
    of_group = (" or ".join(target.group), *target.group) if target.group else ()
    return next((label for label in of_group if label in classes), max(classes))


def _against_classes(sums: _Sums, positive: str | None) -> Array:
    """eta² is the share of a statistic's variance that lies between the classes. For two, eta is the size of r."""
    by_class = np.array(list(sums.classes.values()))
    sizes, totals = by_class[:, :1], by_class[:, 1:]
    if len(sizes) < 2:
        return np.full(totals.shape[1], np.nan)
    offsets = totals / sizes - totals.sum(axis=0) / sizes.sum()
    eta: Array = np.sqrt((sizes * offsets**2).sum(axis=0) / sums.moments.spreads().diagonal()).clip(max=1)
    return eta if positive is None else np.copysign(eta, offsets[list(sums.classes).index(positive)])
