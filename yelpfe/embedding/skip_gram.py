"""gensim's skip-gram, trained a round at a time on the machine that holds it."""

import importlib.util
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from yelpfe.compiled import Array
from yelpfe.embedding.corpus import BYTES_PER_WORD, NO_ROUND, Corpus, Round, keys_for
from yelpfe.embedding.settings import FIRST_RATE, LAST_RATE, EmbeddingSettings
from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.store.scan import Piece

WORDS_PER_THREAD = 50_000  # at least: each reads up to 10,000 past the end of its share


def check_installed() -> None:
    if importlib.util.find_spec("gensim") is None:
        raise YelpfeError(
            "Training word vectors needs gensim, which this Python lacks. In yelpfe's folder, run: "
            'pip install ".[embed]"'
        )


class SkipGram:
    """`counts` are those of the corpus's words, which spares gensim a pass. No `threads` means one for each core."""

    def __init__(self, corpus: Corpus, counts: Array, settings: EmbeddingSettings, threads: int | None) -> None:
        check_installed()
        from dask.system import CPU_COUNT
        from gensim.models import Word2Vec

        corpus_words = int(counts.sum())
        self._corpus, self._threads = corpus, threads or CPU_COUNT
        self._model = Word2Vec(**settings.gensim_options(corpus_words), sorted_vocab=0)  # rows stay in our order
        self._model.build_vocab_from_freq(dict(zip(keys_for(len(counts)), counts.tolist(), strict=True)))
        self._model.lifecycle_events = None  # or it would log every round
        # The corpus thins common words by gensim's chances, which spares gensim parsing them only to drop them.
        self._chances, self._model.sample = self._model.wv.expandos["sample_int"], 0
        self._words_done, self._words_in_all = 0, corpus_words * settings.epochs_for(corpus_words)
        self._waiting = NO_ROUND

    def advance(self, upcoming: list[Piece]) -> Self:
        """Train on the round that is waiting, and meanwhile read the one after it."""
        with ThreadPoolExecutor(1) as beside:
            training = beside.submit(self._train, self._waiting)
            drawn = self._corpus.draw(upcoming, self._chances) if upcoming else NO_ROUND
            training.result()
        self._words_done += self._waiting.n_words
        self._waiting = drawn
        return self

    def vectors(self) -> Array:
        vectors: Array = self._model.wv.vectors
        return vectors

    def _train(self, drawn: Round) -> None:
        lines = drawn.lines
        if not (n_words := len(lines.data) // BYTES_PER_WORD):
            return
        self._model.workers = threads = max(min(self._threads, n_words // WORDS_PER_THREAD), 1)
        with tempfile.TemporaryDirectory(prefix="yelpfe-") as folder:
            file = Location.of(folder) / "corpus.txt"
            file.write_bytes(lines.data.tobytes())
            self._model.train(
                corpus_file=file.url,
                epochs=1,
                total_words=n_words,
                # Each thread lowers the rate as its own count of lines nears this.
                total_examples=max(lines.n_strings // threads, 1),
                start_alpha=self._rate_after(self._words_done),
                end_alpha=self._rate_after(self._words_done + drawn.n_words),
            )

    def _rate_after(self, n_words: int) -> float:
        return FIRST_RATE - (FIRST_RATE - LAST_RATE) * min(n_words / self._words_in_all, 1)
