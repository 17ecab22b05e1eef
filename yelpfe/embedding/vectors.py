"""Fitted word vectors. They need neither gensim nor a store."""

import difflib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yelpfe.checks import check_count
from yelpfe.compiled import Array, kernel
from yelpfe.embedding.lexicon import Lexicon
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.records import Records
from yelpfe.text.strings import Strings

TEXTS_AT_A_TIME = 4096
WORDS_TO_SUGGEST_FROM = 20_000


@dataclass(frozen=True)
class Neighbour:
    word: str
    score: float  # the cosine
    count: int  # in the reviews that were trained on


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors:
    lexicon: Lexicon  # commonest first
    counts: Array
    vectors: Array  # float32, a row for each word

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.lexicon):,} words in {self.dimensions} dimensions>"

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    @cached_property
    def words(self) -> list[str]:
        return self.lexicon.words.to_python()

    def transform(self, texts: str | Iterable[str | None], *, food: bool = False) -> Array:
        """A row for each text: the mean vector of its known words, or with `food` of its foods' words; else zeros."""
        rest = iter([texts] if isinstance(texts, str) else texts)
        means = [np.zeros((0, self.dimensions), np.float32)]
        while batch := list(itertools.islice(rest, TEXTS_AT_A_TIME)):
            means.append(self.means(Strings.from_python([_as_text(text) for text in batch]), food=food))
        return np.concatenate(means)

    def means(self, texts: Strings, *, food: bool = False) -> Array:
        """`transform`, for a few megabytes of text as Arrow holds it."""
        found = self.lexicon.find_foods(texts) if food else self.lexicon.find(texts)
        means = np.zeros((texts.n_strings, self.dimensions), np.float32)
        _average(found.ids, found.rows, self.vectors, means)
        return means

    def nearest(self, word: str, top: int = 10) -> Records[Neighbour]:
        """The other words with the highest cosine to this one, or to the mean of several."""
        check_count("top", top)
        ids = self._ids_of(word)
        query = self.vectors[ids].mean(axis=0)
        scores = self.vectors @ query / (self._lengths * np.linalg.norm(query))
        ranked = np.argsort(-scores, kind="stable")
        best = ranked[~np.isin(ranked, ids)][:top]
        return Records(Neighbour(self.words[i], float(scores[i]), int(self.counts[i])) for i in best)

    @cached_property
    def _lengths(self) -> Array:
        lengths: Array = np.linalg.norm(self.vectors, axis=1)
        return lengths

    def _ids_of(self, query: str) -> list[int]:
        words = self.lexicon.spell(query)
        unknown = [word for word in words if word not in self.words]
        if words and not unknown:
            return [self.words.index(word) for word in words]
        if query in self.words:  # a stem from an earlier answer, which stemming would shorten again
            return [self.words.index(query)]
        if not words:
            raise YelpfeError(f"{query!r} has no word that the store keeps. Try another.")
        alike = difflib.get_close_matches(unknown[0], self.words[:WORDS_TO_SUGGEST_FROM], cutoff=0.75)
        remedy = f"Did you mean {' or '.join(map(repr, alike))}?" if alike else "Try another, or lower --min-count."
        raise YelpfeError(f"The word {unknown[0]!r} has no vector: it is too rare in these reviews. {remedy}")


def _as_text(text: object) -> str:
    if isinstance(text, str):
        return text
    if text is None or (isinstance(text, float) and np.isnan(text)):  # as pandas has a missing text
        return ""
    raise UsageError(f"Only texts can be transformed, not {type(text).__name__}.")


@kernel
def _average(ids: Array, rows: Array, vectors: Array, means: Array) -> None:
    for row in range(len(means)):
        mean = means[row]
        for i in range(rows[row], rows[row + 1]):
            vector = vectors[ids[i]]
            for d in range(len(mean)):
                mean[d] += vector[d]
        share = np.float32(1 / max(rows[row + 1] - rows[row], 1))
        for d in range(len(mean)):
            mean[d] *= share
