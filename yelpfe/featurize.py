"""Texts and settings in, features out: the one path for extraction and prediction."""

import threading
from typing import Any

import numpy as np

from yelpfe.compiled import Scratch
from yelpfe.memory import release_spare_memory
from yelpfe.text.columns import Columns, columns_for, numbering
from yelpfe.text.counts import Counts, count_terms, terms_by_text
from yelpfe.text.extras import Extra, SplitTexts, make_extras
from yelpfe.text.interner import Interner
from yelpfe.text.ngrams import Ngrams
from yelpfe.text.settings import TextSettings
from yelpfe.text.splitting import split_words
from yelpfe.text.statistics import Statistics
from yelpfe.text.strings import Strings
from yelpfe.text.tally import TokenTally
from yelpfe.text.tokens import Tokens, make_tokenizer

# Past either size a thread forgets the words it has seen, which keeps its memory flat.
MAX_KNOWN_WORDS = 300_000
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
        self._extras: list[Extra] | None = None

    @property
    def extras(self) -> list[Extra]:
        """Loaded at first use: prediction mostly needs none."""
        if self._extras is None:
            self._extras = make_extras(self.settings, self.words, self.scratch)
        return self._extras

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
        self._featurizer, self._texts = featurizer, texts
        self._words = split_words(texts, featurizer.scratch)
        ids = featurizer.scratch.take("word ids", len(self._words.spans), np.uint32)
        self._word_ids = featurizer.words.intern(self._words.data, self._words.spans, ids)
        self.tokens = featurizer.tokenizer.tokenize(texts, self._words, self._word_ids)

    def statistics(self) -> dict[str, Any]:
        """And the optional columns that the settings ask for."""
        statistics = self._featurizer.statistics.measure(self._words, self._word_ids)
        split = SplitTexts(self._texts, self._words, self._word_ids, statistics)
        return statistics | {
            name: values for one in self._featurizer.extras for name, values in one.measure(split).items()
        }

    @property
    def ngrams(self) -> Ngrams:
        return self._ngrams(columns_for(self._featurizer.settings))

    def counts(self) -> Counts:
        return count_terms(self.ngrams, self._featurizer.settings.n_columns, self._featurizer.scratch)

    def numbered_terms(self, terms: Interner) -> Tokens:
        """Each text's n-grams by their ids in `terms`, which grows to hold them."""
        return terms_by_text(self._ngrams(numbering(terms)), self._featurizer.scratch)

    def _ngrams(self, assign: Columns) -> Ngrams:
        featurizer = self._featurizer
        shortest, longest = featurizer.settings.ngrams
        n_lengths, n_tokens = longest - shortest + 1, len(self.tokens.ids)
        columns = featurizer.scratch.take("columns", n_lengths * n_tokens, np.uint32).reshape(n_lengths, n_tokens)
        ngrams = Ngrams(self.tokens, featurizer.tokenizer.tokens, shortest, columns)
        assign(ngrams, featurizer.scratch)
        return ngrams


def forget_featurizer() -> None:
    """Free this thread's words and buffers, for a task that has better use for the memory."""
    _this_thread.featurizer = None
    release_spare_memory()


def featurizer_for(settings: TextSettings) -> Featurizer:
    """This thread's featurizer. Ask again for each block of work, so that a full one can be replaced."""
    current: Featurizer | None = getattr(_this_thread, "featurizer", None)
    is_same = current and current.settings == settings and current.settings.tokenizer is settings.tokenizer
    if current is None or not is_same or current.is_full:
        current = _this_thread.featurizer = Featurizer(settings, current.scratch if current else Scratch())
    return current
