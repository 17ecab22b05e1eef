"""Counts by name, as plain dicts that JSON can hold."""

from collections import Counter
from collections.abc import Iterable, Mapping


def total(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Names whose total is 0 are left out."""
    return dict(sum(map(Counter, counts), Counter[str]()))
