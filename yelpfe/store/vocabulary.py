"""An exact vocabulary on disk: the `term` column of a store's terms.parquet, or of a model's copy of it."""

import functools
import hashlib
from dataclasses import replace

from yelpfe.errors import YelpfeError
from yelpfe.location import Location
from yelpfe.store.parquet import read_table
from yelpfe.text.settings import TextSettings, Vocabulary
from yelpfe.text.strings import Strings


def describe(terms: Strings) -> Vocabulary:
    digest = hashlib.sha256((terms.offsets - terms.offsets[0]).astype("<i8").data)
    digest.update(terms.data[terms.offsets[0] : terms.offsets[-1]].data)
    return Vocabulary(terms.n_strings, digest.hexdigest()[:16])


def with_vocabulary_in(file: Location, settings: TextSettings) -> TextSettings:
    if settings.vocabulary is None:
        return settings
    read = functools.partial(_read, file, settings.vocabulary)
    return replace(settings, vocabulary=replace(settings.vocabulary, read=read))


def _read(file: Location, expected: Vocabulary) -> Strings:
    terms = Strings.from_arrow(read_table(file, ["term"])["term"])
    if describe(terms) != expected:
        raise YelpfeError(f"{file} was replaced after it was opened. Open the store or the model again.")
    return terms
