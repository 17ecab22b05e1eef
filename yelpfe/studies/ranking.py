"""Columns ranked by their correlation with a target, and pruned of those that repeat a stronger one."""

import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from yelpfe.compiled import Array
from yelpfe.errors import UsageError
from yelpfe.records import as_html
from yelpfe.studies.moments import Moments

if TYPE_CHECKING:
    import pandas as pd

REDUNDANT_FROM = 0.9


@dataclass(frozen=True)
class RedundantPair:
    stronger: str  # against the target
    weaker: str
    r: float


@dataclass(frozen=True, repr=False)
class Ranking:
    """An r is None where a column does not vary over the rows that have both values."""

    correlations: dict[str, float | None]  # with the target, strongest first
    counts: dict[str, int]  # the rows behind each of those
    matrix: dict[str, dict[str, float | None]]  # of the columns with one another
    redundant: list[RedundantPair]  # closest first
    kept: list[str]  # strongest first; no two of them are redundant

    def __repr__(self) -> str:
        strongest = ", ".join(f"{name} {self.correlations[name]:.2f}" for name in self.kept[:3])
        return f"<{type(self).__name__} of {len(self.correlations)} columns; strongest: {strongest or 'none'}>"

    def _repr_html_(self) -> str:
        return as_html(self.to_pandas(), repr(self))

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each column, strongest first."""
        import pandas as pd

        rows = [(name, r, self.counts[name], name in self.kept) for name, r in self.correlations.items()]
        return pd.DataFrame(rows, columns=["column", "correlation", "count", "kept"])


def check_threshold(redundant_from: float) -> None:
    if not 0 < redundant_from <= 1:
        raise UsageError(f"--redundant-from takes a correlation above 0 and up to 1, not {redundant_from}.")


def rank(names: list[str], moments: Moments, redundant_from: float, with_target: Array | None = None) -> Ranking:
    """`moments` are of the named columns and then the target, unless its correlations come as `with_target`."""
    between = moments.correlations()
    if with_target is None:
        with_target, counts = between[-1, :-1], moments.counts[-1, :-1]
    else:
        counts = moments.counts.diagonal()
    strongest_first = sorted(_by_name(names, with_target).items(), key=lambda item: -_strength(item[1]))
    correlations = dict(strongest_first)
    matrix = {name: _by_name(names, row) for name, row in zip(names, between, strict=False)}
    redundant = [
        RedundantPair(stronger, weaker, r)
        for stronger, weaker in itertools.combinations(correlations, 2)
        if (r := matrix[stronger][weaker]) is not None and _strength(r) >= redundant_from
    ]
    redundant.sort(key=lambda pair: -_strength(pair.r))
    n_rows = dict(zip(names, map(int, counts), strict=True))
    return Ranking(correlations, n_rows, matrix, redundant, _pruned(correlations, redundant))


def _by_name(names: list[str], correlations: Array) -> dict[str, float | None]:
    return {name: None if math.isnan(r) else r for name, r in zip(names, correlations.tolist(), strict=False)}


def _strength(r: float | None) -> float:
    """Rounded, so that the last bits of a sum decide neither a tie nor whether a copy reaches a threshold of 1."""
    return -1 if r is None else round(abs(r), 10)


def _pruned(correlations: dict[str, float | None], redundant: list[RedundantPair]) -> list[str]:
    """A column goes only for one that stays, so a chain of near copies does not shrink to its first link."""
    kept: list[str] = []
    for name, r in correlations.items():
        if r is not None and not any(pair.weaker == name and pair.stronger in kept for pair in redundant):
            kept.append(name)
    return kept
