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
from yelpfe.models.vectors import Vectors
from yelpfe.store.scan import Piece
from yelpfe.store.view import View

# These bound the time to fit them, and the size of a saved model.
MAX_ROWS = 200_000
MAX_TERMS = 30_000
MAX_WORDS = 30_000


def fit_vectors(
    engine: Engine, runner: Runner, view: View, labelled: list[Piece], options: Training, threads: int | None
) -> Vectors:
    """`labelled` are the pieces that have training rows with a label."""
    rows, groups = _spread(view.training_rows(options.test_split), labelled), options.groups
    lsa = None
    if LSA in groups:
        lsa_settings = LsaSettings(options.n_components, seed=options.seed, own_idf=True)
        lsa = _on_commonest_terms(fit_projection(engine, runner, rows, lsa_settings))
    if not (means := tuple(group for group in WORD_MEANS if group in groups)):
        return Vectors(lsa)
    settings = EmbeddingSettings(options.n_components, max_words=MAX_WORDS, seed=options.seed)
    words = fit_word_vectors(engine, runner, rows, settings, threads)
    return Vectors(
        lsa, replace(words, lexicon=Lexicon(words.lexicon.words, settings_for(groups, view.settings))), means
    )


def _spread(view: View, labelled: list[Piece]) -> View:
    """About `MAX_ROWS` at most, in pieces spaced evenly through the store, so that the others need not be read."""
    step = math.ceil(len(view) / MAX_ROWS)
    chosen = {(piece.path, piece.row_group) for piece in labelled[::step]}
    pieces = [piece for piece in view.pieces if (piece.path, piece.row_group) in chosen]
    return View(view.location, view.manifest, view.scan.filters, pieces)


def _on_commonest_terms(projection: Projection) -> Projection:
    """They hold nearly all of the leading components."""
    kept, idf = projection.columns.kept, projection.columns.idf
    commonest = np.sort(np.argsort(idf[kept], kind="stable")[:MAX_TERMS])
    return replace(projection, columns=Columns(kept[commonest], idf), components=projection.components[commonest])
