"""`embed`: makes what is missing of a view's word vectors and review vectors."""

import contextlib
import sys
from dataclasses import asdict, replace
from typing import Unpack

import pyarrow as pa

from yelpfe.embedding.fitting import fit_word_vectors
from yelpfe.embedding.saved import ALL_WORDS, COMMAND, DEFAULT_NAME, FOOD_WORDS, Embedding, details_of, save_words
from yelpfe.embedding.settings import EmbeddingSettings
from yelpfe.embedding.skip_gram import check_installed
from yelpfe.embedding.vectors import WordVectors
from yelpfe.engine import ComputeOptions, Engine, Runner, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import PathLike
from yelpfe.store.derived import deriving, find_derived
from yelpfe.store.parts import vector_table, write_parts
from yelpfe.store.scan import rows_in
from yelpfe.store.view import View, as_view
from yelpfe.text.strings import Strings

BYTES_PER_SAVED_ID = 20
LESS_DISK = "lower --dimensions or filter the reviews"


def embed(
    store: PathLike | View,
    *,
    food: bool = False,
    review_vectors: bool = True,
    keep_saved: bool = False,
    dimensions: int = EmbeddingSettings.dimensions,
    window: int = EmbeddingSettings.window,
    min_count: int = EmbeddingSettings.min_count,
    max_words: int = EmbeddingSettings.max_words,
    epochs: int | None = None,
    seed: int = 0,
    name: str = DEFAULT_NAME,
    **compute: Unpack[ComputeOptions],
) -> Embedding:
    """Train word2vec, and give each review the mean vector of its words, or with `food` of its food words.

    What is saved under `name` for the same reviews and settings is used again. With `keep_saved`, one of other
    reviews or settings is never replaced: it is used if none are given, and else the call is refused.
    """
    settings = EmbeddingSettings(dimensions, window, min_count, max_words, epochs, seed)
    view = as_view(store)
    folder = FOOD_WORDS if food else ALL_WORDS
    embedding = _reusable(view, settings, name, keep_saved)
    if embedding is None:
        check_installed()
    lacks_reviews = review_vectors and not (embedding and _has_reviews(embedding, folder))
    with open_engine(compute) as engine:
        if embedding and not lacks_reviews:
            return embedding
        n_parts, n_bytes, needs = view.extent
        needs = replace(needs, modules=() if embedding else ("gensim",))
        if lacks_reviews:
            disk = len(view) * (4 * dimensions + BYTES_PER_SAVED_ID)
            needs = replace(needs, writes=view.location, disk=disk, less_disk=LESS_DISK)
        runner = engine.runner(n_parts, n_bytes, needs, in_threads=True)
        if embedding is None:
            # Committed on their own, so that a failure with the review vectors does not cost the training.
            with deriving(view, COMMAND, name) as (draft, commit):
                save_words(draft, fit_word_vectors(engine, runner, view, settings))
                embedding = Embedding.read(commit(details_of(settings)), view)
        return _with_reviews(engine, runner, view, embedding, folder) if lacks_reviews else embedding


def _reusable(view: View, settings: EmbeddingSettings, name: str, keep_saved: bool) -> Embedding | None:
    saved = find_derived(view.location, name)
    if saved is None or saved.command != COMMAND:
        return None
    is_kept = keep_saved and saved.is_of_store(view)
    is_any_wanted = is_kept and view.is_whole and settings == EmbeddingSettings()
    if is_any_wanted or (saved.is_of_view(view) and saved.details["settings"] == asdict(settings)):
        with contextlib.suppress(YelpfeError):  # what is damaged is made again
            return Embedding.read(saved, view)
    elif is_kept:
        raise UsageError(
            f"{saved.folder} is of other reviews or settings. Leave those options out to ask it, or give a new --name."
        )
    else:
        notice = f"{saved.folder} is of other reviews or settings, and will be replaced. Another --name keeps both."
        print(notice, file=sys.stderr, flush=True)
    return None


def _has_reviews(embedding: Embedding, folder: str) -> bool:
    try:
        return bool(embedding.saved.parts(folder))
    except YelpfeError:
        return False


def _with_reviews(engine: Engine, runner: Runner, view: View, embedding: Embedding, folder: str) -> Embedding:
    fitted = WordVectors(embedding.lexicon, embedding.counts, embedding.vectors)
    with deriving(view, COMMAND, embedding.saved.folder.name) as (draft, commit):
        try:
            save_words(draft, fitted)
            with engine.progress("Averaging", rows_in(view.pieces)) as progress:
                shared = (runner.share(fitted), folder == FOOD_WORDS)
                columns = ["review_id", "text"]
                n_reviews = write_parts(runner, progress, view, draft.folder / folder, columns, _vectors_of, *shared)
        except BaseException:
            draft.folder.remove_folder()  # it may hold gigabytes
            raise
        return replace(embedding, saved=commit(details_of(embedding.settings, folder, n_reviews)))


def _vectors_of(reviews: pa.Table, fitted: WordVectors, food: bool) -> pa.Table:
    means = fitted.means(Strings.from_arrow(reviews["text"]), food=food)
    return vector_table(reviews, means, "dimension")
