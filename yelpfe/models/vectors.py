"""The dense vectors of a review: its LSA, and the means of its word vectors. A model carries what makes them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.embedding.lexicon import Lexicon
from yelpfe.embedding.vectors import WordVectors
from yelpfe.latent.projection import Projection
from yelpfe.models.groups import FOOD_EMBEDDING, LSA, WORD_MEANS, settings_for
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.text.counts import Counts
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

ROWS_AT_A_TIME = 4096


@dataclass(frozen=True, eq=False)
class Vectors:
    lsa: Projection | None = None
    words: WordVectors | None = None
    means: tuple[str, ...] = ()  # the groups that are made from `words`

    @classmethod
    def load(cls, arrays: Mapping[str, Array], groups: Collection[str], settings: TextSettings) -> Self:
        lsa = Projection.load(lambda name: arrays[f"lsa_{name}"]) if LSA in groups else None
        if not (means := tuple(group for group in WORD_MEANS if group in groups)):
            return cls(lsa)
        words = Strings(arrays["word_offsets"], np.frombuffer(arrays["word_bytes"].tobytes(), np.uint8))
        lexicon = Lexicon(words, settings_for(groups, settings))
        return cls(lsa, WordVectors(lexicon, arrays["word_counts"], arrays["word_vectors"]), means)

    def arrays(self) -> dict[str, Array]:
        arrays = {f"lsa_{name}": array for name, array in self.lsa.arrays().items()} if self.lsa else {}
        if self.words:
            arrays["word_offsets"], arrays["word_bytes"] = self.words.lexicon.words
            arrays["word_counts"], arrays["word_vectors"] = self.words.counts, self.words.vectors
        return arrays

    @property
    def group_of_column(self) -> list[str]:
        of_means = [group for group in self.means for _ in range(self.words.dimensions)] if self.words else []
        return [LSA] * (self.lsa.width if self.lsa else 0) + of_means

    @property
    def inputs(self) -> list[str]:
        """The stored columns that they are made from."""
        return [*(COUNT_COLUMNS if self.lsa else ()), *["text"] * bool(self.words)]

    def of_counts(self, counts: Counts) -> Array:
        """The first columns."""
        return self.lsa.apply(counts) if self.lsa else _no_columns(len(counts.offsets) - 1)

    def of_texts(self, texts: Strings) -> Array:
        """The others. This analyses the texts, which ends the life of the thread's previous `Analysis`."""
        if self.words is None:
            return _no_columns(texts.n_strings)
        return np.hstack([self.words.means(texts, food=group == FOOD_EMBEDDING) for group in self.means])

    def of_stored(self, reviews: pa.Table) -> Array:
        vectors = np.empty((len(reviews), len(self.group_of_column)), np.float32)
        for start in range(0, len(reviews) if self.inputs else 0, ROWS_AT_A_TIME):
            some = reviews.slice(start, ROWS_AT_A_TIME)
            blocks = [self.of_counts(counts_from_arrow(some))] if self.lsa else []
            blocks += [self.of_texts(Strings.from_arrow(some["text"]))] if self.words else []
            vectors[start : start + len(some)] = np.hstack(blocks)
        return vectors


def _no_columns(n_rows: int) -> Array:
    return np.zeros((n_rows, 0), np.float32)
