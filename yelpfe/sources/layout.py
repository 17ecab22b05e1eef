"""Decides from a file's first records what it holds, and which of its fields is which of ours."""

import re
import shlex
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from yelpfe.business.hours import DAYS
from yelpfe.errors import YelpfeError
from yelpfe.sources.cells import unpacked
from yelpfe.sources.dates import possible_orders
from yelpfe.sources.options import DATE_ORDERS, Reading
from yelpfe.sources.schema import BUSINESS_FIELDS, REVIEWS

Kind: TypeAlias = Literal["review", "business"]
Path: TypeAlias = list[str]  # a column, and perhaps a key within it
Record: TypeAlias = dict[str, Any]

OLDER_NAMES = {
    **{name: [f"votes.{name}", f"{name}_votes"] for name in ("useful", "funny", "cool")},
    "address": ["full_address"],
    "is_open": ["open"],
}
# Yelp's other files, by a field that only they have.
OTHER_FILES = {"yelpingsince": "users", "fans": "users", "friends": "users", "photoid": "photos"}
TIP_FIELDS = {"text", "businessid", "userid", "date", "complimentcount", "likes", "type", ""}
CHECK_IN_FIELDS = {"businessid", "date", "time", "type", "checkininfo", "weekday", "hour", "checkins", ""}
MERGED = re.compile(r"(stars|text|date)[._][xy]", re.IGNORECASE)
SECOND_STARS = re.compile(r"stars( \(\d+\)|[._:]1|_right)", re.IGNORECASE)  # as SQL, pandas, R and Polars name it
DAY_COLUMN = re.compile(rf"(?:hours)?((?:{'|'.join(DAYS)})(?:open|close)?)")
ATTRIBUTE_COLUMN = re.compile(r"attributes[._](.+)", re.IGNORECASE)


class NotOursError(YelpfeError):
    """A file that holds neither reviews nor businesses. In a folder or an archive it is passed over."""


class CompanionError(NotOursError):
    """One of the download's other files. It is passed over even if named, as a shell's `*` names it."""


class DateOrderError(YelpfeError):
    """More of the file may settle it."""


@dataclass(frozen=True)
class Layout:
    kind: Kind
    is_tips: bool
    paths: dict[str, list[Path]]  # ours -> theirs. The first that has a value counts, unless they are joined.
    joined: list[str]
    parts: dict[str, dict[str, str]]  # of hours and attributes that have a column each: field -> part -> column
    kept: list[str]
    date_order: str | None
    unused: list[str]
    options_met: list[str]  # those of --field and --keep that name something in this file

    @property
    def columns(self) -> list[str]:
        """Theirs, that are read."""
        whole = [path[0] for paths in self.paths.values() for path in paths]
        return list(dict.fromkeys([*whole, *(name for part in self.parts.values() for name in part.values())]))


def fold(name: str) -> str:
    """`Review ID`, `reviewId` and `review_id` are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def telling_names(reading: Reading) -> set[str]:
    """Folded. A row that has one of them is a table's header."""
    given = [name for theirs in reading.field.values() for name in (theirs, *theirs.split("+"))]
    return set(map(fold, ["text", "review_id", "business_id", "user_id", *given]))


def find_layout(file: str, sample: list[Record], reading: Reading) -> Layout:
    fields = _Fields(sample)
    given = {ours: found for ours, theirs in reading.field.items() if (found := fields.given(theirs))}

    def paths_of(ours: str) -> list[Path]:
        return given.get(ours) or [path for name in (ours, *OLDER_NAMES.get(ours, ())) for path in fields.find(name)]

    _refuse_merged(file, fields, reading)
    if paths_of("text"):
        kind: Kind = "review"
    elif paths_of("business_id") and paths_of("name") and not paths_of("review_id"):
        kind = "business"
    else:
        raise _neither(file, fields, bool(paths_of("review_id")))
    # A field that the first records lack may yet come later.
    wanted = REVIEWS.names if kind == "review" else BUSINESS_FIELDS
    paths = {ours: paths_of(ours) or [[reading.field.get(ours, ours)]] for ours in wanted}
    kept = reading.keep if kind == "review" else []
    paths |= {name: fields.find(name)[:1] or [[name]] for name in kept}
    parts = _parts(fields.columns) if kind == "business" else {}
    used = {path[0] for some in paths.values() for path in some} | {c for part in parts.values() for c in part.values()}
    is_tips = {"text", "businessid", "userid"} <= set(map(fold, fields.columns)) <= TIP_FIELDS
    dates = [value for path in paths.get("date", ()) for value in fields.values(path)]
    return Layout(
        kind,
        is_tips,
        paths,
        [ours for ours in given if len(given[ours]) > 1],
        parts,
        kept,
        reading.date_order or _date_order(file, dates),
        [name for name in fields.columns if name not in used and name.strip()],
        [*(f"--field {ours}" for ours in given), *(f"--keep {name}" for name in kept if fields.find(name))],
    )


class _Fields:
    """The fields of some records, by name in any spelling."""

    def __init__(self, sample: list[Record]) -> None:
        self._sample = sample
        self.columns = list(dict.fromkeys(name for record in sample for name in record))
        self._by_name: dict[str, list[Path]] = {}
        for column in self.columns:
            self._by_name.setdefault(fold(column), []).append([column])

    def find(self, name: str) -> list[Path]:
        """The very spelling comes first. `votes.useful` is a column, or else a key in one."""
        found = sorted(self._by_name.get(fold(name), []), key=lambda path: path != [name])
        outer, dot, inner = name.partition(".")
        for (column,) in self._by_name.get(fold(outer), []) if dot else []:
            cells = (cell for cell in map(unpacked, self.values([column])) if isinstance(cell, dict))
            keys = dict.fromkeys(key for cell in cells for key in cell if isinstance(key, str))
            found += [[column, key] for key in keys if fold(key) == fold(inner)]
        return found

    def given(self, theirs: str) -> list[Path]:
        """What `--field` names, if all of it is here."""
        found = [self.find(name)[:1] for name in ([theirs] if theirs in self.columns else theirs.split("+"))]
        return [path for (path,) in found] if all(found) else []

    def values(self, path: Path) -> list[Any]:
        cells = [record.get(path[0]) for record in self._sample]
        return cells if len(path) == 1 else [c.get(path[1]) for c in map(unpacked, cells) if isinstance(c, dict)]


def _parts(columns: list[str]) -> dict[str, dict[str, str]]:
    return {
        "hours": {match[1]: name for name in columns if (match := DAY_COLUMN.fullmatch(fold(name)))},
        "attributes": {match[1]: name for name in columns if (match := ATTRIBUTE_COLUMN.fullmatch(name))},
    }


def _refuse_merged(file: str, fields: _Fields, reading: Reading) -> None:
    for name in fields.columns:
        if (match := MERGED.fullmatch(name)) and not fields.find(ours := match[1].lower()):
            pair = " and ".join(other for other in fields.columns if fold(other)[:-1] == ours)
        elif SECOND_STARS.fullmatch(name) and fields.find(ours := "stars") and fields.find("text"):
            pair = f"stars and {name}"
        else:
            continue
        if ours not in reading.field:
            raise YelpfeError(
                f"{file} is a merged table: it has {pair}. Say which is the review's, as in "
                f"--field {shlex.quote(f'{ours}={name}')}, "
                "or give the review and business files apart."
            )


def _neither(file: str, fields: _Fields, has_review_ids: bool) -> YelpfeError:
    names = set(map(fold, fields.columns))
    start = f"{file} holds neither reviews nor businesses"
    held = next((OTHER_FILES[name] for name in OTHER_FILES if name in names), None)
    if {"businessid"} <= names <= CHECK_IN_FIELDS:
        held = "check-ins"
    if held and not has_review_ids:
        return CompanionError(f"{start}, but {held}. Give the review or the business file.")
    shown = ", ".join(name[:40] for name in fields.columns[:16])
    message = (
        f"{start}: its fields are {shown}. Reviews need a text, and businesses a business_id and a name. "
        "If they go by other names, say so, as in --field text=THEIRS."
    )
    is_nearly_ours = {"name", "categories", "stars"} <= names or {"reviewid", "stars", "userid"} <= names
    return YelpfeError(message) if is_nearly_ours and "prediction" not in names else NotOursError(message)


def _date_order(file: str, dates: list[Any]) -> str | None:
    examples = possible_orders(dates)
    shown = [order for order in DATE_ORDERS if (order,) in examples]
    if len(shown) == 1 or not examples:
        return next(iter(shown), None)
    remedy = f"Add --date-order {' or --date-order '.join(DATE_ORDERS)}."
    if shown:
        both = " and ".join(f"{order} ({examples[order,]!r})" for order in shown)
        raise YelpfeError(f"{file} has dates that are {both}. {remedy} Those in the other order become null.")
    raise DateOrderError(
        f"The dates in {file}, such as {examples[DATE_ORDERS]!r}, could be day-first or month-first. {remedy}"
    )
