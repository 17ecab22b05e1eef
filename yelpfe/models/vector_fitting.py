"""Fits a model's LSA and word vectors. They learn without labels, but from the training rows alone all the same."""

import math
from dataclasses import replace

import numpy as np

from yelpfe.embedding.fitting import fit_word_vectors
from yelpfe.embedding.lexicon import Lexicon
from yelpfe.embedding.settings import EmbeddingSettings
from yelpfe.engine import Engine, Runner
from yelpfe.latent.columns import Columns
from yelpfe.latent.lsa import LsaSettings, fit_projection
from yelpfe.latent.projection import Projection
from yelpfe.models.groups import LSA, WORD_MEANS, settings_for
from yelpfe.models.options import Training
from yelpfe.models.recipe import ROWS_FOR_STATISTICS
from yelpfe.models.vectors import Vectors
from yelpfe.store.scan import Piece, rows_in
from yelpfe.store.view import View

# These bound the time to fit them, and the size of a saved model.
MAX_ROWS = 200_000
MAX_TERMS = 30_000
MAX_WORDS = 30_000


def fit_vectors(engine: Engine, runner: Runner, view: View, labelled: list[Piece], options: Training) -> Vectors:
    """`labelled` are the pieces that have training rows with a label."""
    rows, groups = _spread(view.training_rows(options.test_split), labelled), options.groups
    lsa = None
    if LSA in groups:
        lsa_settings = LsaSettings(options.n_components, seed=options.seed, own_idf=True)
        lsa = _on_commonest_terms(fit_projection(engine, runner, rows, lsa_settings))
    if not (means := tuple(group for group in WORD_MEANS if group in groups)):
        return Vectors(lsa)
    min_count = EmbeddingSettings.min_count if rows_in(labelled) >= ROWS_FOR_STATISTICS else 1
    settings = EmbeddingSettings(options.n_components, min_count=min_count, max_words=MAX_WORDS, seed=options.seed)
    words = fit_word_vectors(engine, runner, rows, settings)
    return Vectors(
        lsa, replace(words, lexicon=Lexicon(words.lexicon.words, settings_for(groups, view.settings))), means
    )


def _spread(view: View, labelled: list[Piece]) -> View:
    """About `MAX_ROWS` at most, in pieces spaced evenly through the store, so that the others need not be read."""
    step = math.ceil(len(_within(view, labelled)) / MAX_ROWS)
    return _within(view, labelled[::step])


def _within(view: View, pieces: list[Piece]) -> View:
    """The view's own pieces are needed, as those of a census count only its rows."""
    places = {(piece.path, piece.row_group) for piece in pieces}
    own = [piece for piece in view.pieces if (piece.path, piece.row_group) in places]
    return View(view.location, view.manifest, view.scan.filters, own)


def _on_commonest_terms(projection: Projection) -> Projection:
    """They hold nearly all of the leading components."""
    kept, idf = projection.columns.kept, projection.columns.idf
    commonest = np.sort(np.argsort(idf[kept], kind="stable")[:MAX_TERMS])
    return replace(projection, columns=Columns(kept[commonest], idf), components=projection.components[commonest])
