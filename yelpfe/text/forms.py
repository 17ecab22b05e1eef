"""What becomes of a word: case and accents before it is cut into tokens; stop words, stems and lemmas after."""

import functools
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from yelpfe.text.stop_words import shipped_stop_words

if TYPE_CHECKING:
    from yelpfe.text.settings import TextSettings


def normalise(lines: str, settings: "TextSettings") -> str:
    """scikit-learn's preprocessor, for a word on each line. Importing its own would cost each worker a second."""
    if not settings.keep_case:
        lines = lines.lower()
    if not settings.strip_accents or lines.isascii():
        return lines
    lines = unicodedata.normalize("NFKD", lines)
    if settings.strip_accents == "ascii":
        return lines.encode("ascii", "ignore").decode()
    return lines.translate({ord(mark): None for mark in set(lines) if unicodedata.combining(mark)})


@dataclass(frozen=True)
class Forms:
    """Stop words go first, as the lists hold whole words; then comes the stem or lemma."""

    stop_words: str | tuple[str, ...] | None
    stem: str | None
    lemmatize: bool

    @property
    def changes_tokens(self) -> bool:
        return bool(self.stop_words or self.shortens)

    @property
    def shortens(self) -> bool:
        return bool(self.stem or self.lemmatize)

    @property
    def dropped(self) -> frozenset[str]:
        return _as_set(self.stop_words)

    def shorten(self, tokens: list[str]) -> list[str]:
        return list(map(_shortener(self.stem), tokens)) if self.shortens else tokens


@dataclass(frozen=True)
class ShorteningTokenizer:
    """For scikit-learn, which has no step between stop words and n-grams."""

    split: Callable[[str], list[str]]
    forms: Forms

    def __call__(self, text: str) -> list[str]:
        dropped = self.forms.dropped
        return self.forms.shorten([token for token in self.split(text) if token not in dropped])


@functools.lru_cache(maxsize=4)
def _as_set(stop_words: str | tuple[str, ...] | None) -> frozenset[str]:
    return shipped_stop_words(stop_words) if isinstance(stop_words, str) else frozenset(stop_words or ())


@functools.cache
def _shortener(stem: str | None) -> Callable[[str], str]:
    """Remembers the commonest words across resets of the word tables."""
    if stem is None:
        from yelpfe.text.lemmas import lemmatize

        return lemmatize
    from nltk.stem import PorterStemmer, SnowballStemmer

    stemmer = PorterStemmer() if stem == "porter" else SnowballStemmer("english")
    return functools.lru_cache(1 << 16)(stemmer.stem)
