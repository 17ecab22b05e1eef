"""Which reviews to keep: by their business, their date, or at random."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any, Self, TypedDict, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.arrow import whole
from yelpfe.compiled import Array
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.store.dates import parse_period
from yelpfe.store.hashing import draw
from yelpfe.store.split import Split

BUSINESS_COLUMNS = ["business_id", "city", "state", "categories"]
MOST_REVIEWED = "most-reviewed"  # in place of a business id
SHORT_FORMS = {"saint": "st", "sainte": "ste", "mount": "mt", "fort": "ft"}


class FilterOptions(TypedDict, total=False):
    """Several names for one option mean any of them. `since` and `until` are both inclusive."""

    city: str | Iterable[str] | None
    state: str | Iterable[str] | None
    category: str | Iterable[str] | None
    business: str | Iterable[str] | None
    since: str | date | None
    until: str | date | None
    sample: float | None
    seed: int  # for `sample`


@dataclass(frozen=True)
class Filter:
    """A review must meet every condition that is set."""

    city: tuple[str, ...] = ()
    state: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    business: tuple[str, ...] = ()
    since: datetime | None = None
    before: datetime | None = None
    sample: float | None = None
    seed: int = 0
    training_rows_of: Split | None = None

    @classmethod
    def of(cls, **options: Unpack[FilterOptions]) -> Self:
        if unknown := options.keys() - FilterOptions.__optional_keys__:
            raise UsageError(f"Unknown filter: {', '.join(sorted(unknown))}.")
        since, until, sample = options.get("since"), options.get("until"), options.get("sample")
        if sample is not None and not 0 < sample <= 1:
            raise UsageError(f"--sample takes a fraction above 0 and up to 1, not {sample}.")
        return cls(
            _names(options.get("city"), "city"),
            _names(options.get("state"), "state"),
            _names(options.get("category"), "category"),
            _names(options.get("business"), "business"),
            since=None if since is None else parse_period(since, "--since")[0],
            before=None if until is None else parse_period(until, "--until")[1],
            sample=sample,
            seed=0 if sample is None else options.get("seed", 0),
        )

    def to_json(self) -> dict[str, Any]:
        """The conditions that are set."""
        plain = {datetime: str, tuple: list}
        return {name: plain.get(type(value), type(value))(value) for name, value in asdict(self).items() if value}

    @property
    def needs_businesses(self) -> bool:
        return bool(self.city or self.state or self.category)

    @property
    def chooses_among_reviews(self) -> bool:
        """Whether it may keep some of a business's reviews and drop others."""
        return bool(self.since or self.before or self.sample or self.training_rows_of)

    @property
    def columns(self) -> list[str]:
        """Of a review, that `keeps` looks at."""
        needs = {
            "business_id": self.needs_businesses or self.business,
            "date": self.since or self.before,
            "review_id": self.sample,
        }
        if self.training_rows_of:
            needs[self.training_rows_of.column] = True
        return [name for name, is_needed in needs.items() if is_needed]

    def keeps_businesses(self, businesses: pa.Table) -> Array:
        """A mask. A name that no business has is an error: it is nearly always misspelled."""
        kept = np.ones(len(businesses), bool)
        for option, column in (("city", "city"), ("state", "state"), ("category", "categories")):
            if wanted := getattr(self, option):
                kept &= has_name(whole(businesses[column]), wanted, option, f"--{option}")
        if self.business:
            kept &= is_in(businesses["business_id"], pa.array(self.business))
        return kept

    def business_ids(self, businesses: pa.Table) -> pa.Array:
        return whole(businesses["business_id"].filter(self.keeps_businesses(businesses)))

    def keeps(self, reviews: pa.Table, business_ids: pa.Array | None) -> Array:
        """A mask. `business_ids` is the result of that method, where the filter `needs_businesses`."""
        kept = np.ones(len(reviews), bool)
        if self.needs_businesses or self.business:
            kept &= is_in(reviews["business_id"], business_ids if self.needs_businesses else pa.array(self.business))
        if self.since:
            kept &= reviews["date"].to_numpy() >= np.datetime64(self.since)
        if self.before:
            kept &= reviews["date"].to_numpy() < np.datetime64(self.before)
        if self.sample:
            kept &= draw(reviews["review_id"], f"sample {self.seed}") < self.sample
        if self.training_rows_of:
            kept &= ~self.training_rows_of.is_test(reviews)
        return kept


def is_in(values: pa.Array | pa.ChunkedArray, wanted: pa.Array) -> Array:
    found: Array = pc.is_in(values, wanted, skip_nulls=True).to_numpy(zero_copy_only=False)
    return found


def _names(names: str | Iterable[str] | None, option: str) -> tuple[str, ...]:
    """An empty list is refused: it is usually a search that found nothing, and must not keep every review."""
    if names is None:
        return ()
    listed = (names,) if isinstance(names, str) else tuple(map(str, names))
    if not listed:
        raise UsageError(f"The {option} filter was given no names. Pass None to keep every review.")
    return listed


def has_name(column: pa.Array, wanted: tuple[str, ...], kind: str, option: str) -> Array:
    """For each row, whether its name, or one in its list of names, is wanted. `kind` is city, state or category."""
    is_list = pa.types.is_list(column.type)
    names = column.flatten() if is_list else column
    if not (known := pc.unique(names).drop_null().to_pylist()):
        raise YelpfeError(f"{option} needs businesses that have a {kind}. Give the business file as an input too.")
    matches = is_in(names, pa.array(_spellings(known, wanted, kind), pa.string()))
    if not is_list:
        return matches
    return np.bincount(pc.list_parent_indices(column).to_numpy()[matches], minlength=len(column)) > 0


def _spellings(known: list[str], wanted: tuple[str, ...], kind: str) -> list[str]:
    fold = fold_city if kind == "city" else _fold
    by_key: dict[str, list[str]] = {}
    for name in known:
        by_key.setdefault(fold(name), []).append(name)
    for name in wanted:
        if fold(name) not in by_key:
            near = [repr(by_key[key][0].strip()) for key in difflib.get_close_matches(fold(name), by_key)]
            hint = f"Did you mean {' or '.join(near)}?" if near else "Check the spelling."
            raise YelpfeError(f"No business has the {kind} {name!r}. {hint}")
    return [spelling for name in wanted for spelling in by_key[fold(name)]]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def fold_city(name: str) -> str:
    """Yelp has St. Louis, St Louis and Saint Louis."""
    return " ".join(SHORT_FORMS.get(word, word) for word in re.findall(r"[^\s.,-]+", _fold(name)))
