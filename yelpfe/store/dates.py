"""Dates as options give them."""

import re
from datetime import UTC, date, datetime, timedelta

from yelpfe.errors import UsageError


def parse_period(value: str | date, option: str) -> tuple[datetime, datetime]:
    """The first moment of the year, month, day or instant that `value` names, and the first moment after it."""
    text = str(value).strip()
    try:
        if match := re.fullmatch(r"(\d{4})(?:-(\d\d))?", text):
            year, month = int(match[1]), int(match[2] or 1)
            last_month = month if match[2] else 12
            return datetime(year, month, 1), datetime(year + last_month // 12, last_month % 12 + 1, 1)
        start = datetime.fromisoformat(text)
        if start.tzinfo:  # as is done with a review's own date
            start = start.astimezone(UTC).replace(tzinfo=None)
        return start, start + (timedelta(days=1) if len(text) <= len("2020-01-31") else timedelta(microseconds=1))
    except (ValueError, OverflowError):
        raise UsageError(f"{option} takes a date such as 2020-01-31, 2020-01 or 2020, not {text!r}.") from None
