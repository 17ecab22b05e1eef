"""The shipped lists of stop words."""

import functools
from pathlib import Path


@functools.cache
def shipped_stop_words(name: str) -> frozenset[str]:
    return frozenset((Path(__file__).parent / "data" / f"{name}_stop_words.txt").read_text("utf-8").split())
