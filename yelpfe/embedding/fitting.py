"""Fits word vectors to a view, and saves nothing."""

import itertools

import pyarrow as pa
import pyarrow.compute as pc

from yelpfe.embedding.corpus import Corpus, plan_rounds
from yelpfe.embedding.lexicon import Lexicon
from yelpfe.embedding.settings import EmbeddingSettings
from yelpfe.embedding.skip_gram import SkipGram, check_installed
from yelpfe.embedding.vectors import WordVectors
from yelpfe.engine import Engine, Runner
from yelpfe.errors import YelpfeError
from yelpfe.featurize import featurizer_for
from yelpfe.store.frequencies import WORD_SCHEMA, add_words
from yelpfe.store.manifest import WORDS
from yelpfe.store.parquet import open_reader
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.view import View
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

ROWS_PER_TASK = 50_000


def fit_word_vectors(
    engine: Engine, runner: Runner, view: View, settings: EmbeddingSettings, threads: int | None = None
) -> WordVectors:
    """On one worker, with all the cores of its machine. On this machine, `threads` may ask for fewer."""
    check_installed()
    words = _choose_words(engine, runner, view, settings)
    lexicon, counts = Lexicon(Strings.from_arrow(words["word"]), view.settings), words["count"].to_numpy()
    corpus_words = int(counts.sum())
    epochs = settings.epochs_for(corpus_words)
    first, *later = rounds = plan_rounds(view.pieces, corpus_words, epochs, settings.seed)
    corpus = Corpus(view.scan, lexicon, settings.seed)
    with engine.progress("Training word vectors", corpus_words * epochs, "words") as progress:
        # Each task follows the model, so it stays on one worker.
        model = runner.submit(SkipGram, corpus, counts, settings, None if engine.is_remote else threads)
        model = runner.submit(SkipGram.advance, model, first)
        for upcoming in [*later, []]:
            model = runner.submit(SkipGram.advance, model, upcoming)
            runner.check(model)
            progress.advance(corpus_words * epochs // len(rounds))
    return WordVectors(lexicon, counts, runner.call(SkipGram.vectors, model))


def _choose_words(engine: Engine, runner: Runner, view: View, settings: EmbeddingSettings) -> pa.Table:
    """With their counts in the view, commonest first."""
    if view.is_whole:
        with open_reader(view.location / WORDS) as reader:
            first_batch = itertools.islice(reader.iter_batches(settings.max_words), 1)
            words = pa.Table.from_batches(first_batch, reader.schema_arrow)
    else:
        words = _count_words(engine, runner, view, settings.max_words)
    words = words.filter(pc.greater_equal(words["count"], settings.min_count))
    if len(words) < 2:
        raise YelpfeError(
            f"Word vectors need two words that occur {settings.min_count} times or more, and these {len(view):,} "
            f"reviews have {len(words)}. {'Add reviews' if view.is_whole else 'Loosen the filters'}, or lower "
            "--min-count."
        )
    return words


def _count_words(engine: Engine, runner: Runner, view: View, top: int) -> pa.Table:
    tasks = list(in_groups(view.pieces, ROWS_PER_TASK)) or [[]]
    with engine.progress("Counting words", rows_in(view.pieces)) as progress:
        words = runner.fold(
            _tally, tasks, view.scan, view.settings, add=_add, on_done=lambda done: progress.advance(rows_in(done))
        )
    return runner.call(_commonest, words, top)


def _tally(pieces: list[Piece], scan: Scan, settings: TextSettings) -> pa.Table:
    featurizer = featurizer_for(settings)
    tally = featurizer.new_tally()
    for piece in pieces:
        tally.add(featurizer.analyze(Strings.from_arrow(scan.read(piece, ["text"])["text"])).tokens)
    words, *counts = tally.totals()
    return pa.table([words.to_arrow(), *counts], WORD_SCHEMA.names)


def _add(*tallies: pa.Table) -> pa.Table:
    return add_words(tallies)


def _commonest(words: pa.Table, top: int) -> pa.Table:
    return words.take(pc.sort_indices(words, [("count", "descending"), ("word", "ascending")])[:top])
