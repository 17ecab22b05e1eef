"""`terms`: the commonest words of a view, or the strongest terms of a model."""

import itertools
from dataclasses import dataclass
from typing import Unpack, overload

import numpy as np
import pyarrow as pa

from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import UsageError
from yelpfe.featurize import featurizer_for
from yelpfe.location import PathLike
from yelpfe.models.storage import find_model, read_model
from yelpfe.models.strongest import TermWeight
from yelpfe.store.frequencies import Frequencies, add_frequencies
from yelpfe.store.manifest import WORDS
from yelpfe.store.parquet import open_reader
from yelpfe.store.scan import Piece, Scan, in_groups, rows_in
from yelpfe.store.summary import root_of
from yelpfe.store.view import View, as_view
from yelpfe.text.settings import TextSettings
from yelpfe.text.strings import Strings

ROWS_PER_TASK = 50_000


@dataclass(frozen=True)
class TermCount:
    term: str
    count: int
    doc_freq: int


@overload
def terms(store: PathLike | View, *, top: int = ..., name: str) -> list[TermWeight]: ...
@overload
def terms(
    store: PathLike | View, *, top: int = ..., name: None = None, **compute: Unpack[ComputeOptions]
) -> list[TermCount]: ...
def terms(
    store: PathLike | View, *, top: int = 20, name: str | None = None, **compute: Unpack[ComputeOptions]
) -> list[TermCount] | list[TermWeight]:
    """The `top` commonest words, with exact counts. With `name`, that model's `top` strongest terms each way."""
    if top < 1:
        raise UsageError(f"--top must be 1 or more, not {top}.")
    if name is not None:
        return _strongest(read_model(find_model(root_of(store), name)).terms, top)
    view = as_view(store)
    words = _stored_words(view, top) if view.is_whole else _count_words(view, top, compute)
    return [TermCount(*row.values()) for row in words.to_pylist()]


def _strongest(ranked: list[TermWeight], top: int) -> list[TermWeight]:
    chosen = []
    for _, group in itertools.groupby(ranked, lambda term: term.label):
        of_label = list(group)
        chosen += [term for term in of_label if term.weight > 0][:top]
        chosen += [term for term in of_label if term.weight < 0][-top:]
    return chosen


def _stored_words(view: View, top: int) -> pa.Table:
    with open_reader(view.location / WORDS) as reader:
        return pa.Table.from_batches(itertools.islice(reader.iter_batches(top), 1), reader.schema_arrow)


def _count_words(view: View, top: int, compute: ComputeOptions) -> pa.Table:
    with open_engine(compute) as engine, engine.progress("Counting words", rows_in(view.pieces)) as progress:
        runner = engine.runner(*view.extent)
        frequencies = runner.fold(
            _tally_words,
            list(in_groups(view.pieces, ROWS_PER_TASK)) or [[]],
            view.scan,
            view.settings,
            add=add_frequencies,
            on_done=lambda pieces: progress.advance(rows_in(pieces)),
        )
        return runner.call(_commonest, frequencies, top)


def _tally_words(pieces: list[Piece], scan: Scan, settings: TextSettings) -> Frequencies:
    featurizer = featurizer_for(settings)
    tally = featurizer.new_tally()
    for piece in pieces:
        tally.add(featurizer.analyze(Strings.from_arrow(scan.read(piece, ["text"])["text"])).tokens)
    return Frequencies.of(np.zeros(0, np.uint8), *tally.totals())


def _commonest(frequencies: Frequencies, top: int) -> pa.Table:
    words = frequencies.word_table()
    return words.take(np.arange(min(top, len(words))))
