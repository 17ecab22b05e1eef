"""Lists of stop words: the shipped ones, or the user's own."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path

from yelpfe.errors import UsageError, YelpfeError

SHIPPED = ("english", "nltk")


@functools.cache
def shipped_stop_words(name: str) -> frozenset[str]:
    return frozenset((Path(__file__).parent / "data" / f"{name}_stop_words.txt").read_text("utf-8").split())


def recordable(choice: str | os.PathLike[str] | Iterable[str] | None) -> str | tuple[str, ...] | None:
    """A shipped list's name, or else the words themselves: workers and saved models don't have the user's file."""
    if choice is None or (isinstance(choice, str) and choice in ("none", *SHIPPED)):
        return None if choice == "none" else choice
    words = _read(Path(choice)) if isinstance(choice, str | os.PathLike) else choice
    return tuple(sorted(set(words))) or None


def _read(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig").split()
    except OSError as error:
        raise UsageError(f"--stop-words takes none, english, nltk or a file, and {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise YelpfeError(f"{file} is not UTF-8. Save it as UTF-8, with one stop word on each line.") from None
