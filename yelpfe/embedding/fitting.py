"""Fits word vectors to a view, and saves nothing."""

import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.embedding.corpus import Corpus, plan_rounds
from yelpfe.embedding.lexicon import Lexicon
from yelpfe.embedding.settings import EmbeddingSettings
from yelpfe.embedding.skip_gram import SkipGram, check_installed
from yelpfe.embedding.vectors import WordVectors
from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.store.view import View
from yelpfe.store.words import commonest_words
from yelpfe.text.strings import Strings


def fit_word_vectors(engine: Engine, runner: Runner, view: View, settings: EmbeddingSettings) -> WordVectors:
    """On one worker, with all the cores of its machine. On this machine, `--workers` may ask for fewer."""
    check_installed()
    words = _choose_words(engine, view, settings)
    lexicon, counts = Lexicon(Strings.from_arrow(words["word"]), view.settings), words["count"].to_numpy()
    corpus_words = int(counts.sum())
    epochs = settings.epochs_for(corpus_words)
    first, *later = rounds = plan_rounds(view.pieces, corpus_words, epochs, settings.seed)
    corpus = Corpus(view.scan, lexicon, settings.seed)
    with engine.progress("Training word vectors", corpus_words * epochs, "words") as progress:
        # Each task follows the model, so it stays on one worker.
        model = runner.submit(SkipGram, corpus, counts, settings, engine.asked_cores)
        model = runner.submit(SkipGram.advance, model, first)
        for upcoming in [*later, []]:
            model = runner.submit(SkipGram.advance, model, upcoming)
            runner.check(model)
            progress.advance(corpus_words * epochs // len(rounds))
    return WordVectors(lexicon, counts, runner.call(SkipGram.vectors, model))


def _choose_words(engine: Engine, view: View, settings: EmbeddingSettings) -> pa.Table:
    """With their counts in the view, commonest first."""
    words = commonest_words(engine, view, settings.max_words)
    words = words.filter(pc.greater_equal(words["count"], settings.min_count))
    if len(words) < 2:
        raise YelpfeError(
            f"Word vectors need two words that occur {settings.min_count} times or more, and these {len(view):,} "
            f"reviews have {len(words)}. {'Add reviews' if view.is_whole else 'Loosen the filters'}, or lower "
            "--min-count."
        )
    return words
