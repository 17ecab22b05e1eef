"""What decides the word vectors, and the defaults that follow from the size of the corpus."""

import math
from dataclasses import dataclass
from typing import Any

from yelpfe.checks import check_count, check_seed

WORDS_TO_TRAIN_ON = 25_000_000  # a smaller corpus is passed over several times
MAX_DEFAULT_EPOCHS = 20
FIRST_RATE, LAST_RATE = 0.05, 0.0001  # twice gensim's first rate, which leaves a single pass undertrained

# word2vec skips many sightings of a word that has more than this share of the corpus. In a small corpus that would be
# nearly every word, so one with few sightings keeps them all.
COMMON_SHARE = 1e-5
COMMON_COUNT = 1000

LIMITS = {
    "dimensions": (1, 1000),
    "window": (1, 100),
    "min_count": (1, 10**9),
    "max_words": (2, 800_000),  # each needs a key in the corpus file
    "epochs": (1, 1000),
}


@dataclass(frozen=True)
class EmbeddingSettings:
    dimensions: int = 100
    window: int = 5
    min_count: int = 5
    max_words: int = 100_000
    epochs: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            check_count(name, getattr(self, name), most, least=least)
        check_seed(self.seed)

    def epochs_for(self, corpus_words: int) -> int:
        return self.epochs or min(math.ceil(WORDS_TO_TRAIN_ON / corpus_words), MAX_DEFAULT_EPOCHS)

    def gensim_options(self, corpus_words: int) -> dict[str, Any]:
        """For `Word2Vec`."""
        return {
            "sg": 1,
            "negative": 5,
            "alpha": FIRST_RATE,
            "min_alpha": LAST_RATE,
            "vector_size": self.dimensions,
            "window": self.window,
            "min_count": self.min_count,
            "max_final_vocab": self.max_words,
            "sample": max(COMMON_SHARE, COMMON_COUNT / (corpus_words + COMMON_COUNT)),  # from 1 up it would be a count
            "epochs": self.epochs_for(corpus_words),
            "seed": self.seed,
        }
