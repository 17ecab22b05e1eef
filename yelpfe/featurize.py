"""Texts and settings in, features out: the one path for extraction and prediction."""

import threading

import numpy as np

from yelpfe.compiled import Array, Scratch
from yelpfe.text.counts import Counts, count_terms
from yelpfe.text.interner import Interner
from yelpfe.text.ngrams import hash_ngrams
from yelpfe.text.settings import TextSettings
from yelpfe.text.splitting import split_words
from yelpfe.text.statistics import Statistics
from yelpfe.text.strings import Strings
from yelpfe.text.tally import TokenTally
from yelpfe.text.tokens import make_tokenizer

# Past either size a thread forgets the words it has seen, which keeps its memory flat.
MAX_KNOWN_WORDS = 400_000
MAX_KNOWN_BYTES = 16 << 20

_this_thread = threading.local()


class Featurizer:
    """Remembers what it worked out for each distinct word: the next block has mostly the same ones."""

    def __init__(self, settings: TextSettings, scratch: Scratch) -> None:
        self.settings = settings
        self.scratch = scratch
        self.words = Interner()
        self.statistics = Statistics(self.words)
        self.tokenizer = make_tokenizer(settings, self.words, scratch)

    @property
    def is_full(self) -> bool:
        tables = (self.words, self.tokenizer.tokens)
        return any(table.size > MAX_KNOWN_WORDS or table.n_bytes > MAX_KNOWN_BYTES for table in tables)

    def analyze(self, texts: Strings) -> "Analysis":
        """Meant for a few megabytes of text at a time."""
        return Analysis(self, texts)

    def new_tally(self) -> TokenTally:
        return TokenTally(self.tokenizer.tokens)


class Analysis:
    """The features of some texts. Its arrays are valid until the thread's next analysis."""

    def __init__(self, featurizer: Featurizer, texts: Strings) -> None:
        self._featurizer = featurizer
        scratch, tokenizer = featurizer.scratch, featurizer.tokenizer
        self._words = split_words(texts, scratch)
        ids = scratch.take("word ids", len(self._words.spans), np.uint32)
        self._word_ids = featurizer.words.intern(self._words.data, self._words.spans, ids)
        self.tokens = tokenizer.tokenize(texts, self._words, self._word_ids)
        self.ngrams = hash_ngrams(self.tokens, tokenizer.tokens, featurizer.settings, scratch)

    def statistics(self) -> dict[str, Array]:
        return self._featurizer.statistics.measure(self._words, self._word_ids)

    def counts(self) -> Counts:
        return count_terms(self.ngrams, self._featurizer.settings.hash_bits, self._featurizer.scratch)


def forget_featurizer() -> None:
    """Free this thread's words and buffers, for a task that has better use for the memory."""
    _this_thread.featurizer = None


def featurizer_for(settings: TextSettings) -> Featurizer:
    """This thread's featurizer. Ask again for each block of work, so that a full one can be replaced."""
    current: Featurizer | None = getattr(_this_thread, "featurizer", None)
    if current is None or current.settings != settings or current.is_full:
        current = _this_thread.featurizer = Featurizer(settings, current.scratch if current else Scratch())
    return current
