"""The terms behind a matrix's columns."""

import numpy as np

from yelpfe.compiled import Array
from yelpfe.featurize import featurizer_for
from yelpfe.latent.matrix import Matrix
from yelpfe.store.naming import ColumnNamer
from yelpfe.text.settings import TextSettings
from yelpfe.text.stop_words import SHIPPED, shipped_stop_words
from yelpfe.text.strings import Strings

ROWS_TO_READ = range(10_000, 300_000)  # the longer only while some column has not been met


def terms_at(matrix: Matrix, positions: Array) -> Array:
    """The commonest term at each. A column that can't be traced goes by its number."""
    view, columns = matrix.view, matrix.columns.kept[positions]
    namer, n_read = ColumnNamer(view.settings, columns), 0
    for piece, n_rows in [] if view.settings.lacks_tokenizer else matrix.shuffled_shares(np.random.default_rng(0)):
        namer.read(view.scan.read(piece, ["text"])["text"])
        n_read += n_rows
        if n_read >= (ROWS_TO_READ.start if namer.has_met_all else ROWS_TO_READ.stop):
            break
    return np.array([name or f"#{column}" for name, column in zip(namer.names(), columns, strict=True)], object)


def is_content(terms: Array, settings: TextSettings) -> Array:
    """Which terms have no stop word, lone letter or mark in them. All do, if otherwise none would."""
    stop_words = _stop_words_under(settings)
    found = np.array([all(len(word) > 1 and word not in stop_words for word in term.lower().split()) for term in terms])
    return found if found.any() else ~found


def _stop_words_under(settings: TextSettings) -> set[str]:
    """Also as the store spells them, which may be as stems."""
    words = set().union(*map(shipped_stop_words, SHIPPED))
    if settings.lacks_tokenizer:
        return words
    analysis = featurizer_for(settings).analyze(Strings.from_python([" ".join(sorted(words))]))
    terms, _ = analysis.ngrams.spell(np.ones(settings.n_columns, bool))
    return words.union(*map(str.split, terms.to_arrow().to_pylist()))
