"""How the user asks for files to be read."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self, TypedDict

from yelpfe.errors import UsageError
from yelpfe.sources.schema import BUSINESS_FIELDS, REVIEWS

DAY_FIRST, MONTH_FIRST = DATE_ORDERS = ("day-first", "month-first")


class ReadOptions(TypedDict, total=False):
    field: Mapping[str, str] | Iterable[str] | str | None
    keep: Iterable[str] | str | None
    encoding: str
    date_order: str | None
    max_rejected: int | str | None


@dataclass(frozen=True)
class RejectLimit:
    """A job fails if it rejects more than both."""

    records: float = 10
    share: float = 0.001
    is_given: bool = False  # which also lets a file that was cut short through

    @classmethod
    def of(cls, limit: int | str | None) -> Self:
        if limit is None:
            return cls()
        text = str(limit).strip()
        try:
            number = float(text.removesuffix("%"))
        except ValueError:
            number = -1
        if not number >= 0:
            raise UsageError(f"--max-rejected takes a count or a share, such as 500 or 2%, not {limit!r}.")
        if text.endswith("%"):
            return cls(0, number / 100, True)
        return cls(0, number, True) if number < 1 else cls(number, 0, True)

    def allows(self, rejected: int, read: float) -> bool:
        return rejected <= max(self.records, self.share * read)


@dataclass(frozen=True)
class Reading:
    field: dict[str, str]  # ours -> theirs
    keep: list[str]
    encoding: str
    date_order: str | None
    limit: RejectLimit
    may_lack_kept: bool = False  # the columns were asked for by a store or a model, not by the user

    @classmethod
    def of(cls, options: ReadOptions) -> Self:
        date_order = options.get("date_order")
        if date_order not in (None, *DATE_ORDERS):
            raise UsageError(f"--date-order takes {' or '.join(DATE_ORDERS)}, not {date_order!r}.")
        return cls(
            _field_names(options.get("field")),
            [name for name in dict.fromkeys(_listed(options.get("keep"))) if name not in REVIEWS.names],
            _encoding(options.get("encoding", "utf-8")),
            date_order,
            RejectLimit.of(options.get("max_rejected")),
        )


def _listed(names: Iterable[str] | str | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _field_names(field: Mapping[str, str] | Iterable[str] | str | None) -> dict[str, str]:
    pairs = field.items() if isinstance(field, Mapping) else (pair.partition("=")[::2] for pair in _listed(field))
    names = {ours.strip(): theirs.strip() for ours, theirs in pairs}
    known = dict.fromkeys([*REVIEWS.names, *BUSINESS_FIELDS])
    for ours, theirs in names.items():
        if ours not in known or not theirs:
            raise UsageError(f"--field takes OURS=THEIRS, such as text=body. OURS is one of: {', '.join(known)}.")
    return names


def _encoding(name: str) -> str:
    try:
        "".encode(name)  # also refuses codecs that are not for text
    except (LookupError, UnicodeError):
        raise UsageError(f"--encoding takes a name such as cp1252 or utf-16, not {name!r}.") from None
    return codecs.lookup(name).name.removesuffix("-sig")
